//! Edits to tickets, from the inbox or a ticket's screen: the prompts, their writes, and undoing a verdict.

use super::drafts::Drafts;
use super::jobs::Jobs;
use super::keys::Action;
use super::prompt::{Edit, Outcome, Prompt, Purpose};
use super::view::{Cx, Request};
use crate::error::{Error, Result};
use crate::model::{Ticket, TicketDetail, TicketId, Verdict, VerdictKind};

pub struct TicketEditor {
    jobs: Jobs<Message>,
    pub prompt: Option<Prompt>,
    drafts: Drafts,
    /// The verdicts given since the console opened, with their tickets.
    verdicts: Vec<(Ticket, Verdict)>,
}

enum Message {
    Applied(Box<Edit>, Result<(String, Option<TicketId>)>),
    Undone(Box<Ticket>),
}

impl TicketEditor {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), prompt: None, drafts: Drafts::new(cx), verdicts: Vec::new() }
    }

    pub fn ask(&mut self, purpose: Purpose) {
        let draft = purpose.draft_key().map_or("", |key| self.drafts.text(&key));
        self.prompt = Some(Prompt::new(purpose, draft));
    }

    /// Starts what `action` does to `ticket`. False if it is no such action.
    pub fn act(&mut self, action: Action, ticket: Option<&Ticket>, cx: &mut Cx) -> bool {
        match (action, ticket.cloned()) {
            (Action::NewTicket, ticket) => self.ask(Purpose::Create(ticket)),
            (Action::SetStatus, Some(ticket)) => self.ask(Purpose::Status(ticket)),
            (Action::SetPriority, Some(ticket)) => self.ask(Purpose::Priority(ticket)),
            (Action::Answer, Some(ticket)) if ticket.question.is_some() => self.ask(Purpose::Answer(ticket)),
            (Action::Answer, Some(ticket)) => cx.say(format!("{} has no open question.", ticket.short_id)),
            _ => return false,
        }
        true
    }

    /// Acts on the open prompt's response to a key.
    pub fn handle_outcome(&mut self, outcome: Outcome, cx: &Cx) {
        match outcome {
            Outcome::Open => return,
            Outcome::Edited(edit) => return self.keep_draft(edit),
            Outcome::Dismissed => {}
            Outcome::Done(edit) => {
                let (reviewer, failures, key) =
                    (cx.reviewer.clone(), cx.runner.clone(), edit.purpose.draft_key());
                key.iter().for_each(|key| self.drafts.withhold(key));
                self.jobs.write("Saving", move || {
                    let outcome = edit
                        .apply(&*reviewer.source)
                        .inspect_err(|error| failures.write_failed(error.clone()));
                    if let Some(key) = key.filter(|_| outcome.is_ok()) {
                        Drafts::discard(&reviewer, &key).unwrap_or_else(|error| failures.write_failed(error));
                    }
                    Ok(Message::Applied(Box::new(edit), outcome))
                });
            }
        }
        self.prompt = None;
    }

    fn keep_draft(&mut self, edit: Edit) {
        if let Some(key) = edit.purpose.draft_key() {
            self.drafts.keep(key, edit.text);
        }
    }

    pub fn verdict_given(&mut self, ticket: Ticket, verdict: Verdict, cx: &mut Cx) {
        let done = match verdict.kind {
            VerdictKind::Approve => format!("Approved {}.", ticket.short_id),
            VerdictKind::SendBack => format!("Sent {} back.", ticket.short_id),
        };
        cx.say(format!("{done} Press {} to undo.", cx.keys.name(Action::UndoVerdict)));
        self.verdicts.push((ticket, verdict));
    }

    /// Undoes the last verdict given here; failing that, the standing verdict of the `open` ticket.
    pub fn undo(&mut self, open: Option<&TicketDetail>, cx: &mut Cx) {
        let standing = || Some((open?.ticket.clone(), open?.standing_verdict()?.clone()));
        let Some((ticket, verdict)) = self.verdicts.pop().or_else(standing) else {
            let error = Error::refused("there is no verdict to undo");
            return cx.show_error(error.hint("To undo an earlier one, open its ticket first."));
        };
        let reviewer = cx.reviewer.clone();
        self.jobs.write("Undoing", move || {
            reviewer.undo(&ticket.id, &verdict).map(|()| Message::Undone(Box::new(ticket)))
        });
    }

    /// Returns the id of a ticket that was just created.
    pub fn update(&mut self, cx: &mut Cx) -> Option<TicketId> {
        if self.drafts.update()
            && let Some(Edit { purpose, text }) = self.prompt.as_ref().map(Prompt::edit)
            && text.is_empty()
        {
            self.ask(purpose);
        }
        let mut created = None;
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Applied(_, Ok((message, id))) => {
                    created = id.or(created);
                    cx.say(message);
                    cx.request(Request::Reload);
                }
                Message::Applied(edit, Err(_)) => self.keep_draft(*edit),
                Message::Undone(ticket) => {
                    cx.say(format!("Undid the verdict on {}.", ticket.short_id));
                    cx.request(Request::OpenTicket(ticket.id));
                }
            }
        }
        created
    }
}
