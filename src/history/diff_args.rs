//! The arguments of `git diff`: revisions, `--staged` and paths.

use std::ffi::OsString;
use std::path::Path;

use crate::error::{Error, Result};
use crate::git::{Objects, Oid, Worktree, unless_missing};

#[derive(Clone, Default)]
pub struct DiffArgs {
    /// `REV`, `REV^!`, `A..B` or `A...B`; without one, `HEAD` against the working tree.
    pub revisions: Option<String>,
    /// The new side is the index.
    pub staged: bool,
    pub pathspecs: Vec<OsString>,
}

/// The two sides of a comparison.
#[derive(Clone, Copy)]
pub(super) enum Ends {
    /// From a revision, or else `HEAD`, to the working tree or the index.
    Uncommitted(Option<Oid>),
    /// From a revision, or else the empty tree, to another.
    Committed(Option<Oid>, Oid),
}

impl DiffArgs {
    /// `words` came before any `--`. As in git, paths may follow the revisions there too, if they exist.
    pub fn parse(
        worktree: &Worktree,
        words: &[OsString],
        pathspecs: &[OsString],
        staged: bool,
    ) -> Result<Self> {
        let mut revisions = Vec::new();
        for word in words {
            let Some(name) = word.to_str() else { break };
            let may_be_path = Path::new(name).symlink_metadata().is_ok() || name.contains('*');
            if pathspecs.is_empty() && may_be_path && !worktree.find(name).is_ok_and(|found| found.is_some())
            {
                break;
            }
            revisions.push(name);
        }
        let pathspecs = [&words[revisions.len()..], pathspecs].concat();
        let is_range = |name: &&str| name.contains("..") || name.ends_with("^!");
        let revisions = match revisions[..] {
            [] => None,
            [one] if !(staged && is_range(&one)) => Some(one.to_owned()),
            [old, new] if !staged && !revisions.iter().any(is_range) => Some(format!("{old}..{new}")),
            _ if staged => {
                return Err(Error::invalid("--staged compares the index with one commit")
                    .hint("Give one revision, or none for HEAD."));
            }
            _ => {
                return Err(Error::invalid(format!(
                    "`{}` names more than two revisions",
                    revisions.join(" ")
                ))
                .hint("Give REV, A B, A..B or A...B, and put paths after `--`."));
            }
        };
        Ok(Self { revisions, staged, pathspecs })
    }

    /// What is compared, in a few words.
    pub fn title(&self) -> String {
        let sides = match (&self.revisions, self.staged) {
            (Some(revision), true) => format!("staged, from {revision}"),
            (None, true) => "staged".into(),
            (revisions, false) => revisions.as_deref().unwrap_or("working tree").into(),
        };
        self.pathspecs.iter().fold(sides, |title, path| format!("{title} · {}", path.display()))
    }

    pub(super) fn ends(&self, worktree: &Worktree) -> Result<Ends> {
        let Some(range) = self.revisions.as_deref().filter(|range| *range != "HEAD") else {
            return Ok(Ends::Uncommitted(None));
        };
        let end = |name: &str| worktree.resolve(if name.is_empty() { "HEAD" } else { name });
        if let Some((left, right)) = range.split_once("...") {
            let (left, right) = (end(left)?, end(right)?);
            let base = worktree.merge_base(left, &[right])?.ok_or_else(|| {
                Error::invalid(format!("the two ends of `{range}` have no common ancestor"))
                    .hint("Use A..B, or in a shallow clone run `git fetch --unshallow`.")
            })?;
            return Ok(Ends::Committed(Some(base), right));
        }
        Ok(match (range.split_once(".."), range.strip_suffix("^!")) {
            (Some((left, right)), _) => Ends::Committed(Some(end(left)?), end(right)?),
            (None, Some(name)) => {
                let commit = end(name)?;
                // The oldest commit of a shallow clone has parents that git hides, and is no root.
                let header = unless_missing(Objects::open(Some(worktree), None).commit(commit))?;
                let is_root = header.is_some_and(|header| header.parents.is_empty());
                Ends::Committed((!is_root).then(|| end(&format!("{name}^"))).transpose()?, commit)
            }
            _ => Ends::Uncommitted(Some(end(range)?)),
        })
    }
}
