//! A call's checkpoint and the rationales pinned to it.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Handler;
use super::limits::LONG_TEXT;
use super::request::read;
use super::schema::{Raw, Rule, object_of, requests};
use super::session::Attached;
use super::workspace::Workspace;
use crate::coverage::{CARRY_FROM, CarriedFile};
use crate::error::Result;
use crate::git::{CheckpointLock, unless_missing};
use crate::history::{self, MergedRationales};
use crate::model::{
    Capture, Checkpoint, CheckpointId, CheckpointKind, Json, ObjectiveId, Rationale, RecordedRationale,
    TicketId, parse_rationales,
};
use crate::store::{Db, Store, now};

requests!(
    /// What a call says about the working tree.
    #[derive(Default)]
    pub struct ChangeReport {
        /// Rationales: [{label, file_path, summary, why, impact, hunks}].
        #[serde(default, rename = "changeRationales", deserialize_with = "rationales")]
        #[schemars(with = "Vec<Raw>", extend("x-rule" = Rule::Rationales))]
        pub rationales: Vec<Rationale>,
        /// The caller's own git state, kept with the checkpoint.
        pub snapshot: Option<Raw<Snapshot>>,
        /// The checkpoint's {kind, summary}.
        pub checkpoint: Option<Raw<CheckpointLabel>>,
    }

    #[expect(dead_code, reason = "only checked and kept: a review trusts only our own checkpoints")]
    pub struct Snapshot {
        /// The commit that holds the caller's tree.
        git_commit_id: Option<String>,
        /// The commit at `HEAD`.
        head_sha: Option<String>,
        /// The ref that names the caller's commit.
        git_ref_name: Option<String>,
        /// The objective that it was taken for.
        objective_id: Option<ObjectiveId>,
        /// The size of the change.
        #[schemars(length(max = LONG_TEXT))]
        diff_stat: Option<String>,
    }

    #[derive(Default)]
    pub struct CheckpointLabel {
        /// Why it is taken.
        #[schemars(extend("enum" = ["delivery", "manual", "objective", null]))]
        kind: Option<CheckpointKind>,
        /// What it holds, if not the call's summary.
        #[schemars(length(max = LONG_TEXT))]
        summary: Option<String>,
        /// The size of the change.
        #[schemars(length(max = LONG_TEXT))]
        #[expect(dead_code, reason = "only checked and kept")]
        diff_stat: Option<String>,
    }
);

fn rationales<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Rationale>, D::Error> {
    parse_rationales(&<Raw>::deserialize(deserializer)?.0, "changeRationales").map_err(D::Error::custom)
}

/// The working tree as a call found it, and what the call said about it. Nothing is stored yet.
#[derive(Default)]
pub struct Observed {
    pub workspace: Workspace,
    pub checkpoint: Option<Checkpoint>,
    /// The ticket's rationales with the call's among them.
    pub rationales: Vec<RecordedRationale>,
    /// What an assessment at the checkpoint found worth storing with it.
    pub carried: Vec<CarriedFile>,
    /// Indexes of those that the call added, and of those that it changed.
    added: Vec<usize>,
    changed: Vec<usize>,
    _lock: Option<CheckpointLock>,
}

impl Handler {
    /// Captures the tree that an agent starts from. A ticket's first such checkpoint is its baseline.
    pub(super) fn observe_start(&self, workspace: Workspace, ticket_id: &TicketId) -> Result<Observed> {
        let lock = CheckpointLock::shared(self.store.folder())?;
        let capture = |worktree| {
            history::StartingCheckpoint::take(&self.store, worktree, ticket_id, &lock)
                .map(|taken| taken.capture)
        };
        let capture = workspace.worktree.as_ref().map(capture).transpose()?;
        let checkpoint =
            capture.map(|capture| ChangeReport::default().checkpoint(capture, CheckpointKind::Objective));
        Ok(Observed { workspace, checkpoint, _lock: Some(lock), ..Observed::default() })
    }

    /// Captures the tree as work done, and pins the call's new rationales to it.
    pub(super) fn observe(
        &self,
        workspace: Workspace,
        ticket_id: &TicketId,
        changes: &ChangeReport,
        kind: CheckpointKind,
    ) -> Result<Observed> {
        let (rationales, has_baseline) =
            self.store.read(|db| Ok((db.rationales(ticket_id)?, db.has_checkpoints(ticket_id)?)))?;
        let lock = CheckpointLock::shared(self.store.folder())?;
        // With no baseline, nobody knows what was lying around before, so all of it counts as the work.
        let capture = |worktree| match has_baseline {
            true => history::take_checkpoint(&self.store, worktree, ticket_id, &lock),
            false => history::take_checkpoint_against(&self.store, worktree, Vec::new(), "HEAD", None, &lock),
        };
        let capture = workspace.worktree.as_ref().map(capture).transpose()?;
        let checkpoint = capture.map(|capture| {
            changes.checkpoint(Capture { called_from: workspace.outside.clone(), ..capture }, kind)
        });
        let mut observed =
            Observed { workspace, checkpoint, rationales, _lock: Some(lock), ..Observed::default() };
        observed.add_rationales(&self.store, ticket_id, changes.rationales.clone())?;
        Ok(observed)
    }
}

impl ChangeReport {
    /// The `snapshot` and `checkpoint` objects, as they were sent.
    pub(super) fn reported(&self) -> Json {
        object_of([
            ("snapshot", self.snapshot.as_ref().map(|raw| raw.0.clone())),
            ("checkpoint", self.checkpoint.as_ref().map(|raw| raw.0.clone())),
        ])
    }

    fn checkpoint(&self, capture: Capture, kind: CheckpointKind) -> Checkpoint {
        let label: CheckpointLabel =
            self.checkpoint.as_ref().and_then(|raw| read(&raw.0).ok()).unwrap_or_default();
        Checkpoint {
            id: CheckpointId::fresh(),
            objective_id: None,
            kind: label.kind.unwrap_or(kind),
            summary: label.summary,
            capture,
            reported: Some(self.reported()).filter(|reported| *reported != Json::default()),
            created_at: now(),
        }
    }
}

impl Observed {
    /// Pins the call's rationales to its checkpoint.
    pub fn add_rationales(
        &mut self,
        store: &Store,
        ticket_id: &TicketId,
        sent: Vec<Rationale>,
    ) -> Result<()> {
        let (folder, checkpoint) = (&self.workspace.folder, self.checkpoint.as_ref());
        let MergedRationales { all, added, changed } =
            history::merge_rationales(store, &self.rationales, sent, folder, checkpoint, ticket_id)?;
        (self.rationales, self.added, self.changed) = (all, added, changed);
        Ok(())
    }

    /// For a call that assesses nothing else: now and then, sums up a long history's claims.
    pub fn carry_if_due(&mut self, store: &Arc<Store>, ticket_id: &TicketId) -> Result<()> {
        let checkpoints = HashSet::<_>::from_iter(self.rationales.iter().map(|each| &each.checkpoint_id));
        let is_due = !self.added.is_empty() && checkpoints.len().is_multiple_of(CARRY_FROM);
        if let Some(pending) = self.checkpoint.as_ref().filter(|_| is_due) {
            let assessed = history::assess_pending(store, ticket_id, pending, self.rationales.clone());
            self.carried = unless_missing(assessed)?.map(|it| it.carried_files()).unwrap_or_default();
        }
        Ok(())
    }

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
            self.carried.iter().try_for_each(|file| db.add_carried_file(&checkpoint.id, file))?;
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
