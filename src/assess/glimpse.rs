//! A comparison of the first file alone, to read while the whole is worked out.
//!
//! The first rationale's file heads the stream, if it is changed. A glimpse must not explain more than the whole
//! will, so there is none of a new file, which may be a rename, and it lacks rationales that spell the path otherwise.

use std::path::Path;

use super::Comparison;
use super::resolve::only_reading;
use crate::model::{Rationales, RecordedRationale, RepoPath};

/// The first rationale's file, and the rationales that name it in the same way.
pub(super) fn first_told(rationales: &[RecordedRationale], root: &Path) -> Option<(RepoPath, Rationales)> {
    let first = rationales.first()?;
    let alike = |each: &&RecordedRationale| {
        (&each.rationale.file_path, &each.folder) == (&first.rationale.file_path, &first.folder)
    };
    Some((only_reading(first, root)?, rationales.iter().filter(alike).cloned().collect()))
}

impl Comparison {
    pub(super) fn is_fit_glimpse(&self) -> bool {
        matches!(&self.changes[..], [only] if only.old.is_some() && only.new.is_some())
    }
}
