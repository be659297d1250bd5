//! The working tree, set against where the work began.

use std::path::Path;

use super::elsewhere::Elsewhere;
use crate::attribution::{ClassifiedCommits, WorkStart, classify_commits};
use crate::error::Result;
use crate::git::{Earlier, Objects, Oid, Scan, Tree, Vault, Worktree, oid, unless_missing};
use crate::model::{Checkpoint, NotCaptured, Preexisting, RepoPath, Uncaptured};

pub(super) struct Work {
    pub scan: Scan,
    /// A commit: the baseline, replayed onto the commits that came in since.
    pub base: Oid,
    pub incoming: ClassifiedCommits,
    left_behind: usize,
    pub not_captured: Vec<NotCaptured>,
}

impl Work {
    /// Since the first of a ticket's checkpoints. If that is no baseline, the work began at its base.
    pub fn since(
        checkpoints: &[Checkpoint],
        worktree: &Worktree,
        objects: &Objects,
        data_folder: &Path,
    ) -> Result<Self> {
        let first = &checkpoints[0].capture;
        let (start, origin) = (oid(&first.base)?, origin(checkpoints, 0)?);
        let tree = objects.tree_of(Some(start))?;
        let before = first.preexisting.as_ref();
        let earlier = Earlier { untracked: untracked_in(objects, &tree, origin.head)?, before };
        let scan = worktree.scan(objects, &earlier, data_folder)?;
        let incoming = classify_commits(worktree, objects, &origin, scan.head)?;
        let base = match incoming.incoming.len() {
            0 => start,
            _ => Vault::of_capture(first, data_folder).commit(
                objects,
                &incoming.replay(worktree, objects, &tree, &scan.tree)?,
                &[scan.head],
            )?,
        };
        let left_behind = match (&first.branch, origin.head, scan.head) {
            (Some(branch), Some(began_on), Some(head)) if first.branch != scan.branch && began_on != head => {
                worktree.left_behind(branch, began_on, head)?
            }
            _ => 0,
        };
        let mut work = Self { incoming, left_behind, ..Self::against(scan, base, objects, before)? };
        let committed =
            || work.incoming.replay(worktree, objects, &objects.tree_of(origin.head)?, &work.scan.tree);
        for (path, _) in
            work.scan.put_back(objects, &objects.tree_of(Some(base))?, &first.staged, committed)?
        {
            if work.not_captured.iter().all(|missed| missed.path != path) {
                work.not_captured.push(NotCaptured { path, reason: Uncaptured::PutBack });
            }
        }
        work.not_captured.sort();
        Ok(work)
    }

    pub fn new(scan: Scan, base: Oid) -> Self {
        Self { scan, base, incoming: ClassifiedCommits::default(), left_behind: 0, not_captured: Vec::new() }
    }

    pub fn against(
        mut scan: Scan,
        base: Oid,
        objects: &Objects,
        before: Option<&Preexisting>,
    ) -> Result<Self> {
        let not_captured = scan.settle(objects, &objects.tree_of(Some(base))?, before)?;
        Ok(Self { not_captured, ..Self::new(scan, base) })
    }

    pub fn elsewhere(&self) -> Elsewhere {
        let next_door = self.incoming.from_other_worktrees.iter().map(Oid::to_string).collect();
        Elsewhere { incoming: self.incoming.incoming.len(), next_door, left_behind: self.left_behind }
    }
}

/// Checkpoint `index` as the start of further work.
pub(super) fn origin(checkpoints: &[Checkpoint], index: usize) -> Result<WorkStart> {
    let own = checkpoints
        .iter()
        .flat_map(|each| &each.capture.own_commits)
        .map(|id| oid(id))
        .collect::<Result<_>>()?;
    let Checkpoint { capture, created_at, .. } = &checkpoints[index];
    Ok(WorkStart { head: capture.head_sha.as_deref().map(oid).transpose()?, at: *created_at, own })
}

/// The files of a checkpoint's tree that the commit beneath it lacks.
pub(super) fn untracked_in(objects: &Objects, tree: &Tree, head: Option<Oid>) -> Result<Vec<RepoPath>> {
    let changes = unless_missing(objects.tree_of(head).and_then(|head| objects.changes(&head, tree)))?;
    Ok(changes
        .into_iter()
        .flatten()
        .filter(|change| change.old.is_none())
        .map(|change| change.path)
        .collect())
}
