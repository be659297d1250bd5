//! Comparisons for tickets on an Overlord server, which has no checkpoints of its own.

use std::sync::Arc;

use super::compare::{LoadedComparison, Scope};
use super::ticket_history::{OverlordOptions, PathTest, TicketHistory, last_worktree};
use crate::error::{Error, Result};
use crate::git::{Worktree, oid};
use crate::model::{Checkpoint, CheckpointId, RecordedRationale, RepoPath};
use crate::store::Store;

/// One of a mission's places.
pub struct OverlordPlace {
    /// Those that `ovr` took for the mission or from its agent's hooks, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// The id of the newest delivery's checkpoint.
    pub delivered: Option<CheckpointId>,
    /// The checkout and its base commit, for comparing the working tree.
    pub live: Option<(Worktree, String)>,
    /// The commit that stands for the working tree, where the branch is checked out nowhere.
    pub tip: Option<String>,
    /// One without a checkpoint counts as made on the tree under review.
    pub rationales: Vec<RecordedRationale>,
    /// The paths that a server without rationales lists as touched.
    pub listed: Vec<RepoPath>,
    pub leave_out: PathTest,
}

impl OverlordPlace {
    pub fn compare(self, store: &Arc<Store>, scope: &Scope) -> Result<LoadedComparison> {
        let Self { checkpoints, delivered, live, tip, rationales, listed, leave_out } = self;
        let ((worktree, base), tip) = (live.unzip(), tip.as_deref().map(oid).transpose()?);
        let worktree = if worktree.is_some() { Ok(worktree) } else { last_worktree(store, &checkpoints) };
        let mut history = TicketHistory::new(store, worktree, checkpoints, rationales.into());
        history.overlord = Some(OverlordOptions { leave_out, tip, listed });
        history.compare(scope, delivered.as_ref(), || {
            let base =
                base.ok_or_else(|| Error::not_found("the ticket has no working tree on this machine"))?;
            history.work_against(&base, tip)
        })
    }
}
