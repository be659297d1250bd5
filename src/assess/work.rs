//! The working tree, set against where the work began.

use std::path::Path;

use crate::error::Result;
use crate::git::{Objects, Oid, Scan, Tree, Vault, Worktree, oid};
use crate::model::{Capture, NotCaptured, Preexisting, RepoPath};

pub(super) struct Work {
    pub scan: Scan,
    /// A commit: the baseline, replayed onto the commits that came in since.
    pub base: Oid,
    pub incoming_commits: usize,
    pub not_captured: Vec<NotCaptured>,
}

impl Work {
    /// Since `first`, a ticket's first checkpoint. If that is no baseline, the work began at its base.
    pub fn since(
        first: &Capture,
        worktree: &Worktree,
        objects: &Objects,
        data_folder: &Path,
    ) -> Result<Self> {
        let (start, started_on) = (oid(&first.base)?, head_of(first)?);
        let tree = objects.tree_of(Some(start))?;
        let scan = worktree.scan(objects, &untracked_in(objects, &tree, started_on), data_folder)?;
        let (replayed, incoming_commits) = worktree.replay_incoming(objects, &tree, started_on, scan.head)?;
        let base = match incoming_commits {
            0 => start,
            _ => Vault::of_capture(first, data_folder).commit(objects, &replayed, &[scan.head])?,
        };
        Ok(Self { incoming_commits, ..Self::against(scan, base, objects, first.preexisting.as_ref())? })
    }

    pub fn against(
        mut scan: Scan,
        base: Oid,
        objects: &Objects,
        before: Option<&Preexisting>,
    ) -> Result<Self> {
        let not_captured = scan.settle(objects, &objects.tree_of(Some(base))?, before)?;
        Ok(Self { scan, base, incoming_commits: 0, not_captured })
    }
}

pub(super) fn head_of(capture: &Capture) -> Result<Option<Oid>> {
    capture.head_sha.as_deref().map(oid).transpose()
}

/// The files of a checkpoint's tree that the commit beneath it lacks.
pub(super) fn untracked_in(objects: &Objects, tree: &Tree, head: Option<Oid>) -> Vec<RepoPath> {
    let changes = objects.tree_of(head).and_then(|head| objects.changes(&head, tree)).unwrap_or_default();
    changes.into_iter().filter(|change| change.old.is_none()).map(|change| change.path).collect()
}
