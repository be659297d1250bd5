//! Tickets from the local store.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::reach_agent::{Handover, reach_agent};
use super::source::*;
use crate::config::SourceKind;
use crate::error::{Error, Result};
use crate::git::Worktree;
use crate::history::{self, LoadedComparison, Scope};
use crate::model::{
    ArtifactFile, LifeCycle, Message, MessageState, Priority, ProjectId, Status, Ticket, TicketDetail,
    TicketId, Verdict, VerdictId, VerdictKind,
};
use crate::store::{Db, NewObjective, NewTicket, Store, VersionControl};

const POLL: Duration = Duration::from_millis(250);

pub struct Local {
    pub store: Arc<Store>,
}

impl Local {
    /// Approves, or with `feedback` sends back.
    fn give_verdict(&self, request: &VerdictRequest, feedback: Option<&Feedback>) -> Result<Verdict> {
        let kind = if feedback.is_some() { VerdictKind::SendBack } else { VerdictKind::Approve };
        self.store.write(|db| {
            let ticket = db.find_ticket(&request.ticket_id)?;
            let life_cycle = life_cycle(db, &ticket)?;
            life_cycle.check_newest(&request.delivery_id)?;
            if kind == VerdictKind::Approve {
                life_cycle.check_approval()?;
            }
            if let Some(given) = life_cycle.verdict_in_effect(kind) {
                let sent = given.objective_id.as_ref().map(|id| db.objective_record(id)).transpose()?;
                if sent.map(|sent| sent.objective.objective) == feedback.map(|new| new.text.clone()) {
                    return Ok(given.clone());
                }
            }
            let objective = feedback.map(|feedback| NewObjective {
                title: Some(format!("Review of round {}", ticket.round)),
                feedback: Some(json!(feedback.comments)),
                ..NewObjective::new(&feedback.text)
            });
            let objective_id = objective.map(|new| db.add_objective(&ticket.id, &new)).transpose()?;
            if let Some(Feedback { text, comments }) = feedback {
                let ids = Vec::from_iter(comments.iter().map(|comment| &*comment.id));
                let text = Message::send_back_text(&ticket.short_id, text, &ids);
                db.add_message(&ticket.id, objective_id.as_ref(), &text)?;
            }
            let verdict = request.verdict(kind, objective_id);
            db.add_verdict(&ticket.id, &verdict, &ticket.status)?;
            db.set_status(&ticket.id, kind.next_status(), Some(&request.reviewer))?;
            Ok(verdict)
        })
    }
}

fn life_cycle(db: &Db<'_>, ticket: &Ticket) -> Result<LifeCycle> {
    Ok(LifeCycle {
        short_id: ticket.short_id.clone(),
        status: ticket.status,
        newest_delivery_id: db.newest_delivery(&ticket.id)?.map(|newest| newest.id),
        verdicts: db.verdicts(&ticket.id)?,
    })
}

fn detail(db: &Db<'_>, name: &str) -> Result<TicketDetail> {
    let ticket = db.find_ticket(name)?;
    let id = &ticket.id.clone();
    let (deliveries, checkpoints) = (db.deliveries(id)?, db.checkpoints(id)?);
    let delivered = deliveries.last().and_then(|newest| newest.checkpoint_id.as_ref());
    let shown = checkpoints.iter().find(|each| Some(&each.id) == delivered).or(checkpoints.last());
    Ok(TicketDetail {
        ticket,
        branch: shown.and_then(|shown| shown.capture.branch.clone()),
        objectives: db.objectives(id)?,
        deliveries,
        rationales: db.rationales(id)?.into(),
        context: db.context(id)?,
        artifacts: db.artifacts(id)?,
        checkpoints,
        comments: db.comments(id)?,
        verdicts: db.verdicts(id)?,
        checks: db.check_runs(id)?,
        events: db.events(id)?,
        notices: Vec::new(),
    })
}

impl Source for Local {}

impl ReadTickets for Local {
    fn name(&self) -> String {
        "local store".into()
    }

    fn kind(&self) -> SourceKind {
        SourceKind::Local
    }

    fn tickets(&self) -> Result<TicketList> {
        let (tickets, missions) =
            self.store.read(|db| Ok((db.inbox_tickets()?, db.missions_of_open_tickets()?)))?;
        let notice = || format!("The work on {} is reviewed with `ovr --overlord`.", missions.join(", "));
        Ok(TicketList { tickets, notices: Vec::from_iter((!missions.is_empty()).then(notice)) })
    }

