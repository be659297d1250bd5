//! Our records in the shapes that `ovld` prints. A column of the type `()` means nothing here, and is null.

use crate::git;
use crate::model::{
    Artifact, ArtifactFile, Checkpoint, CheckpointId, CheckpointKind, ContextEntry, Event, EventKind, Json,
    Objective, ObjectiveId, Priority, ProjectId, RepoPath, SessionState, Status, Ticket, TicketId, Word,
};
use crate::store::{ObjectiveRecord, Project, Session, Upload};

/// A store is one organization.
pub(super) const ORGANIZATION: u32 = 1;
const ORGANIZATION_NAME: &str = "local";

/// Declares a struct and its `new` together: each field has its type, and then its value.
macro_rules! row {
    ($name:ident($($argument:ident: $input:ty),*) in $case:literal { $($field:ident: $kind:ty = $value:expr,)* }) => {
        #[derive(Clone, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = $case)]
        pub struct $name {
            $(pub $field: $kind),*
        }

        impl $name {
            pub(super) fn new($($argument: $input),*) -> Self {
                Self { $($field: $value),* }
            }
        }
    };
}

row!(NewTicketRow(ticket: &Ticket) in "camelCase" {
    id: TicketId = ticket.id.clone(),
    reference: String = ticket.short_id.clone(),
    ticket_id: String = ticket.short_id.clone(),
    ticket_sequence: Option<u64> = sequence(ticket),
    title: String = ticket.title.clone(),
    status: Status = ticket.status,
    organization_id: u32 = ORGANIZATION,
    project_id: Option<ProjectId> = ticket.project_id.clone(),
    personal: bool = ticket.project_id.is_none(),
});

row!(FoundTicketRow(ticket: &Ticket) in "snake_case" {
    id: TicketId = ticket.id.clone(),
    ticket_id: String = ticket.short_id.clone(),
    title: String = ticket.title.clone(),
    status: Status = ticket.status,
    priority: Priority = ticket.priority,
    ticket_sequence: Option<u64> = sequence(ticket),
    project_id: Option<ProjectId> = ticket.project_id.clone(),
    organization_id: u32 = ORGANIZATION,
    project: ProjectNameRow = ProjectNameRow::new(ticket),
    updated_at: String = ticket.updated_at.to_string(),
});

row!(ProjectNameRow(ticket: &Ticket) in "snake_case" {
    name: String = ticket.project.clone(),
});

row!(TicketRow(ticket: &Ticket, objective: &Objective, extra: Json) in "snake_case" {
    id: TicketId = ticket.id.clone(),
    ticket_id: String = ticket.short_id.clone(),
    title: String = ticket.title.clone(),
    status: Status = ticket.status,
    priority: Priority = ticket.priority,
    objective: String = objective.objective.clone(),
    objective_id: ObjectiveId = objective.id.clone(),
    question: Option<String> = ticket.question.clone(),
    board_position: u32 = 0,
    organization_id: u32 = ORGANIZATION,
    project_id: Option<ProjectId> = ticket.project_id.clone(),
    context: () = (),
    constraints: () = (),
    available_tools: Option<String> = extra.string("availableTools"),
    acceptance_criteria: Option<String> = extra.string("acceptanceCriteria"),
    output_format: () = (),
    ticket_sequence: Option<u64> = sequence(ticket),
    everhour_task_id: () = (),
    assigned_agent: Option<String> = ticket.agent.clone(),
    execution_target: String = extra.string("executionTarget").unwrap_or("agent".into()),
    for_human: bool = extra.get("forHuman") == Some(true.into()),
    created_by: Option<String> = extra.string("delegate"),
    created_at: String = ticket.created_at.to_string(),
    updated_at: String = ticket.updated_at.to_string(),
});

row!(ObjectiveRow(record: &ObjectiveRecord) in "snake_case" {
    id: ObjectiveId = record.objective.id.clone(),
    position: usize = record.objective.position,
    title: Option<String> = record.objective.title.clone(),
    objective: String = record.objective.objective.clone(),
    state: String = record.objective.state.to_string(),
    created_at: String = record.objective.created_at.to_string(),
    auto_advance: bool = record.advances(),
});

row!(SessionRow(session: &Session) in "camelCase" {
    id: String = session.id.clone(),
    session_key: String = session.key.clone(),
    state: SessionState = session.state,
});

row!(EventRow(ticket_id: &TicketId, event: Event, objective_id: Option<ObjectiveId>) in "snake_case" {
    id: String = event.id,
    ticket_id: TicketId = ticket_id.clone(),
    objective_id: Option<ObjectiveId> = objective_id,
    event_type: String = event.kind.to_string(),
    phase: Option<String> = event.phase,
    summary: String = event.summary,
    payload: Json = event.payload,
    is_blocking: bool = event.kind == Word::Known(EventKind::Question),
    created_by: Option<String> = event.actor,
    created_at: String = event.created_at.to_string(),
});

