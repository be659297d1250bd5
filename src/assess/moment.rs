//! The trees as they were when some rationales were recorded.

use crate::error::Result;
use crate::git::{Change, Objects, Tree};
use crate::model::{RecordedRationale, RepoPath};

/// A checkpoint at which rationales were recorded.
#[derive(Clone, Default)]
pub(super) struct Moment {
    pub base: Tree,
    pub tree: Tree,
    pub head: Option<Tree>,
    pub standing: Standing,
    /// The files that incoming commits have renamed since, each with its name now.
    pub renamed: Vec<(RepoPath, RepoPath)>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Standing {
    #[default]
    Own,
    /// Within a round that is shown alone. Its headers' old numbers count from another base than the round's.
    InRound,
    /// Before the round that is shown: it tells only what drifted.
    Earlier,
    /// On the ticket with this short id, with the rationales recorded there.
    OtherTicket(String, Vec<RecordedRationale>),
}

impl Moment {
    /// Gives its files the names that they have in the review of `old` against `new`.
    pub fn follow_renames(&mut self, objects: &Objects, [old, new]: [&Tree; 2]) -> Result<()> {
        if self.base.root == old.root {
            return Ok(());
        }
        // Much may have come in, and only a file that the work changed, then and now, can matter.
        let mut candidates = Vec::new();
        for change in objects.changes(&self.base, old)? {
            let matters = match (&change.old, &change.new) {
                (then @ Some(_), None) => *then != objects.entry(&self.tree, &change.path)?,
                (None, now @ Some(_)) => *now != objects.entry(new, &change.path)?,
                _ => false,
            };
            candidates.extend(matters.then_some(change));
        }
        for Change { path, old_path, .. } in objects.pair_renames(candidates)? {
            let Some(from) = old_path else { continue };
            for tree in [&mut self.base, &mut self.tree].into_iter().chain(&mut self.head) {
                if objects.entry(tree, &path)?.is_none() {
                    tree.set(path.clone(), objects.entry(tree, &from)?);
                    tree.set(from.clone(), None);
                }
            }
            self.renamed.push((from, path));
        }
        Ok(())
    }
}
