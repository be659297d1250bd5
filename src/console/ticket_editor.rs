//! Edits to tickets, from the inbox or a ticket's screen: the prompts, their writes, and undoing a verdict.

use std::sync::mpsc;

use super::drafts::Drafts;
use super::handovers::Handovers;
use super::jobs::Jobs;
use super::keys::Action;
use super::prompt::{Outcome, Prompt};
use super::purpose::{Edit, Purpose};
use super::view::{Cx, Request};
use crate::config::is_in_tmux;
use crate::error::{Error, Result};
use crate::model::{Status, Ticket, TicketDetail, TicketId, Verdict, VerdictKind};
use crate::review::Resume;

pub struct TicketEditor {
    jobs: Jobs<Message>,
    pub prompt: Option<Prompt>,
    drafts: Drafts,
    handovers: Handovers,
    /// The verdicts given since the console opened, with their tickets.
    verdicts: Vec<(Ticket, Verdict)>,
}

enum Message {
    Applied(Box<Edit>, Result<(String, Option<TicketId>)>),
    Undone(Box<Ticket>),
    /// What it is, and its Markdown.
    Report(String, String),
}

impl TicketEditor {
    pub fn new(cx: &Cx) -> Self {
        Self {
            jobs: cx.jobs(),
            prompt: None,
            drafts: Drafts::new(cx),
            handovers: Handovers::new(cx),
            verdicts: Vec::new(),
        }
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
            (Action::Resume, Some(ticket)) => match Resume::of(&ticket) {
                Some(resume) => self.ask(Purpose::Resume { ticket, resume }),
                None => cx.say(format!("{} has no conversation to resume.", ticket.short_id)),
            },
            (Action::CommitApproved, ticket) => self.offer_commit(ticket, cx),
            (Action::CopyReport, Some(Ticket { id, short_id, .. })) => {
                let reviewer = cx.reviewer.clone();
                self.jobs.read("report", "Writing the report", move |job| {
                    job.after_writes();
                    let report = reviewer.report(&reviewer.source.reload(&id)?)?;
                    Ok(Message::Report(format!("the report of {short_id}"), report.markdown()))
                });
            }
            _ => return false,
        }
        true
    }

    /// An approval opens the next ticket, so the one to commit is often no longer `shown`.
    fn offer_commit(&mut self, shown: Option<Ticket>, cx: &mut Cx) {
        let approved = self.verdicts.last().filter(|(_, verdict)| verdict.kind == VerdictKind::Approve);
        match (shown, approved.map(|(ticket, _)| ticket.clone())) {
            (Some(ticket @ Ticket { status: Status::Complete, .. }), _) | (_, Some(ticket)) => {
                self.ask(Purpose::Commit(ticket));
            }
            (Some(ticket), None) => cx.say(format!("{} is not approved.", ticket.short_id)),
            (None, None) => {}
        }
    }

    /// Acts on the open prompt's response to a key.
    pub fn handle_outcome(&mut self, outcome: Outcome, cx: &mut Cx) {
        match outcome {
            Outcome::Open => return,
            Outcome::Edited(edit) => return self.keep_draft(edit),
            Outcome::Dismissed => {}
            Outcome::Done(Edit { purpose: Purpose::Resume { resume, .. }, .. }) if !is_in_tmux() => {
                cx.request(Request::Resume(resume));
            }
            Outcome::Done(Edit { purpose: Purpose::Commit(ticket), .. }) => {
                cx.request(Request::Commit(Box::new(ticket)));
            }
            Outcome::Done(edit) => self.apply(edit, cx),
        }
        self.prompt = None;
    }

    fn apply(&mut self, edit: Edit, cx: &Cx) {
        let (reviewer, failures, key) = (cx.reviewer.clone(), cx.runner.clone(), edit.purpose.draft_key());
        key.iter().for_each(|key| self.drafts.withhold(key));
        let (purpose, (applied, was_applied)) = (edit.purpose.clone(), mpsc::channel());
        self.jobs.write("Saving", move || {
            let outcome =
                edit.apply(&*reviewer.source).inspect_err(|error| failures.write_failed(error.clone()));
            _ = applied.send(outcome.is_ok());
            if let Some(key) = key.filter(|_| outcome.is_ok()) {
                Drafts::discard(&reviewer, &key).unwrap_or_else(|error| failures.write_failed(error));
            }
            Ok(Message::Applied(Box::new(edit), outcome))
        });
        // Started now, since the user may quit before the answer is stored.
        if let Purpose::Answer(ticket) = purpose {
            self.handovers.start("Answer", &ticket, move || was_applied.recv() == Ok(true), cx);
        }
    }

    fn keep_draft(&mut self, edit: Edit) {
        if let Some(key) = edit.purpose.draft_key() {
            self.drafts.keep(key, edit.text);
        }
    }

    pub fn verdict_given(&mut self, ticket: Ticket, verdict: Verdict, cx: &mut Cx) {
        let done = match verdict.kind {
            VerdictKind::Approve => format!("Approved {}.", ticket.short_id),
            VerdictKind::SendBack if ticket.conversation.is_some() => {
                self.handovers.start("Send-back", &ticket, || true, cx);
                format!("Saved your send-back on {}.", ticket.short_id)
            }
            VerdictKind::SendBack => format!("Sent {} back.", ticket.short_id),
        };
        let done = format!("{done} Press {} to undo.", cx.keys.name(Action::UndoVerdict));
        match verdict.kind {
            VerdictKind::Approve => cx.say_press(&done, Action::CommitApproved, "to commit"),
            VerdictKind::SendBack => cx.say(done),
        }
        self.verdicts.push((ticket, verdict));
    }

    /// Undoes the last verdict given here; failing that, the standing verdict of the `open` ticket.
    pub fn undo(&mut self, open: Option<&TicketDetail>, cx: &mut Cx) {
        self.prompt = None;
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

    /// Returns the id of a ticket that was just created. `view_is_modal` while the screen has a dialog of its own.
    pub fn update(&mut self, view_is_modal: bool, cx: &mut Cx) -> Option<TicketId> {
        if self.drafts.update()
            && let Some(Edit { purpose, text }) = self.prompt.as_ref().map(Prompt::edit)
            && text.is_empty()
        {
            self.ask(purpose);
        }
        // Taken first and reported last, so that "Saved" never replaces what became of the message.
        let mut handed_over = self.handovers.take();
        let mut created = None;
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Applied(_, Ok((message, id))) => {
                    created = id.or(created);
                    cx.say(message);
                    cx.request(Request::Reload);
                }
                Message::Applied(edit, Err(_)) => self.keep_draft(*edit),
                Message::Report(what, markdown) => cx.copy(&what, &markdown),
                Message::Undone(ticket) => {
                    self.prompt.take_if(|prompt| prompt.offers_to_resume());
                    handed_over
                        .retain(|each| each.ticket.id != ticket.id || !each.ticket.message_is_waiting());
                    cx.say(format!("Undid the verdict on {}.", ticket.short_id));
                    cx.request(Request::OpenTicket(ticket.id));
                }
            }
        }
        for handed_over in handed_over {
            let may_offer = self.prompt.is_none() && !view_is_modal;
            handed_over.report(may_offer, cx).into_iter().for_each(|offer| self.ask(offer));
        }
        created
    }
}