row!(ContextRow(ticket_id: &TicketId, entry: ContextEntry, objective_id: Option<ObjectiveId>) in "snake_case" {
    id: String = entry.id,
    ticket_id: TicketId = ticket_id.clone(),
    objective_id: Option<ObjectiveId> = objective_id,
    state_key: String = entry.key,
    state_value: Json = entry.value,
    tags: Vec<String> = entry.tags,
    source: &'static str = "agent",
    created_at: String = entry.created_at.to_string(),
});

row!(ArtifactRow(ticket_id: &TicketId, artifact: Artifact, storage_path: Option<String>) in "snake_case" {
    id: String = artifact.id,
    ticket_id: TicketId = ticket_id.clone(),
    objective_id: Option<ObjectiveId> = artifact.objective_id,
    event_id: () = (),
    artifact_type: String = artifact.kind.to_string(),
    label: String = artifact.label,
    content: Option<String> = artifact.content,
    uri: Option<String> = artifact.uri,
    storage_path: Option<String> = storage_path,
    metadata: Json = artifact.metadata,
    created_by: () = (),
    created_at: String = artifact.created_at.to_string(),
});

row!(AttachmentRow(ticket_id: &TicketId, artifact: &Artifact, file: &ArtifactFile, path: Option<String>) in "snake_case" {
    id: String = artifact.id.clone(),
    ticket_id: TicketId = ticket_id.clone(),
    objective_id: Option<ObjectiveId> = artifact.objective_id.clone(),
    label: String = artifact.label.clone(),
    content_type: String = file.content_type.clone(),
    file_size: u64 = file.size,
    storage_path: Option<String> = path,
    metadata: Json = artifact.metadata.clone(),
    created_at: String = artifact.created_at.to_string(),
});

row!(DraftRow(upload: Upload, objective_id: ObjectiveId, label: Option<String>, metadata: Json) in "camelCase" {
    storage_path: String = upload.storage_path,
    label: String = label.unwrap_or(upload.file_name),
    artifact_type: String = upload.kind,
    content_type: String = upload.content_type,
    file_size: Option<u64> = upload.size,
    metadata: Json = metadata,
    ticket_id: TicketId = upload.ticket_id,
    objective_id: ObjectiveId = objective_id,
});

row!(RestoreRow(revert: &git::Revert<'_>, target: &Checkpoint, safety: Option<&Checkpoint>) in "camelCase" {
    r#ref: CheckpointId = target.id.clone(),
    git_commit_id: String = target.capture.git_commit_id.clone(),
    safety_ref: Option<CheckpointId> = safety.map(|safety| safety.id.clone()),
    safety_sha: Option<String> = safety.map(|safety| safety.capture.git_commit_id.clone()),
    dry_run: bool = safety.is_none(),
    written: Vec<RepoPath> = revert.written(),
    removed: Vec<RepoPath> = revert.removed(),
    not_restored: Vec<git::NotRestored> = revert.not_restored.clone(),
});

row!(CheckpointRow(ticket: &Ticket, checkpoint: &Checkpoint) in "snake_case" {
    id: CheckpointId = checkpoint.id.clone(),
    organization_id: u32 = ORGANIZATION,
    project_id: Option<ProjectId> = ticket.project_id.clone(),
    ticket_id: TicketId = ticket.id.clone(),
    objective_id: Option<ObjectiveId> = checkpoint.objective_id.clone(),
    checkpoint_kind: CheckpointKind = checkpoint.kind,
    git_commit_id: String = checkpoint.capture.git_commit_id.clone(),
    git_ref_name: () = (),
    head_sha: Option<String> = checkpoint.capture.head_sha.clone(),
    summary: Option<String> = checkpoint.summary.clone(),
    diff_stat: String = checkpoint.capture.diff_stat.clone(),
    created_at: String = checkpoint.created_at.to_string(),
});

row!(ProjectRow(project: Project) in "camelCase" {
    id: ProjectId = project.id,
    name: String = project.name,
    organization_id: u32 = ORGANIZATION,
    organization_name: &'static str = ORGANIZATION_NAME,
    root: String = project.root.to_string_lossy().into(),
    version_control: &'static str = project.version_control.word(),
});

row!(OrganizationRow() in "camelCase" {
    id: u32 = ORGANIZATION,
    name: &'static str = ORGANIZATION_NAME,
});

fn sequence(ticket: &Ticket) -> Option<u64> {
    ticket.short_id.rsplit(':').next()?.parse().ok()
}

/// `None` for an artifact that is no file.
pub(super) fn attachment(
    ticket_id: &TicketId,
    (artifact, path): &(Artifact, Option<String>),
) -> Option<AttachmentRow> {
    Some(AttachmentRow::new(ticket_id, artifact, artifact.file.as_ref()?, path.clone()))
}

/// The commit that the client said it had made, in its own repository.
pub(super) fn reported_commit(checkpoint: &Checkpoint) -> Option<String> {
    checkpoint.reported.as_ref()?.get("snapshot")?.string("gitCommitId")
}
