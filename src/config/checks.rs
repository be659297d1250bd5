//! `[[checks]]` in the config: the commands that the reviewer runs on a delivery.

use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: NonEmpty,
    /// A line for `sh -c`.
    pub run: NonEmpty,
    /// Without one, it is for every project.
    project: Option<ProjectFolder>,
}

impl Check {
    /// Those for a project that has any of these `folders`. The project's own replace general ones of the same name.
    pub fn of_project<'a>(all: &'a [Self], folders: &[&Path]) -> Vec<&'a Self> {
        let is_own = |check: &Self| {
            let real = check.project.as_ref().and_then(|project| project.0.canonicalize().ok());
            real.is_some_and(|real| folders.contains(&&*real))
        };
        let is_replaced = |check: &Self| all.iter().any(|other| other.name == check.name && is_own(other));
        all.iter().filter(|check| is_own(check) || check.project.is_none() && !is_replaced(check)).collect()
    }
}

/// An empty command would always pass.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct NonEmpty(pub String);

impl TryFrom<String> for NonEmpty {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim() {
            "" => Err("a check's `name` and `run` cannot be empty"),
            text => Ok(Self(text.replace("\r\n", "\n"))),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct ProjectFolder(PathBuf);

impl TryFrom<String> for ProjectFolder {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let folder = Some(in_home.unwrap_or_else(|| PathBuf::from(&text))).filter(|path| path.is_absolute());
        folder.map(Self).ok_or_else(|| format!("the project `{text}` must start with `/` or `~/`"))
    }
}
