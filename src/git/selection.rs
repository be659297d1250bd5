//! What `git diff` selects with `--staged` and with paths.

use std::collections::HashSet;
use std::ffi::OsString;

use git2::Oid;

use super::run::{Git, fields};
use super::status::{self, Status};
use super::{Entry, Objects, Tree, Worktree};
use crate::error::Result;
use crate::model::{NotCaptured, RepoPath, Uncaptured};

/// The index as a tree.
pub struct Staged {
    pub head: Option<Oid>,
    pub tree: Tree,
    pub unmerged: Vec<NotCaptured>,
}

/// The files and folders that some pathspecs match.
#[derive(Clone)]
pub struct MatchedPaths(HashSet<RepoPath>);

impl MatchedPaths {
    pub fn contains(&self, path: &RepoPath) -> bool {
        path.as_path().ancestors().any(|part| self.0.contains(&RepoPath::from(part.components().as_path())))
    }
}

impl Worktree {
    pub fn staged(&self, objects: &Objects) -> Result<Staged> {
        let git = self.git(status::COMMAND).args(status::TRACKED_ONLY);
        let status = Status::parse(&with_callers_index(git)?.bytes()?)?;
        let mut tree = objects.tree_of(status.head)?.root.map(Tree::at).unwrap_or_default();
        for file in status.tracked {
            tree.set(file.path, file.staged.map(|(mode, id)| Entry::object(mode, id)));
        }
        let unmerged =
            status.unmerged.into_iter().map(|path| NotCaptured { path, reason: Uncaptured::Unmerged });
        Ok(Staged { head: status.head, tree, unmerged: unmerged.collect() })
    }

    /// What `pathspecs`, which count from the current folder, match on either side of a comparison.
    /// Without `new`, that side is the index and the working tree.
    pub fn matching(
        &self,
        pathspecs: &[OsString],
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> Result<MatchedPaths> {
        let here = std::env::current_dir()?;
        let list = |args: &[&str]| {
            let git =
                self.git(&[]).args(["-C".as_ref(), here.as_os_str()]).args(args).args(["--"]).args(pathspecs);
            with_callers_index(git)?.bytes()
        };
        let files = ["ls-files", "-z", "--full-name"];
        let mut listed = Vec::new();
        if let Some((old, new)) = old.zip(new) {
            listed = list(&[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--no-renames",
                &old.to_string(),
                &new.to_string(),
            ])?;
        } else {
            let with_tree = new.or(old).map(|tree| format!("--with-tree={tree}"));
            listed.extend(list(&[&files[..], &["--cached"], with_tree.as_deref().as_slice()].concat())?);
            if new.is_none() && self.lists_untracked() {
                let untracked = [&files[..], &["--others", "--exclude-standard"]].concat();
                listed.extend(list(&untracked)?);
                listed.extend(list(&[&untracked[..], &["--ignored", "--directory"]].concat())?);
            }
        }
        // `--directory` also names the folders above an ignored file, which would select all that they hold.
        let all: Vec<&[u8]> = fields(&listed).collect();
        let is_above = |folder: &[u8], next: Option<&&[u8]>| {
            folder.ends_with(b"/") && next.is_some_and(|next| next.starts_with(folder))
        };
        let kept = all.iter().enumerate().filter(|&(at, path)| !is_above(path, all.get(at + 1)));
        Ok(MatchedPaths(kept.map(|(_, path)| path.strip_suffix(b"/").unwrap_or(path).into()).collect()))
    }
}

/// `git commit -a` and `git commit PATH` stage into another index, and name it to their hooks.
fn with_callers_index(git: Git) -> Result<Git> {
    Ok(match std::env::var_os("GIT_INDEX_FILE").filter(|file| !file.is_empty()) {
        Some(file) => git.env("GIT_INDEX_FILE", std::path::absolute(file)?),
        None => git,
    })
}
