//! The parts of the stream, and their order.

use std::cmp::Ordering;

/// The stream is the notices, then each file, then what belongs to no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Section {
    #[default]
    Preface,
    /// Above a file. It has rows only where a reason's files begin.
    Heading(usize),
    File(usize),
    Appendix,
}

impl Section {
    pub fn neighbour(self, forward: bool, files: usize) -> Option<Self> {
        let heading = |index: usize| if index < files { Self::Heading(index) } else { Self::Appendix };
        let file_before = |index: usize| index.min(files).checked_sub(1).map_or(Self::Preface, Self::File);
        Some(match (self, forward) {
            (Self::Preface, false) | (Self::Appendix, true) => return None,
            (Self::Preface, true) => heading(0),
            (Self::Heading(index), true) => Self::File(index),
            (Self::File(index), true) => heading(index + 1),
            (Self::File(index), false) => Self::Heading(index),
            (Self::Heading(index), false) => file_before(index),
            (Self::Appendix, false) => file_before(files),
        })
    }

    /// This section, and those after it or before it.
    pub fn onwards(self, forward: bool, files: usize) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |section| section.neighbour(forward, files))
    }

    pub fn file(self) -> Option<usize> {
        if let Self::File(index) = self { Some(index) } else { None }
    }

    /// The file that it is, or is the heading above.
    pub fn nearest_file(self) -> Option<usize> {
        if let Self::File(index) | Self::Heading(index) = self { Some(index) } else { None }
    }

    fn position(self) -> usize {
        match self {
            Self::Preface => 0,
            Self::Heading(index) => 2 * index + 1,
            Self::File(index) => 2 * index + 2,
            Self::Appendix => usize::MAX,
        }
    }
}

impl Ord for Section {
    fn cmp(&self, other: &Self) -> Ordering {
        self.position().cmp(&other.position())
    }
}

impl PartialOrd for Section {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
