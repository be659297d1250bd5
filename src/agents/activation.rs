//! Where an agent's hooks are turned on. It is a small file, so that a hook elsewhere ends without
//! opening the store or running git.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::{make_private_folder, replace_file};
use crate::error::{Context, Result};
use crate::git::find_git_dir;
use crate::model::Program;
use crate::model::spelling::{spelt, unspelt};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activation {
    /// In every git repository.
    pub everywhere: bool,
    /// Each a repository's common git directory, or a plain folder.
    projects: BTreeSet<String>,
    /// The files and keys that `setup` made in the agent's settings, so that `--remove` leaves all others.
    pub created: BTreeSet<String>,
}

/// A file that `ovr` keeps about one agent.
pub(super) fn agent_file(data_folder: &Path, program: Program, extension: &str) -> PathBuf {
    data_folder.join("agents").join(format!("{program}.{extension}"))
}

impl Activation {
    pub fn load(data_folder: &Path, program: Program) -> Result<Self> {
        let file = agent_file(data_folder, program, "json");
        match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            read => serde_json::from_slice(&read?).context(|| file.display()).map_err(|error| {
                error.hint(format!("Delete that file, and run `ovr setup {program}` again."))
            }),
        }
    }

    pub fn save(&self, data_folder: &Path, program: Program) -> Result<()> {
        make_private_folder(&data_folder.join("agents"))?;
        replace_file(&agent_file(data_folder, program, "json"), &serde_json::to_vec_pretty(self)?)
    }

    pub fn add_project(&mut self, identity: &Path) {
        self.projects.insert(spelt(identity));
    }

    /// Returns whether it was on in the project.
    pub(super) fn move_project(&mut self, from: &Path, to: &Path) -> bool {
        let was_on = self.projects.remove(&spelt(from));
        self.projects.extend(was_on.then(|| spelt(to)));
        was_on
    }

    /// False for a folder that is gone.
    pub fn covers(&self, folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else { return false };
        let git_dir = find_git_dir(&folder);
        // A linked worktree's git directory lies within the common one.
        let within = git_dir.as_ref().unwrap_or(&folder);
        (self.everywhere && git_dir.is_some())
            || self.projects.iter().any(|identity| within.starts_with(unspelt(identity.clone())))
    }
}
