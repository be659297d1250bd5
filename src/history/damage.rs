//! Finds stored checkpoints that can no longer be compared, for `ovr doctor`.

use std::collections::{BTreeSet, HashSet};

use crate::error::Result;
use crate::git::{Objects, Oid, Vault, Worktree};
use crate::model::{Capture, TicketId};
use crate::store::Store;

/// The tickets with a checkpoint that lacks an object, or has one that cannot be read.
pub fn tickets_with_damaged_checkpoints(store: &Store) -> Result<BTreeSet<TicketId>> {
    let mut damaged = BTreeSet::new();
    let mut readable = HashSet::new();
    for (ticket, capture) in store.read(|db| db.captures())? {
        let vault = Vault::of_capture(&capture, store.folder());
        let mut reads = |worktree: Option<&Worktree>| {
            read_whole(&Objects::open(worktree, Some(&vault)), &capture, &mut readable).is_ok()
        };
        // The checkout is opened only if the vault alone is not enough.
        if !reads(None) && !reads(Worktree::of_capture(&capture, store.folder()).ok().flatten().as_ref()) {
            damaged.insert(ticket);
        }
    }
    Ok(damaged)
}

/// `readable` has the blobs that were read before, each with its vault.
fn read_whole(objects: &Objects, capture: &Capture, readable: &mut HashSet<(String, Oid)>) -> Result<()> {
    let [base, tree] = objects.trees_of(capture)?;
    for entry in
        objects.changes_in_places(&base, &tree)?.0.into_iter().flat_map(|each| [each.old, each.new]).flatten()
    {
        let blob = (capture.vault.clone(), objects.id_of(&entry)?);
        if !readable.contains(&blob) {
            objects.load(Some(&entry))?;
            readable.insert(blob);
        }
    }
    Ok(())
}
