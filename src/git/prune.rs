//! Frees the objects that no checkpoint needs.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use git2::ObjectType;

use super::objects::places_named_in;
use super::raw::RawCopies;
use super::vault::VAULTS;
use super::{Mode, Objects, Oid, Vault, oid};
use crate::config::make_private_folder;
use crate::error::Result;
use crate::model::Capture;

/// Makes `prune` wait for a command that has written a checkpoint's objects and not yet stored its row.
pub struct CheckpointLock {
    _folder: File,
}

impl CheckpointLock {
    /// Many commands may hold this at once. Hold it from taking a checkpoint until its row is stored.
    pub fn shared(data_folder: &Path) -> Result<Self> {
        Self::take(data_folder, File::lock_shared)
    }

    fn take(data_folder: &Path, lock: impl FnOnce(&File) -> std::io::Result<()>) -> Result<Self> {
        make_private_folder(&data_folder.join(VAULTS))?;
        let folder = File::open(data_folder.join(VAULTS))?;
        lock(&folder)?;
        Ok(Self { _folder: folder })
    }
}

/// Removes all that the `stored` checkpoints do not need from their vaults, and from those of the checkpoints
/// just `dropped`. Returns the bytes freed. git's own `gc` would fail on the objects that a vault only borrows.
///
/// A vault that the store knows nothing of is left alone: a backup of the store may need it.
pub fn prune(
    data_folder: &Path,
    dropped: &[Capture],
    stored: impl FnOnce() -> Result<Vec<Capture>>,
) -> Result<u64> {
    let _lock = CheckpointLock::take(data_folder, File::lock)?;
    let (stored, mut seen, mut freed) = (stored()?, HashSet::new(), 0);
    for first in stored.iter().chain(dropped).filter(|capture| seen.insert(&capture.vault)) {
        let vault = Vault::of_capture(first, data_folder);
        let captures: Vec<&Capture> = stored.iter().filter(|each| each.vault == vault.name).collect();
        freed += remove_unneeded(&vault.folder, &needed(&vault, &captures)?)?;
    }
    Ok(freed)
}

fn needed(vault: &Vault, captures: &[&Capture]) -> Result<HashSet<Oid>> {
    let objects = Objects::open(None, Some(vault));
    let (mut needed, mut open) = (HashSet::new(), Vec::new());
    for &capture in captures {
        for id in [&capture.git_commit_id, &capture.base].into_iter().chain(&capture.head_sha) {
            open.push((Mode::Submodule, oid(id)?));
        }
        needed.extend(capture.raw_copies.as_deref().map(oid).transpose()?);
        needed.extend(RawCopies::of(&objects, capture)?.0.into_values().filter_map(|entry| entry.blob));
    }
    // As in a tree, a commit has the mode of a submodule. What the vault lacks is borrowed, with all below it.
    while let Some((mode, id)) = open.pop() {
        match (needed.insert(id), mode) {
            (true, Mode::Folder) => open.extend(objects.listing(Some(id)).unwrap_or_default().values()),
            (true, Mode::Submodule) => {
                let commit = objects.read(id, ObjectType::Commit).unwrap_or_default();
                open.extend(places_named_in(&commit).into_iter().map(|(_, id)| (Mode::Submodule, id)));
                match objects.tree_of(Some(id)).ok().and_then(|tree| tree.root) {
                    // A base may be a tree.
                    Some(root) if root == id => {
                        open.extend(objects.listing(Some(id)).unwrap_or_default().values())
                    }
                    root => open.extend(root.map(|root| (Mode::Folder, root))),
                }
            }
            _ => {}
        }
    }
    Ok(needed)
}

fn remove_unneeded(vault: &Path, needed: &HashSet<Oid>) -> Result<u64> {
    let mut freed = 0;
    for file in ignore::WalkBuilder::new(vault.join("objects")).standard_filters(false).build().flatten() {
        let mut parts = file.path().iter().rev().map(|part| part.to_string_lossy());
        let (name, prefix) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        // libgit2 leaves its temporary file behind if it is killed.
        if name.starts_with("tmp_object")
            || file.depth() == 2 && oid(&format!("{prefix}{name}")).is_ok_and(|id| !needed.contains(&id))
        {
            freed += file.path().metadata()?.len();
            std::fs::remove_file(file.path())?;
        }
    }
    Ok(freed)
}
