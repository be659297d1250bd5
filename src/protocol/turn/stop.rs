//! A stop ends a turn: it asks for missing rationales, or delivers.

use jiff::Timestamp;

use super::active::Active;
use super::event::{REFUSAL_START, Reply};
use crate::error::Result;
use crate::flags::Flag;
use crate::history::assess_pending;
use crate::model::{Checkpoint, CheckpointKind, ConversationState, EventKind, Ticket};
use crate::protocol::deliver::{Checked, Deliver};
use crate::protocol::explain::Unexplained;
use crate::protocol::limits::LONG_TEXT;
use crate::protocol::record::Observed;
use crate::protocol::unmentioned::list_flags;
use crate::store::{Db, NewEvent, Turn, now};
use crate::text;

/// In one turn. Not every agent limits how often a hook may refuse.
const MOST_REFUSALS: u8 = 2;
/// With one more line of the longest kind and the advice, a refusal stays within 4,000 characters.
const LIST_BYTES: usize = 2_000;
/// Flags take twice this from the list, to leave room for their last line and their advice.
const FLAG_BYTES: usize = 700;

const NO_MESSAGE: &str = "The agent stopped without a message.";

impl Active<'_> {
    /// `received_at` is when the hook got the event.
    pub fn on_stop(&mut self, last_message: Option<&str>, received_at: Timestamp) -> Result<Reply> {
        let refusal = match &self.record.turn.last_refusal {
            // It came before the agent could read that refusal, so it is the same stop through a second hook.
            Some((refused_at, reason)) if received_at < *refused_at => Some(reason.clone()),
            _ => self.end_turn(last_message, ConversationState::Waiting)?,
        };
        Ok(Reply { refusal, ..Reply::default() })
    }

    /// Work that was interrupted is delivered as it is, since no stop will come.
    pub fn on_end(&mut self, last_message: Option<&str>) -> Result<()> {
        if self.record.shown.state == ConversationState::Working {
            self.end_turn(last_message, ConversationState::Closed)?;
        }
        self.record.shown.state = ConversationState::Closed;
        self.write(|this, db| db.drop_checkpoints(&this.record.next_ticket_id).map(drop))
    }

    /// Returns the reason if it refuses, which it never does to an agent that exits.
    fn end_turn(&mut self, last_message: Option<&str>, next: ConversationState) -> Result<Option<String>> {
        let store = &self.handler.store;
        let observed = self.note_changes(false)?;
        let (Some(mut observed), Some(ticket)) = (observed, store.read(|db| self.open_ticket(db))?) else {
            return self.write(|this, _| Ok(this.leave_turn(next)));
        };
        let has_news = store.read(|db| {
            Ok(self.delivery_is_due(db)?
                || self.record.session_key.is_some() && db.has_undelivered_words(&ticket.id)?)
        })?;
        // An agent that has asked a question waits for the answer, and a delivery would withdraw the question.
        let (Some(checkpoint), true) = (&mut observed.checkpoint, has_news && ticket.question.is_none())
        else {
            return self.write(|this, db| {
                this.stop_without_delivery(db, &ticket, observed)?;
                // The reviewer waits for this agent, and no delivery carries its words.
                if let Some(message) = last_message.filter(|_| ticket.status.is_being_worked_on()) {
                    let summary = text::cut(message.trim(), LONG_TEXT);
                    let event = NewEvent::new(EventKind::Update, &summary);
                    db.add_event(&ticket.id, NewEvent { actor: ticket.agent.as_deref(), ..event })?;
                }
                Ok(this.leave_turn(next))
            });
        };
        checkpoint.kind = CheckpointKind::Delivery;
        let assessment = assess_pending(store, &ticket.id, checkpoint, observed.rationales.clone())?;
        let not_asked = store.read(|db| self.not_asked(db, &ticket.id))?;
        let may_refuse = next == ConversationState::Waiting && self.record.turn.refusals < MOST_REFUSALS;
        let mut flags = if may_refuse { self.handler.unmentioned_flags(&assessment) } else { Vec::new() };
        flags.retain(|flag| !not_asked.contains(&flag.path) && !self.record.told_flags.contains(&flag.key));
        let room = if flags.is_empty() { LIST_BYTES } else { LIST_BYTES - 2 * FLAG_BYTES };
        let left = Unexplained::of(&ticket.short_id, &assessment, &not_asked, room);
        if let Some(reason) = refusal(&ticket.short_id, left, &flags).filter(|_| may_refuse) {
            return self.write(|this, _| {
                this.record.shown.state = ConversationState::Working;
                this.record.turn.refusals += 1;
                this.record.told_flags.extend(flags.iter().map(|flag| flag.key.clone()));
                this.record.turn.last_refusal = Some((now(), reason.clone()));
                Ok(Some(reason))
            });
        }
        let summary = text::cut(last_message.unwrap_or(NO_MESSAGE).trim(), LONG_TEXT).replace('\0', "");
        let mut checked = Checked::new(observed, Some(&assessment));
        self.write(|this, db| {
            let mut attached = this.begin_work(db)?;
            Deliver { summary, ..Deliver::default() }.store(db, &mut attached, &mut checked)?;
            Ok(this.leave_turn(next))
        })
    }

    fn stop_without_delivery(&mut self, db: &Db<'_>, ticket: &Ticket, observed: Observed) -> Result<()> {
        let Some((last, now)) = db.newest_checkpoint(&ticket.id, None)?.zip(observed.checkpoint) else {
            return Ok(());
        };
        self.add_prompt(db, &ticket.id)?;
        // The next prompt compares with the newest checkpoint, to find what changed between turns.
        if last.capture.git_commit_id != now.capture.git_commit_id {
            db.add_checkpoint(&ticket.id, &Checkpoint { summary: Some("The turn ended.".into()), ..now })?;
        }
        Ok(())
    }

    /// Returns no refusal.
    fn leave_turn(&mut self, next: ConversationState) -> Option<String> {
        let prompt = std::mem::take(&mut self.record.turn.prompt);
        self.record.turn = Turn { started_at: now(), prompt, ..Turn::default() };
        self.record.shown.state = next;
        None
    }
}

/// `None` if there is nothing to ask for. A refusal is the only way in which a stop hook can tell the agent of flags.
fn refusal(ticket: &str, left: Unexplained, flags: &[Flag]) -> Option<String> {
    let gaps = left
        .next
        .map(|advice| format!("these changes have no rationale.\n{}\n{advice}", left.unexplained.join("\n")));
    let flags = (!flags.is_empty()).then(|| {
        format!(
            "the reviewer will see these flags, which no rationale mentions.\n{}\nUndo any that you did not intend. For \
             each other one, call `explain` with \"ticket\": \"{ticket}\" for that place, name the test, package or \
             rule, and say why. Never repeat a secret.",
            list_flags(flags, FLAG_BYTES).join("\n")
        )
    });
    let asked = Vec::from_iter(gaps.into_iter().chain(flags)).join("\nAlso, ");
    (!asked.is_empty()).then(|| format!("{REFUSAL_START}: {asked} Then end with your summary of the work."))
}
