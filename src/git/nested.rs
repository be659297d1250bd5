//! Repositories within the working tree. Finds their commit ids, and whether they have uncommitted work.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::Oid;
use sha2::{Digest, Sha256};

use super::run::{Git, fields};
use super::status::{self, Status};
use super::{Found, Worktree, disk, index};
use crate::error::{Context, Result};
use crate::model::RepoPath;

pub(super) enum Nested {
    /// The folder is no repository, or no longer.
    None,
    /// git refuses to look into it, as it does for another user's.
    Refused,
    Repository {
        head: Option<Oid>,
        /// If it has uncommitted work, or no commit: a stamp that changes when that work does.
        loose_work: Option<String>,
    },
}

impl Nested {
    pub fn at(folder: &Path) -> Result<Self> {
        if !folder.join(".git").exists() {
            return Ok(Self::None);
        }
        let listed = match Git::new(folder).args(status::COMMAND).bytes() {
            Ok(listed) => listed,
            Err(error)
                if error.cause.contains("cannot change to") && disk::says_absent(error.cause.as_bytes()) =>
            {
                return Ok(Self::None);
            }
            Err(error) => {
                return match Worktree::look_at(folder)? {
                    Found::Refused(_) => Ok(Self::Refused),
                    Found::Worktree(found) if found.root == folder => {
                        Err(error).context(|| format!("cannot read the repository at {}", folder.display()))
                    }
                    _ => Ok(Self::None),
                };
            }
        };
        let status = Status::parse(&listed)?;
        let one = |path: &RepoPath| {
            let on_disk = folder.join(path.as_path());
            let is_folder = on_disk.symlink_metadata().is_ok_and(|found| found.is_dir());
            let inner = match if is_folder { Self::at(&on_disk)? } else { Self::None } {
                Self::Repository { head, loose_work } => format!(" {head:?} {loose_work:?}"),
                Self::None | Self::Refused => String::new(),
            };
            Ok(format!("{path} {}{inner}\n", stamp(&on_disk)))
        };
        let stamps: Vec<String> = status.dirty_paths().map(one).collect::<Result<_>>()?;
        let is_dirty = status.head.is_none() || !stamps.is_empty();
        Ok(Self::Repository { head: status.head, loose_work: is_dirty.then(|| digest(&stamps)) })
    }
}

impl Worktree {
    /// The submodules that are not checked out and yet hold files, each with a stamp. git does not look into them.
    pub(super) fn filled_submodule_folders(&self) -> Result<Vec<(RepoPath, String)>> {
        if !self.root.join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let listed = index::list(self, "--stage")?.bytes()?;
        let filled = |line: &[u8]| {
            let tab = memchr::memchr(b'\t', line).filter(|_| line.starts_with(b"160000 "))?;
            let path = RepoPath::from(&line[tab + 1..]);
            let folder = self.root.join(path.as_path());
            if folder.join(".git").exists() || !folder.symlink_metadata().ok()?.is_dir() {
                return None;
            }
            let mut walk = ignore::WalkBuilder::new(folder);
            let one = |found: Result<ignore::DirEntry, ignore::Error>| match found {
                Ok(folder) if folder.file_type().is_some_and(|kind| kind.is_dir()) => None,
                Ok(file) => Some(format!("{} {}\n", file.path().display(), stamp(file.path()))),
                Err(error) if error.io_error().is_some_and(disk::is_absent) => None,
                // A folder that cannot be listed may hold files.
                Err(error) => Some(format!("{error}\n")),
            };
            let found = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build();
            let stamps: Vec<String> = found.filter_map(one).collect();
            (!stamps.is_empty()).then(|| (path, digest(&stamps)))
        };
        Ok(fields(&listed).filter_map(filled).collect())
    }
}

fn digest(lines: &[String]) -> String {
    hex::encode(Sha256::digest(lines.concat()))
}

/// A file's size and change time, to notice a change without reading it.
pub(super) fn stamp(path: &Path) -> String {
    let found = path.symlink_metadata();
    found.map(|found| format!("{} {}.{}", found.len(), found.ctime(), found.ctime_nsec())).unwrap_or_default()
}
