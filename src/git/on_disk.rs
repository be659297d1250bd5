//! What stands at a path of the working tree, without reading it.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{Access, AtFlags, FileType, Stat};

use super::{Mode, disk};
use crate::error::{Context, Result};
use crate::model::{RepoPath, Uncaptured};

pub(super) enum OnDisk {
    Nothing,
    File(Mode),
    Folder,
    Uncaptured(Uncaptured),
}

pub(super) struct Disk {
    /// Held open, since finding it again for each of thousands of files takes as long as the rest.
    root: OwnedFd,
    user: u32,
    pub trusts_modes: bool,
}

impl Disk {
    pub fn open(root: &Path, trusts_modes: bool) -> Result<Self> {
        let opened = std::fs::File::open(root).context(|| format!("cannot open {}", root.display()))?;
        Ok(Self { root: opened.into(), user: rustix::process::geteuid().as_raw(), trusts_modes })
    }

    /// `mode` is the one that git gives it, if that is known.
    pub fn look_at(&self, path: &RepoPath, mode: Option<Mode>, largest: u64) -> OnDisk {
        let found = match rustix::fs::statat(&self.root, path.as_path(), AtFlags::SYMLINK_NOFOLLOW) {
            Ok(found) => found,
            Err(error) if disk::is_absent(&error.into()) => return OnDisk::Nothing,
            Err(_) => return OnDisk::Uncaptured(Uncaptured::Unreadable),
        };
        match FileType::from_raw_mode(found.st_mode) {
            FileType::Symlink => OnDisk::File(Mode::Link),
            FileType::Directory => OnDisk::Folder,
            _ if found.st_size.unsigned_abs() > largest => OnDisk::Uncaptured(Uncaptured::TooLarge),
            FileType::RegularFile if self.is_readable(path, &found) => {
                let is_executable = self.trusts_modes && found.st_mode & 0o100 != 0;
                let own = if is_executable { Mode::Executable } else { Mode::File };
                OnDisk::File(mode.filter(|mode| mode.is_file()).unwrap_or(own))
            }
            _ => OnDisk::Uncaptured(Uncaptured::Unreadable),
        }
    }

    /// Owner and mode usually show it, which saves a system call. A file that has just vanished is no fault.
    fn is_readable(&self, path: &RepoPath, found: &Stat) -> bool {
        found.st_uid == self.user && found.st_mode & 0o400 != 0
            || rustix::fs::accessat(&self.root, path.as_path(), Access::READ_OK, AtFlags::empty())
                .map_or_else(|error| disk::is_absent(&error.into()), |()| true)
    }
}
