//! What is left to do once git has made a commit. It is on disk, so that the next run can finish after a kill.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::index::{Index, IndexEdit};
use crate::config::replace_file;
use crate::error::{Context, Error, Result};
use crate::git::{Worktree, disk};

const FILE: &str = "journal.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// Empty for a branch's first commit.
    pub parent: String,
    pub tree: String,
    /// For the user's index.
    pub edits: Vec<IndexEdit>,
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        Ok(serde_json::from_str(&disk::optional_text(&folder.join(FILE))?).ok())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        replace_file(&folder.join(FILE), &serde_json::to_vec(self)?)
    }

    /// Whether `HEAD` is the commit that was planned.
    pub fn is_committed(&self, worktree: &Worktree) -> Result<bool> {
        let id = |name| worktree.rev_parse(name).map(|id| id.map(|id| id.to_string()).unwrap_or_default());
        Ok(id("HEAD^{tree}")? == self.tree && id("HEAD^")? == self.parent)
    }

    /// Brings the index up to the commit.
    pub fn finish(&self, worktree: &Worktree) -> Result<()> {
        let updated = Index::update(worktree, &self.edits);
        updated.context(|| "the commit was made, but the index is not up to date").map_err(|error| {
            Error::failed(error.cause).hint("Run `ovr commit` again before you commit anything else.")
        })
    }
}
