use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CheckpointId, ObjectiveId, RationaleId};

/// What an agent said about a change.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Rationale {
    pub label: String,
    /// As the agent wrote it.
    pub file_path: String,
    pub summary: String,
    pub why: String,
    pub impact: String,
    /// Empty for a claim on the whole file.
    pub hunks: Vec<Hunk>,
}

/// Where in its file a rationale points: a header, or the numbers of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_start: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_lines: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_start: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_lines: Option<u32>,
}

/// A rationale on a ticket, pinned to the checkpoint at which it was first recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RecordedRationale {
    pub id: RationaleId,
    #[serde(flatten)]
    pub rationale: Rationale,
    /// The caller's folder, relative to the project's root; empty at the root.
    pub folder: String,
    pub objective_id: Option<ObjectiveId>,
    pub checkpoint_id: Option<CheckpointId>,
    /// A later checkpoint at which the agent sent it again, when its change may have been gone.
    #[serde(skip)]
    pub repeated_at: Option<CheckpointId>,
    pub created_at: Timestamp,
}

/// A review's rationales, oldest first. There may be thousands, so the list is shared instead of copied.
pub type Rationales = std::sync::Arc<[RecordedRationale]>;
