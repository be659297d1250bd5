//! How a command finds a server that runs on its data folder.
//!
//! Each server holds a lock on a file with its address. The kernel drops the lock when the process
//! ends, however it ends, so a file that is not locked means nothing.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::config::make_private_folder;
use crate::error::{Context, Result};

/// Says that a server runs at `origin`, until the result is dropped.
pub fn announce(data: &Path, origin: &str) -> Result<NamedTempFile> {
    let folder = data.join("servers");
    make_private_folder(&folder)?;
    let write = || {
        let mut file = NamedTempFile::new_in(&folder)?;
        file.as_file().lock()?;
        file.write_all(origin.as_bytes()).map(|()| file)
    };
    write().context(|| format!("cannot write in {}", folder.display()))
}

/// The origin of a running server, if there is one.
pub fn running_server(data: &Path) -> Option<String> {
    std::fs::read_dir(data.join("servers")).ok()?.flatten().find_map(|entry| {
        let file = File::open(entry.path()).ok()?;
        let origin = std::io::read_to_string(&file).ok().filter(|origin| !origin.is_empty())?;
        match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => Some(origin),
            Err(TryLockError::Error(_)) => None,
            Ok(()) => std::fs::remove_file(entry.path()).ok().and(None),
        }
    })
}