    fn open(&self, name: &str) -> Result<TicketDetail> {
        self.store.read(|db| detail(db, name))
    }

    fn reload(&self, ticket_id: &TicketId) -> Result<TicketDetail> {
        self.open(ticket_id)
    }

    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<LoadedComparison> {
        history::compare_ticket(&self.store, ticket, scope)
    }

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.store.open_file(&file.location)?))
    }

    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool) {
        // There may be no store yet, and watching must not create one.
        let version = || if self.store.file().exists() { self.store.data_version() } else { Ok(0) };
        let mut seen = None;
        loop {
            std::thread::sleep(POLL);
            let now = version();
            let signal = match &now {
                _ if seen.as_ref() == Some(&now) => Signal::Quiet,
                Ok(_) => Signal::Changed,
                Err(error) => Signal::Lost(error.to_string()),
            };
            seen = Some(now);
            if !listen(signal) {
                return;
            }
        }
    }
}

impl GiveVerdicts for Local {
    fn approve(&self, request: &VerdictRequest) -> Result<Verdict> {
        self.give_verdict(request, None)
    }

    fn send_back(&self, request: &VerdictRequest, feedback: &Feedback) -> Result<Verdict> {
        self.give_verdict(request, Some(feedback))
    }

    fn undo(&self, ticket_id: &TicketId, verdict_id: &VerdictId) -> Result<()> {
        self.store.write(|db| {
            let ticket = db.find_ticket(ticket_id)?;
            let life_cycle = life_cycle(db, &ticket)?;
            let verdict = life_cycle.verdict_to_undo(verdict_id)?;
            if verdict.objective_id.is_some()
                && ticket.message.is_some_and(|state| state != MessageState::Waiting)
            {
                let cause = format!("{} already has the send-back", ticket.agent_name());
                return Err(
                    Error::refused(cause).hint("Tell it in its conversation, or review its next delivery.")
                );
            }
            let status = db.verdict_undo(verdict_id)?.unwrap_or(Status::Review);
            verdict.objective_id.iter().try_for_each(|id| db.remove_objective(id))?;
            db.mark_undone(verdict_id)?;
            db.set_status(ticket_id, status, Some(&reviewer_name()))
        })
    }
}

impl EditTickets for Local {
    fn set_status(&self, ticket_id: &TicketId, status: Status) -> Result<()> {
        self.store.write(|db| db.set_status(ticket_id, status, Some(&reviewer_name())))
    }

    fn set_priority(&self, ticket_id: &TicketId, priority: Priority) -> Result<()> {
        self.store.write(|db| db.set_priority(ticket_id, priority))
    }

    fn answer(&self, shown: &Ticket, answer: &str) -> Result<AnswerOutcome> {
        self.store.write(|db| {
            let Ticket { id, short_id, question, .. } = db.find_ticket(&shown.id)?;
            db.answer(&id, answer, Some(&reviewer_name()))?;
            db.add_message(
                &id,
                None,
                &Message::answer_text(&short_id, &question.unwrap_or_default(), answer.trim()),
            )?;
            Ok(AnswerOutcome::Stored)
        })
    }

    fn create(&self, project_id: Option<&ProjectId>, objective: &str) -> Result<TicketId> {
        let folder = std::env::current_dir()?;
        let here = if project_id.is_none() { Worktree::discover(&folder)? } else { None };
        self.store.write(|db| {
            let project = match (project_id, &here) {
                (Some(id), _) => Some(db.project(id)?),
                (None, Some(here)) => {
                    Some(db.register_project(&here.identity, &here.root, VersionControl::Git)?)
                }
                (None, None) => db.plain_project_around(&folder)?,
            };
            let ticket = NewTicket {
                project_id: project.map(|project| project.id),
                objectives: vec![NewObjective::new(objective)],
                created_by: Some(reviewer_name()),
                ..NewTicket::default()
            };
            Ok(db.create_ticket(ticket)?.id)
        })
    }
}

impl OptionalFeatures for Local {
    fn reach_agent(&self, ticket_id: &TicketId) -> Result<Option<Handover>> {
        reach_agent(&self.store, ticket_id)
    }

    fn search(&self, words: &str) -> Result<Option<Vec<Ticket>>> {
        self.store.search(words).map(Some)
    }

    fn top_tickets(&self, count: u32) -> Result<Option<Vec<Ticket>>> {
        self.store.read(|db| db.top_tickets(count)).map(Some)
    }
}
