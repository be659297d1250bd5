//! A working tree that the environment names. Only a review without a ticket looks for one.

use super::Worktree;
use super::run::{Git, No};
use crate::error::{Error, Result};

impl Worktree {
    /// The working tree that `GIT_DIR` and `GIT_WORK_TREE` name, as for dotfiles in a bare repository.
    /// `None` unless they name another than the one around the current folder.
    pub fn named_by_environment() -> Result<Option<Self>> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let (git_dir, root) = (variable("GIT_DIR"), variable("GIT_WORK_TREE"));
        if git_dir.is_none() && root.is_none() {
            return Ok(None);
        }
        let here = std::env::current_dir()?;
        let around = Self::look_at(&here)?.usable();
        // git sets `GIT_DIR` alone for hooks. A hook that goes into another repository means that one.
        if root.is_none() && around.is_some() {
            return Ok(None);
        }
        let mut git = Git::new(&here);
        for (name, value) in [("GIT_DIR", git_dir), ("GIT_WORK_TREE", root)] {
            git = value.into_iter().fold(git, |git, value| git.env(name, value));
        }
        let named = Self::ask(git, &here)?.usable().ok_or_else(|| {
            Error::invalid("GIT_DIR and GIT_WORK_TREE name no repository with a working tree")
                .hint("Set both, so that `git status` works here, or unset them.")
        })?;
        if around.is_some_and(|around| (&around.root, &around.git_dir) == (&named.root, &named.git_dir)) {
            return Ok(None);
        }
        // Such a working tree is often a whole home folder, of which only the tracked files are meant.
        let named = Self { is_detached: true, ..named };
        let shown = named.git(&["config", "--local", "--get", "status.showUntrackedFiles"]);
        let lists_untracked = !matches!(shown.answer(No::UnknownOrNoMatch)?.as_deref(), Some("no" | "false"));
        Ok(Some(Self { lists_untracked, ..named }))
    }
}
