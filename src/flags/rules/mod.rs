//! The rules that are data, read from the files beside this one when they are first needed.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::model::RepoPath;

/// The classes that together are the class `source`.
const SOURCE: &str = "js python rust go java ruby c other-source shell";

pub static PATHS: LazyLock<PathRules> = LazyLock::new(|| embedded(include_str!("paths.toml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathRules {
    classes: HashMap<String, List>,
    pub guardrail: Vec<Guardrail>,
    pub section: Vec<Section>,
    pub silencing: Silencing,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guardrail {
    pub what: String,
    pub names: Vec<String>,
    pub files: List,
    #[serde(default)]
    pub except: List,
    /// Its lists of what to ignore are searched for new entries.
    #[serde(default)]
    pub is_checker: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    pub files: List,
    pub keys: List,
    pub existing_keys: List,
}

#[derive(Deserialize)]
pub struct Silencing {
    pub keys: List,
}

/// Words, written with white space between them.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct List(pub Vec<String>);

impl From<String> for List {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(String::from).collect())
    }
}

pub fn line_rules<T: DeserializeOwned>() -> T {
    embedded(include_str!("lines.toml"))
}

fn embedded<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("the embedded rules are tested")
}

/// One of our own patterns. Classes such as `\w` are ASCII, which compiles many times faster.
pub fn regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the embedded patterns are tested")
}

/// Whether `text` fits a pattern with at most one `*`.
pub fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == text,
    }
}

/// A path in lower case, after a slash.
pub struct RulePath(String);

impl RulePath {
    pub fn of(path: &RepoPath) -> Self {
        Self(format!("/{path}").to_lowercase())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// `patterns` has white space between them. Each is the name of a class, or as `paths.toml` describes.
    pub fn is(&self, patterns: &str) -> bool {
        patterns.split_whitespace().any(|pattern| self.is_one(pattern))
    }

    pub fn is_among(&self, patterns: &List) -> bool {
        patterns.0.iter().any(|pattern| self.is_one(pattern))
    }

    fn is_one(&self, pattern: &str) -> bool {
        if pattern.ends_with('/') {
            return self.0.contains(pattern)
                && self.0.match_indices(pattern).any(|(at, _)| self.0[..at].ends_with('/'));
        }
        if pattern == "source" {
            return self.is(SOURCE);
        }
        if let Some(class) = (!pattern.contains('.')).then(|| PATHS.classes.get(pattern)).flatten() {
            return self.is_among(class);
        }
        let mut parts = self.0.rsplit('/');
        pattern.rsplit('/').all(|wanted| parts.next().is_some_and(|part| fits(wanted, part)))
    }
}
