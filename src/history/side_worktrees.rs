//! Work outside the ticket's own worktree: in another one, such as a helper agent's, or on a branch that the
//! agent has left. Each is a place for as long as it is not merged.
//!
//! Both sides of such a place hold only its changed files, so one that is merged or removed leaves nothing behind.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::commits::work_start;
use super::ticket_history::TicketHistory;
use crate::attribution::{WorkStart, fork_point};
use crate::error::Result;
use crate::git::{Change, Mode, Scan, ScanContext, Tree, Worktree};
use crate::model::RepoPath;
use crate::model::spelling::unspelt;

/// Each by its path in a review: the one that it has within `root`, or else `@` and its folder's name.
/// Of two with one name, the later gets a `+` after it.
pub fn side_worktree_paths(root: &Path, sides: Vec<PathBuf>) -> BTreeMap<RepoPath, PathBuf> {
    let mut paths = BTreeMap::new();
    for side in sides {
        let by_name = [b"@", side.file_name().unwrap_or_default().as_encoded_bytes()].concat();
        let mut name =
            side.strip_prefix(root).map_or(by_name, |within| RepoPath::from(within).as_bytes().to_vec());
        while paths.get(&name[..].into()).is_some_and(|known| *known != side) {
            name.push(b'+');
        }
        paths.insert(name[..].into(), side);
    }
    paths
}

impl TicketHistory {
    /// Adds these places to `scan`, and returns their old sides.
    pub fn add_side_worktrees(&self, scan: &mut Scan) -> Result<Vec<(RepoPath, Tree)>> {
        let (mut places, mut checked_out) = (Vec::new(), BTreeSet::from_iter(scan.branch.clone()));
        for (path, side) in self.side_worktrees(scan)? {
            self.objects.add_repository(&side);
            let work = side.scan(&self.objects, &ScanContext::default(), self.store.folder())?;
            let changes = self.changes_in_worktree(&side, &work, scan)?;
            scan.leave_out_repository(&path);
            scan.add_missed_of(&path, &work);
            checked_out.extend(work.branch);
            places.push((path, changes));
        }
        let branches =
            BTreeSet::from_iter(self.checkpoints.iter().flat_map(|each| &each.capture.side_branches));
        for branch in branches.into_iter().filter(|branch| !checked_out.contains(*branch)) {
            let mut name = format!("@{branch}");
            while places.iter().any(|(path, _)| *path == name.as_str().into()) {
                name.push('+');
            }
            places.push((name.as_str().into(), self.changes_on_branch(branch, scan)?));
        }
        let mut old_sides = Vec::new();
        for (path, changes) in places.into_iter().filter(|(_, changes)| !changes.is_empty()) {
            let (mut old, mut new) = (Tree::default(), Tree::default());
            for change in changes {
                old.set(change.path.clone(), change.old);
                new.set(change.path, change.new);
            }
            scan.tree.set_place(path.clone(), new);
            old_sides.push((path, old));
        }
        Ok(old_sides)
    }

    /// Those that hooks have seen the agent use, and the repository's own that appeared inside the working tree.
    pub fn side_worktrees(&self, scan: &Scan) -> Result<Vec<(RepoPath, Worktree)>> {
        let (own, objects) = (self.worktree()?, &self.objects);
        let seen =
            self.checkpoints.iter().flat_map(|each| &each.capture.side_worktrees).cloned().map(unspelt);
        let mut folders = side_worktree_paths(&own.root, seen.collect());
        for path in &scan.untracked {
            if objects.entry(&scan.tree, path)?.is_some_and(|entry| entry.mode == Mode::Submodule) {
                folders.insert(path.clone(), own.root.join(path.as_path()));
            }
        }
        let mut sides = Vec::new();
        for (path, folder) in folders {
            // A nested repository is a place already, and so is a worktree that the baseline holds.
            let was_there = objects.entry(&self.trees(0)?[0], &path)?.is_some();
            let is_side =
                |side: &Worktree| side.identity == own.identity || !side.root.starts_with(&own.root);
            let side =
                Worktree::at(&folder)?.filter(|side| is_side(side) && side.root != own.root && !was_there);
            sides.extend(side.map(|side| (path, side)));
        }
        Ok(sides)
    }

    fn changes_in_worktree(&self, side: &Worktree, work: &Scan, own: &Scan) -> Result<Vec<Change>> {
        let (objects, began) = (&self.objects, self.checkpoints[0].created_at);
        let is_same_repository = side.identity == self.worktree()?.identity;
        let fork = fork_point(side, work.head, own.head.filter(|_| is_same_repository), began)?;
        let mut changes = objects.changes_in_places(&objects.tree_of(fork)?, &work.tree)?.0;
        // No baseline was taken there, so only a file's time tells that an edit was lying around before.
        changes.retain(|change| {
            let found = side.root.join(change.path.as_path()).symlink_metadata();
            !found.is_ok_and(|found| found.ctime() < began.as_second() - 1)
        });
        if is_same_repository { self.without_merged(changes, own) } else { Ok(changes) }
    }

    fn changes_on_branch(&self, branch: &str, own: &Scan) -> Result<Vec<Change>> {
        let (worktree, objects) = (self.worktree()?, &self.objects);
        let Some(tip) = worktree.find(&format!("refs/heads/{branch}"))? else { return Ok(Vec::new()) };
        let start = work_start(&self.checkpoints, 0)?;
        let fork = worktree.merge_base(tip, &Vec::from_iter(own.head.into_iter().chain(start.head)))?;
        let new = objects.tree_of(Some(tip))?;
        let commits =
            self.classify_commits(&WorkStart { head: fork, merge_heads: Vec::new(), ..start }, Some(tip))?;
        let old = commits.replay(worktree, objects, &objects.tree_of(fork)?, &new)?;
        self.without_merged(objects.changes_in_places(&old, &new)?.0, own)
    }

    /// A squash or a copy merges a file without its commit.
    fn without_merged(&self, changes: Vec<Change>, own: &Scan) -> Result<Vec<Change>> {
        let mut unmerged = Vec::new();
        for change in changes {
            let here = self.objects.entry_in_places(&own.tree, &change.path)?;
            unmerged.extend((!self.objects.alike(change.new.as_ref(), here.as_ref())?).then_some(change));
        }
        Ok(unmerged)
    }
}
