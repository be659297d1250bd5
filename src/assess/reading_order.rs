//! Which reason each file stands under in the console. It is known before any file is read.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct ReadingOrder {
    /// Every file is among the `files` of exactly one. They are in the order of the outline.
    pub groups: Vec<FileGroup>,
    /// Some reason has several files, so each group gets a heading.
    pub has_headings: bool,
    pub(super) reason_of: Vec<usize>,
    /// By reason: its first group.
    pub(super) group_of: HashMap<usize, usize>,
}

/// A reason, as the index of its first rationale, and its files. `None` is for the files that have none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileGroup {
    pub reason: Option<usize>,
    /// Indexes into the outline. It is empty if all the reason's files stand under others.
    pub files: Range<usize>,
    /// The reason's files that stand under another.
    pub elsewhere: Vec<usize>,
}

impl FileGroup {
    pub fn first_file(&self) -> Option<usize> {
        self.files.clone().take(1).chain(self.elsewhere.first().copied()).min()
    }
}

impl ReadingOrder {
    pub fn reason_of(&self, rationale: usize) -> usize {
        self.reason_of.get(rationale).copied().unwrap_or(rationale)
    }

    pub fn group_of_reason(&self, reason: usize) -> Option<&FileGroup> {
        self.group_of.get(&reason).map(|&group| &self.groups[group])
    }

    /// The index of the group that a file stands under.
    pub fn position_of(&self, file: usize) -> usize {
        self.groups.partition_point(|group| group.files.end <= file)
    }

    /// The group that a file stands under, if it has a heading.
    pub fn heading_of(&self, file: usize) -> Option<&FileGroup> {
        self.groups.get(self.position_of(file)).filter(|_| self.has_headings)
    }
}
