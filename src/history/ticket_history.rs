//! A ticket's checkpoints and rationales, with access to their trees and to the working tree.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::git::{Objects, Oid, Tree, Vault, Worktree};
use crate::model::{Checkpoint, CheckpointId, Rationales, RepoPath};
use crate::store::Store;

pub(super) type PathTest = Arc<dyn Fn(&RepoPath) -> bool + Send + Sync>;

#[derive(Clone)]
pub(super) struct TicketHistory {
    pub store: Arc<Store>,
    /// Oldest first.
    pub checkpoints: Vec<Checkpoint>,
    pub rationales: Rationales,
    pub objects: Arc<Objects>,
    /// `None` if it is gone, and an error if git cannot open it. A delivery can be shown even so, from the vault.
    pub worktree: Result<Option<Worktree>>,
    pub overlord: Option<OverlordOptions>,
}

/// What only a ticket on an Overlord server has.
#[derive(Clone)]
pub(super) struct OverlordOptions {
    /// True for the paths that `.overlordignore` hides.
    pub leave_out: PathTest,
    /// The commit that stands for the working tree, where the branch is checked out nowhere.
    pub tip: Option<Oid>,
    pub listed: Vec<RepoPath>,
}

/// The worktree of the newest checkpoint.
pub(super) fn last_worktree(store: &Store, checkpoints: &[Checkpoint]) -> Result<Option<Worktree>> {
    checkpoints.last().map_or(Ok(None), |last| Worktree::of_capture(&last.capture, store.folder()))
}

impl TicketHistory {
    pub fn new(
        store: &Arc<Store>,
        worktree: Result<Option<Worktree>>,
        checkpoints: Vec<Checkpoint>,
        rationales: Rationales,
    ) -> Self {
        let vault = checkpoints.last().map(|last| Vault::of_capture(&last.capture, store.folder()));
        let objects = Arc::new(Objects::open(worktree.iter().flatten().next(), vault.as_ref()));
        if let Some(baseline) = checkpoints.first().map(|first| &first.capture) {
            let digest = baseline.preexisting.as_ref().map(|before| before.textconv_digest.clone());
            objects.trust_textconvs(
                crate::git::oid(&baseline.git_commit_id).ok(),
                Some(digest.unwrap_or_default()),
            );
        }
        Self { store: store.clone(), checkpoints, rationales, objects, worktree, overlord: None }
    }

    pub fn position(&self, id: &CheckpointId) -> Result<usize> {
        self.checkpoints.iter().position(|each| each.id == *id).ok_or_else(|| {
            Error::not_found(format!("the ticket has no checkpoint `{id}`")).hint("It may have been pruned.")
        })
    }

    pub fn tip(&self) -> Option<Oid> {
        self.overlord.as_ref()?.tip
    }

    pub fn why_no_worktree(&self) -> Error {
        let folder = self.checkpoints.last().map(|last| last.capture.worktree.clone()).unwrap_or_default();
        let gone = || Error::not_found(format!("the checkout at {} is gone", folder.display()));
        self.worktree.clone().err().unwrap_or_else(gone)
    }

    pub fn worktree(&self) -> Result<&Worktree> {
        self.worktree.iter().flatten().next().ok_or_else(|| {
            let why = self.why_no_worktree();
            Error { hint: why.hint.or_else(|| Some("Its deliveries can still be reviewed.".into())), ..why }
        })
    }

    /// The base and the tree of checkpoint `index`.
    pub fn trees(&self, index: usize) -> Result<[Tree; 2]> {
        self.objects.trees_of(&self.checkpoints[index].capture)
    }
}
