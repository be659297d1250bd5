//! The server has no checkpoints, so `ovr` takes one when it first sees a delivery.

use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::Overlord;
use crate::error::Result;
use crate::git::{Objects, Vault};
use crate::model::{Checkpoint, DeliveryId, RepoPath, TicketId};
use crate::review::VerdictRequest;
use crate::review::memo;

/// What tells one of a mission's places from another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PlaceId {
    /// The resource's key; empty if the project's resources are not known.
    pub resource: String,
    pub branch: Option<String>,
}

/// Facts about the checkout when a checkpoint was taken. They are stored, since the checkout may go away.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CheckoutFacts {
    /// What is compared with what, as a sentence.
    pub compared: String,
    /// `.overlordignore` in the base.
    pub ignore_rules: String,
    /// Commits that may hold the agent's work, and that the diff leaves out.
    pub unseen_commits: usize,
    /// Without one, it is the place of the checkpoint's objective.
    pub place: Option<PlaceId>,
    /// The folder from which the server's paths count.
    pub folder: RepoPath,
}

#[derive(Clone)]
pub(super) struct KeptCheckpoint {
    pub checkpoint: Checkpoint,
    pub facts: CheckoutFacts,
}

/// Ids are `DELIVERY.N`, since each place has its own, and naming another checkout takes a new one.
pub(super) fn delivery_of(checkpoint: &Checkpoint) -> &str {
    checkpoint.id.rsplit_once('.').map_or("", |(delivery, _)| delivery)
}

/// A delivery's newest checkpoint.
pub(super) fn checkpoint_of<'a>(checkpoints: &'a [Checkpoint], id: &DeliveryId) -> Option<&'a Checkpoint> {
    checkpoints.iter().rfind(|checkpoint| delivery_of(checkpoint) == &**id)
}

fn memo_name(checkpoint: &Checkpoint) -> String {
    format!("overlord-checkpoint:{}", checkpoint.id)
}

impl Overlord {
    /// Returns false if another `ovr` process stored this checkpoint first.
    pub(super) fn store_checkpoint(
        &self,
        mission_id: &TicketId,
        KeptCheckpoint { checkpoint, facts }: &KeptCheckpoint,
    ) -> Result<bool> {
        let stored = self.store.write(|db| {
            let is_first = db.checkpoints(mission_id)?.iter().all(|other| other.id != checkpoint.id);
            if is_first {
                db.add_checkpoint(mission_id, checkpoint)?;
                memo::write(db, mission_id, &memo_name(checkpoint), facts)?;
            }
            Ok(is_first)
        })?;
        self.changed.store(true, Ordering::Relaxed);
        Ok(stored)
    }

    /// Oldest first.
    pub(super) fn kept_checkpoints(&self, mission_id: &TicketId) -> Result<Vec<KeptCheckpoint>> {
        self.store.read(|db| {
            let with_facts = |checkpoint: Checkpoint| {
                let facts = memo::read(db, mission_id, &memo_name(&checkpoint))?.unwrap_or_default();
                Ok(KeptCheckpoint { checkpoint, facts })
            };
            db.checkpoints(mission_id)?.into_iter().map(with_facts).collect()
        })
    }

    /// A checkpoint's commit means nothing on another machine, but anyone can check its tree's id.
    pub(super) fn tree_id(&self, request: &VerdictRequest, commit: &str) -> Option<String> {
        let checkpoints = self.store.read(|db| db.checkpoints(&request.ticket_id)).ok()?;
        let checkpoint = checkpoints.iter().find(|each| each.capture.git_commit_id == commit)?;
        let vault = Vault::of_capture(&checkpoint.capture, self.store.folder());
        Some(Objects::open(None, Some(&vault)).tree_named(Some(commit)).ok()?.root?.to_string())
    }
}
