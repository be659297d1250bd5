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

/// `.overlord/project.json`, which ties a checkout to a project.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectLink {
    pub project_id: String,
    pub resource_key: Option<String>,
}

impl ProjectLink {
    /// The nearest one from `folder` up to `root`.
    pub fn find(folder: &Path, root: &Path) -> Option<Self> {
        let inside = folder.ancestors().take_while(|folder| folder.starts_with(root));
        inside.chain([root]).find_map(|folder| read_json(&folder.join(".overlord/project.json")))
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
                read_json::<Self>(&home.join(format!("vcs-baselines/{}.json", hex::encode(key))))
            })
            .min_by_key(|baseline| baseline.captured_at)
    }
}
