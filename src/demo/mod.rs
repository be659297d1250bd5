//! A sample project with its own store, made in a temporary folder by the real commands.
//!
//! The project, its tickets and their rationales are model-written. They are in `steps.toml`.

mod builder;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Context, Error, Result};
use builder::Builder;

/// It is removed when this is dropped.
pub struct Demo {
    _folder: tempfile::TempDir,
    pub data: PathBuf,
    pub project: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    step: Vec<Step>,
}

/// Its parts happen in the order of its fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    /// The folder for this step and those after it.
    folder: Option<String>,
    /// The ticket, by its number, whose agent acts in this step and those after it.
    agent: Option<usize>,
    write: toml::Table,
    /// A path, some text in that file, and what replaces it.
    replace: Vec<[String; 3]>,
    git: Vec<Vec<String>>,
    /// A path, a line and a reviewer's words.
    comment: Option<(String, usize, String)>,
    /// The arguments of `ovr`.
    ovr: Vec<Vec<String>>,
    /// They go with the last of those commands.
    rationales: Vec<Value>,
    artifacts: Vec<Value>,
}

impl Demo {
    pub fn make() -> Result<Self> {
        let steps: Steps =
            toml::from_str(include_str!("steps.toml")).map_err(|error| Error::failed(error.to_string()))?;
        let folder = tempfile::Builder::new()
            .prefix("ovr-demo-")
            .tempdir()
            .context(|| "cannot make a temporary folder")?;
        let root = folder.path().canonicalize()?;
        let mut builder = Builder::new(&root);
        steps.step.iter().try_for_each(|step| builder.apply(step)).context(|| "cannot make the demo")?;
        Ok(Self { data: builder.data, project: root.join("parcel"), _folder: folder })
    }
}
