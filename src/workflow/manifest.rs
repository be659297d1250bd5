//! Whether the files that `dev-manifest.json` claims are the files that changed.

use std::collections::HashSet;
use std::path::Path;

use super::files::{self, items};
use super::project::CONTEXT;

pub const MANIFEST: &str = ".claude/context/artifacts/dev-manifest.json";

const FILE_LISTS: [&str; 3] = ["files_created", "files_modified", "files_deleted"];

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Mismatch {
    pub path: String,
    pub problem: String,
}

/// `changed` has each changed file's path, and its old one if it was renamed. The `excused` need no claim.
pub fn check_manifest(
    root: &Path,
    changed: &[(String, Option<String>)],
    excused: &HashSet<String>,
) -> Vec<Mismatch> {
    let mismatch = |path: &str, problem: &str| Mismatch { path: path.into(), problem: problem.into() };
    let file = root.join(MANIFEST);
    let manifest = match files::read_json(&file) {
        Ok(manifest) => manifest,
        Err(fault) => return vec![mismatch(MANIFEST, &format!("cannot be compared with the diff: {fault}"))],
    };
    let listed = |key: &str| -> Vec<String> {
        let paths = items(&manifest[key]).iter().filter_map(|item| item.as_str().or(item["path"].as_str()));
        paths.map(|path| files::relative(root, &files::join(root, path.trim().replace('\\', "/")))).collect()
    };
    let claims = FILE_LISTS.map(listed).concat();
    let named: HashSet<String> = claims.iter().cloned().chain(listed("tests_added")).collect();
    let in_diff: HashSet<&String> = changed.iter().flat_map(|(path, old)| old.iter().chain([path])).collect();
    // The workflow's own files are often ignored by git, and nobody lists them.
    let is_work = |path: &&String| !Path::new(path).starts_with(CONTEXT);
    let mut seen = HashSet::new();
    let unchanged =
        claims.iter().filter(|path| is_work(path) && !in_diff.contains(path) && seen.insert(*path));
    let unlisted = changed.iter().filter(|(path, old)| {
        is_work(&path)
            && !excused.contains(path)
            && !old.iter().chain([path]).any(|name| named.contains(name))
    });
    let unchanged =
        unchanged.map(|path| mismatch(path, "dev-manifest.json claims it, but it is not in the diff"));
    unchanged
        .chain(unlisted.map(|(path, _)| mismatch(path, "changed, but dev-manifest.json does not list it")))
        .collect()
}
