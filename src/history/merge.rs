//! Adds a call's rationales to a ticket's. One that is sent again keeps its first checkpoint, so that
//! repeating old words cannot explain a later edit.

use std::collections::HashMap;

use super::input::root;
use crate::assess::{PathResolver, ResolvedPath};
use crate::error::Result;
use crate::git::{Objects, Tree, Vault, Worktree};
use crate::model::{
    Checkpoint, Hunk, Rationale, RationaleId, RecordedRationale, RepoPath, SameWords, TicketId,
};
use crate::store::{self, Store};

#[derive(Debug, Default)]
pub struct MergedRationales {
    /// The ticket's rationales as they are to be, oldest first.
    pub all: Vec<RecordedRationale>,
    /// Indexes into `all`, of the rows to insert and to update.
    pub added: Vec<usize>,
    pub changed: Vec<usize>,
}

/// Adds the rationales that were `sent` from `folder`, at the checkpoint `at`, to the `earlier` ones.
pub fn merge_rationales(
    store: &Store,
    earlier: &[RecordedRationale],
    sent: Vec<Rationale>,
    folder: &str,
    at: Option<&Checkpoint>,
    ticket_id: &TicketId,
) -> Result<MergedRationales> {
    let mut merged = MergedRationales { all: earlier.to_vec(), ..MergedRationales::default() };
    if sent.is_empty() {
        return Ok(merged);
    }
    let (objects, [base, tree]) = trees(store, at)?;
    let changes = objects.pair_renames(objects.changes_in_places(&base, &tree)?.0)?;
    let record = |rationale| RecordedRationale {
        id: RationaleId::fresh(),
        rationale,
        folder: folder.to_owned(),
        objective_id: None,
        checkpoint_id: at.map(|at| at.id.clone()),
        repeated_at: None,
        created_at: store::now(),
    };
    let sent = Vec::from_iter(sent.into_iter().map(record));
    let root = root(at.map(|at| at.capture.worktree.as_path()), earlier.iter().chain(&sent));
    let resolver = PathResolver::new(&objects, [&base, &tree], &changes, &root);
    let checkpoints = store.read(|db| db.checkpoints(ticket_id))?;
    let unchanged_since = |first: &RecordedRationale, path: &RepoPath| -> Result<bool> {
        let then = checkpoints.iter().find(|each| Some(&each.id) == first.checkpoint_id.as_ref());
        let Some(then) = then else { return Ok(true) };
        Ok(at.is_some()
            && objects.entry_in_places(&objects.tree_named(Some(&then.capture.git_commit_id))?, path)?
                == objects.entry_in_places(&tree, path)?)
    };

    let mut known = HashMap::new();
    for (index, each) in earlier.iter().enumerate() {
        known.entry(identity(&resolver, each)?).or_insert(index);
    }
    for new in sent {
        let (path, words) = identity(&resolver, &new)?;
        let index = *known.entry((path.clone(), words)).or_insert(merged.all.len());
        let Some(first) = merged.all.get_mut(index) else {
            merged.added.push(index);
            merged.all.push(new);
            continue;
        };
        let before = first.clone();
        if first.repeated_at.is_none()
            && matches!(resolver.resolve(&new, &[])?, ResolvedPath::Orphan(..))
            && first.checkpoint_id != new.checkpoint_id
        {
            first.repeated_at.clone_from(&new.checkpoint_id);
        }
        // Without version control at the time, it was never pinned.
        first.checkpoint_id = first.checkpoint_id.take().or(new.checkpoint_id);
        // The new headers number today's file, so they fit the first checkpoint only if the file is the same.
        if first.rationale.hunks != new.rationale.hunks && unchanged_since(first, &path)? {
            widen(&mut first.rationale.hunks, new.rationale.hunks);
        }
        if *first != before && index < earlier.len() && !merged.changed.contains(&index) {
            merged.changed.push(index);
        }
    }
    Ok(merged)
}

/// The base and the tree of a checkpoint; both empty without one.
fn trees(store: &Store, at: Option<&Checkpoint>) -> Result<(Objects, [Tree; 2])> {
    let Some(Checkpoint { capture, .. }) = at else { return Ok(Default::default()) };
    let worktree = Worktree::of_capture(capture, store.folder())?;
    let objects = Objects::open(worktree.as_ref(), Some(&Vault::of_capture(capture, store.folder())));
    objects.trees_of(capture).map(|trees| (objects, trees))
}

/// What makes two rationales the same: the file, however spelt, and the words, whatever their case,
/// spacing and punctuation.
fn identity(resolver: &PathResolver<'_>, recorded: &RecordedRationale) -> Result<(RepoPath, [SameWords; 3])> {
    let Rationale { file_path, summary, why, impact, .. } = &recorded.rationale;
    let path = match resolver.resolve(recorded, &[])? {
        ResolvedPath::File(path) => path,
        ResolvedPath::Folder(folder, _) => folder,
        ResolvedPath::Orphan(..) => file_path.as_str().into(),
    };
    Ok((path, [summary, why, impact].map(|words| SameWords::of(words))))
}

/// An empty list claims the whole file, which includes any hunk.
fn widen(hunks: &mut Vec<Hunk>, more: Vec<Hunk>) {
    if more.is_empty() || hunks.is_empty() {
        return hunks.clear();
    }
    let more: Vec<Hunk> = more.into_iter().filter(|hunk| !hunks.contains(hunk)).collect();
    hunks.extend(more);
}
