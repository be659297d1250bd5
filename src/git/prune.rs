//! Frees the objects that no checkpoint needs any more.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use super::vault::RECENT;
use super::{Mode, Objects, Vault, oid};
use crate::error::Result;
use crate::model::Capture;

/// How long a commit is spared while the command that made it may still be about to store its row.
const GRACE: Duration = Duration::from_secs(3600);

/// Sweeps the vaults of the checkpoints that were `dropped` from the store, sparing all that those in `kept`
/// need. Returns the bytes freed. git's own `gc` would stumble over the objects that a vault only borrows.
pub fn prune(data_folder: &Path, dropped: &[Capture], kept: &[Capture]) -> Result<u64> {
    let mut swept = HashSet::new();
    let vaults = dropped.iter().filter(|capture| swept.insert(&capture.vault));
    vaults.map(|capture| sweep(&Vault::of_capture(capture, data_folder), dropped, kept)).sum()
}

fn sweep(vault: &Vault, dropped: &[Capture], kept: &[Capture]) -> Result<u64> {
    let Ok(lock) = File::open(&vault.folder) else { return Ok(0) };
    lock.lock()?;
    let roots_of = |capture: &Capture| {
        [Some(capture.git_commit_id.clone()), Some(capture.base.clone()), capture.head_sha.clone()]
    };
    let mut roots: Vec<String> =
        kept.iter().filter(|each| each.vault == vault.name).flat_map(roots_of).flatten().collect();
    let finished: HashSet<String> = dropped.iter().flat_map(roots_of).flatten().collect();
    for recent in std::fs::read_dir(vault.folder.join(RECENT)).into_iter().flatten().flatten() {
        let young = recent.metadata()?.modified()?.elapsed().map_or(true, |age| age < GRACE);
        if young && !finished.contains(&*recent.file_name().to_string_lossy()) {
            roots.extend(std::fs::read_to_string(recent.path())?.lines().map(str::to_owned));
        } else {
            std::fs::remove_file(recent.path())?;
        }
    }

    let objects = Objects::open(None, Some(vault));
    let mut folders: Vec<_> =
        roots.iter().filter_map(|root| objects.tree_named(Some(root)).ok()?.root).collect();
    let mut needed: HashSet<_> =
        roots.iter().filter_map(|root| oid(root).ok()).chain(folders.clone()).collect();
    while let Some(folder) = folders.pop() {
        // A tree that the vault lacks is borrowed, with all below it.
        for &(mode, id) in objects.listing(Some(folder)).unwrap_or_default().values() {
            if needed.insert(id) && mode == Mode::Folder {
                folders.push(id);
            }
        }
    }

    let mut freed = 0;
    for prefix in std::fs::read_dir(vault.folder.join("objects"))?.flatten() {
        for file in std::fs::read_dir(prefix.path()).into_iter().flatten().flatten() {
            let name = format!("{}{}", prefix.file_name().display(), file.file_name().display());
            if oid(&name).is_ok_and(|id| !needed.contains(&id)) {
                freed += file.metadata()?.len();
                std::fs::remove_file(file.path())?;
            }
        }
    }
    Ok(freed)
}
