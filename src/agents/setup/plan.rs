//! What setting one agent up would change. All its files are read and edited before any is written.

use std::path::{Path, PathBuf};

use super::document::{self, Created};
use super::settings::{self, PLUGIN_START, SettingsFile, Wanted};
use crate::agents::activation::Activation;
use crate::config::replace_file;
use crate::error::{Context, Error, Result};
use crate::model::Program;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Add,
    Remove,
}

pub struct Plan {
    program: Program,
    pub files: Vec<FileChange>,
    pub activation: Activation,
    activation_before: Activation,
}

pub struct FileChange {
    pub path: PathBuf,
    pub purpose: &'static str,
    /// `None` where there is no file.
    before: Option<String>,
    after: Option<String>,
}

impl FileChange {
    pub fn changes(&self) -> bool {
        self.before != self.after
    }
}

/// Stands for the file itself among the keys that we made in it.
const WHOLE_FILE: &str = "";

impl Plan {
    pub fn new(program: Program, action: Action, data_folder: &Path) -> Result<Self> {
        let activation_before = Activation::load(data_folder, program)?;
        let mut activation = activation_before.clone();
        let mut files = Vec::new();
        for file in settings::files(program, data_folder)? {
            let prefix = format!("{}#", file.path.display());
            let keys = activation.created.iter().filter_map(|key| key.strip_prefix(&prefix));
            let mut created: Created = keys.map(str::to_owned).collect();
            let before = read(&file.path)?;
            let after = match (action, &before) {
                (Action::Add, _) => add(&file, before.as_deref(), &mut created).map(Some),
                (Action::Remove, Some(text)) => remove(&file, text, &created),
                (Action::Remove, None) => Ok(None),
            };
            let after = after.context(|| file.path.display())?;
            activation.created.extend(created.iter().map(|key| format!("{prefix}{key}")));
            files.push(FileChange { path: file.path, purpose: file.purpose, before, after });
        }
        if action == Action::Remove {
            activation = Activation::default();
        }
        Ok(Self { program, files, activation, activation_before })
    }

    pub fn apply(&self, data_folder: &Path) -> Result<()> {
        let save = || match self.activation == self.activation_before {
            true => Ok(()),
            false => self.activation.save(data_folder, self.program),
        };
        // The list of what we made must outlast a failure halfway, in either direction.
        let is_removal = self.activation == Activation::default();
        if !is_removal {
            save()?;
        }
        for FileChange { path, after, .. } in self.files.iter().filter(|file| file.changes()) {
            match after {
                Some(text) => replace_file(path, text.as_bytes())?,
                None => std::fs::remove_file(path).context(|| format!("cannot remove {}", path.display()))?,
            }
        }
        if is_removal { save() } else { Ok(()) }
    }
}

/// `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        bytes => text::decode(&bytes?).map(Some),
    }
    .context(|| path.display())
}

fn add(file: &SettingsFile, before: Option<&str>, created: &mut Created) -> Result<String> {
    created.extend(before.is_none().then(|| WHOLE_FILE.to_owned()));
    let text = before.unwrap_or_default();
    match &file.wanted {
        Wanted::Json(entries) => document::add_to_json(text, entries, created),
        Wanted::TomlServer(command) => document::set_toml_server(text, Some(command)),
        Wanted::Plugin(plugin) if before.is_none() || text.starts_with(PLUGIN_START) => Ok(plugin.clone()),
        Wanted::Plugin(_) => Err(Error::invalid("it is a plugin that `ovr setup` did not write")
            .hint("Rename it, and run `ovr setup` again.")),
    }
}

/// `None` if the file is to go.
fn remove(file: &SettingsFile, text: &str, created: &Created) -> Result<Option<String>> {
    let rest = match &file.wanted {
        Wanted::Json(entries) => document::remove_from_json(text, entries, created)?,
        Wanted::TomlServer(_) => document::set_toml_server(text, None)?,
        Wanted::Plugin(_) => return Ok((!text.starts_with(PLUGIN_START)).then(|| text.to_owned())),
    };
    let is_empty = rest.chars().all(|letter| letter.is_whitespace() || "{}".contains(letter));
    Ok(Some(rest).filter(|_| !is_empty || !created.contains(WHOLE_FILE) || file.path.is_symlink()))
}
