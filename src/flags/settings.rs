//! The `[flags]` table of the user's config. Nothing in a repository can change it.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::bytes::Regex;
use toml::Spanned;

use super::kind::FlagKind;
use crate::config::{Config, Folders, TomlFile};
use crate::error::Result;
use crate::model::RepoPath;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    off: Vec<FlagKind>,
    sensitive_paths: Option<Gitignore>,
    pub(super) sensitive_patterns: Vec<Regex>,
}

impl Settings {
    pub fn load(folders: &Folders) -> Result<Self> {
        TomlFile::read(&folders.config_file())?.map_or_else(|| Ok(Self::default()), |file| Self::parse(&file))
    }

    pub fn parse(file: &TomlFile) -> Result<Self> {
        let config = file.parse::<Config>()?.flags;
        let fault = |value: &Spanned<String>, cause: String| file.fault(value.span().start, &cause);
        let kind = |word: &Spanned<String>| {
            word.get_ref().parse::<FlagKind>().map_err(|error| {
                let kinds = Vec::from_iter(FlagKind::ALL.iter().map(|kind| kind.word())).join(", ");
                fault(word, format!("{}, expected one of {kinds}", error.cause))
            })
        };
        let pattern = |pattern: &Spanned<String>| {
            Regex::new(pattern.get_ref()).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                fault(pattern, format!("`{pattern}` is no regular expression: {cause}"))
            })
        };
        let mut paths = GitignoreBuilder::new(".");
        for path in &config.sensitive_paths {
            paths.add_line(None, path.get_ref()).map_err(|error| fault(path, error.to_string()))?;
        }
        let build = |first| paths.build().map_err(|error| fault(first, error.to_string()));
        Ok(Self {
            off: config.off.iter().map(kind).collect::<Result<_>>()?,
            sensitive_paths: config.sensitive_paths.first().map(build).transpose()?,
            sensitive_patterns: config.sensitive_patterns.iter().map(pattern).collect::<Result<_>>()?,
        })
    }

    pub fn is_on(&self, kind: FlagKind) -> bool {
        !self.off.contains(&kind)
    }

    /// The user's pattern that lists `path` as sensitive.
    pub(super) fn listing(&self, path: &RepoPath) -> Option<&str> {
        let path: &Path = path.as_path();
        let matched = self.sensitive_paths.as_ref()?.matched_path_or_any_parents(path, false);
        matched.inner().filter(|_| matched.is_ignore()).map(|glob| glob.original())
    }
}
