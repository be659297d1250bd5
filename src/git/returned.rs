//! The work's own commits, when a remote sends them back unchanged under new ids.

use git2::Oid;

use super::graph::Commit;
use super::{Change, Objects, Worktree};
use crate::diff::{self, Lines};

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
            .filter_map(|(before, after)| objects.changes_between(before, after).ok())
            .filter(|edit| !edit.is_empty())
            .collect()
    }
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
    objects.changes_between(Some(parent), commit.id).is_ok_and(|theirs| {
        edits.iter().any(|ours| {
            ours.iter().map(|change| &change.path).eq(theirs.iter().map(|change| &change.path))
                && ours.iter().map(substance).eq(theirs.iter().map(substance))
        })
    })
}
