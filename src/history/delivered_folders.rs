//! The folders that held a delivery, and whether they hold exactly that now.
//!
//! This is stricter than the search for later changes, which forgives a pull, a switch of branch and another
//! ticket's work. A command that runs in the folder sees all of those.

use std::collections::BTreeSet;

use super::current_work::untracked_in;
use super::ticket_history::TicketHistory;
use crate::error::Result;
use crate::git::{ScanContext, Worktree, oid};
use crate::model::{RepoPath, Uncaptured};

#[derive(Default)]
pub struct DeliveredFolders {
    /// The ticket's own first. A submodule is part of the worktree around it.
    pub worktrees: Vec<Worktree>,
    /// The files that are not as delivered, and the places that are in no folder. Ignored files are left out.
    pub differing: BTreeSet<RepoPath>,
}

impl TicketHistory {
    /// `index` is the delivery's checkpoint.
    pub(super) fn delivered_folders(&self, index: usize) -> Result<DeliveredFolders> {
        let (worktree, objects, capture) =
            (self.worktree()?, &self.objects, &self.checkpoints[index].capture);
        let [_, delivered] = self.trees(index)?;
        let head = capture.head_sha.as_deref().map(oid).transpose()?;
        let before = self.checkpoints.iter().find_map(|each| each.capture.preexisting.as_ref());
        let earlier = ScanContext { untracked: untracked_in(objects, &delivered, head)?, before };
        let mut scan = worktree.scan(objects, &earlier, self.store.folder())?;
        // As when the checkpoint was taken: only work with a baseline has other worktrees.
        let mut sides = Vec::new();
        if before.is_some() {
            sides = self.side_worktrees(&scan)?;
            self.add_side_worktrees(&mut scan)?;
        }
        sides.retain(|(path, _)| delivered.places().contains_key(path));
        let has_folder = |place: &RepoPath| {
            sides.iter().any(|(path, _)| path == place) || worktree.root.join(place.as_path()).is_dir()
        };
        let mut differing =
            BTreeSet::from_iter(delivered.places().keys().filter(|it| !has_folder(it)).cloned());

        let mut missed = scan.list_not_captured(objects, &delivered, before)?;
        missed.extend(scan.deleted(objects, &delivered, &capture.stamps)?);
        let stamps = scan.stamps(&missed);
        // Of a file that the delivery could not capture either, only the stamp can be compared.
        missed.retain(|each| {
            let is_as_then = capture.not_captured.contains(each)
                && capture.stamps.get(&each.path) == stamps.get(&each.path);
            each.reason != Uncaptured::Ignored && !is_as_then
        });
        differing.extend(missed.into_iter().map(|each| each.path));
        differing
            .extend(objects.changes_in_places(&delivered, &scan.tree)?.0.into_iter().map(|each| each.path));
        let sides = sides.into_iter().map(|(_, side)| side);
        Ok(DeliveredFolders { worktrees: [worktree.clone()].into_iter().chain(sides).collect(), differing })
    }
}
