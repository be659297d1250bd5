//! One edited file, found without `git status`. That takes several processes, and long in a large repository.

use std::os::unix::fs::MetadataExt;

use git2::{Oid, Repository};

use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Worktree};
use crate::model::RepoPath;

const LARGEST_FILE: u64 = 4 << 20;

impl Worktree {
    /// The id of `HEAD`, and its tree with the one file as it is on disk.
    /// `None` unless it is a regular file of `HEAD` that has kept its mode, and that git would store unfiltered.
    /// A failure is `None` too: the scan that follows reports it.
    pub fn scan_one_file(&self, objects: &Objects, path: &RepoPath) -> Option<(Oid, Tree)> {
        let on_disk = self.root.join(path.as_path());
        let found =
            on_disk.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
        if on_disk.canonicalize().ok()? != on_disk {
            return None;
        }
        let stored = self.git(&["hash-object", "--"]).args([path.as_path()]).start().ok()?;
        // libgit2 reads `HEAD` sooner than a second git starts. It cannot open every repository.
        let head =
            Repository::open_bare(&self.git_dir).and_then(|repository| repository.refname_to_id("HEAD")).ok();
        let head = head.or_else(|| self.rev_parse("HEAD").ok()?);
        let tree = head.and_then(|head| objects.tree_of(Some(head)).ok());
        let committed = tree.as_ref().and_then(|tree| objects.entry(tree, path).ok()?);
        let stored = stored.succeed(&[]).ok()?.stdout;
        let (head, mut tree, bytes) = (head?, tree?, std::fs::read(&on_disk).ok()?);
        let mode = if found.mode() & 0o100 == 0 { Mode::File } else { Mode::Executable };
        let is_plain = committed?.mode == mode
            && stored.trim_ascii_end() == objects.blob_id(&bytes).ok()?.to_string().as_bytes();
        tree.set(path.clone(), Some(Entry { mode, content: Content::Memory(bytes.into()) }));
        is_plain.then_some((head, tree))
    }
}
