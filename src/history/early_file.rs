//! A comparison of the first rationale's file alone, to read while the whole is worked out.
//!
//! It must never explain more than the whole will. So a new file has none, as it may turn out to be a
//! rename, and rationales that spell the path another way are left out.

use std::path::Path;

use super::input::root;
use crate::assess::{Comparison, FileStatus, Input, only_reading};
use crate::git::{Mode, Objects, Tree};
use crate::model::{Rationales, RecordedRationale, RepoPath};

/// The first rationale's file, and the rationales that spell it in the same way.
pub(super) fn first_file(rationales: &[RecordedRationale], folder: &Path) -> Option<(RepoPath, Rationales)> {
    let first = rationales.first()?;
    let alike = |each: &&RecordedRationale| {
        (&each.rationale.file_path, &each.folder) == (&first.rationale.file_path, &first.folder)
    };
    Some((
        only_reading(first, &root(Some(folder), [first]))?,
        rationales.iter().filter(alike).cloned().collect(),
    ))
}

/// `old`, and `old` with `path` as `new` has it.
pub(super) fn narrow(objects: &Objects, [old, new]: [Tree; 2], path: RepoPath) -> Option<[Tree; 2]> {
    let (entry, mut narrowed) = (objects.entry(&new, &path).ok()?, old.clone());
    narrowed.set(path, Some(entry.filter(|entry| entry.mode != Mode::Submodule)?));
    Some([old, narrowed])
}

pub(super) fn compare_if_modified(mut input: Input) -> Option<Comparison> {
    // In the narrowed tree, every other file looks as if it had been put back.
    input.place.sent_back.clear();
    Comparison::new(input)
        .ok()
        .filter(|made| matches!(&made.outline[..], [only] if only.status == FileStatus::Modified))
}
