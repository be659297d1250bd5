//! Files that were put back after a send-back, and the rationales that are no orphans for that reason.

use std::collections::{BTreeMap, BTreeSet};

use super::input::{CheckpointTrees, RecordedIn, SentBack, WorktreeRoot};
use super::resolve::{Orphan, PathResolver, ResolvedPath};
use crate::error::Result;
use crate::git::{Objects, Tree, unless_missing};
use crate::model::{RecordedRationale, RepoPath};

/// A file that was changed in a delivery that was sent back, and is now as it was before the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reverted {
    pub path: RepoPath,
    /// Indexes into the review's rationales, oldest first: those of the change, then those of putting it back.
    pub rationales: Vec<usize>,
}

/// Takes the orphans that were true when they were last said out of `orphans`.
pub(super) fn find(
    objects: &Objects,
    root: &WorktreeRoot,
    sent_back: &[SentBack],
    checkpoints: &[CheckpointTrees],
    rationales: &[RecordedRationale],
    orphans: &mut Vec<Orphan>,
) -> Result<Vec<Reverted>> {
    let mut by_file = BTreeMap::<&RepoPath, BTreeSet<usize>>::new();
    let own = checkpoints.iter().filter(|trees| trees.recorded_in == RecordedIn::WholeWork);
    for sent in sent_back {
        sent.put_back.iter().for_each(|path| _ = by_file.entry(path).or_default());
        let resolver = PathResolver::new(objects, sent.trees.each_ref(), &sent.changes, root);
        for trees in own.clone() {
            for &index in &trees.rationales {
                let Ok(at) = orphans.binary_search_by_key(&index, |orphan| orphan.rationale) else {
                    continue;
                };
                let files = match resolver.resolve(&rationales[index], &[])? {
                    ResolvedPath::File(file) => vec![file],
                    ResolvedPath::Folder(_, files) => files,
                    ResolvedPath::Orphan(..) => continue,
                };
                let files = Option::<Vec<_>>::from_iter(files.iter().map(|file| sent.put_back.get(file)));
                let Some(files) = files else { continue };
                if unless_missing(sent.was_true(objects, index, trees, &files))? == Some(true) {
                    orphans.remove(at);
                    files.into_iter().for_each(|file| _ = by_file.entry(file).or_default().insert(index));
                }
            }
        }
    }
    let reverted = |(path, said): (&RepoPath, BTreeSet<usize>)| Reverted {
        path: path.clone(),
        rationales: said.into_iter().collect(),
    };
    Ok(by_file.into_iter().map(reverted).collect())
}

impl SentBack {
    /// A rationale was about something real if its files were changed when it was recorded, or if it came in
    /// the round that put them back. To repeat the first kind afterwards is to claim a change that is gone.
    fn was_true(
        &self,
        objects: &Objects,
        rationale: usize,
        recorded: &CheckpointTrees,
        files: &[&RepoPath],
    ) -> Result<bool> {
        let differs = |base: &Tree, tree: &Tree| -> Result<bool> {
            for file in files {
                if objects.entry_in_places(base, file)? != objects.entry_in_places(tree, file)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        match (differs(&recorded.base, &recorded.tree)?, self.repeated.get(&rationale)) {
            (true, Some(again)) => differs(&self.trees[0], again),
            (true, None) => Ok(true),
            (false, _) => Ok(self.answers.contains(&rationale)),
        }
    }
}
