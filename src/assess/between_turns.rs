//! Which files changed between which turns.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::error::Result;
use crate::git::{Change, Objects, Tree};
use crate::model::RepoPath;

#[derive(Clone, Default)]
pub(super) struct BetweenTurns {
    /// The tree at a stop, and at the next prompt.
    trees: Vec<[Tree; 2]>,
    /// Indexes into `trees`.
    by_file: HashMap<RepoPath, Vec<usize>>,
}

impl BetweenTurns {
    /// `new` is the tree under review, and `reviewed` its changes.
    pub fn new(
        objects: &Objects,
        mut trees: Vec<[Tree; 2]>,
        new: &Tree,
        reviewed: &[Change],
    ) -> Result<Self> {
        let names: HashSet<&RepoPath> = reviewed.iter().flat_map(Change::names).collect();
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (index, pair) in trees.iter_mut().enumerate() {
            let mut gone = HashSet::new();
            for Change { path, new: after, .. } in objects.changes_in_places(&pair[0], &pair[1])?.0 {
                if after.is_some() && !names.contains(&path) && objects.entry_in_places(new, &path)?.is_none()
                {
                    gone.insert(path.clone());
                }
                by_file.entry(path).or_default().push(index);
            }
            if gone.is_empty() {
                continue;
            }
            // A file that was renamed later takes its edits along.
            for Change { path, old_path, .. } in
                objects.pair_renames(objects.changes_in_places(&pair[1], new)?.0)?
            {
                let Some(from) = old_path.filter(|from| gone.contains(from)) else { continue };
                for tree in pair.iter_mut() {
                    tree.set(path.clone(), objects.entry_in_places(tree, &from)?);
                }
                by_file.entry(path).or_default().push(index);
            }
        }
        Ok(Self { trees, by_file })
    }

    /// The pairs of trees that differ in this file, under either of its names.
    pub fn about(&self, change: &Change) -> impl Iterator<Item = &[Tree; 2]> {
        let indexes = BTreeSet::from_iter(change.names().filter_map(|name| self.by_file.get(name)).flatten());
        indexes.into_iter().map(|&index| &self.trees[index])
    }
}
