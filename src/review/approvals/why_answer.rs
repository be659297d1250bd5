//! What is known of a line, for `--json`, for agents and in words.

use jiff::Timestamp;
use serde::Serialize;

use crate::coverage::State;
use crate::diff::Lines;
use crate::error::Result;
use crate::git::CommitMessage;
use crate::model::{Comment, RepoPath, Side, TicketId};
use crate::patch::{Alignment, hash};
use crate::review::Reviewer;
use crate::store::{ApprovedFile, ApprovedRationale, Db};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Why {
    pub path: RepoPath,
    pub line: usize,
    pub text: String,
    /// `None` if no approved ticket is known to have written it.
    pub ticket: Option<WhyTicket>,
    /// What coverage said of the line when it was approved.
    pub state: Option<State>,
    /// Newest first. Those of a drifted line were written before it last changed.
    pub rationales: Vec<ApprovedRationale>,
    pub comments: Vec<Comment>,
    /// `None` if it is not committed.
    pub commit: Option<WhyCommit>,
    /// Why there is no ticket, if there is none.
    pub no_ticket: Option<String>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WhyTicket {
    pub id: TicketId,
    pub short_id: String,
    pub title: String,
    pub round: usize,
    pub reviewer: String,
    pub approved_at: Timestamp,
    /// What the reviewer said with the approval.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WhyCommit {
    pub id: String,
    pub author: String,
    pub date: Timestamp,
    pub message: String,
}

/// An approval that has the line.
pub(super) struct Credit {
    pub file: ApprovedFile,
    /// In the new side of `file`.
    pub line: usize,
    pub is_own_commit: bool,
    /// All of the approval is there, and not only most.
    pub is_whole: bool,
}

/// The answer in words, which each front end lays out. All of it is untrusted text.
pub enum Piece {
    Title(String),
    /// A label, and its text.
    Field(&'static str, String),
    Detail(String),
    Warning(String),
    Break,
}

impl Why {
    pub(super) fn new(path: &RepoPath, line: usize, text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).trim_end_matches(['\r', '\n']).into();
        Self { path: path.clone(), line, text, ..Self::default() }
    }

    pub(super) fn set_commit(&mut self, commit: CommitMessage, second: i64) {
        let date = Timestamp::from_second(second).unwrap_or_default();
        self.commit = Some(WhyCommit { id: commit.id, author: commit.author, date, message: commit.text });
        self.no_ticket = Some("No approved ticket knows this line. This is its commit's message.".into());
    }

    pub(super) fn cut_off(self) -> Self {
        let words = "This shallow clone's history ends at this commit, so the line may be older. \
                     Run `git fetch --unshallow`.";
        Self { no_ticket: Some(words.into()), ..self }
    }

    pub(super) fn uncommitted(self, is_tracked: bool, is_merging: bool) -> Self {
        let words = match (is_merging, is_tracked) {
            (true, _) => {
                "A merge is in progress, and this line is not committed yet. Finish it, and ask again."
            }
            (_, true) => "This line is not committed, and no approved ticket has it.",
            (_, false) => "This file is untracked or new, and no approved ticket has this line.",
        };
        Self { no_ticket: Some(words.into()), ..self }
    }

    /// Names the ticket that fits best. If several fit as well, it names none.
    pub(super) fn credited(mut self, credits: Vec<Credit>, reviewer: &Reviewer) -> Result<Self> {
        let mut ranked = Vec::new();
        for credit in credits {
            let approval = reviewer.store.read(|db| db.approval(&credit.file.verdict_id))?;
            let trailer = format!("Ovr-Ticket: {}", approval.short_id);
            let is_named =
                self.commit.iter().flat_map(|it| it.message.lines()).any(|line| line.trim() == trailer);
            let span = credit.file.spans.iter().find(|span| span.lines.contains(&credit.line)).cloned();
            // In a shared worktree, a ticket's diff also has what another had not explained yet.
            let is_explained = span.as_ref().is_some_and(|span| span.state == State::Explained);
            ranked.push((
                (credit.is_whole, is_named, is_explained, credit.is_own_commit),
                credit,
                approval,
                span,
            ));
        }
        let best = ranked.iter().map(|(rank, ..)| *rank).max();
        ranked.retain(|(rank, ..)| Some(*rank) == best);
        let mut names = Vec::from_iter(ranked.iter().map(|(_, _, approval, _)| approval.short_id.clone()));
        names.sort();
        names.dedup();
        let Some((_, credit, approval, span)) = ranked.pop() else { return Ok(self) };
        if names.len() > 1 {
            let names = names.join(" and ");
            self.no_ticket =
                Some(format!("{names} each added this line here, and it cannot be told whose it is."));
            return Ok(self);
        }
        reviewer.store.read(|db| {
            let verdicts = db.verdicts(&approval.ticket_id)?;
            let verdict = verdicts.into_iter().find(|it| it.id == approval.verdict_id).unwrap_or_default();
            for &index in span.iter().flat_map(|span| &span.rationales) {
                self.rationales.extend(db.approved_rationale(&verdict.id, index)?);
            }
            for comment in db.comments(&approval.ticket_id)? {
                if self.is_about(&comment, &credit, db)? {
                    self.comments.push(comment);
                }
            }
            self.notices.extend(verdict.shell_warning());
            let (id, short_id, title, round) =
                (approval.ticket_id, approval.short_id, approval.title, approval.round);
            let (reviewer, approved_at, message) = (verdict.reviewer, verdict.created_at, verdict.message);
            let ticket = Some(WhyTicket { id, short_id, title, round, reviewer, approved_at, message });
            Ok(Self { ticket, state: span.map(|span| span.state), no_ticket: None, ..self })
        })
    }

    /// It is on the line or on what the line replaced, on one of its cards, or on the whole file.
    fn is_about(&self, Comment { anchor, .. }: &Comment, credit: &Credit, db: &Db<'_>) -> Result<bool> {
        if !credit.file.names().any(|name| anchor.path.as_path().ends_with(name.as_path())) {
            return Ok(false);
        }
        let Some(lines) = anchor.lines else {
            return Ok(anchor
                .card
                .as_ref()
                .is_none_or(|card| self.rationales.iter().any(|it| it.label == *card)));
        };
        let text = anchor.text_id.as_ref().map(|id| db.text(id)).transpose()?.flatten().unwrap_or_default();
        let (text, patch) = (Lines::new(&text), &credit.file.patch);
        let then = Vec::from_iter((0..text.len()).map(|line| hash(text.line(line))));
        let run = patch.run_adding(credit.line).map(|run| patch.runs[run].old.clone()).unwrap_or_default();
        let (now, wanted) = match lines.side {
            Side::Old => (&patch.old.lines, run),
            Side::New => (&patch.new.lines, credit.line..credit.line + 1),
        };
        let commented = Alignment::of(&then, now)?.follow_range(&(lines.first.saturating_sub(1)..lines.last));
        Ok(commented.start < wanted.end && wanted.start < commented.end)
    }

    pub fn in_words(&self) -> Vec<Piece> {
        use Piece::*;
        let day = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M UTC");
        let mut pieces = Vec::new();
        if let Some(WhyTicket { short_id, title, round, reviewer, approved_at, message, .. }) = &self.ticket {
            let approved = format!("Approved by {reviewer} on {}, in round {round}", day(*approved_at));
            let said = message.as_ref().map_or(".".into(), |message| format!(": {message}"));
            pieces.extend([Title(format!("{short_id}  {title}")), Detail(approved + &said), Break]);
            let warning = match self.state {
                Some(State::Explained) => None,
                Some(State::Formatting) => Some("This ticket changed only the line's layout."),
                Some(State::Drifted) => Some("The line changed after this was written."),
                _ => Some("It was approved without a rationale."),
            };
            pieces.extend(warning.into_iter().flat_map(|words| [Warning(words.into()), Break]));
        }
        for ApprovedRationale { label, summary, why, impact } in self.rationales.iter().cloned() {
            pieces.extend([
                Title(label),
                Field("What", summary),
                Field("Why", why),
                Field("Impact", impact),
                Break,
            ]);
        }
        for comment in &self.comments {
            pieces.push(Field("Comment", comment.body.clone()));
            pieces.extend(
                comment.replies.iter().map(|it| Field("Reply", format!("{}: {}", it.author, it.body))),
            );
            pieces.push(Break);
        }
        pieces.extend(self.no_ticket.iter().flat_map(|words| [Warning(words.clone()), Break]));
        match &self.commit {
            Some(WhyCommit { id, author, date, message }) => {
                pieces.push(Detail(format!("Commit {} by {author} on {}", &id[..10], day(*date))));
                pieces.extend(self.ticket.is_none().then(|| Field("Message", message.clone())));
            }
            None => _ = pieces.pop(),
        }
        pieces.extend(self.notices.iter().cloned().map(Warning));
        pieces
    }
}
