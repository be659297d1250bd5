//! Tickets from the local store.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::{Feedback, Ruling, Signal, Source, TicketList, reviewer};
use crate::assess::{Comparison, Scope};
use crate::error::{Error, Result};
use crate::git::Worktree;
use crate::model::{ArtifactFile, Priority, Status, TicketDetail, Verdict, VerdictKind, new_id};
use crate::store::{self, Db, NewObjective, NewTicket, Store, VersionControl};

const POLL: Duration = Duration::from_millis(250);

pub struct Local {
    pub store: Arc<Store>,
}

impl Local {
    fn judge(&self, ruling: &Ruling, feedback: Option<&Feedback>) -> Result<Verdict> {
        self.store.write(|db| {
            let ticket = db.find_ticket(&ruling.ticket_id)?;
            if db.newest_delivery(&ticket.id)?.is_none_or(|newest| newest.id != ruling.delivery_id) {
                return Err(Error::refused(format!(
                    "{} has a newer delivery than the one you saw",
                    ticket.short_id
                ))
                .hint("Review that one."));
            }
            let (kind, status) = match feedback {
                Some(_) => (VerdictKind::SendBack, Status::Execute),
                None => (VerdictKind::Approve, Status::Complete),
            };
            let standing = db.verdicts(&ticket.id)?.into_iter().rfind(|verdict| verdict.undone_at.is_none());
            let repeated = standing.filter(|last| {
                last.kind == kind && last.delivery_id == ruling.delivery_id && ticket.status == status
            });
            if let Some(last) = repeated {
                let sent = last.objective_id.as_deref().map(|id| db.objective_record(id)).transpose()?;
                if sent.map(|sent| sent.objective.objective) == feedback.map(|feedback| feedback.text.clone())
                {
                    return Ok(last);
                }
            }
            let add = |feedback: &Feedback| {
                let objective = NewObjective {
                    feedback: Some(json!(feedback.comments)),
                    ..NewObjective::new(&feedback.text)
                };
                db.add_objective(
                    &ticket.id,
                    &NewObjective { title: Some(format!("Review of round {}", ticket.round)), ..objective },
                )
            };
            let verdict = ruling.verdict(kind, feedback.map(add).transpose()?);
            db.add_verdict(&ticket.id, &verdict, &ticket.status)?;
            db.set_status(&ticket.id, status, Some(&ruling.reviewer))?;
            Ok(verdict)
        })
    }
}

impl Ruling {
    pub fn verdict(&self, kind: VerdictKind, objective_id: Option<String>) -> Verdict {
        Verdict {
            id: new_id(),
            kind,
            reviewer: self.reviewer.clone(),
            delivery_id: self.delivery_id.clone(),
            tree: self.tree.clone(),
            message: self.message.clone(),
            accepted_gaps: self.accepted_gaps.clone(),
            objective_id,
            undone_at: None,
            created_at: store::now(),
        }
    }
}

fn detail(db: &Db<'_>, name: &str) -> Result<TicketDetail> {
    let ticket = db.find_ticket(name)?;
    let id = &ticket.id.clone();
    Ok(TicketDetail {
        ticket,
        objectives: db.objectives(id)?,
        deliveries: db.deliveries(id)?,
        rationales: db.rationales(id)?.into(),
        context: db.context(id)?,
        artifacts: db.artifacts(id)?,
        checkpoints: db.checkpoints(id)?,
        comments: db.comments(id)?,
        verdicts: db.verdicts(id)?,
        events: db.events(id)?,
        notices: Vec::new(),
    })
}

impl Source for Local {
    fn name(&self) -> String {
        "local store".into()
    }

    fn tickets(&self) -> Result<TicketList> {
        Ok(TicketList { tickets: self.store.read(|db| db.tickets())?, notices: Vec::new() })
    }

    fn top_tickets(&self, count: u32) -> Result<Option<Vec<crate::model::Ticket>>> {
        self.store.read(|db| db.top_tickets(count)).map(Some)
    }

    fn open(&self, name: &str) -> Result<TicketDetail> {
        self.store.read(|db| detail(db, name))
    }

    fn reload(&self, ticket_id: &str) -> Result<TicketDetail> {
        self.open(ticket_id)
    }

    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<Comparison> {
        Comparison::of_ticket(&self.store, ticket, scope)
    }

    fn glimpse(&self, ticket: &TicketDetail) -> Option<Comparison> {
        Comparison::glimpse_of_ticket(&self.store, ticket)
    }

    fn approve(&self, ruling: &Ruling) -> Result<Verdict> {
        self.judge(ruling, None)
    }

    fn send_back(&self, ruling: &Ruling, feedback: &Feedback) -> Result<Verdict> {
        self.judge(ruling, Some(feedback))
    }

    fn undo(&self, ticket_id: &str, verdict_id: &str) -> Result<()> {
        self.store.write(|db| {
            let last = db.verdicts(ticket_id)?.into_iter().rfind(|verdict| verdict.undone_at.is_none());
            let newest = db.newest_delivery(ticket_id)?.map(|delivery| delivery.id);
            let verdict =
                last.filter(|last| last.id == verdict_id && Some(&last.delivery_id) == newest.as_ref());
            let (Some(verdict), Some(status)) = (verdict, db.verdict_undo::<Status>(verdict_id)?) else {
                return Err(Error::refused(
                    "that verdict was undone already, or the ticket has moved on since",
                ));
            };
            verdict.objective_id.iter().try_for_each(|id| db.remove_objective(id))?;
            db.mark_undone(verdict_id)?;
            db.set_status(ticket_id, status, Some(&reviewer()))
        })
    }

    fn set_status(&self, ticket_id: &str, status: Status) -> Result<()> {
        self.store.write(|db| db.set_status(ticket_id, status, Some(&reviewer())))
    }

    fn set_priority(&self, ticket_id: &str, priority: Priority) -> Result<()> {
        self.store.write(|db| db.set_priority(ticket_id, priority))
    }

    fn answer(&self, ticket_id: &str, answer: &str) -> Result<()> {
        self.store.write(|db| db.answer(ticket_id, answer, Some(&reviewer())))
    }

    fn create(&self, project_id: Option<&str>, objective: &str) -> Result<String> {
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
                created_by: Some(reviewer()),
                ..NewTicket::default()
            };
            Ok(db.create_ticket(ticket)?.id)
        })
    }

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.store.open_file(&file.location)?))
    }

    fn launchable_agent(&self, _ticket: &TicketDetail) -> Option<String> {
        None
    }

    fn launch(&self, _ticket_id: &str, _verdict: &Verdict) -> Result<()> {
        Err(Error::refused("ovr starts no agents for the local store")
            .hint("The agent's next `attach` picks the feedback up."))
    }

    fn use_folder(&self, _ticket: &TicketDetail, _folder: &Path) -> Result<()> {
        Err(Error::refused("a local ticket's folder is the one in which its agent attached"))
    }

    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool) {
        // There may be no store yet, and looking must not make one.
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
