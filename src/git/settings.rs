//! The few git settings that decide what git would store.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::run::fields;
use super::{Worktree, disk};
use crate::diff::content_key;
use crate::error::Result;
use crate::model::Preexisting;

pub(super) const COMMAND: &[&str] = &[
    "config",
    "-z",
    "--get-regexp",
    r"^(core\.(autocrlf|filemode|symlinks|ignorecase|sparsecheckout|excludesfile|attributesfile)|filter\..*\.(clean|process|smudge)|diff\..*\.textconv)$",
];

/// Settings and their strict values, which are git's defaults. With the other value, git overlooks changes.
const STRICT: [(&str, bool); 4] =
    [("core.filemode", true), ("core.symlinks", true), ("core.ignorecase", false), ("core.autocrlf", false)];

pub(super) struct Settings(BTreeMap<String, String>);

/// `-c` options that keep the settings as strict as they were `before` the work, whatever was set since.
pub(super) fn as_before(before: Option<&Preexisting>) -> Vec<String> {
    let held = |key: &str| before.is_some_and(|before| before.watchful.iter().any(|each| each == key));
    let options = STRICT.iter().filter(|(key, _)| held(key));
    options.flat_map(|(key, value)| ["-c".to_owned(), format!("{key}={value}")]).collect()
}

impl Settings {
    pub fn parse(output: &[u8]) -> Self {
        let pair = |field: &[u8]| {
            let field = String::from_utf8_lossy(field);
            let (key, value) = field.split_once('\n').unwrap_or((&field, "true"));
            (key.to_owned(), value.to_owned())
        };
        Self(fields(output).map(pair).collect())
    }

    pub fn is_on(&self, key: &str, unset: bool) -> bool {
        let is_off = |value: &String| ["false", "no", "off", "0", ""].contains(&&*value.to_lowercase());
        self.0.get(key).map_or(unset, |value| !is_off(value))
    }

    /// The keys that have their strict value.
    pub fn watchful(&self) -> Vec<String> {
        let holding = STRICT.iter().filter(|&&(key, value)| self.is_on(key, value) == value);
        holding.map(|&(key, _)| key.to_owned()).collect()
    }

    /// The files of ignore rules that are in no tree, weakest first.
    pub fn exclude_files(&self, worktree: &Worktree) -> Vec<PathBuf> {
        let users = self.file("core.excludesfile", "ignore", &worktree.root);
        vec![users, worktree.common_dir().join("info/exclude")]
    }

    /// The attribute files that are in no tree.
    pub fn attribute_files(&self, worktree: &Worktree) -> [PathBuf; 2] {
        let users = self.file("core.attributesfile", "attributes", &worktree.root);
        [users, worktree.common_dir().join("info/attributes")]
    }

    /// What git runs to clean a file; empty if nothing.
    pub fn filter_command(&self, name: &str) -> &str {
        let command =
            |key: &str| self.0.get(&format!("filter.{name}.{key}")).filter(|command| !command.is_empty());
        command("process").or_else(|| command("clean")).map_or("", String::as_str)
    }

    pub fn has_textconv(&self, driver: &str) -> bool {
        self.0.contains_key(&format!("diff.{driver}.textconv"))
    }

    /// Stands for all that decides what a textconv prints and is in no tree. Empty if none is set.
    pub fn textconv_digest(&self, worktree: &Worktree) -> Result<String> {
        if !self.0.keys().any(|key| key.starts_with("diff.")) {
            return Ok(String::new());
        }
        let commands = Vec::from_iter(self.0.iter().filter(|(key, _)| !key.starts_with("core.")));
        let [users, own] = self.attribute_files(worktree).map(|file| disk::optional_text(&file));
        Ok(content_key(&[&serde_json::to_vec(&commands)?, users?.as_bytes(), own?.as_bytes()]))
    }

    /// The file that `key` names, else the user's own one called `name`.
    fn file(&self, key: &str, name: &str, root: &Path) -> PathBuf {
        let variable =
            |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = variable("HOME").unwrap_or_default();
        match self.0.get(key) {
            Some(path) => path.strip_prefix("~/").map_or_else(|| root.join(path), |rest| home.join(rest)),
            None => {
                variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git").join(name)
            }
        }
    }
}
