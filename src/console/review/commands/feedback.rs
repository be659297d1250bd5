//! Comments, gaps and verdicts.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::assess::{Gap, GapKind};
use crate::console::keys::Action;
use crate::console::review::dialogs::{Approval, Composer, FeedbackDraft, SendBack};
use crate::console::review::layout::{About, Body, Layout};
use crate::console::review::sidebar::Focus;
use crate::console::review::state::{Message, Review};
use crate::console::view::Cx;
use crate::model::{AnchorLines, Comment, Mark, RepoPath, Side};
use crate::review::new_comment;

impl Review {
    fn comment_here(&mut self, cx: &Cx) -> Option<Comment> {
        let (place, layout) = self.cursor(cx);
        let Some(About::Comment(id)) = layout.about(place.row) else { return None };
        let (comment, _) = self.content.notes.comment(id)?;
        (self.focus == Focus::Stream).then(|| comment.clone())
    }

    /// The gap that is selected in the panel, or that the cursor is in, as the whole review has it.
    fn gap_here(&mut self, cx: &mut Cx) -> Option<Gap> {
        let (place, layout) = self.cursor(cx);
        let gap = match self.focus {
            Focus::Gaps => self.content.whole.gaps().get(self.sidebar.gaps.list.selected),
            _ => layout.gap_at(place.row).and_then(|gap| self.content.counterpart(gap)),
        };
        if gap.is_none() {
            cx.say_press("The cursor is on none of the listed gaps.", Action::NextGap, "for the next one");
        }
        gap.cloned()
    }

    pub(super) fn comment(&mut self, action: Action, cx: &mut Cx) {
        let existing =
            self.comment_here(cx).filter(|_| action == Action::Comment && self.stream.selection().is_none());
        match existing.or_else(|| self.draft(action, cx)) {
            Some(comment) => self.dialog = Some(Box::new(Composer::new(comment, &self.content))),
            None if action == Action::CommentOnCard => cx.say("No card speaks of this line."),
            None => cx.say("Put the cursor on a line, a file's name or a card to comment on it."),
        }
    }

    /// An empty comment on whatever the cursor is on.
    fn draft(&mut self, action: Action, cx: &Cx) -> Option<Comment> {
        let (place, layout) = self.cursor(cx);
        let selection = self.stream.selection();
        let card = match action {
            Action::Comment if selection.is_none() => layout.about(place.row).and_then(About::rationale),
            Action::CommentOnCard => Some(layout.card_at(place.row)?),
            _ => None,
        };
        let owner = if layout.path.is_some() { self.content.shown() } else { &self.content.whole };
        let said = card.map(|card| &owner.comparison.rationales[card].rationale);
        let of_gap = layout.gap_at(place.row).map(|gap| &gap.path).filter(|path| !path.is_empty());
        let path = layout
            .path
            .clone()
            .or_else(|| Some(RepoPath::from(said.map(|said| &said.file_path).or(of_gap)?.as_str())))?;
        let rows = selection.or_else(|| layout.lines_meant_by(place.row));
        let lines = rows
            .filter(|_| action == Action::Comment && card.is_none())
            .and_then(|rows| lines_of(&layout, rows));
        Some(new_comment(path, lines, said.map(|said| said.label.clone()), self.content.subject.round()))
    }

    pub(super) fn delete_comment(&mut self, cx: &mut Cx) {
        match self.comment_here(cx) {
            Some(comment) => {
                self.content.notes.delete(&comment.id);
                self.stream.invalidate();
                cx.say_press("Deleted the comment.", Action::UndoDelete, "to undo");
            }
            None => cx.say_press("The cursor is on no comment.", Action::NextComment, "for the next one"),
        }
    }

    pub(super) fn undo_delete(&mut self, cx: &mut Cx) {
        match self.content.notes.undo_delete() {
            Some(at) => cx.say(format!("The comment on {} is back.", at.place())),
            None => cx.say("No comment was deleted since this review opened."),
        }
        self.stream.invalidate();
    }

    /// Resolves the comment, marks the flag as seen or accepts the gap; a second time, takes that back.
    pub(super) fn resolve_or_accept(&mut self, cx: &mut Cx) {
        if let Some(comment) = self.comment_here(cx) {
            self.save(Comment { resolved: !comment.resolved, ..comment });
        } else if let Some((flag, _)) = self.flag_here(cx) {
            self.toggle_seen(flag);
        } else if let Some(gap) = self.gap_here(cx) {
            let on = !self.content.notes.has_accepted(&gap);
            self.content.notes.mark(Mark::Accepted, vec![gap.key], on);
            self.stream.invalidate();
        }
    }

