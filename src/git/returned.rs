//! The work's own edits, when they come back from a remote inside other commits.

use std::collections::HashMap;

use git2::{FileFavor, Oid};

use super::graph::Commit;
use super::tree::Content;
use super::{Change, Entry, Objects, Tree, Worktree};
use crate::diff::{self, Lines};
use crate::error::Result;
use crate::model::RepoPath;

impl Worktree {
    /// What each of `tips` changed, alone and together with the rest of its branch: a host that merges it by
    /// rebase or by squash sends just that back under a new id.
    pub(super) fn edits_of(
        &self,
        objects: &Objects,
        tips: impl Iterator<Item = Oid>,
        head: Oid,
    ) -> Vec<Vec<Change>> {
        let tips: Vec<Oid> = tips.filter(|&tip| objects.tree_of(Some(tip)).is_ok()).collect();
        let own = if tips.is_empty() { Vec::new() } else { self.commits(&tips, &[head]).unwrap_or_default() };
        let pairs = own.iter().filter(|commit| tips.contains(&commit.id)).flat_map(|commit| {
            // What a merge changed is somebody else's work.
            let alone = (commit.parents.len() < 2).then(|| commit.parents.first().copied());
            alone.into_iter().chain([self.merge_base(commit.id, &[head])]).map(|before| (before, commit.id))
        });
        pairs
            .filter_map(|(before, after)| changes(objects, before, after))
            .filter(|edit| !edit.is_empty())
            .collect()
    }
}

fn changes(objects: &Objects, before: Option<Oid>, after: Oid) -> Option<Vec<Change>> {
    objects.changes(&objects.tree_of(before).ok()?, &objects.tree_of(Some(after)).ok()?).ok()
}

/// Whether `commit` takes out and puts in the same lines as one of `edits`.
pub(super) fn repeats(objects: &Objects, commit: &Commit, edits: &[Vec<Change>]) -> bool {
    let substance = |change: &Change| {
        let [old, new] = objects.sides(change).ok()?;
        if !new.is_text() {
            return Some([Vec::new(), new.bytes]);
        }
        let runs = diff::runs(old.text(), new.text()).ok()?;
        let (old, new) = (Lines::new(old.text()), Lines::new(new.text()));
        let (removed, added): (Vec<&[u8]>, Vec<&[u8]>) =
            runs.into_iter().map(|run| (old.slice(run.old), new.slice(run.new))).unzip();
        Some([removed.concat(), added.concat()])
    };
    let (&[parent], false) = (&commit.parents[..], edits.is_empty()) else { return false };
    changes(objects, Some(parent), commit.id).is_some_and(|theirs| {
        edits.iter().any(|ours| {
            ours.iter().map(|change| &change.path).eq(theirs.iter().map(|change| &change.path))
                && ours.iter().map(substance).eq(theirs.iter().map(substance))
        })
    })
}

impl Objects {
    /// `landed` is `start` with the commits that came in. This takes the edits of the `own` commits, newest
    /// first, out of it again, as far as they are there unchanged. `None` if there were none.
    pub(super) fn without_own_edits(&self, start: &Tree, landed: &Tree, own: &[Oid]) -> Result<Option<Tree>> {
        let edits: Vec<Change> = (own.iter())
            .filter_map(|&id| match self.parents(id).ok()?[..] {
                [] => changes(self, None, id),
                [parent] => changes(self, Some(parent), id),
                _ => None,
            })
            .flatten()
            .collect();
        if edits.is_empty() {
            return Ok(None);
        }
        // Each file that came in changed, by its name at the start.
        let mut incoming = self.changes(start, landed)?;
        incoming.retain(|change| change.new.is_some() || edits.iter().any(|edit| edit.path == change.path));
        let mut name_now: HashMap<RepoPath, RepoPath> = HashMap::new();
        for change in self.pair_renames(incoming)? {
            name_now.extend(change.names().map(|name| (name.clone(), change.path.clone())));
        }

        let (mut tree, mut is_changed) = (landed.clone(), false);
        for edit in &edits {
            let Some(renamed) = name_now.get(&edit.path) else { continue };
            let is_there = self.entry(&tree, &edit.path)?.is_some();
            let path = if is_there || edit.new.is_none() { &edit.path } else { renamed };
            // One that the start already had, as after a rebase, is older than the work.
            if self.undo(edit, self.entry(start, &edit.path)?)?.is_none()
                && let Some(before) = self.undo(edit, self.entry(&tree, path)?)?
            {
                tree.set(path.clone(), before);
                is_changed = true;
            }
        }
        Ok(is_changed.then_some(tree))
    }

    /// What a file would be without `edit`; `None` if it has no part of it.
    fn undo(&self, edit: &Change, file: Option<Entry>) -> Result<Option<Option<Entry>>> {
        if self.alike(file.as_ref(), edit.new.as_ref())? {
            return Ok(Some(edit.old.clone()));
        }
        let Some((file, after)) = file.zip(edit.new.as_ref()) else { return Ok(None) };
        let undone = match &edit.old {
            Some(before) => self.merge_file(after, &file, before, FileFavor::Ours)?,
            // Of a new file, the lines that others wrote are left.
            None => {
                let [own, theirs] = [self.load(Some(after))?, self.load(Some(&file))?];
                if !own.is_text() || !theirs.is_text() {
                    return Ok(None);
                }
                let lines = Lines::new(theirs.text());
                let runs = diff::runs(own.text(), theirs.text())?;
                let others: Vec<&[u8]> = runs.into_iter().map(|run| lines.slice(run.new)).collect();
                Entry { mode: file.mode, content: Content::Memory(others.concat().into()) }
            }
        };
        Ok((!self.alike(Some(&undone), Some(&file))?).then_some(Some(undone)))
    }
}
