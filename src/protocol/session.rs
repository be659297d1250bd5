//! Whose call it is, and what a call does to the ticket's state.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::fields::{Fields, Request};
use super::limits::SHORT_TEXT;
use crate::error::{Error, Result};
use crate::model::{Json, Status, Ticket, spelling};
use crate::store::{Db, NewEvent, ObjectiveState, Session};

/// The fields with which an attached agent starts each call.
#[derive(Clone, Debug)]
pub(super) struct Credentials {
    key: String,
    /// The calls about files may leave it out.
    ticket: Option<String>,
    /// Where the call was made. Only `ovr` says.
    pub folder: Option<PathBuf>,
}

impl Request for Credentials {
    fn read(fields: &Fields<'_>) -> Self {
        Self { ticket: Some(fields.text("ticketId", SHORT_TEXT)), ..Self::of_key(fields) }
    }
}

impl Credentials {
    pub fn of_key(fields: &Fields<'_>) -> Self {
        Self {
            key: fields.text("sessionKey", SHORT_TEXT),
            ticket: fields.raw("ticketId").and_then(Json::read),
            folder: working_directory(fields),
        }
    }

    pub fn check(&self, db: &Db<'_>) -> Result<Attached> {
        let named = self.ticket.as_deref().map(|name| db.find_ticket(name)).transpose()?;
        let name = named.as_ref().map_or("TICKET", |ticket| &ticket.short_id);
        let refusal = |cause: String| {
            Error::not_found(cause)
                .hint(format!("`ovr protocol attach --ticket-id {name}` gives a session key for it."))
        };
        let session = db.session(&self.key)?.ok_or_else(|| refusal("the session key is unknown".into()))?;
        match &named {
            Some(ticket) if ticket.id == session.ticket_id => {
                Ok(Attached { ticket: ticket.clone(), session })
            }
            Some(_) => Err(refusal(format!("the session key belongs to another ticket, not to {name}"))),
            None => Ok(Attached { ticket: db.find_ticket(&session.ticket_id)?, session }),
        }
    }
}

/// `ovr` sends its folder with every call; `ovld` only when it creates or attaches.
pub(super) fn working_directory(fields: &Fields<'_>) -> Option<PathBuf> {
    let from_metadata = || fields.raw("metadata")?.string("cwd");
    fields.verbatim("workingDirectory", 2 * SHORT_TEXT).or_else(from_metadata).map(spelling::unspelt)
}

/// An agent as it introduces itself.
#[derive(Clone, Debug)]
pub(super) struct Agent {
    pub name: String,
    pub metadata: Json,
}

impl Request for Agent {
    fn read(fields: &Fields<'_>) -> Self {
        let metadata = fields.object("metadata").unwrap_or_default();
        let metadata = metadata.with(texts(fields, &["connectionMethod", "externalSessionId"], SHORT_TEXT));
        Self { name: fields.text("agentIdentifier", SHORT_TEXT), metadata }
    }
}

/// Optional text fields that are only kept.
pub(super) fn texts(fields: &Fields<'_>, names: &[&str], most: usize) -> Map<String, Value> {
    names
        .iter()
        .filter_map(|&name| Some((name.to_owned(), fields.optional_text(name, most)?.into())))
        .collect()
}

/// A session and its ticket, as they stand in one transaction.
#[derive(Clone, Debug)]
pub(super) struct Attached {
    pub ticket: Ticket,
    pub session: Session,
}

impl Attached {
    /// An event by this agent, under its objective.
    pub fn event<'a>(&'a self, kind: &'a str, summary: &'a str) -> NewEvent<'a> {
        NewEvent {
            actor: Some(&self.session.agent),
            objective_id: Some(&self.session.objective_id),
            ..NewEvent::new(kind, summary)
        }
    }

    pub fn log(&self, db: &Db<'_>, event: NewEvent<'_>) -> Result<String> {
        db.add_event(&self.ticket.id, event)
    }

    /// A key outlives its delivery. When it is used for more work, it joins the running objective or a
    /// send-back; failing that it may `reopen` its own. It never takes a queued one, which it has not seen.
    pub fn resume(&mut self, db: &Db<'_>, reopen: bool) -> Result<()> {
        let objectives = db.objective_records(&self.ticket.id)?;
        let open = objectives.iter().filter(|record| {
            record.state == ObjectiveState::Executing
                || (record.state == ObjectiveState::Draft && record.feedback.is_some())
        });
        match open.max_by_key(|record| record.objective.id == self.session.objective_id) {
            Some(record) => self.session.objective_id.clone_from(&record.objective.id),
            None if reopen => {}
            None => return Ok(()),
        }
        db.set_objective_state(&self.session.objective_id, ObjectiveState::Executing)?;
        db.move_session(&self.session.id, &self.session.objective_id, "attached")
    }

    /// Moves the ticket on the agent's word. That is never a verdict, and the timeline says so.
    pub fn move_to(&mut self, db: &Db<'_>, status: Status) -> Result<()> {
        match (self.ticket.status, status) {
            (Status::Review | Status::Complete | Status::Cancelled, Status::Execute) => {
                self.log(db, self.event("ticket_reopened", "Reopened by the agent."))?;
            }
            (before, Status::Complete) if before != status => {
                self.log(
                    db,
                    self.event("alert", "The agent marked the ticket complete. No reviewer approved it."),
                )?;
            }
            _ => {}
        }
        self.ticket.status = status;
        db.set_status(&self.ticket.id, status, Some(&self.session.agent))
    }
}
