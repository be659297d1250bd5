//! The index's files, and those of them that it tells `git status` not to look at.

use std::collections::HashSet;

use super::run::{Git, fields};
use super::{Version, Worktree};
use crate::error::Result;
use crate::model::RepoPath;

/// `git ls-files` with `option`. Before 2.35 it always lists the files within a sparse index's folders.
pub(super) fn list(worktree: &Worktree, option: &str) -> Result<Git> {
    let sparse =
        (has_sparse_rules(worktree) && Version::installed()? >= Version(2, 35)).then_some("--sparse");
    Ok(worktree.git(&["ls-files", "-z", option]).args(sparse))
}

/// Without that file, git ignores the setting for a sparse checkout.
fn has_sparse_rules(worktree: &Worktree) -> bool {
    worktree.git_dir.join("info/sparse-checkout").exists()
}

/// What `list` printed with `-v`.
pub(super) struct Index(pub Vec<u8>);

/// A file that is marked `assume-unchanged` or `skip-worktree`.
pub(super) struct Hidden {
    pub path: RepoPath,
    /// It lies outside a sparse checkout.
    pub may_be_absent: bool,
}

impl Index {
    /// Each path with its tag.
    fn entries(&self) -> impl Iterator<Item = (u8, &[u8])> {
        fields(&self.0).filter_map(|line| Some((*line.first()?, line.get(2..)?)))
    }

    pub fn paths(&self) -> impl Iterator<Item = RepoPath> {
        self.entries().map(|(_, path)| path.into())
    }

    pub fn files_called(&self, name: &[u8]) -> impl Iterator<Item = RepoPath> {
        let paths = self.entries().map(|(_, path)| path).filter(move |path| path.ends_with(name));
        paths.map(RepoPath::from).filter(move |path| path.base_name() == name)
    }

    pub fn hidden(&self, worktree: &Worktree, is_sparse: bool) -> Result<Vec<Hidden>> {
        let is_sparse = is_sparse && has_sparse_rules(worktree);
        let is_skipped = |tag: u8| tag.eq_ignore_ascii_case(&b's');
        let hidden: Vec<(u8, &[u8])> =
            self.entries().filter(|&(tag, _)| is_skipped(tag) || tag.is_ascii_lowercase()).collect();
        // A sparse index has whole folders as entries.
        let skipped_files = hidden.iter().filter(|(tag, path)| is_skipped(*tag) && !path.ends_with(b"/"));
        let within = if is_sparse {
            within_sparse_rules(worktree, skipped_files.map(|each| each.1))?
        } else {
            Vec::new()
        };
        let within: HashSet<&[u8]> = fields(&within).collect();
        let one = |&(tag, path): &(u8, &[u8])| Hidden {
            path: path.into(),
            may_be_absent: is_skipped(tag) && (is_sparse && !within.contains(path) || path.ends_with(b"/")),
        };
        Ok(hidden.iter().map(one).collect())
    }
}

/// Those of `paths` that the sparse checkout includes. Empty before git 2.41, which cannot tell.
fn within_sparse_rules<'a>(worktree: &Worktree, paths: impl Iterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    if Version::installed()? < Version(2, 41) {
        return Ok(Vec::new());
    }
    let asked: Vec<&[u8]> = paths.flat_map(|path| [path, b"\0"]).collect();
    Ok(worktree.git(&["sparse-checkout", "check-rules", "-z"]).start()?.succeed(&asked.concat())?.stdout)
}
