//! Applies the changes of incoming commits to a tree, so that a review does not show them as the agent's.

use std::collections::HashSet;

use super::classify::ClassifiedCommits;
use super::own_edits::OwnEditFilter;
use super::rewind::RemoteRewind;
use crate::error::Result;
use crate::git::{Commit, Objects, Oid, Tree, Worktree, unless_missing};

impl ClassifiedCommits {
    /// `tree`, which dates from the start of the work, plus the incoming changes. `now` is the working tree.
    pub fn replay(&self, worktree: &Worktree, objects: &Objects, tree: &Tree, now: &Tree) -> Result<Tree> {
        let mut tree = tree.clone();
        if self.incoming.is_empty() {
            return Ok(tree);
        }
        let tree_of = |id: Oid| objects.tree_of(Some(id));
        let mut apply = |before: Option<Oid>, after: &Tree| -> Result<()> {
            tree = objects.replay(&tree, &objects.tree_of(before)?, after)?;
            Ok(())
        };
        if let Some(RemoteRewind { from, to }) = self.rewind {
            apply(Some(from), &tree_of(to)?)?;
        }
        let mut on_own_work: HashSet<Oid> = HashSet::new();
        for Commit { id, parents } in &self.commits {
            if !self.incoming.contains(id) || parents.iter().any(|parent| on_own_work.contains(parent)) {
                on_own_work.insert(*id);
            }
        }
        let (above_own, independent): (Vec<&Commit>, Vec<&Commit>) =
            self.commits.iter().partition(|commit| on_own_work.contains(&commit.id));
        let filter = OwnEditFilter::new(worktree, objects, &self.recent_own, now)?;
        // A partial clone may lack the objects that the filter needs.
        let without_own =
            |id: Oid, parent: Oid| unless_missing(filter.without_own(id, parent)).map(Option::flatten);

        // Commits with no own ancestor are merged a branch at a time. One that holds own edits is applied alone.
        let non_tips: HashSet<&Oid> = independent.iter().flat_map(|commit| &commit.parents).collect();
        let mut merged = self.start.clone();
        for &&Commit { id, ref parents } in &independent {
            if let [parent] = parents[..]
                && let Some(others) = without_own(id, parent)?
            {
                apply(worktree.merge_base(parent, &merged)?, &tree_of(parent)?)?;
                apply(Some(parent), &others)?;
                merged.push(id);
            } else if !non_tips.contains(&id) {
                apply(worktree.merge_base(id, &merged)?, &tree_of(id)?)?;
                merged.push(id);
            }
        }
        // The others descend from own commits that were pushed. A merge would bring those along, so cherry-pick.
        for commit in above_own.iter().filter(|commit| self.incoming.contains(&commit.id)) {
            if let [parent] = commit.parents[..] {
                apply(
                    Some(parent),
                    &without_own(commit.id, parent)?.map_or_else(|| tree_of(commit.id), Ok)?,
                )?;
            }
        }
        for &(fork, tip) in &self.rewritten {
            apply(Some(fork), &tree_of(tip)?)?;
        }
        Ok(tree)
    }
}
