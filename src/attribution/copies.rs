//! Recognises the changes of a commit under a new id, after a squash or a rebase.

use git2::FileFavor;

use crate::diff::{self, Lines};
use crate::error::Result;
use crate::git::{Change, Commit, Objects, Oid, Worktree, unless_missing};

/// What each of `tips` changed: alone, as a rebase would copy it, and with its whole branch, as a squash would.
pub(super) fn edits_of(
    worktree: &Worktree,
    objects: &Objects,
    tips: &[Oid],
    head: Oid,
) -> Result<Vec<Vec<Change>>> {
    let mut edits = Vec::new();
    if tips.is_empty() {
        return Ok(edits);
    }
    let own = worktree.known_commits(&[], tips, &[head])?;
    for commit in own.iter().filter(|commit| tips.contains(&commit.id)) {
        // What a merge changed is somebody else's work.
        let alone = (commit.parents.len() < 2).then(|| commit.parents.first().copied());
        for before in alone.into_iter().chain([worktree.merge_base(commit.id, &[head])?]) {
            let edit = unless_missing(objects.changes_between(before, commit.id))?;
            edits.extend(edit.filter(|edit| !edit.is_empty()));
        }
    }
    Ok(edits)
}

/// Whether `commit` removes and adds the same lines as one of `edits`.
pub(super) fn is_copy(objects: &Objects, commit: &Commit, edits: &[Vec<Change>]) -> Result<bool> {
    let (&[parent], false) = (&commit.parents[..], edits.is_empty()) else { return Ok(false) };
    let Some(theirs) = unless_missing(objects.changes_between(Some(parent), commit.id))? else {
        return Ok(false);
    };
    let same_files = |ours: &&Vec<Change>| {
        ours.iter().map(|change| &change.path).eq(theirs.iter().map(|change| &change.path))
    };
    for ours in edits.iter().filter(same_files) {
        let mut is_same = true;
        for (ours, theirs) in ours.iter().zip(&theirs) {
            is_same = is_same && changed_lines(objects, ours)? == changed_lines(objects, theirs)?;
        }
        if is_same {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `head` has every change from `fork` to `tip`, so that a merge of `tip` would add nothing.
pub(super) fn has_changes(objects: &Objects, head: Oid, fork: Oid, tip: Oid) -> Result<bool> {
    let tree = objects.tree_of(Some(head))?;
    for change in objects.changes_between(Some(fork), tip)? {
        let ours = objects.entry(&tree, &change.path)?;
        if objects.alike(ours.as_ref(), change.new.as_ref())? {
            continue;
        }
        let (Some(old), Some(ours), Some(new)) = (&change.old, &ours, &change.new) else { return Ok(false) };
        for side in [old, ours, new] {
            if !objects.load(Some(side))?.is_text() {
                return Ok(false);
            }
        }
        if !objects.alike(Some(&objects.merge_file(old, ours, new, FileFavor::Theirs)?), Some(ours))? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What a change removes and what it adds; `None` if a partial clone lacks the file.
fn changed_lines(objects: &Objects, change: &Change) -> Result<Option<[Vec<u8>; 2]>> {
    let Some([old, new]) = unless_missing(objects.sides(change))? else { return Ok(None) };
    if !new.is_text() {
        return Ok(Some([Vec::new(), new.bytes]));
    }
    let runs = diff::runs(old.text(), new.text())?;
    let (old, new) = (Lines::new(old.text()), Lines::new(new.text()));
    let (removed, added): (Vec<&[u8]>, Vec<&[u8]>) =
        runs.into_iter().map(|run| (old.slice(run.old), new.slice(run.new))).unzip();
    Ok(Some([removed.concat(), added.concat()]))
}
