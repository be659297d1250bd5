//! The server has no checkpoints, so `ovr` takes one when it first sees a delivery.

use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::Overlord;
use super::revisions::Revisions;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::git::{CheckpointLock, Objects, Vault};
use crate::history::take_checkpoint_against;
use crate::model::{Checkpoint, CheckpointKind, DeliveryId, TicketId};
use crate::overlord::wire;
use crate::review::VerdictRequest;
use crate::review::memo;
use crate::store::now;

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
}

/// A delivery's newest checkpoint. Ids are `DELIVERY.N`, since naming another checkout takes a new one.
pub(super) fn checkpoint_of<'a>(checkpoints: &'a [Checkpoint], id: &DeliveryId) -> Option<&'a Checkpoint> {
    checkpoints.iter().rfind(|checkpoint| checkpoint.id.rsplit_once('.').is_some_and(|(own, _)| *own == **id))
}

fn memo_name(checkpoint: &Checkpoint) -> String {
    format!("overlord-checkpoint:{}", checkpoint.id)
}

impl Overlord {
    /// Takes a checkpoint without storing it.
    pub(super) fn take_checkpoint(
        &self,
        snapshot: &Snapshot,
        delivery: &wire::Delivery,
        work: &Revisions,
        lock: &CheckpointLock,
    ) -> Result<Checkpoint> {
        let id = &snapshot.mission.id;
        let number = self.store.read(|db| db.checkpoints(id))?.len() + 1;
        Ok(Checkpoint {
            id: format!("{}.{number}", delivery.id).into(),
            objective_id: delivery.objective_id.clone(),
            kind: CheckpointKind::Delivery,
            summary: Some("Taken by ovr when it first saw this delivery".into()),
            capture: take_checkpoint_against(
                &self.store,
                &work.worktree,
                id,
                &work.base,
                work.commit.as_deref(),
                lock,
            )?,
            reported: None,
            created_at: now(),
        })
    }

    /// Returns false if another `ovr` process stored this checkpoint first.
    pub(super) fn store_checkpoint(
        &self,
        mission_id: &TicketId,
        checkpoint: &Checkpoint,
        facts: &CheckoutFacts,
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

    pub(super) fn facts_of(&self, mission_id: &TicketId, checkpoint: &Checkpoint) -> Result<CheckoutFacts> {
        Ok(self.store.read(|db| memo::read(db, mission_id, &memo_name(checkpoint)))?.unwrap_or_default())
    }

    /// A checkpoint's commit means nothing on another machine, but anyone can check its tree's id.
    pub(super) fn tree_id(&self, request: &VerdictRequest) -> Option<String> {
        let checkpoints = self.store.read(|db| db.checkpoints(&request.ticket_id)).ok()?;
        let vault = Vault::of_capture(&checkpoints.first()?.capture, self.store.folder());
        let tree = Objects::open(None, Some(&vault)).tree_named(request.tree.as_deref()).ok()?;
        Some(tree.root?.to_string())
    }
}
