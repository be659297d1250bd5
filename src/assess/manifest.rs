//! Holds a workflow's `dev-manifest.json` against the changed files.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Comparison, FileReview, FileStatus};
use crate::coverage::State;
use crate::workflow::{MANIFEST, Mismatch, check_manifest};

/// How much of some work a comparison holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Extent {
    #[default]
    Part,
    Range,
    WholeTicket,
}

impl Comparison {
    /// A manifest speaks of a ticket's whole work. Without a ticket, one that did not change is about other work.
    pub(super) fn manifest_mismatches(&self, files: &[Arc<FileReview>]) -> Vec<Mismatch> {
        let applies = self.extent == Extent::WholeTicket
            || self.extent == Extent::Range && self.find(&MANIFEST.into()).is_some();
        let Some(root) = self.folder.as_deref().filter(|root| applies && root.join(MANIFEST).exists()) else {
            return Vec::new();
        };
        let names =
            |file: &Arc<FileReview>| (file.path.to_string(), file.old_path.as_ref().map(ToString::to_string));
        // A manifest has no list that must hold deletions.
        let is_excused = |file: &&Arc<FileReview>| {
            file.status == FileStatus::Deleted || file.coverage.state == State::OtherTicket
        };
        let excused: HashSet<String> =
            files.iter().filter(is_excused).map(|file| file.path.to_string()).collect();
        let present = files.iter().filter(|file| !file.has_vanished());
        check_manifest(root, &present.map(names).collect::<Vec<_>>(), &excused)
    }
}
