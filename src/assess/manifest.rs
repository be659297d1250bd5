//! Checks that the files that a workflow's `dev-manifest.json` claims are the files that changed.

use std::collections::HashSet;
use std::sync::Arc;

use super::file::FileReview;
use crate::coverage::State;
use crate::git::FileStatus;
use crate::model::{Manifest, RepoPath};

#[derive(Clone, Debug, serde::Serialize)]
pub struct ManifestMismatch {
    pub path: String,
    pub problem: String,
}

/// `files` are those of the manifest's own `place`, which is empty where there is only one.
pub(super) fn mismatches(
    manifest: &Manifest,
    place: &RepoPath,
    files: &[Arc<FileReview>],
) -> Vec<ManifestMismatch> {
    let mismatch = |path: &str, problem: &str| ManifestMismatch {
        path: place.join(path.as_bytes()).to_string(),
        problem: problem.into(),
    };
    let own = |path: &RepoPath| {
        RepoPath::from(path.as_path().strip_prefix(place.as_path()).unwrap_or(path.as_path()))
    };
    if let Some(fault) = &manifest.fault {
        return vec![mismatch(Manifest::PATH, &format!("cannot be compared with the diff: {fault}"))];
    }
    let names = |file: &Arc<FileReview>| {
        [Some(&file.path), file.old_path.as_ref()].map(|name| Some(own(name?).to_string()))
    };
    let files = files.iter().filter(|file| !file.has_vanished());
    let in_diff: HashSet<String> = files.clone().flat_map(names).flatten().collect();
    let named: HashSet<&String> = manifest.files.iter().chain(&manifest.tests).collect();
    let unchanged = manifest.files.iter().filter(|path| !in_diff.contains(*path));
    let unlisted = files
        // A manifest has no list that must hold deletions.
        .filter(|file| file.status != FileStatus::Deleted && file.coverage.state != State::OtherTicket)
        .filter(|file| Manifest::covers(own(&file.path).as_path()))
        .filter(|file| !names(file).iter().flatten().any(|name| named.contains(name)))
        .map(|file| {
            mismatch(&own(&file.path).to_string(), "changed, but dev-manifest.json does not list it")
        });
    let claimed = "dev-manifest.json claims it, but it is not in the diff";
    unchanged.map(|path| mismatch(path, claimed)).chain(unlisted).collect()
}
