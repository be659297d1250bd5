//! A tree of files, and a change to one file, as plain data.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use git2::Oid;

use crate::error::{Error, Result};
use crate::model::{RepoPath, words};

/// Parses an object id of either hash format.
pub fn oid(hex: &str) -> Result<Oid> {
    let mut room = [0; 32];
    let id = room.get_mut(..hex.len() / 2).and_then(|bytes| {
        hex::decode_to_slice(hex, bytes).ok()?;
        Oid::from_bytes(bytes).ok()
    });
    id.ok_or_else(|| Error::failed(format!("`{hex}` is not a git object id")))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
    Folder,
}

impl Mode {
    /// `None` for git's `000000`, which means that there is no such entry.
    pub(super) fn parse(octal: &[u8]) -> Option<Self> {
        let bits = u32::from_str_radix(std::str::from_utf8(octal).ok()?, 8).ok()?;
        match bits >> 12 {
            0o10 if bits & 0o100 != 0 => Some(Self::Executable),
            0o10 => Some(Self::File),
            0o12 => Some(Self::Link),
            0o16 => Some(Self::Submodule),
            0o04 => Some(Self::Folder),
            _ => None,
        }
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
            Self::Folder => "40000",
        }
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub(super) content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Object(Oid),
    /// Not read until it is needed. git has said that it differs from the blob `unlike`.
    Disk {
        root: Arc<PathBuf>,
        path: RepoPath,
        unlike: Option<Oid>,
    },
    Memory(Arc<[u8]>),
}

impl Entry {
    pub fn empty(mode: Mode) -> Self {
        Self::of_bytes(mode, &[])
    }

    pub fn of_bytes(mode: Mode, bytes: &[u8]) -> Self {
        Self { mode, content: Content::Memory(bytes.into()) }
    }

    pub fn object(mode: Mode, id: Oid) -> Self {
        Self { mode, content: Content::Object(id) }
    }
}

/// A git tree with some files replaced, added or removed. The working tree is `HEAD` with what
/// `git status` lists laid over it, so that a review of it writes no object anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub root: Option<Oid>,
    pub(super) overlay: Arc<BTreeMap<RepoPath, Option<Entry>>>,
    /// The files of each place for which a commit id does not say it all, such as a submodule with uncommitted work.
    pub(super) places: Arc<BTreeMap<RepoPath, Tree>>,
}

impl Tree {
    pub(super) fn at(root: Oid) -> Self {
        Self { root: Some(root), ..Self::default() }
    }

    pub fn set(&mut self, path: RepoPath, entry: Option<Entry>) {
        Arc::make_mut(&mut self.overlay).insert(path, entry);
    }

    pub fn set_place(&mut self, path: RepoPath, files: Self) {
        Arc::make_mut(&mut self.places).insert(path, files);
    }

    pub fn places(&self) -> &BTreeMap<RepoPath, Self> {
        &self.places
    }

    /// Gives each path its new side.
    pub fn apply(&mut self, changes: Vec<Change>) {
        changes.into_iter().for_each(|change| self.set(change.path, change.new));
    }
}

words!(FileStatus, "file status" { Added = "added", Modified = "modified", Deleted = "deleted", Renamed = "renamed" });

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RepoPath,
    /// Its name on the old side, if it was renamed.
    pub old_path: Option<RepoPath>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Change {
    /// The old one first, if it was renamed.
    pub fn names(&self) -> impl Iterator<Item = &RepoPath> {
        self.old_path.iter().chain([&self.path])
    }

    pub fn status(&self) -> FileStatus {
        match (&self.old, &self.new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            _ if self.old_path.is_some() => FileStatus::Renamed,
            _ => FileStatus::Modified,
        }
    }
}
