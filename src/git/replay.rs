//! A three-way merge of trees, in memory.

use git2::{FileFavor, MergeFileInput, MergeFileOptions};

use super::tree::Content;
use super::{Entry, Objects, Tree};
use crate::error::Result;

impl Objects {
    /// `tree` with the changes from `before` to `after` made in it. Where lines conflict it keeps both sides,
    /// so that any resolution shows up as a change. In other conflicts `tree` stays as it is.
    pub fn replay(&self, tree: &Tree, before: &Tree, after: &Tree) -> Result<Tree> {
        let mut replayed = tree.clone();
        for change in self.pair_renames(self.changes(before, after)?)? {
            let from = change.old_path.as_ref().unwrap_or(&change.path);
            let ours = self.entry(tree, from)?;
            let merged = match (&change.old, &ours, &change.new) {
                _ if self.alike(ours.as_ref(), change.old.as_ref())? => change.new,
                (Some(old), Some(ours), Some(new)) => {
                    Some(self.merge_file(old, ours, new, FileFavor::Union)?)
                }
                _ => continue,
            };
            if change.old_path.is_some() {
                replayed.set(from.clone(), None);
            }
            replayed.set(change.path, merged);
        }
        Ok(replayed)
    }

    pub fn merge_file(&self, old: &Entry, ours: &Entry, new: &Entry, favor: FileFavor) -> Result<Entry> {
        let sides = [self.load(Some(old))?, self.load(Some(ours))?, self.load(Some(new))?];
        if !sides.iter().all(|side| side.is_text()) {
            return Ok(ours.clone());
        }
        let inputs = sides.each_ref().map(|side| {
            let mut input = MergeFileInput::new();
            input.content(&side.bytes);
            input
        });
        let merged =
            git2::merge_file(&inputs[0], &inputs[1], &inputs[2], Some(MergeFileOptions::new().favor(favor)))?;
        let mode = if ours.mode == old.mode { new.mode } else { ours.mode };
        Ok(Entry { mode, content: Content::Memory(merged.content().into()) })
    }
}
