//! Hunks that make the identical edit, so that it need be read only once.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::file::FileReview;
use crate::diff::{CONTEXT, Run};

/// With fewer hunks than this, a fold saves too little.
const FEWEST_HUNKS: usize = 3;

/// One hunk of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepeatedHunk {
    /// An index into the review's files.
    pub file: usize,
    /// Indexes into that file's spans, and into its runs.
    pub spans: Range<usize>,
    pub runs: Range<usize>,
}

impl FileReview {
    /// The indexes of each hunk's spans.
    pub fn spans_by_hunk(&self) -> impl Iterator<Item = Range<usize>> {
        let hunks = self.coverage.spans.chunk_by(|one, next| {
            let between = |end: usize, start: usize| start.saturating_sub(end);
            let (one, next) = (&one.lines, &next.lines);
            between(one.old.end, next.old.start).min(between(one.new.end, next.new.start)) <= 2 * CONTEXT
        });
        hunks.scan(0, |end, spans| Some(std::mem::replace(end, *end + spans.len())..*end))
    }
}

/// For each edit that is made often enough, its hunks in order. They are alike in every byte from their first
/// changed line to their last. A hunk with a gap is left out, and so is a file that is not `wanted`.
pub fn repeated_edits(
    files: &[Arc<FileReview>],
    wanted: impl Fn(&FileReview) -> bool,
) -> Vec<Vec<RepeatedHunk>> {
    let mut by_edit: HashMap<_, Vec<RepeatedHunk>> = HashMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| wanted(file)) {
        for spans in file.spans_by_hunk() {
            let all = &file.coverage.spans[spans.clone()];
            if all.iter().any(|span| span.state.is_gap() || span.is_empty()) {
                continue;
            }
            let (first, last) = (&all[0].lines, &all[all.len() - 1].lines);
            let whole = Run { old: first.old.start..last.old.end, new: first.new.start..last.new.end };
            let runs = file.runs.partition_point(|run| run.old.start < whole.old.start)
                ..file.runs.partition_point(|run| run.old.start <= whole.old.end);
            let lengths =
                Vec::from_iter(file.runs[runs.clone()].iter().map(|run| (run.old.len(), run.new.len())));
            if let Some(text) = file.old.lines(whole.old).zip(file.new.lines(whole.new)) {
                by_edit.entry((text, lengths)).or_default().push(RepeatedHunk { file: index, spans, runs });
            }
        }
    }
    let mut edits = Vec::from_iter(by_edit.into_values().filter(|hunks| hunks.len() >= FEWEST_HUNKS));
    edits.sort_by_key(|hunks| (hunks[0].file, hunks[0].spans.start));
    edits
}
