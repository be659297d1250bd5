//! How much of each file is open: folded to its header, its hunks, or more context around them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::compared::File;
use super::content::Content;
use super::repeats::RepeatSearch;
use crate::assess::{Comparison, FileStatus};
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::diff::{Excerpt, Run};
use crate::error::Error;

pub struct Folds {
    /// The reader's own folds. Both maps are keyed by `File::version`, so an edit to the file resets them.
    chosen: HashMap<u64, bool>,
    expanded: HashMap<u64, Expanded>,
    /// The files folded with the fold key, which alone folds a flagged file.
    folded_by_key: HashSet<u64>,
    /// By version: the outputs and long lines that the reader opened.
    opened: HashMap<u64, Vec<Run>>,
    pub repeats: RepeatSearch,
    /// The files whose repeats the reader has opened.
    with_repeats_open: HashSet<u64>,
    /// The files that the reader went to, which have a header even if they hold only repeats.
    visited: HashSet<u64>,
    jobs: Jobs<(u64, Arc<[Excerpt; 2]>)>,
}

#[derive(Default)]
struct Expanded {
    /// Both sides, once they are read.
    whole: Option<Arc<[Excerpt; 2]>>,
    /// Counted on the old side.
    lines: Vec<Range<usize>>,
}

impl Folds {
    pub fn new(cx: &Cx) -> Self {
        Self {
            chosen: HashMap::new(),
            expanded: HashMap::new(),
            folded_by_key: HashSet::new(),
            opened: HashMap::new(),
            repeats: RepeatSearch::new(cx),
            with_repeats_open: HashSet::new(),
            visited: HashSet::new(),
            jobs: cx.jobs(),
        }
    }

    pub fn is_folded(&self, file: &File, content: &Content) -> bool {
        if content.is_flagged(file) {
            return self.folded_by_key.contains(&file.version);
        }
        let by_default = || {
            let discussed = || {
                content.notes.comments().any(|(comment, at)| {
                    at.path == file.review.path
                        && !comment.resolved
                        && comment.round < content.subject.round()
                })
            };
            let is_plain_deletion = || {
                file.review.status == FileStatus::Deleted
                    && !content.has_gap(file)
                    && !content.has_comments(file)
            };
            (content.is_generated(file) || content.notes.has_read_all(file) || is_plain_deletion())
                && !discussed()
        };
        self.chosen.get(&file.version).copied().unwrap_or_else(by_default)
    }

    pub fn fold(&mut self, file: &File, folded: bool) {
        self.chosen.insert(file.version, folded);
        if !folded {
            self.folded_by_key.remove(&file.version);
        }
    }

    pub fn fold_by_key(&mut self, file: &File, folded: bool) {
        self.fold(file, folded);
        self.folded_by_key.extend(folded.then_some(file.version));
    }

    pub fn open_lines(&mut self, file: &File, lines: Run) {
        self.opened.entry(file.version).or_default().push(lines);
    }

    pub fn is_opened(&self, file: &File, lines: &Run) -> bool {
        self.opened.get(&file.version).is_some_and(|opened| opened.contains(lines))
    }

    pub fn folds_repeats(&self, file: &File, content: &Content) -> bool {
        !self.with_repeats_open.contains(&file.version)
            && !self.expanded.contains_key(&file.version)
            && !content.has_comments(file)
    }

    /// True if that changed anything.
    pub fn open_repeats(&mut self, file: &File, open: bool) -> bool {
        if open {
            self.with_repeats_open.insert(file.version)
        } else {
            self.with_repeats_open.remove(&file.version)
        }
    }

    pub fn visit(&mut self, file: &File) {
        self.visited.insert(file.version);
    }

    pub fn was_visited(&self, file: &File) -> bool {
        self.visited.contains(&file.version)
    }

    pub fn whole_text(&self, file: &File) -> Option<Arc<[Excerpt; 2]>> {
        self.expanded.get(&file.version)?.whole.clone()
    }

    /// The old side's unchanged lines that show besides the usual context.
    pub fn revealed(&self, file: &File) -> &[Range<usize>] {
        self.expanded
            .get(&file.version)
            .filter(|expanded| expanded.whole.is_some())
            .map_or(&[], |expanded| &expanded.lines)
    }

    /// Shows more of file `index`, once its text is read.
    pub fn reveal(
        &mut self,
        comparison: &Arc<Comparison>,
        index: usize,
        file: &File,
        lines: impl IntoIterator<Item = Range<usize>>,
    ) {
        let expanded = self.expanded.entry(file.version).or_default();
        expanded.lines.extend(lines);
        if expanded.whole.is_none() {
            let (comparison, file) = (Arc::clone(comparison), file.clone());
            self.jobs.read("text", "Reading the file", move |_| {
                let whole = file.whole_text(&comparison, index)?.ok_or_else(|| {
                    Error::failed(format!("{} has just changed", file.review.path)).hint("Try again.")
                })?;
                Ok((file.version, Arc::new([Excerpt::whole(&whole.old), Excerpt::whole(&whole.new)])))
            });
        }
    }

    /// Back to the usual context, with repeats folded.
    pub fn conceal(&mut self, file: &File) {
        self.expanded.remove(&file.version);
        self.opened.remove(&file.version);
        self.with_repeats_open.remove(&file.version);
    }

    /// The versions of the files that show more than their hunks.
    pub fn expanded_files(&self) -> impl Iterator<Item = u64> {
        self.expanded.keys().copied()
    }

    /// True if a file's text has arrived.
    pub fn update(&mut self) -> bool {
        let mut arrived = false;
        while let Some((version, whole)) = self.jobs.next() {
            self.expanded.entry(version).and_modify(|expanded| expanded.whole = Some(whole));
            arrived = true;
        }
        arrived
    }
}
