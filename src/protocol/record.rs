//! A call's checkpoint and the rationales pinned to it.

use super::Handler;
use super::fields::{Fields, Request};
use super::limits::{LONG_TEXT, SHORT_TEXT};
use super::session::Attached;
use super::workspace::Workspace;
use crate::error::Result;
use crate::git::CheckpointLock;
use crate::history::{self, MergedRationales};
use crate::model::{Capture, Checkpoint, CheckpointKind, Json, Rationale, RecordedRationale, new_id};
use crate::store::{Db, now};

/// What a call says about the working tree.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub rationales: Vec<Rationale>,
    kind: Option<CheckpointKind>,
    summary: Option<String>,
    /// The `snapshot` and `checkpoint` objects. They are kept, but a review trusts only our own capture.
    pub reported: Json,
}

impl Request for Changes {
    fn read(fields: &Fields<'_>) -> Self {
        fields.nested("snapshot", |snapshot| {
            for name in ["gitCommitId", "headSha", "gitRefName", "objectiveId"] {
                snapshot.optional_text(name, SHORT_TEXT);
            }
            snapshot.optional_text("diffStat", LONG_TEXT)
        });
        let (kind, summary) = fields
            .nested("checkpoint", |checkpoint| {
                checkpoint.optional_text("diffStat", LONG_TEXT);
                (kind(checkpoint), checkpoint.optional_text("summary", LONG_TEXT))
            })
            .unwrap_or_default();
        let reported = fields.kept(&["snapshot", "checkpoint"], Json::is_object);
        Self { rationales: fields.rationales(), kind, summary, reported }
    }
}

/// `baseline` and `safety` are ours to give.
fn kind(checkpoint: &Fields<'_>) -> Option<CheckpointKind> {
    let word = checkpoint.optional_text("kind", SHORT_TEXT)?;
    let allowed = [CheckpointKind::Delivery, CheckpointKind::Manual, CheckpointKind::Objective];
    let kind = word.parse().ok().filter(|kind| allowed.contains(kind));
    kind.or_else(|| checkpoint.fault("kind", "must be one of: delivery, manual, objective"))
}

/// The working tree as a call found it, and what the call said about it. Nothing is stored yet.
#[derive(Default)]
pub(super) struct Observed {
    pub workspace: Workspace,
    pub checkpoint: Option<Checkpoint>,
    /// The ticket's rationales with the call's among them.
    pub rationales: Vec<RecordedRationale>,
    /// Indexes of those that the call added, and of those that it changed.
    added: Vec<usize>,
    changed: Vec<usize>,
    _lock: Option<CheckpointLock>,
}

impl Handler {
    /// Captures the tree that an agent starts from. A ticket's first such checkpoint is its baseline.
    pub(super) fn observe_start(&self, workspace: Workspace, ticket_id: &str) -> Result<Observed> {
        let lock = CheckpointLock::shared(self.store.folder())?;
        let capture = |worktree| history::take_starting_checkpoint(&self.store, worktree, ticket_id, &lock);
        let capture = workspace.worktree.as_ref().map(capture).transpose()?;
        let checkpoint =
            capture.map(|capture| Changes::default().checkpoint(capture, CheckpointKind::Objective));
        Ok(Observed { workspace, checkpoint, _lock: Some(lock), ..Observed::default() })
    }

    /// Captures the tree as work done, and pins the call's new rationales to it.
    pub(super) fn observe(
        &self,
        workspace: Workspace,
        ticket_id: &str,
        changes: &Changes,
        kind: CheckpointKind,
    ) -> Result<Observed> {
        let (earlier, has_baseline) =
            self.store.read(|db| Ok((db.rationales(ticket_id)?, db.has_checkpoints(ticket_id)?)))?;
        let lock = CheckpointLock::shared(self.store.folder())?;
        // With no baseline, nobody knows what was lying around before, so all of it counts as the work.
        let capture = |worktree| match has_baseline {
            true => history::take_checkpoint(&self.store, worktree, ticket_id, &lock),
            false => history::take_checkpoint_against(&self.store, worktree, ticket_id, "HEAD", None, &lock),
        };
        let capture = workspace.worktree.as_ref().map(capture).transpose()?;
        let checkpoint = capture.map(|capture| {
            changes.checkpoint(Capture { called_from: workspace.outside.clone(), ..capture }, kind)
        });
        let sent = changes.rationales.clone();
        let MergedRationales { all, added, changed } = history::merge_rationales(
            &self.store,
            &earlier,
            sent,
            &workspace.folder,
            checkpoint.as_ref(),
            ticket_id,
        )?;
        Ok(Observed { workspace, checkpoint, rationales: all, added, changed, _lock: Some(lock) })
    }
}

impl Changes {
    fn checkpoint(&self, capture: Capture, kind: CheckpointKind) -> Checkpoint {
        Checkpoint {
            id: new_id(),
            objective_id: None,
            kind: self.kind.unwrap_or(kind),
            summary: self.summary.clone(),
            capture,
            reported: Some(self.reported.clone()).filter(|reported| *reported != Json::default()),
            created_at: now(),
        }
    }
}

impl Observed {
    /// Stores the checkpoint and the rationales, under the session's objective.
    pub fn store(
        &mut self,
        db: &Db<'_>,
        Attached { ticket, session }: &Attached,
        summary: &str,
    ) -> Result<()> {
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.objective_id = Some(session.objective_id.clone());
            checkpoint.summary.get_or_insert_with(|| summary.to_owned());
            db.add_checkpoint(&ticket.id, checkpoint)?;
        }
        if !self.added.is_empty() {
            // Another call may have stored the same words since we looked, and the first checkpoint holds.
            let meanwhile =
                db.rationales(&ticket.id)?.into_iter().skip(self.rationales.len() - self.added.len());
            let meanwhile: Vec<Rationale> = meanwhile.map(|recorded| recorded.rationale).collect();
            for &index in &self.added {
                let recorded = &mut self.rationales[index];
                recorded.objective_id = Some(session.objective_id.clone());
                if !meanwhile.contains(&recorded.rationale) {
                    db.save_rationale(&ticket.id, recorded)?;
                }
            }
        }
        self.changed.iter().try_for_each(|&index| db.save_rationale(&ticket.id, &self.rationales[index]))
    }
}
