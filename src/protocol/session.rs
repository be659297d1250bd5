//! Whose call it is, and what a call does to the ticket's state.

use std::path::PathBuf;

use super::limits::PATH;
use super::schema::{Raw, Rule, object_of, or_empty, requests};
use crate::error::{Error, Kind, Result};
use crate::model::{EventKind, Json, ObjectiveState, SessionState, Status, Ticket, spelling};
use crate::store::{Db, NewEvent, ObjectiveRecord, Session};

requests!(
    /// What an attached agent sends with each call.
    pub struct Credentials {
        /// The key that `attach` printed.
        pub session_key: String,
        /// The ticket's UUID or short id.
        pub ticket_id: Option<String>,
        #[serde(flatten)]
        pub folder: Folder,
    }

    #[derive(Default)]
    pub struct Folder {
        /// The folder to work in.
        #[schemars(length(max = PATH), extend("x-rule" = Rule::Verbatim))]
        pub working_directory: Option<String>,
    }

    /// An agent as it introduces itself.
    #[derive(Default)]
    pub struct Agent {
        /// The agent's name.
        #[serde(rename = "agentIdentifier")]
        pub name: String,
        /// How the agent connects.
        pub connection_method: Option<String>,
        /// The agent's own id for this session.
        pub external_session_id: Option<String>,
        /// An object to keep with the session.
        pub metadata: Option<Raw>,
    }
);

impl Folder {
    pub fn path(&self) -> Option<PathBuf> {
        self.working_directory.clone().map(spelling::unspelt)
    }
}

impl Agent {
    pub(super) fn session_metadata(&self) -> Json {
        or_empty(self.metadata.as_ref()).with(object_of([
            ("connectionMethod", self.connection_method.clone().map(Json::from)),
            ("externalSessionId", self.external_session_id.clone().map(Json::from)),
        ]))
    }
}

impl Credentials {
    pub fn check(&self, db: &Db<'_>) -> Result<Attached> {
        let named = self.ticket_id.as_deref().map(|name| db.find_ticket(name)).transpose()?;
        let name = named.as_ref().map_or("TICKET", |ticket| &ticket.short_id);
        let refusal = |cause: String| {
            Error::not_found(cause)
                .hint(format!("`ovr protocol attach --ticket-id {name}` gives a session key for it."))
        };
        let session =
            db.session(&self.session_key)?.ok_or_else(|| refusal("the session key is unknown".into()))?;
        match &named {
            Some(ticket) if ticket.id == session.ticket_id => {
                Ok(Attached { ticket: ticket.clone(), session })
            }
            Some(_) => Err(refusal(format!("the session key belongs to another ticket, not to {name}"))),
            None => Ok(Attached { ticket: db.find_ticket(&session.ticket_id)?, session }),
        }
    }

    /// As `check`, for the operations on files, where the protocol answers a bad session with 403.
    pub(super) fn check_file_access(&self, db: &Db<'_>) -> Result<Attached> {
        self.check(db).map_err(|error| match error.kind {
            Kind::NotFound => Error { kind: Kind::Denied, ..error },
            _ => error,
        })
    }
}

/// A session and its ticket, as they stand in one transaction.
#[derive(Clone, Debug)]
pub struct Attached {
    pub ticket: Ticket,
    pub session: Session,
}

impl Attached {
    /// An event by this agent, under its objective.
    pub fn event<'a>(&'a self, kind: EventKind, summary: &'a str) -> NewEvent<'a> {
        NewEvent {
            actor: Some(&self.session.agent),
            objective_id: Some(&self.session.objective_id),
            ..NewEvent::new(kind, summary)
        }
    }

    pub fn log(&self, db: &Db<'_>, event: NewEvent<'_>) -> Result<String> {
        db.add_event(&self.ticket.id, event)
    }

    /// Lets a session go on working after its delivery. It joins the running objective or a send-back, or else
    /// may `reopen` its own objective. It never takes a queued one, which the agent has not read.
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
        db.move_session(&self.session.id, &self.session.objective_id, SessionState::Attached)
    }

    /// Sets the status that the agent asks for. That is never a verdict, and the timeline says so.
    pub fn move_to(&mut self, db: &Db<'_>, status: Status) -> Result<()> {
        match (self.ticket.status, status) {
            (Status::Review | Status::Complete | Status::Cancelled, Status::Execute) => {
                self.log(db, self.event(EventKind::TicketReopened, "Reopened by the agent."))?;
            }
            (before, Status::Complete) if before != status => {
                let summary = "The agent marked the ticket complete. No reviewer approved it.";
                self.log(db, self.event(EventKind::Alert, summary))?;
            }
            _ => {}
        }
        self.ticket.status = status;
        db.set_status(&self.ticket.id, status, Some(&self.session.agent))
    }
}

/// What to work on: a send-back, else the running objective, else the next, else the last one again.
pub(super) fn current_objective(objectives: &[ObjectiveRecord]) -> Result<&ObjectiveRecord> {
    let in_state = |state| objectives.iter().find(|record| record.state == state);
    objectives
        .iter()
        .rfind(|record| record.feedback.is_some() && record.state != ObjectiveState::Complete)
        .or_else(|| in_state(ObjectiveState::Executing))
        .or_else(|| in_state(ObjectiveState::Draft))
        .or(objectives.last())
        .ok_or_else(|| Error::invalid("the ticket has no objective to run"))
}
