//! What `ovld` writes into a checkout and into its data folder.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Context, Result};
use crate::text;

/// In `ovld`'s data folder.
const BASELINES: &str = "vcs-baselines";

/// `None` if there is no such file.
pub(super) fn read_text(path: &Path) -> Result<Option<String>> {
    let text = match std::fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.map_err(Into::into).and_then(|bytes| text::decode(&bytes)),
    };
    text.map(Some).context(|| format!("cannot read {}", path.display()))
}

/// These files only ever add to what is known, so a broken one counts as absent, as it does for `ovld`.
fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&read_text(path).ok()??).ok()
}

/// An entry of `.overlord/project.json`, which ties a checkout to a project.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectLink {
    pub project_id: String,
    pub resource_key: Option<String>,
    #[serde(default)]
    is_primary: bool,
}

/// Up to version 2 the file is one link. Version 3 lists several, and repeats the primary one at the top level.
#[derive(Deserialize)]
struct ProjectFile {
    #[serde(default)]
    projects: Vec<ProjectLink>,
    #[serde(flatten)]
    top_level: Option<ProjectLink>,
}

impl ProjectLink {
    /// The links in the nearest file from `folder` up to `root`, the primary one first. Empty without a file.
    pub fn all(folder: &Path, root: &Path) -> Vec<Self> {
        let inside = folder.ancestors().take_while(|folder| folder.starts_with(root));
        inside.chain([root]).map(Self::in_folder).find(|links| !links.is_empty()).unwrap_or_default()
    }

    /// The links in `folder`'s own file, the primary one first.
    pub fn in_folder(folder: &Path) -> Vec<Self> {
        let Some(mut file) = read_json::<ProjectFile>(&folder.join(".overlord/project.json")) else {
            return Vec::new();
        };
        file.projects.sort_by_key(|link| !link.is_primary);
        if file.projects.is_empty() { Vec::from_iter(file.top_level) } else { file.projects }
    }
}

/// A path that `git status` showed when the agent attached. A new folder is one path that ends in `/`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DirtyFile {
    pub file_path: String,
    pub vcs_status: Option<String>,
    /// Its blob id at that time.
    pub content_hash: Option<String>,
}

/// What was dirty when an agent attached. The next attach writes over it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    pub captured_at: Timestamp,
    pub files: Vec<DirtyFile>,
}

impl Baseline {
    /// The oldest one of a mission in any of `folders`. It is filed under the name that the agent typed.
    pub fn find<'a>(
        home: &Path,
        folders: impl Iterator<Item = &'a Path>,
        mission_names: &[&str],
    ) -> Option<Self> {
        let pairs = folders.flat_map(|folder| mission_names.iter().map(move |name| (folder, name)));
        pairs
            .filter_map(|(folder, name)| {
                let key = Sha256::digest([folder.as_os_str().as_bytes(), b"\0", name.as_bytes()].concat());
                read_json::<Self>(&home.join(format!("{BASELINES}/{}.json", hex::encode(key))))
            })
            .min_by_key(|baseline| baseline.captured_at)
    }

    /// Whether `ovld` has attached to any mission in one of `folders`.
    pub fn exists_for(home: &Path, folders: &[&Path]) -> bool {
        let files = std::fs::read_dir(home.join(BASELINES)).into_iter().flatten().flatten();
        files.filter_map(|file| read_json::<serde_json::Value>(&file.path())).any(|baseline| {
            baseline["workingDirectory"].as_str().is_some_and(|folder| folders.contains(&Path::new(folder)))
        })
    }
}
