//! The repeated edits of the shown comparison. The search waits for the flags, since a flagged file never folds.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::content::Content;
use crate::assess::{Comparison, FileCategory, FileReview, FileStatus, RepeatedHunk, repeated_edits};
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::flags::Flags;

#[derive(Default)]
pub struct Repeats {
    /// The first hunk of each edit is shown, and the others are its repeats.
    pub edits: Vec<Vec<RepeatedHunk>>,
    /// By file and first span: an edit, and which of its hunks that is.
    by_hunk: HashMap<(usize, usize), (usize, usize)>,
    /// By the read key of a repeat's run, that of the same run in the first hunk.
    first_keys: HashMap<String, String>,
}

impl Repeats {
    fn new(files: &[Arc<FileReview>], wanted: impl Fn(&FileReview) -> bool) -> Self {
        let mut found = Self { edits: repeated_edits(files, wanted), ..Self::default() };
        let mut keys = HashMap::new();
        let mut keys_of = |hunk: &RepeatedHunk| {
            keys.entry(hunk.file).or_insert_with(|| files[hunk.file].run_keys())[hunk.runs.clone()].to_vec()
        };
        for (edit, hunks) in found.edits.iter().enumerate() {
            let first = keys_of(&hunks[0]);
            for (index, hunk) in hunks.iter().enumerate() {
                found.by_hunk.insert((hunk.file, hunk.spans.start), (edit, index));
                if index > 0 {
                    found.first_keys.extend(keys_of(hunk).into_iter().zip(first.clone()));
                }
            }
        }
        found
    }

    /// The edit of the hunk that starts at a span, and whether that hunk is its first.
    pub fn edit_at(&self, file: usize, span: usize) -> Option<(usize, bool)> {
        self.by_hunk.get(&(file, span)).map(|&(edit, index)| (edit, index == 0))
    }

    pub fn first_key(&self, key: &str) -> Option<&str> {
        self.first_keys.get(key).map(String::as_str)
    }
}

pub struct RepeatSearch {
    /// What the newest search is for.
    asked: Option<(Arc<Comparison>, Arc<Flags>)>,
    found: Option<Repeats>,
    jobs: Jobs<Repeats>,
}

impl RepeatSearch {
    pub fn new(cx: &Cx) -> Self {
        Self { asked: None, found: None, jobs: cx.jobs() }
    }

    /// `None` unless they are those of the comparison and the flags that are showing.
    pub fn found(&self, content: &Content) -> Option<&Repeats> {
        self.found.as_ref().filter(|_| self.is_current(content))
    }

    fn is_current(&self, content: &Content) -> bool {
        let now = content.shown().findings.as_ref().zip(content.flags.current());
        self.asked.as_ref().zip(now).is_some_and(|((comparison, flags), (findings, flags_now))| {
            Arc::ptr_eq(comparison, &findings.assessment.comparison) && Arc::ptr_eq(flags, flags_now)
        })
    }

    /// True if repeats have been found, or are outdated.
    pub fn update(&mut self, content: &Content) -> bool {
        if self.is_current(content) {
            let Some(found) = self.jobs.next() else { return false };
            return !self.found.insert(found).edits.is_empty();
        }
        self.jobs.cancel("repeats");
        self.asked = None;
        if let Some((findings, flags)) = content.shown().findings.as_ref().zip(content.flags.current()) {
            let assessment = Arc::clone(&findings.assessment);
            self.asked = Some((Arc::clone(&assessment.comparison), Arc::clone(flags)));
            // A round's own coverage does not have every gap of the whole ticket.
            let gaps = content.whole.gaps().iter().filter(|_| content.part.is_some());
            let with_gaps = gaps.filter_map(|gap| Some(&content.whole.file(gap.file?)?.review.path));
            let open: HashSet<_> =
                flags.list.iter().map(|flag| &flag.path).chain(with_gaps).cloned().collect();
            self.jobs.read("repeats", "", move |_| {
                // The first hunk must be in a file that starts open.
                Ok(Repeats::new(&assessment.files, |file| {
                    file.category != FileCategory::Generated
                        && file.status != FileStatus::Deleted
                        && file.conversion.is_none()
                        && !open.contains(&file.path)
                }))
            });
        }
        // Asking for the answer is what starts the search.
        let earlier = std::mem::replace(&mut self.found, self.jobs.next());
        earlier.iter().chain(&self.found).any(|found| !found.edits.is_empty())
    }
}
