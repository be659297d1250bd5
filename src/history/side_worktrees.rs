//! Work in another worktree of the same repository, such as a helper agent's, that is not merged yet.

use std::collections::BTreeMap;
use std::path::Path;

use super::ticket_history::TicketHistory;
use crate::attribution::fork_point;
use crate::error::Result;
use crate::git::{Mode, Scan, ScanContext, Tree, Worktree};
use crate::model::RepoPath;
use crate::model::spelling::unspelt;

/// Its path in a review: the one that it has within the ticket's worktree, or else `@` and its folder's name.
pub fn side_worktree_path(root: &Path, side: &Path) -> RepoPath {
    let by_name =
        || RepoPath::from(&[b"@", side.file_name().unwrap_or_default().as_encoded_bytes()].concat()[..]);
    side.strip_prefix(root).map_or_else(|_| by_name(), RepoPath::from)
}

impl TicketHistory {
    /// Makes each side worktree a place of `scan`, and returns the old sides. They are those that hooks have seen
    /// the agent use, and those that appeared inside the working tree. Both sides hold only the changed files, so a
    /// worktree that is merged or removed leaves nothing behind.
    pub fn add_side_worktrees(&self, scan: &mut Scan) -> Result<Vec<(RepoPath, Tree)>> {
        let (worktree, objects, checkpoints) = (self.worktree()?, &self.objects, &self.checkpoints);
        let seen = checkpoints.iter().flat_map(|each| &each.capture.side_worktrees).cloned().map(unspelt);
        let mut folders =
            BTreeMap::from_iter(seen.map(|folder| (side_worktree_path(&worktree.root, &folder), folder)));
        for path in &scan.untracked {
            if objects.entry(&scan.tree, path)?.is_some_and(|entry| entry.mode == Mode::Submodule) {
                folders.insert(path.clone(), worktree.root.join(path.as_path()));
            }
        }
        let mut old_sides = Vec::new();
        for (path, folder) in folders {
            // One that the baseline has is a nested repository like any other.
            let was_there = objects.entry(&self.trees(0)?[0], &path)?.is_some();
            let side = Worktree::at(&folder)?.filter(|side| side.identity == worktree.identity && !was_there);
            let Some(side) = side else { continue };
            let work = side.scan(objects, &ScanContext::default(), self.store.folder())?;
            let fork = fork_point(&side, work.head, scan.head, checkpoints[0].created_at)?;
            let (mut old, mut new) = (Tree::default(), Tree::default());
            let mut is_merged = true;
            for change in objects.changes_in_places(&objects.tree_of(fork)?, &work.tree)?.0 {
                // A squash or a copy merges a file without its commit.
                if !objects
                    .alike(change.new.as_ref(), objects.entry_in_places(&scan.tree, &change.path)?.as_ref())?
                {
                    old.set(change.path.clone(), change.old);
                    new.set(change.path, change.new);
                    is_merged = false;
                }
            }
            scan.leave_out_repository(&path);
            scan.add_missed_of(&path, &work);
            if !is_merged {
                scan.tree.set_place(path.clone(), new);
                old_sides.push((path, old));
            }
        }
        Ok(old_sides)
    }
}
