use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    ArtifactKind, CheckRun, Checkpoint, CheckpointId, Choices, Comment, Conversation, DeliveryId, EventKind,
    Json, MessageState, ObjectiveId, ObjectiveState, ProjectId, Rationales, TicketId, Verdict, Word, words,
};

words!(Status, "status" {
    Draft = "draft",
    Execute = "execute",
    Review = "review",
    Complete = "complete",
    Blocked = "blocked",
    Cancelled = "cancelled",
});

words!(Priority, "priority" { Low = "low", Medium = "medium", High = "high", Urgent = "urgent" });

/// A ticket as the inbox lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ticket {
    pub id: TicketId,
    pub short_id: String,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    pub project_id: Option<ProjectId>,
    /// The project's name.
    pub project: String,
    pub agent: Option<String>,
    /// How many deliveries it has had.
    pub round: usize,
    /// The agent's question, while nobody has answered it.
    pub question: Option<String>,
    /// The answers that the question offers. Only an Overlord server has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Choices>,
    /// The newest delivery's summary.
    pub summary: Option<String>,
    /// The newest delivery's size and gaps, where they are known.
    pub tally: Option<Tally>,
    /// That delivery's flags, once the console has counted them.
    #[serde(skip)]
    pub flags: Option<FlagCount>,
    /// It is in review, and that delivery has the very tree that the last verdict was given on.
    #[serde(rename = "no_change")]
    pub is_unchanged: bool,
    /// How many of that delivery's files the reviewer has read.
    pub files_read: usize,
    /// When it last came to need a person: the question or the delivery.
    pub waiting_since: Option<Timestamp>,
    /// The conversation whose hooks last worked on it.
    pub conversation: Option<Box<Conversation>>,
    /// How far the newest send-back or answer has come on its way to that conversation, until it delivers.
    pub message: Option<MessageState>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    pub gaps: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlagCount {
    pub all: usize,
    pub unseen: usize,
}

/// All that is known of one ticket. Every list is oldest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TicketDetail {
    pub ticket: Ticket,
    /// The branch on which the work was done.
    pub branch: Option<String>,
    pub objectives: Vec<Objective>,
    pub deliveries: Vec<Delivery>,
    pub rationales: Rationales,
    /// Every value that each key has had.
    pub context: Vec<ContextEntry>,
    pub artifacts: Vec<Artifact>,
    pub checkpoints: Vec<Checkpoint>,
    pub comments: Vec<Comment>,
    pub verdicts: Vec<Verdict>,
    /// The newest result of the reviewer's checks on each delivery that has one.
    pub checks: Vec<Arc<CheckRun>>,
    pub events: Vec<Event>,
    /// What the reader should know about these lists, such as one that a server may have cut off.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Objective {
    pub id: ObjectiveId,
    pub position: usize,
    pub title: Option<String>,
    pub objective: String,
    pub state: Word<ObjectiveState>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Delivery {
    pub id: DeliveryId,
    pub objective_id: Option<ObjectiveId>,
    /// Counts from 1.
    pub round: usize,
    pub summary: String,
    pub agent: Option<String>,
    /// `None` where there was no version control.
    pub checkpoint_id: Option<CheckpointId>,
    /// The agent passed `--skip-file-change-check`.
    pub skipped_check: bool,
    /// Further things that the agent reported: risks, assumptions, deferred work.
    pub report: Vec<ReportSection>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportSection {
    pub title: String,
    pub items: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContextEntry {
    pub id: String,
    pub key: String,
    pub value: Json,
    pub tags: Vec<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Artifact {
    pub id: String,
    pub objective_id: Option<ObjectiveId>,
    pub delivery_id: Option<DeliveryId>,
    #[serde(rename = "type")]
    pub kind: Word<ArtifactKind>,
    pub label: String,
    pub content: Option<String>,
    pub uri: Option<String>,
    pub metadata: Json,
    pub file: Option<ArtifactFile>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ArtifactFile {
    pub name: String,
    pub content_type: String,
    pub size: u64,
    /// Where its source finds the bytes: a content hash, or a path on the server.
    pub location: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Word<EventKind>,
    pub phase: Option<String>,
    pub summary: String,
    /// The agent or the reviewer.
    pub actor: Option<String>,
    pub payload: Json,
    pub created_at: Timestamp,
}
