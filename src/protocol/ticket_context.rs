//! What `attach` and `load-context` both tell an agent about its ticket.

use serde_json::{Value, json};

use super::Handler;
use super::rows::{self, ArtifactRow, AttachmentRow, ContextRow, EventRow, ObjectiveRow, TicketRow};
use super::schema::{requests, responses};
use super::session::current_objective;
use crate::error::Result;
use crate::model::{EventKind, ObjectiveId, ObjectiveState, Ticket};
use crate::store::{Db, ObjectiveRecord};

/// How many of the newest deliveries, and of the newest answers, an agent is given.
const HISTORY: u32 = 50;

requests!(
    pub struct LoadContext {
        /// The ticket's UUID or short id.
        pub ticket_id: String,
    }
);

responses!(
    pub struct TicketContext {
        pub ticket: TicketRow,
        pub objectives: Vec<ObjectiveRow>,
        pub feedback: Option<OpenSendBack>,
        pub answers: Vec<EventRow>,
        pub history: Vec<EventRow>,
        pub artifacts: Vec<ArtifactRow>,
        pub attachments: Vec<AttachmentRow>,
        pub shared_state: Vec<ContextRow>,
    }

    /// A send-back that still waits for its delivery.
    pub struct OpenSendBack {
        pub objective_id: ObjectiveId,
        pub text: String,
        /// As they were stored when they were sent, each with its replies so far.
        pub comments: Vec<Value>,
    }
);

impl Handler {
    pub fn load_context(&self, request: LoadContext) -> Result<TicketContext> {
        self.store.read(|db| TicketContext::of(db, &db.find_ticket(&request.ticket_id)?))
    }
}

impl TicketContext {
    pub(super) fn of(db: &Db<'_>, ticket: &Ticket) -> Result<Self> {
        let id = &ticket.id;
        let objectives = db.objective_records(id)?;
        let current = current_objective(&objectives)?;
        let events = |kind| -> Result<Vec<EventRow>> {
            let events = db.recent_events(id, &[kind], HISTORY)?.into_iter();
            Ok(events.map(|(event, objective_id)| EventRow::new(id, event, objective_id)).collect())
        };
        let artifacts = Vec::from_iter(db.artifacts_with_paths(id)?.into_iter().rev());
        let shared = db.current_context(id)?.into_iter();
        Ok(Self {
            ticket: TicketRow::new(ticket, &current.objective, json!(db.ticket_extra(id)?).into()),
            objectives: objectives.iter().map(ObjectiveRow::new).collect(),
            feedback: open_send_back(db, current)?,
            answers: events(EventKind::Answer)?,
            history: events(EventKind::Deliver)?,
            attachments: artifacts.iter().filter_map(|artifact| rows::attachment(id, artifact)).collect(),
            artifacts: artifacts
                .into_iter()
                .map(|(artifact, path)| ArtifactRow::new(id, artifact, path))
                .collect(),
            shared_state: shared
                .map(|(entry, objective_id)| ContextRow::new(id, entry, objective_id))
                .collect(),
        })
    }
}

fn open_send_back(db: &Db<'_>, record: &ObjectiveRecord) -> Result<Option<OpenSendBack>> {
    let Some(mut comments) = record.feedback.clone().filter(|_| record.state != ObjectiveState::Complete)
    else {
        return Ok(None);
    };
    let stored = db.comments(&record.ticket_id)?;
    for row in comments.iter_mut().filter(|row| row.is_object()) {
        let comment = stored.iter().find(|comment| row["id"] == *comment.id);
        row["replies"] = json!(comment.map_or(&[][..], |comment| &comment.replies));
    }
    let objective = record.objective.clone();
    Ok(Some(OpenSendBack { objective_id: objective.id, text: objective.objective, comments }))
}
