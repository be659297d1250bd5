//! The outlines of the files that are looked at. A thread parses them, and no key but the pane's waits for it.

mod file;
mod pane;

use std::collections::HashMap;
use std::sync::Arc;

pub use file::{FileOutline, Naming};
pub use pane::OutlinePane;

use super::compared::File;
use super::comparison::ComparisonState;
use crate::console::jobs::Jobs;
use crate::console::view::Cx;

/// Past this many, the outlines of files that have left the screen are dropped.
const MOST_KEPT: usize = 256;

pub struct Outlines {
    /// By `File::version`, as are the other numbers here.
    parsed: HashMap<u64, FileOutline>,
    /// What the running job will send.
    asked: Vec<u64>,
    jobs: Jobs<Option<(u64, FileOutline)>>,
}

impl Outlines {
    pub fn new(cx: &Cx) -> Self {
        Self { parsed: HashMap::new(), asked: Vec::new(), jobs: cx.jobs() }
    }

    pub fn of(&self, file: &File) -> Option<&FileOutline> {
        self.parsed.get(&file.version)
    }

    /// Starts on those of the files at `indexes` that have no outline yet, in that order.
    pub fn ask(&mut self, changes: &ComparisonState, indexes: impl Iterator<Item = usize>) {
        let mut files =
            Vec::from_iter(indexes.filter_map(|index| Some((index, changes.file(index)?.clone()))));
        if self.parsed.len() > MOST_KEPT + files.len() {
            self.parsed.retain(|version, _| files.iter().any(|(_, file)| file.version == *version));
        }
        files.retain(|(_, file)| self.of(file).is_none());
        if files.iter().all(|(_, file)| self.asked.contains(&file.version)) {
            return;
        }
        self.asked = files.iter().map(|(_, file)| file.version).collect();
        let comparison = Arc::clone(&changes.comparison);
        self.jobs.read("outlines", "", move |job| {
            job.lower_priority();
            _ = files.iter().all(|(index, file)| {
                job.send(Some((file.version, FileOutline::read(file, &comparison, *index))))
            });
            Ok(None)
        });
    }

    /// Takes in the outlines that have arrived, and gives their files' versions.
    pub fn update(&mut self) -> Vec<u64> {
        let mut arrived = Vec::new();
        for (version, outline) in std::iter::from_fn(|| self.jobs.next()).flatten() {
            self.parsed.insert(version, outline);
            self.asked.retain(|&asked| asked != version);
            arrived.push(version);
        }
        arrived
    }
}
