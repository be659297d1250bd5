//! A prompt starts a turn: it notes the tree, and hands the agent what it has not seen.

use super::active::Active;
use super::event::{REFUSAL_START, Reply};
use crate::error::{Error, Kind, Result};
use crate::git::CheckpointLock;
use crate::history::StartingCheckpoint;
use crate::model::{
    Capture, Checkpoint, CheckpointKind, ConversationState, Message, MessageState, ObjectiveState, Ticket,
    TicketId, first_lines,
};
use crate::protocol::limits::LONG_TEXT;
use crate::protocol::session::current_objective;
use crate::store::{Db, Turn, now};
use crate::text;

const GUIDANCE: &str = "\
A person reviews the files that you change in ovr, each change beside your reason for it. If you edit files, call \
the `explain` tool of the `ovr` MCP server before you stop. Give one rationale for each reason, and list in `at` \
every place that it covers, as a path or as path:lines. Your last message becomes the summary for the reviewer.";

/// Agents cut long context short.
const CONTEXT_BYTES: usize = 4_000;

impl Active<'_> {
    /// `wanted_ticket` is `TICKET_ID`.
    pub fn on_prompt(
        &mut self,
        text: &str,
        typed: Option<&str>,
        wanted_ticket: Option<&str>,
    ) -> Result<Reply> {
        let is_ours = |typed: &&str| typed.starts_with(REFUSAL_START) || typed.starts_with(Message::START);
        let typed =
            typed.filter(|typed| !is_ours(typed)).map(|typed| text::cut(typed, LONG_TEXT).replace('\0', ""));
        let is_working = self.record.shown.state == ConversationState::Working;
        if is_working && text.contains(REFUSAL_START) && typed.is_none() {
            return Ok(Reply::default());
        }
        let is_repeat = is_working && typed.as_ref() == Some(&self.record.turn.prompt);
        // An interrupted turn has no stop. A new baseline would hide its changes.
        if is_working {
            self.note_changes(false)?;
        }
        let is_first = self.record.ticket_id.is_none();
        let notice =
            wanted_ticket.filter(|_| is_first).map(|name| self.take_ticket(name)).transpose()?.flatten();
        if !(is_working && self.handler.store.read(|db| self.delivery_is_due(db))?) {
            self.start_turn(is_working)?;
        }
        let context = self.write(|this, db| {
            let ticket = this.open_ticket(db)?;
            this.record.shown.state = ConversationState::Working;
            if let Some(typed) = typed.filter(|_| !is_repeat) {
                if let Some(ticket) = &ticket {
                    this.add_prompt(db, &ticket.id)?;
                    // The person has answered in the agent's own console.
                    ticket.question.iter().try_for_each(|_| db.answer(&ticket.id, &typed, None))?;
                }
                let turn = &mut this.record.turn;
                (turn.prompt, turn.prompt_is_new, turn.refusals) = (typed, true, 0);
            }
            let mut parts = vec![GUIDANCE.to_owned()];
            if let Some(ticket) = ticket {
                parts.extend(this.hand_over(db, &ticket, text, is_first)?);
            }
            Ok(parts.join("\n\n"))
        })?;
        Ok(Reply { context: Some(context), notice, ..Reply::default() })
    }

    /// If the ticket cannot be worked here, says why. The work then gets a ticket of its own.
    fn take_ticket(&mut self, name: &str) -> Result<Option<String>> {
        let found = self.handler.store.read(|db| {
            let ticket = db.find_ticket(name)?;
            let is_elsewhere = ticket.project_id.as_ref().is_some_and(|id| *id != self.record.project_id);
            match ticket {
                Ticket { short_id, status, .. } if status.is_closed() => {
                    Err(Error::refused(format!("{short_id} is {status}")))
                }
                Ticket { short_id, .. } if is_elsewhere => {
                    Err(Error::refused(format!("{short_id} belongs to another project")))
                }
                ticket => Ok(ticket),
            }
        });
        match found {
            Ok(ticket) => self.record.move_to_ticket(&ticket.id),
            Err(error) if error.kind == Kind::Failed => return Err(error),
            Err(error) => {
                return Ok(Some(format!(
                    "TICKET_ID: {}, so this work gets a ticket of its own.",
                    error.cause
                )));
            }
        }
        Ok(None)
    }

    /// Notes the tree as the baseline of a ticket that may come, since the open one may be approved at any time.
    fn start_turn(&mut self, was_interrupted: bool) -> Result<()> {
        let store = &self.handler.store;
        let (started_at, lock) = (now(), CheckpointLock::shared(store.folder())?);
        let ticket = store.read(|db| self.open_ticket(db))?;
        let worktree = self.workspace(&self.record.next_ticket_id)?.worktree;
        let worktree = worktree.ok_or_else(|| Error::failed("version control is off in this folder"))?;
        let noted = StartingCheckpoint::take(store, &worktree, &TicketId::fresh(), &lock)?;
        let baseline = noted.capture.clone();

        let last = ticket
            .as_ref()
            .map(|ticket| store.read(|db| db.newest_checkpoint(&ticket.id, None)))
            .transpose()?;
        let (mut start, mut between_turns) = (None, None);
        if let Some((ticket, Checkpoint { kind, capture: last, .. })) = ticket.zip(last.flatten()) {
            let is_same =
                (&last.git_commit_id, &last.head_sha) == (&baseline.git_commit_id, &baseline.head_sha);
            let capture =
                if is_same { last.clone() } else { noted.for_ticket(store, &worktree, &ticket.id)? };
            // Another agent may have been at work, and not have stopped, when this one took the ticket.
            let had_stopped =
                !was_interrupted && (self.record.session_key.is_some() || kind == CheckpointKind::Delivery);
            if had_stopped && capture.git_commit_id != last.git_commit_id {
                let changed =
                    Checkpoint::new(CheckpointKind::Prompt, "Changed between turns.", capture.clone());
                between_turns = Some((ticket.id, changed));
            }
            start = Some(Capture { raw_copies: baseline.raw_copies.clone(), ..capture });
        }
        self.record.shown.branch.clone_from(&baseline.branch);
        let Turn { prompt, prompt_is_new, .. } = std::mem::take(&mut self.record.turn);
        self.record.turn = Turn { started_at, prompt, prompt_is_new, start, ..Turn::default() };
        self.write(|this, db| {
            let baseline = Checkpoint::new(CheckpointKind::Baseline, "The turn began.", baseline);
            db.set_next_baseline(&this.record.next_ticket_id, &baseline)?;
            between_turns.iter().try_for_each(|(ticket_id, changed)| db.add_checkpoint(ticket_id, changed))
        })
    }

    /// Send-backs, answers, the ticket's objective and shared context, as far as they are new to the agent.
    fn hand_over(
        &mut self,
        db: &Db<'_>,
        ticket: &Ticket,
        prompt: &str,
        is_first: bool,
    ) -> Result<Vec<String>> {
        let messages = db.unreceived_messages(&ticket.id)?;
        db.set_message_state(ticket, &messages, MessageState::Received)?;
        let mut parts = Vec::from_iter(messages.iter().map(|message| message.text.clone()));

        let objectives = db.objective_records(&ticket.id)?;
        let open =
            Some(current_objective(&objectives)?).filter(|current| current.state != ObjectiveState::Complete);
        if let Some(open) = open.filter(|open| self.record.seen.insert(open.objective.id.to_string())) {
            let words = &open.objective.objective;
            if open.feedback.is_some() {
                // From here on the send-back cannot be undone.
                db.set_objective_state(&open.objective.id, ObjectiveState::Executing)?;
            } else if is_first {
                // The first prompt only starts the agent on this objective.
                self.record.turn.prompt_is_new = false;
            }
            if !parts.iter().any(|part| part.contains(words)) {
                parts.push(format!("The objective of ticket {}:\n{words}", ticket.short_id));
                let criteria = db.ticket_extra(&ticket.id)?.remove("acceptanceCriteria");
                parts.extend(
                    criteria
                        .and_then(|criteria| Some(format!("Acceptance criteria:\n{}", criteria.as_str()?))),
                );
            }
        }
        // A message that woke the agent is this prompt itself.
        parts.retain(|part| !prompt.contains(part.as_str()));

        let mut context = db.current_context(&ticket.id)?;
        context.retain(|(entry, _)| self.record.seen.insert(entry.id.clone()));
        if !context.is_empty() {
            let lines = context.iter().map(|(entry, _)| format!("- {}: {}", entry.key, entry.value));
            parts.push(format!(
                "Shared context, whole from `read_context`:\n{}",
                first_lines(lines, CONTEXT_BYTES).join("\n")
            ));
        }
        Ok(parts)
    }
}
