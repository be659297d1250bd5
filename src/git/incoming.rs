//! Commits that came into a worktree by pull, merge or rebase, and a tree replayed onto them.

use std::collections::HashSet;

use git2::Oid;
use jiff::Timestamp;

use super::graph::Commit;
use super::mixed::Sieve;
use super::{Objects, Tree, Worktree, disk, oid, unless_missing};
use crate::error::Result;

/// Where and when some work began.
pub struct Origin {
    pub head: Option<Oid>,
    pub at: Timestamp,
    /// Commits that are known to be part of the work, perhaps from another worktree.
    pub own: Vec<Oid>,
}

/// A remote's branch went back `from` one commit `to` an ancestor of it.
#[derive(Clone, Copy)]
pub(super) struct Withdrawn {
    pub from: Oid,
    pub to: Oid,
}

/// The commits between an origin and now. In doubt one counts as made here, so that it is reviewed.
#[derive(Default)]
pub struct Incoming {
    pub(super) from: Option<Oid>,
    /// Parents first.
    pub(super) commits: Vec<Commit>,
    pub(super) foreign: HashSet<Oid>,
    /// Own commits, newest first, whose edits a foreign one may hold: a squash with additions, say.
    pub(super) may_return: Vec<Oid>,
    pub(super) withdrawn: Option<Withdrawn>,
    /// Those that are known to be part of the work.
    pub own: Vec<Oid>,
    /// The foreign ones that another worktree of this repository made meanwhile.
    pub next_door: Vec<Oid>,
}

impl Incoming {
    pub fn count(&self) -> usize {
        self.foreign.len()
    }

    /// `tree`, which stood on the origin, with the changes of the commits that came in. `now` is the working tree.
    pub fn replay(&self, worktree: &Worktree, objects: &Objects, tree: &Tree, now: &Tree) -> Result<Tree> {
        let mut tree = tree.clone();
        if self.count() == 0 {
            return Ok(tree);
        }
        let tree_of = |id: Oid| objects.tree_of(Some(id));
        let mut apply = |before: Option<Oid>, after: &Tree| -> Result<()> {
            tree = objects.replay(&tree, &objects.tree_of(before)?, after)?;
            Ok(())
        };
        if let Some(Withdrawn { from, to }) = self.withdrawn {
            apply(Some(from), &tree_of(to)?)?;
        }
        let mut on_own_work: HashSet<Oid> = HashSet::new();
        for Commit { id, parents } in &self.commits {
            if !self.foreign.contains(id) || parents.iter().any(|parent| on_own_work.contains(parent)) {
                on_own_work.insert(*id);
            }
        }
        let (stacked, clean): (Vec<&Commit>, Vec<&Commit>) =
            self.commits.iter().partition(|commit| on_own_work.contains(&commit.id));
        let sieve = Sieve::new(worktree, objects, &self.may_return, now)?;
        // A partial clone may lack the objects to tell.
        let sifted =
            |id: Oid, parent: Oid| unless_missing(sieve.without_own(id, parent)).map(Option::flatten);

        // Those with nothing made here beneath them come in as merges of their tips, stopping at any that is mixed.
        let beneath: HashSet<&Oid> = clean.iter().flat_map(|commit| &commit.parents).collect();
        let mut merged: Vec<Oid> = self.from.into_iter().collect();
        for &&Commit { id, ref parents } in &clean {
            if let [parent] = parents[..]
                && let Some(others) = sifted(id, parent)?
            {
                apply(worktree.merge_base(parent, &merged)?, &tree_of(parent)?)?;
                apply(Some(parent), &others)?;
                merged.push(id);
            } else if !beneath.contains(&id) {
                apply(worktree.merge_base(id, &merged)?, &tree_of(id)?)?;
                merged.push(id);
            }
        }
        // The others stand on work that was made here and pushed; only their own changes come in.
        for commit in stacked.iter().filter(|commit| self.foreign.contains(&commit.id)) {
            if let [parent] = commit.parents[..] {
                apply(Some(parent), &sifted(commit.id, parent)?.map_or_else(|| tree_of(commit.id), Ok)?)?;
            }
        }
        Ok(tree)
    }
}

impl Worktree {
    /// What came in on the way to `head`, a merge that is under way included.
    pub fn incoming(&self, objects: &Objects, origin: &Origin, head: Option<Oid>) -> Result<Incoming> {
        let merging = disk::optional_text(&self.git_dir.join("MERGE_HEAD"))?;
        let merging: Vec<Oid> = merging.lines().map(oid).collect::<Result<_>>()?;
        let Some(head) = head.filter(|&head| Some(head) != origin.head || !merging.is_empty()) else {
            return Ok(Incoming::default());
        };
        // If `git gc` has dropped the origin, nothing counts as incoming.
        let commits =
            self.commits(&[&merging[..], &[head]].concat(), origin.head.as_slice())?.unwrap_or_default();
        let mut incoming = Incoming { from: origin.head, commits, ..Incoming::default() };
        self.sort_out(&mut incoming, objects, origin, head, &merging)?;
        Ok(incoming)
    }

    /// The commit beneath the newest few of `head` that no other ref holds. An amend or a rebase may drop those.
    pub fn beneath_unshared(&self, head: Oid) -> Result<Option<Oid>> {
        const MOST: &str = "--max-count=10";
        let refs = self.refs(&["refs/heads", "refs/remotes"])?;
        let others: Vec<Oid> = refs.iter().filter(|each| !each.is_checked_out).map(|each| each.id).collect();
        let oldest = self.known_commits(&["--first-parent", MOST], &[head], &others)?.pop();
        Ok(oldest.map(|oldest| oldest.parents.first().copied().unwrap_or(oldest.id)))
    }

    /// A merge or a rebase has stopped, so `HEAD` is not yet what the work will be.
    pub(super) fn is_midway(&self) -> bool {
        ["MERGE_HEAD", "rebase-merge", "rebase-apply"].iter().any(|name| self.git_dir.join(name).exists())
    }

    /// How many commits of the `branch` that the work `began_on` are not beneath `head`, though that branch
    /// still has them.
    pub fn left_behind(&self, branch: &str, began_on: Oid, head: Oid) -> Result<usize> {
        let Some(tip) = self.find(&format!("refs/heads/{branch}"))?.filter(|_| !self.is_midway()) else {
            return Ok(0);
        };
        let Some(kept) = self.merge_base(tip, &[began_on])? else { return Ok(0) };
        Ok(self.known_commits(&[], &[kept], &[head])?.len())
    }
}
