//! The coverage of a whole comparison.

use std::sync::Arc;

use serde::Serialize;

use super::since::later_changes_unknown;
use super::{Comparison, FileReview, Orphan};
use crate::coverage::State;
use crate::error::{Error, Result};
use crate::model::{NotCaptured, Rationales, RepoPath, Tally};
use crate::workflow::Mismatch;

/// Below this many files, a second thread costs more than it saves.
const FILES_PER_THREAD: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub base: Option<String>,
    pub head: Option<String>,
    /// In the order of the comparison's outline.
    pub files: Vec<Arc<FileReview>>,
    pub rationales: Rationales,
    pub orphans: Vec<Orphan>,
    pub since_delivery: Vec<LaterChange>,
    pub not_captured: Vec<NotCaptured>,
    /// Where a workflow's `dev-manifest.json` and the diff disagree.
    pub manifest: Vec<Mismatch>,
    pub unknown: Option<String>,
    pub notices: Vec<String>,
}

/// A file that changed after the delivery.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LaterChange {
    pub path: RepoPath,
    /// Made of the change, so that accepting one does not accept the next.
    #[serde(skip)]
    pub key: String,
}

/// Hears of each file as it is done, by its index in the outline. Returning false stops the work.
/// It may swap the file for an equal one that it already holds, to save memory.
pub type Progress<'a> = &'a (dyn Fn(usize, &mut Arc<FileReview>) -> bool + Sync);

impl Comparison {
    pub fn assess(&self) -> Result<Assessment> {
        let mut assessment = self.assess_with(crate::parallel::cores(), &|_, _| true)?;
        assessment.files.retain(|file| !file.has_vanished());
        Ok(assessment)
    }

    /// Starts at the top of the outline, on at most `threads` threads. A file that has vanished keeps its place.
    pub fn assess_with(&self, threads: usize, progress: Progress<'_>) -> Result<Assessment> {
        let threads = threads.min(self.outline.len() / FILES_PER_THREAD);
        let files = crate::parallel::map(self.outline.len(), threads, |index| {
            let mut file = Arc::new(self.review(index)?);
            if progress(index, &mut file) {
                Ok(file)
            } else {
                Err(Error::failed("the comparison was stopped"))
            }
        })?;
        // A working tree that cannot be read must not keep the delivery itself from being reviewed.
        let (since_delivery, unknown) = match self.since_delivery() {
            Ok(later) => (later, self.unknown.clone()),
            Err(error) => (Vec::new(), Some(later_changes_unknown(&error))),
        };
        Ok(Assessment {
            base: self.base.clone(),
            head: self.head.clone(),
            manifest: self.manifest_mismatches(&files),
            files,
            rationales: self.rationales.clone(),
            orphans: self.orphans.clone(),
            since_delivery,
            not_captured: self.not_captured.clone(),
            unknown,
            notices: self.notices.clone(),
        })
    }
}

impl Assessment {
    /// The files that stop a delivery.
    pub fn unexplained(&self) -> impl Iterator<Item = &FileReview> {
        self.files.iter().map(Arc::as_ref).filter(|file| file.coverage.state == State::Unexplained)
    }

    pub fn tally(&self) -> Tally {
        Tally {
            files: self.files.iter().filter(|file| !file.has_vanished()).count(),
            added: self.files.iter().map(|file| file.added()).sum(),
            removed: self.files.iter().map(|file| file.removed()).sum(),
            gaps: self.gaps().len(),
        }
    }
}