    pub(super) fn ask_to_explain(&mut self, cx: &mut Cx) {
        if let Some((flag, finding)) = self.flag_here(cx) {
            return self.ask_about_flag(flag, finding);
        }
        let Some(gap) = self.gap_here(cx) else { return };
        if gap.kind == GapKind::Unknown {
            return cx.say_press("This gap is in no file.", Action::SendBack, "to write to the agent");
        }
        let whole = &self.content.whole;
        let file = gap.file.and_then(|index| whole.file(index)).map(|file| &file.review);
        let span = file
            .zip(gap.span)
            .filter(|_| gap.kind != GapKind::Unexplained)
            .map(|(file, span)| &file.coverage.spans[span].lines);
        let lines = span.and_then(|span| {
            let sides = [(Side::New, &span.new), (Side::Old, &span.old)];
            let (side, lines) = sides.into_iter().find(|(_, lines)| !lines.is_empty())?;
            Some(AnchorLines { side, first: lines.start + 1, last: lines.end })
        });
        let path = file.map_or_else(|| gap.path.as_str().into(), |file| file.path.clone());
        let card = gap.rationale.map(|index| whole.comparison.rationales[index].rationale.label.clone());
        let body = format!("Please explain this, and record a rationale for it ({}).", gap.detail);
        self.ask(path, lines, card, body);
    }

    /// Saves a comment on the whole review and opens it, or opens the one that already asks this.
    pub(super) fn ask(
        &mut self,
        path: RepoPath,
        lines: Option<AnchorLines>,
        card: Option<String>,
        body: String,
    ) {
        let asked = self.content.notes.open_comments().find(|asked| {
            asked.anchor.path == path && asked.anchor.lines == lines && asked.body.starts_with(&body)
        });
        let comment = asked.cloned().unwrap_or_else(|| Comment {
            body,
            ..new_comment(path, lines, card, self.content.subject.round())
        });
        let whole = Arc::clone(&self.content.whole.comparison);
        self.content.notes.save(comment.clone(), &whole);
        self.dialog = Some(Box::new(Composer::new(comment, &self.content)));
    }

    fn save(&mut self, comment: Comment) {
        let shown = Arc::clone(&self.content.shown().comparison);
        self.content.notes.save(comment, &shown);
        self.stream.invalidate();
    }

    pub(super) fn give_verdict(&mut self, action: Action, cx: &mut Cx) {
        let ticket = self.content.subject.ticket();
        if let Some(Err(error)) = ticket.map(|detail| detail.delivery_under_review()) {
            return cx.show_error(error);
        }
        match ticket {
            None if action == Action::Approve => cx.say("There is no ticket to approve here."),
            Some(detail) if action == Action::Approve && detail.is_approved() => {
                cx.say_press("This delivery is approved.", Action::UndoVerdict, "to take that back")
            }
            Some(detail) if action == Action::Approve => {
                self.dialog = Some(Box::new(Approval::new(Arc::clone(detail), &self.content, cx)))
            }
            _ if !self.content.whole.outlined && self.content.whole.failure.is_none() => {
                cx.say("The changes are still being compared.")
            }
            _ => self.dialog = Some(Box::new(SendBack::new(&self.content, cx))),
        }
    }

    pub(super) fn copy_comments(&mut self, cx: &Cx) {
        let draft = FeedbackDraft::of(&self.content, cx);
        self.jobs.read("copy", "Writing the message", move |job| {
            job.after_writes();
            Ok(Message::Copy(draft.compose()?))
        });
    }
}

/// The lines in some rows: those of the new side, if there are any.
fn lines_of(layout: &Layout, rows: RangeInclusive<usize>) -> Option<AnchorLines> {
    let rows = layout.rows.get(rows).unwrap_or_default();
    let code = || rows.iter().filter(|row| matches!(row.body, Body::Code(_)));
    [Side::New, Side::Old].into_iter().find_map(|side| {
        let lines = || code().filter_map(|row| row.line_on(side));
        Some(AnchorLines { side, first: lines().min()? + 1, last: lines().max()? + 1 })
    })
}
