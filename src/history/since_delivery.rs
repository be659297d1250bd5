//! The input that compares a delivery with the working tree as it is now.

use super::commits::work_start;
use super::current_work::untracked_in;
use super::ticket_history::TicketHistory;
use crate::assess::{Input, Place};
use crate::error::Result;
use crate::git::ScanContext;

impl TicketHistory {
    /// `index` is the delivery's checkpoint.
    pub fn input_since(&self, index: usize) -> Result<Input> {
        let (worktree, objects, capture) =
            (self.worktree()?, &self.objects, &self.checkpoints[index].capture);
        let [base, delivered] = self.trees(index)?;
        let place = Place { base: Some(capture.git_commit_id.clone()), ..Place::default() };
        if let tip @ Some(_) = self.tip() {
            return self.input(
                Place { old: delivered, new: objects.tree_of(tip)?, ..place },
                Some(index),
                None,
            );
        }
        let start = work_start(&self.checkpoints, index)?;
        let before = self.checkpoints[0].capture.preexisting.as_ref();
        let earlier = ScanContext { untracked: untracked_in(objects, &delivered, start.head)?, before };
        let mut scan = worktree.scan(objects, &earlier, self.store.folder())?;
        self.add_side_worktrees(&mut scan)?;
        let branch = capture.branch.as_ref().filter(|_| scan.branch != capture.branch);
        let branch = branch.map(|name| worktree.find(&format!("refs/heads/{name}"))).transpose()?.flatten();
        // A switch to a branch that lacks the delivery does not undo it.
        let switched = match branch.or(start.head).filter(|_| scan.branch != capture.branch) {
            Some(tip) => worktree.merge_base(tip, scan.head.as_slice())? != Some(tip),
            None => false,
        };
        let commits = self.classify_commits(&start, if switched { branch } else { scan.head })?;
        let old = commits.replay(worktree, objects, &delivered, &scan.tree)?;

        let mut not_captured = scan.list_not_captured(objects, &old, before)?;
        not_captured.extend(scan.newly_ignored(objects, &base, before)?.into_iter().filter(|_| !switched));
        not_captured.extend(scan.deleted(objects, &old, &capture.stamps)?);
        let stamps = scan.stamps(&not_captured);
        // What the delivery could not capture either is a later change only if its stamp differs.
        not_captured.retain(|each| {
            let replaced =
                capture.stamps.get(&each.path).is_some_and(|then| stamps.get(&each.path) != Some(then));
            replaced || !capture.not_captured.contains(each)
        });
        not_captured.sort();
        not_captured.dedup();

        let committed = || commits.replay(worktree, objects, &objects.tree_of(start.head)?, &scan.tree);
        let mut new = if switched { &old } else { &scan.tree }.clone();
        if switched {
            // The later changes are then what the delivery's branch has gained, and what `git status` lists.
            if branch.is_some() {
                new.apply(objects.changes(&committed()?, &objects.tree_of(branch)?)?);
            }
            new.apply(objects.changes(&objects.tree_of(scan.head)?, &scan.tree)?);
            scan.tree.places().iter().for_each(|(path, files)| new.set_place(path.clone(), files.clone()));
        } else {
            for (path, version) in scan.put_back(objects, [&base, &old], &capture.staged, committed)? {
                new.set(path, version);
            }
        }
        self.input(Place { old, new, not_captured, stamps, ..place }, Some(index), None)
    }
}
