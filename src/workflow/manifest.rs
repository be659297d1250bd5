//! Reads the files that `dev-manifest.json` claims. `assess` checks them against the diff.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::files::{self, Fault, items};
use crate::model::Manifest;

const FILE_LISTS: [&str; 3] = ["files_created", "files_modified", "files_deleted"];

/// The manifest on disk, if there is one.
pub fn read_manifest(root: &Path) -> Option<Manifest> {
    let file = root.join(Manifest::PATH);
    let modified = file.metadata().ok()?.modified().ok().and_then(|time| time.try_into().ok());
    Some(Manifest { modified, ..claims(root, files::read_json(&file)) })
}

pub fn parse_manifest(root: &Path, content: &[u8]) -> Manifest {
    let text = crate::text::decode(content).map_err(|error| Fault::new(error.to_string()));
    claims(root, text.and_then(|text| files::parse_json(&text)))
}

fn claims(root: &Path, json: Result<Value, Fault>) -> Manifest {
    let json = match json {
        Ok(json) => json,
        Err(fault) => return Manifest { fault: Some(fault.to_string()), ..Manifest::default() },
    };
    let listed = |key: &str| -> Vec<String> {
        let paths = items(&json[key]).iter().filter_map(|item| item.as_str().or(item["path"].as_str()));
        paths.map(|path| files::relative(root, &files::join(root, path.trim().replace('\\', "/")))).collect()
    };
    let (mut files, mut seen) = (FILE_LISTS.map(listed).concat(), HashSet::new());
    files.retain(|path| Manifest::covers(Path::new(path)) && seen.insert(path.clone()));
    Manifest { files, tests: listed("tests_added"), ..Manifest::default() }
}
