//! The coverage of every file of a comparison.

use std::sync::Arc;

use serde::Serialize;

use super::comparison::Comparison;
use super::file::FileReview;
use super::manifest::{ManifestMismatch, mismatches};
use crate::coverage::State;
use crate::error::{Error, Result};
use crate::model::RepoPath;

/// Below this many files, a second thread costs more than it saves.
const FILES_PER_THREAD: usize = 16;

#[derive(Clone, Default)]
pub struct Assessment {
    pub comparison: Arc<Comparison>,
    /// In the order of the comparison's outline.
    pub files: Vec<Arc<FileReview>>,
    pub manifest: Vec<ManifestMismatch>,
    /// The caller fills these two in, from the working tree: the later changes, or why it could not list them.
    pub since_delivery: Vec<LaterChange>,
    pub since_delivery_unknown: Option<String>,
}

/// A file that changed after the delivery.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LaterChange {
    pub path: RepoPath,
    /// Differs with each new content, so that accepting one change does not accept the next.
    #[serde(skip)]
    pub key: String,
}

/// Called with each finished file and its index in the outline. Returning false stops the work.
/// It may swap the file for an equal one that it already holds, to save memory.
pub type Progress<'a> = &'a (dyn Fn(usize, &mut Arc<FileReview>) -> bool + Sync);

impl Assessment {
    /// Starts at the top of the outline, on at most `threads` threads. A file that has vanished keeps its place.
    pub fn new(comparison: Arc<Comparison>, threads: usize, progress: Progress<'_>) -> Result<Self> {
        let count = comparison.outline.len();
        let files = crate::parallel::map(count, threads.min(count / FILES_PER_THREAD), |index| {
            let mut file = Arc::new(comparison.review(index)?);
            progress(index, &mut file)
                .then_some(file)
                .ok_or_else(|| Error::failed("the comparison was stopped"))
        })?;
        let root = RepoPath::default();
        let joined = comparison.joined.iter().map(|it| (&it.name, &it.comparison, &files[it.files.clone()]));
        let places = joined.chain([(&root, &comparison, &files[..])]);
        let manifest = places
            .flat_map(|(name, one, files)| {
                one.manifests.iter().flat_map(|each| mismatches(each, name, files))
            })
            .collect();
        Ok(Self { comparison, files, manifest, ..Self::default() })
    }

    /// Why coverage cannot be told, in whole or in part.
    pub fn unknown(&self) -> Option<&String> {
        self.since_delivery_unknown.as_ref().or(self.comparison.unknown.as_ref())
    }

    /// A few words to go with the count of gaps, since a file that is only listed is no gap.
    pub fn missing_rationales(&self) -> Option<String> {
        if self.comparison.lists_files_only && self.comparison.rationales.is_empty() {
            return Some("no rationales".into());
        }
        let listed = self.files.iter().filter(|file| file.coverage.state == State::Listed).count();
        (listed > 0).then(|| format!("no rationales for {}", crate::text::count(listed, "file")))
    }

    /// The files that stop a delivery.
    pub fn unexplained(&self) -> impl Iterator<Item = &FileReview> {
        self.files.iter().map(Arc::as_ref).filter(|file| file.coverage.state == State::Unexplained)
    }
}

impl Comparison {
    /// For a comparison of a delivery with the working tree: the changed files that no other ticket explains.
    pub fn later_changes(&self) -> Result<Vec<LaterChange>> {
        let mut changed = Vec::new();
        for (index, change) in self.changes.iter().enumerate() {
            let key = self.objects.fingerprint(change.new.as_ref())?;
            let has_vanished = change.old.is_none() && key.is_empty();
            let shared = self.index.others_about(&change.path).next().is_some();
            if !(has_vanished || shared && self.review(index)?.coverage.state == State::OtherTicket) {
                changed
                    .extend(change.names().map(|path| LaterChange { path: path.clone(), key: key.clone() }));
            }
        }
        for missed in &self.not_captured {
            let key = format!("{}{}", missed.reason, self.stamp(&missed.path));
            changed.push(LaterChange { path: missed.path.clone(), key });
        }
        changed.sort_by(|one, other| one.path.cmp(&other.path));
        changed.dedup_by(|one, other| one.path == other.path);
        Ok(changed)
    }

    /// Empty without a stamp, so that the keys of gaps that were accepted without one still match.
    pub(super) fn stamp(&self, path: &RepoPath) -> &str {
        self.stamps.get(path).map_or("", String::as_str)
    }
}
