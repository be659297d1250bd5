//! One edited file, found without `git status`, which takes long in a large repository.

use std::os::unix::fs::MetadataExt;

use git2::Oid;

use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Worktree, oid};
use crate::model::RepoPath;

/// An index of about a thousand files. Below that, `git status` is as quick as a glimpse.
const LARGE_INDEX: u64 = 96 << 10;
const LARGEST_FILE: u64 = 4 << 20;

pub struct Glimpse {
    pub head: Oid,
    /// `HEAD`, with the one file as it is on disk.
    pub tree: Tree,
}

impl Worktree {
    pub fn is_large(&self) -> bool {
        self.git_dir.join("index").metadata().is_ok_and(|index| index.len() >= LARGE_INDEX)
    }

    /// `None` unless it is a regular file of `HEAD` that has its mode still, and that git would store as it is.
    pub fn glimpse(&self, objects: &Objects, path: &RepoPath) -> Option<Glimpse> {
        let on_disk = self.root.join(path.as_path());
        let found =
            on_disk.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
        if on_disk.canonicalize().ok()? != on_disk {
            return None;
        }
        let stored = self.git(&["hash-object", "--"]).args([path.as_path()]).start().ok()?;
        let head = self.git(&["rev-parse", "--verify", "--quiet", "HEAD"]).try_text();
        let stored = stored.succeed(&[]).ok()?.stdout;
        let (head, bytes) = (oid(&head?).ok()?, std::fs::read(&on_disk).ok()?);
        let mut tree = objects.tree_of(Some(head)).ok()?;
        let mode = if found.mode() & 0o100 == 0 { Mode::File } else { Mode::Executable };
        let is_plain = objects.entry(&tree, path).ok()??.mode == mode
            && stored.trim_ascii_end() == objects.blob_id(&bytes).ok()?.to_string().as_bytes();
        tree.set(path.clone(), Some(Entry { mode, content: Content::Memory(bytes.into()) }));
        is_plain.then_some(Glimpse { head, tree })
    }
}
