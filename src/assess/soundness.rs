//! Whether the stored checkpoints can still be compared.

use std::collections::{BTreeSet, HashSet};

use crate::error::Result;
use crate::git::{Objects, Oid, Vault, Worktree};
use crate::model::Capture;
use crate::store::Store;

/// The tickets with a checkpoint that lacks an object, or has one that cannot be read.
pub fn tickets_with_damaged_checkpoints(store: &Store) -> Result<BTreeSet<String>> {
    let mut damaged = BTreeSet::new();
    let mut sound = HashSet::new();
    for (ticket, capture) in store.read(|db| db.captures())? {
        let vault = Vault::of_capture(&capture, store.folder());
        let mut reads = |worktree: Option<&Worktree>| {
            read_whole(&Objects::open(worktree, Some(&vault)), &capture, &mut sound).is_ok()
        };
        // Only then is the checkout asked, as a review would ask it.
        if !reads(None) && !reads(Worktree::of_capture(&capture, store.folder()).ok().flatten().as_ref()) {
            damaged.insert(ticket);
        }
    }
    Ok(damaged)
}

/// `sound` has the blobs that were read before, each with its vault.
fn read_whole(objects: &Objects, capture: &Capture, sound: &mut HashSet<(String, Oid)>) -> Result<()> {
    let (base, tree) =
        (objects.tree_named(Some(&capture.base))?, objects.tree_named(Some(&capture.git_commit_id))?);
    for entry in
        objects.changes(&base, &tree)?.into_iter().flat_map(|change| [change.old, change.new]).flatten()
    {
        let blob = (capture.vault.clone(), objects.id_of(&entry)?);
        if !sound.contains(&blob) {
            objects.load(Some(&entry))?;
            sound.insert(blob);
        }
    }
    Ok(())
}
