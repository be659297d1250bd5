//! Our records in the shapes that `ovld` prints. Columns that mean nothing here are null.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Result;
use crate::model::{Artifact, Checkpoint, ContextEntry, Event, Json, Objective, Ticket};
use crate::store::{Db, Session};

/// A store is one organization.
pub(super) const ORGANIZATION: u32 = 1;

fn sequence(ticket: &Ticket) -> Option<u64> {
    ticket.short_id.rsplit(':').next()?.parse().ok()
}

pub(super) fn new_ticket(ticket: &Ticket) -> Value {
    json!({
        "id": ticket.id,
        "reference": ticket.short_id,
        "ticketId": ticket.short_id,
        "ticketSequence": sequence(ticket),
        "title": ticket.title,
        "status": ticket.status,
        "organizationId": ORGANIZATION,
        "projectId": ticket.project_id,
        "personal": ticket.project_id.is_none(),
    })
}

pub(super) fn found_ticket(ticket: &Ticket) -> Value {
    json!({
        "id": ticket.id,
        "ticket_id": ticket.short_id,
        "title": ticket.title,
        "status": ticket.status,
        "priority": ticket.priority,
        "ticket_sequence": sequence(ticket),
        "project_id": ticket.project_id,
        "organization_id": ORGANIZATION,
        "project": {"name": ticket.project},
        "updated_at": ticket.updated_at,
    })
}

pub(super) fn ticket(db: &Db<'_>, ticket: &Ticket, objective: &Objective) -> Result<Value> {
    let extra = db.ticket_extra(&ticket.id)?;
    Ok(json!({
        "id": ticket.id,
        "ticket_id": ticket.short_id,
        "title": ticket.title,
        "status": ticket.status,
        "priority": ticket.priority,
        "objective": objective.objective,
        "objective_id": objective.id,
        "question": ticket.question,
        "board_position": 0,
        "organization_id": ORGANIZATION,
        "project_id": ticket.project_id,
        "context": null,
        "constraints": null,
        "available_tools": extra.get("availableTools"),
        "acceptance_criteria": extra.get("acceptanceCriteria"),
        "output_format": null,
        "ticket_sequence": sequence(ticket),
        "everhour_task_id": null,
        "assigned_agent": ticket.agent,
        "execution_target": extra.get("executionTarget").unwrap_or(&"agent".into()),
        "for_human": extra.get("forHuman").unwrap_or(&false.into()),
        "created_by": extra.get("delegate"),
        "created_at": ticket.created_at,
        "updated_at": ticket.updated_at,
    }))
}

pub(super) fn objectives(db: &Db<'_>, ticket_id: &str) -> Result<Value> {
    let rows = db.objective_records(ticket_id)?.into_iter().map(|record| {
        let mut row = json!(record.objective);
        row["auto_advance"] = record.advances().into();
        row
    });
    Ok(rows.collect())
}

pub(super) fn session(session: &Session) -> Value {
    json!({"id": session.id, "sessionKey": session.key, "state": session.state})
}

#[derive(Serialize)]
pub(super) struct EventRow {
    id: String,
    ticket_id: String,
    objective_id: Option<String>,
    event_type: String,
    phase: Option<String>,
    summary: String,
    payload: Json,
    is_blocking: bool,
    created_by: Option<String>,
    created_at: Timestamp,
}

pub(super) fn event(ticket_id: &str, (event, objective_id): (Event, Option<String>)) -> EventRow {
    EventRow {
        id: event.id,
        ticket_id: ticket_id.into(),
        objective_id,
        is_blocking: event.kind == "question",
        event_type: event.kind,
        phase: event.phase,
        summary: event.summary,
        payload: event.payload,
        created_by: event.actor,
        created_at: event.created_at,
    }
}

#[derive(Serialize)]
pub(super) struct ContextRow {
    id: String,
    ticket_id: String,
    objective_id: Option<String>,
    pub state_key: String,
    pub state_value: Json,
    tags: Vec<String>,
    source: &'static str,
    created_at: Timestamp,
}

pub(super) fn context(ticket_id: &str, (entry, objective_id): (ContextEntry, Option<String>)) -> ContextRow {
    ContextRow {
        id: entry.id,
        ticket_id: ticket_id.into(),
        objective_id,
        state_key: entry.key,
        state_value: entry.value,
        tags: entry.tags,
        source: "agent",
        created_at: entry.created_at,
    }
}

#[derive(Serialize)]
pub(super) struct ArtifactRow {
    id: String,
    ticket_id: String,
    objective_id: Option<String>,
    event_id: (),
    pub artifact_type: String,
    pub label: String,
    content: Option<String>,
    uri: Option<String>,
    storage_path: Option<String>,
    metadata: Json,
    created_by: (),
    created_at: Timestamp,
}

pub(super) fn artifact(ticket_id: &str, (artifact, storage_path): (Artifact, Option<String>)) -> ArtifactRow {
    ArtifactRow {
        id: artifact.id,
        ticket_id: ticket_id.into(),
        objective_id: artifact.objective_id,
        event_id: (),
        artifact_type: artifact.kind,
        label: artifact.label,
        content: artifact.content,
        uri: artifact.uri,
        storage_path,
        metadata: artifact.metadata,
        created_by: (),
        created_at: artifact.created_at,
    }
}

#[derive(Serialize)]
pub(super) struct AttachmentRow {
    id: String,
    ticket_id: String,
    objective_id: Option<String>,
    label: String,
    content_type: String,
    file_size: u64,
    storage_path: Option<String>,
    metadata: Json,
    created_at: Timestamp,
}

/// `None` for an artifact that is no file.
pub(super) fn attachment(
    ticket_id: &str,
    (artifact, storage_path): &(Artifact, Option<String>),
) -> Option<AttachmentRow> {
    let file = artifact.file.as_ref()?;
    Some(AttachmentRow {
        id: artifact.id.clone(),
        ticket_id: ticket_id.into(),
        objective_id: artifact.objective_id.clone(),
        label: artifact.label.clone(),
        content_type: file.content_type.clone(),
        file_size: file.size,
        storage_path: storage_path.clone(),
        metadata: artifact.metadata.clone(),
        created_at: artifact.created_at,
    })
}

pub(super) fn checkpoint(ticket: &Ticket, checkpoint: &Checkpoint) -> Value {
    json!({
        "id": checkpoint.id,
        "organization_id": ORGANIZATION,
        "project_id": ticket.project_id,
        "ticket_id": ticket.id,
        "objective_id": checkpoint.objective_id,
        "checkpoint_kind": checkpoint.kind,
        "git_commit_id": checkpoint.capture.git_commit_id,
        "git_ref_name": null,
        "head_sha": checkpoint.capture.head_sha,
        "summary": checkpoint.summary,
        "diff_stat": checkpoint.capture.diff_stat,
        "created_at": checkpoint.created_at,
    })
}

/// The commit that the client said it had made, in its own repository.
pub(super) fn reported_commit(checkpoint: &Checkpoint) -> Option<String> {
    checkpoint.reported.as_ref()?.get("snapshot")?.string("gitCommitId")
}
