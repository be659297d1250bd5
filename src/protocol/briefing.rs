//! What `attach` and `load-context` both tell an agent about its ticket.

use serde::Serialize;
use serde_json::{Value, json};

use super::attach::due;
use super::rows::{self, ArtifactRow, AttachmentRow, ContextRow, EventRow};
use crate::error::Result;
use crate::model::Ticket;
use crate::store::{Db, ObjectiveRecord, ObjectiveState};

/// Deliveries, questions and answers handed over: the newest of each.
const HISTORY: u32 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Briefing {
    pub ticket: Value,
    pub objectives: Value,
    pub feedback: Value,
    answers: Vec<EventRow>,
    history: Vec<EventRow>,
    pub artifacts: Vec<ArtifactRow>,
    attachments: Vec<AttachmentRow>,
    pub shared_state: Vec<ContextRow>,
}

impl Briefing {
    pub fn of(db: &Db<'_>, ticket: &Ticket) -> Result<Self> {
        let id = &ticket.id;
        let objectives = db.objective_records(id)?;
        let due = due(&objectives)?;
        let events = |kind| -> Result<Vec<EventRow>> {
            Ok(db
                .recent_events(id, &[kind], HISTORY)?
                .into_iter()
                .map(|event| rows::event(id, event))
                .collect())
        };
        let mut artifacts = db.artifacts_with_paths(id)?;
        artifacts.reverse();
        Ok(Self {
            ticket: rows::ticket(db, ticket, &due.objective)?,
            objectives: rows::objectives(db, id)?,
            feedback: feedback(db, due)?,
            answers: events("answer")?,
            history: events("deliver")?,
            attachments: artifacts.iter().filter_map(|artifact| rows::attachment(id, artifact)).collect(),
            artifacts: artifacts.into_iter().map(|artifact| rows::artifact(id, artifact)).collect(),
            shared_state: db.current_context(id)?.into_iter().map(|entry| rows::context(id, entry)).collect(),
        })
    }
}

/// The send-back that still waits for its delivery, each comment with the replies so far.
fn feedback(db: &Db<'_>, due: &ObjectiveRecord) -> Result<Value> {
    let Some(mut sent) = due.feedback.clone().filter(|_| due.state != ObjectiveState::Complete) else {
        return Ok(Value::Null);
    };
    let comments = db.comments(&due.ticket_id)?;
    for row in sent.iter_mut().filter(|row| row.is_object()) {
        let comment = comments.iter().find(|comment| row["id"] == comment.id);
        row["replies"] = json!(comment.map_or(&[][..], |comment| &comment.replies));
    }
    Ok(json!({"objectiveId": due.objective.id, "text": due.objective.objective, "comments": sent}))
}
