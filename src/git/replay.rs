//! A three-way merge of trees, in memory.

use std::collections::{HashMap, HashSet};

use git2::{FileFavor, MergeFileInput, MergeFileOptions};

use super::tree::Content;
use super::{Entry, Objects, Tree};
use crate::diff;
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
                (Some(old), Some(ours), Some(new)) => Some(self.merge_both_sides(old, ours, new)?),
                _ => continue,
            };
            if change.old_path.is_some() {
                replayed.set(from.clone(), None);
            }
            replayed.set(change.path, merged);
        }
        Ok(replayed)
    }

    /// A union merge takes all of `new`'s side of a conflict, with lines that only stand beside its change. Those
    /// that `ours` lacks may be the agent's, so they are taken out again.
    fn merge_both_sides(&self, old: &Entry, ours: &Entry, new: &Entry) -> Result<Entry> {
        let merged = self.merge_file(old, ours, new, FileFavor::Union)?;
        let files =
            [self.load(Some(old))?, self.load(Some(ours))?, self.load(Some(new))?, self.load(Some(&merged))?];
        if !files.iter().all(|file| file.is_text()) {
            return Ok(merged);
        }
        let [old, ours, new, both] = files.each_ref().map(|file| file.text());
        let (gained_by_new, mut excess) = (gained(old, new), gained(ours, both));
        for (line, count) in &mut excess {
            *count -= gained_by_new.get(line).copied().unwrap_or_default().max(0);
        }
        let added: HashSet<usize> = diff::runs(ours, both)?.into_iter().flat_map(|run| run.new).collect();
        let mut kept = Vec::new();
        for (at, line) in lines(both).enumerate() {
            match excess.get_mut(without_end(line)).filter(|count| **count > 0 && added.contains(&at)) {
                Some(count) => *count -= 1,
                None => kept.extend(line),
            }
        }
        Ok(Entry { content: Content::Memory(kept[..].into()), ..merged })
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

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// A merge may end a last line that had no end.
fn without_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// How many more times each line occurs in `after` than in `before`.
fn gained<'a>(before: &'a [u8], after: &'a [u8]) -> HashMap<&'a [u8], i64> {
    let mut counts = HashMap::new();
    for (text, step) in [(before, -1), (after, 1)] {
        lines(text).for_each(|line| *counts.entry(without_end(line)).or_default() += step);
    }
    counts
}
