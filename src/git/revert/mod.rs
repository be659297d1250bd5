//! Puts the working tree back as a checkpoint has it. The index and `HEAD` stay as they are.
//!
//! A revert has three stages. `Revert::plan` prepares every new file outside the working tree. `keep_for_undo`
//! stores a raw copy of all that is about to change. Only then does `apply` write.

mod differences;
mod staging;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use self::differences::Differences;
use self::staging::Staging;
use self::steps::{Steps, Wanted};
use super::raw::{self, RawCopies};
use super::{Objects, ScanContext, Tree, Vault, Worktree};
use crate::error::Result;
use crate::model::{Capture, Checkpoint, CheckpointKind, RepoPath};

/// A path that differs from the checkpoint, and stays as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NotRestored {
    pub path: RepoPath,
    pub reason: String,
}

pub struct Revert<'a> {
    worktree: &'a Worktree,
    vault: Vault,
    objects: Objects,
    /// The working tree as git reads it; `None` if git cannot, which does not stop an undo.
    tree: Option<Tree>,
    steps: Steps,
    /// Kept alive because the steps copy files out of this temporary folder.
    _staging: Staging,
    pub not_restored: Vec<NotRestored>,
}

impl<'a> Revert<'a> {
    /// Prepares a revert to `checkpoints[target]`, without changing the working tree.
    pub fn plan(
        worktree: &'a Worktree,
        data_folder: &Path,
        checkpoints: &[Checkpoint],
        target: usize,
    ) -> Result<Self> {
        let (baseline, to) = (&checkpoints[0], &checkpoints[target]);
        let vault = Vault::of_capture(&to.capture, data_folder);
        let objects = Objects::open(Some(worktree), Some(&vault));
        let earlier = ScanContext { before: baseline.capture.preexisting.as_ref(), ..ScanContext::default() };
        let scan = worktree.scan(&objects, &earlier, data_folder);

        let is_safety = |checkpoint: &Checkpoint| checkpoint.kind == CheckpointKind::Safety;
        let is_undo = is_safety(to) && to.capture.raw_copies.is_some();
        let mut copies = RawCopies::of(&objects, &to.capture)?;
        // An undo takes back the later reverts too, such as the one that finished this one.
        for later in checkpoints[target..].iter().skip(1).filter(|later| is_undo && is_safety(later)) {
            copies.add_missing(RawCopies::of(&objects, &later.capture)?);
        }
        let staging = Staging::new(&copies, is_undo)?;
        let mut wanted = BTreeMap::new();
        for (path, entry) in copies.0.iter().filter(|(_, entry)| is_undo || entry.blob.is_some()) {
            wanted.insert(path.clone(), staging.copy(worktree, &vault, path, entry)?);
        }

        let mut not_restored = Vec::new();
        // An undo needs only its raw copies. The revert may have taken away what git needs, such as a filter's script.
        let scan = if is_undo { scan.ok() } else { Some(scan?) };
        if let Some(scan) = scan.as_ref().filter(|_| !is_undo) {
            let found = Differences::find(worktree, &objects, scan, [baseline, to], &wanted)?;
            for (path, file) in staging.check_out(worktree, &vault, &objects, &found)? {
                match file {
                    Ok(file) => _ = wanted.insert(path, file),
                    Err(error) => not_restored.push(NotRestored { path, reason: error.cause }),
                }
            }
            not_restored.extend(found.not_restored);
            wanted.extend(found.added.into_iter().map(|path| (path, Wanted::Nothing)));
        }
        let steps = Steps::towards(&worktree.root, wanted, &copies)?;
        not_restored.retain(|each| !steps.changes(&each.path));
        let tree = scan.map(|scan| scan.tree);
        Ok(Self { worktree, vault, objects, tree, steps, _staging: staging, not_restored })
    }

    /// The files and links that it writes.
    pub fn written(&self) -> Vec<RepoPath> {
        self.steps.written()
    }

    /// The files and links that it removes.
    pub fn removed(&self) -> Vec<RepoPath> {
        self.steps.removed()
    }

    pub fn git_can_read_the_tree(&self) -> bool {
        self.tree.is_some()
    }

    /// The paths that it changes and that may be another ticket's work. That work ends at the ticket's `last`
    /// checkpoint or, if it `is_running`, at the working tree. What we had delivered before it began is ours,
    /// although a ticket without a baseline shows it too.
    pub fn overlap(&self, last: &Capture, is_running: bool, delivered: Option<&Capture>) -> Vec<RepoPath> {
        let unchanged = |path: &RepoPath| -> Result<bool> {
            let start = delivered.filter(|_| last.head_sha.as_ref() == Some(&last.base));
            let start = start.map_or(&last.base, |delivered| &delivered.git_commit_id);
            let [base, end] = [start, &last.git_commit_id].map(|id| self.objects.tree_named(Some(id)));
            let end = self.tree.clone().filter(|_| is_running).map_or(end, Ok)?;
            let sides = [self.objects.entry(&base?, path)?, self.objects.entry(&end, path)?];
            // A file that is on disk and in no tree is large or ignored, and may be anybody's.
            let is_unseen =
                is_running && sides[1].is_none() && self.worktree.root.join(path.as_path()).is_file();
            Ok(!is_unseen && self.objects.alike(sides[0].as_ref(), sides[1].as_ref())?)
        };
        let paths: BTreeSet<RepoPath> = self.written().into_iter().chain(self.removed()).collect();
        paths.into_iter().filter(|path| !unchanged(path).unwrap_or(false)).collect()
    }

    /// Gives the safety checkpoint a raw copy of all that `apply` overwrites or removes.
    pub fn keep_for_undo(&self, safety: &mut Capture) -> Result<()> {
        safety.raw_copies = Some(raw::copy_before_revert(self.worktree, &self.vault, self.steps.touched())?);
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        self.steps.apply()
    }
}
