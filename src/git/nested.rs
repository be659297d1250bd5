//! Repositories within the working tree. A tree holds their commit ids, and none of their uncommitted work.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::Oid;
use sha2::{Digest, Sha256};

use super::Worktree;
use super::run::{Git, fields};
use super::status::{self, Status};
use crate::model::RepoPath;

pub(super) struct Nested {
    pub head: Option<Oid>,
    /// If it has uncommitted work, or no commit: a stamp that changes when that work does.
    pub loose_work: Option<String>,
}

impl Nested {
    /// `None` if `folder` is no repository.
    pub fn at(folder: &Path) -> Option<Self> {
        if !folder.join(".git").exists() {
            return None;
        }
        let listed = Git::new(folder).args(status::COMMAND).bytes();
        let status = listed.and_then(|listed| Status::parse(&listed)).unwrap_or_default();
        let one = |path: &RepoPath| {
            let on_disk = folder.join(path.as_path());
            let is_folder = on_disk.symlink_metadata().is_ok_and(|found| found.is_dir());
            let inner = is_folder.then(|| Self::at(&on_disk)).flatten();
            let inner = inner.map(|inner| format!(" {:?} {:?}", inner.head, inner.loose_work));
            format!("{path} {}{}\n", stamp(&on_disk), inner.unwrap_or_default())
        };
        let is_dirty = status.head.is_none() || status.dirty_paths().next().is_some();
        Some(Self { head: status.head, loose_work: is_dirty.then(|| digest(status.dirty_paths().map(one))) })
    }
}

impl Worktree {
    /// The submodules that are not checked out and yet hold files, each with a stamp. git does not look into them.
    pub(super) fn filled_submodule_folders(&self) -> Vec<(RepoPath, String)> {
        if !self.root.join(".gitmodules").is_file() {
            return Vec::new();
        }
        let listed = self.git(&["ls-files", "-z", "--stage", "--sparse"]).bytes().unwrap_or_default();
        let filled = |line: &[u8]| {
            let tab = memchr::memchr(b'\t', line).filter(|_| line.starts_with(b"160000 "))?;
            let path = RepoPath::from(&line[tab + 1..]);
            let folder = self.root.join(path.as_path());
            if folder.join(".git").exists() || !folder.symlink_metadata().ok()?.is_dir() {
                return None;
            }
            let mut walk = ignore::WalkBuilder::new(folder);
            let files = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
            let stamps: Vec<String> = (files
                .filter(|each| each.file_type().is_some_and(|kind| !kind.is_dir())))
            .map(|file| format!("{} {}\n", file.path().display(), stamp(file.path())))
            .collect();
            (!stamps.is_empty()).then(|| (path, digest(stamps.into_iter())))
        };
        fields(&listed).filter_map(filled).collect()
    }
}

fn digest(lines: impl Iterator<Item = String>) -> String {
    hex::encode(Sha256::digest(lines.collect::<String>()))
}

/// It changes when the file does.
pub(super) fn stamp(path: &Path) -> String {
    let found = path.symlink_metadata();
    found.map(|found| format!("{} {}.{}", found.len(), found.ctime(), found.ctime_nsec())).unwrap_or_default()
}
