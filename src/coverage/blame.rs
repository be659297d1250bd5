//! Follows one file's lines through the commits of a range, to find which last wrote or removed each.

use std::ops::Range;

use super::FileDiff;
use crate::diff::{self, Run};

/// The number of the words that explain a line. `None` if none do, as for an uncommitted line.
pub type Words = Option<usize>;

/// Where a line comes from. Where a merge's parents disagree, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Written(Words),
    /// It is this line of the range's old side.
    Base(usize),
}

/// How a version of the file came from its parents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// It is not in the range, and is compared with the old side only to find the lines that they share.
    Outside,
    Commit,
    Merge,
    Uncommitted,
}

/// A version's parent: the origins of its lines, and the runs from it to the version.
pub struct Parent<'a> {
    pub origins: &'a [Origin],
    pub runs: Vec<Run>,
}

pub struct Blame {
    /// For each line of the old side, once something has removed it.
    removed: Vec<Option<Words>>,
    /// Of the newest edit.
    last: Words,
}

impl Blame {
    /// Also returns the origins of the old side's own lines.
    pub fn new(base: &[u8]) -> (Self, Vec<Origin>) {
        let length = diff::Lines::new(base).len();
        (Self { removed: vec![None; length], last: None }, (0..length).map(Origin::Base).collect())
    }

    /// The origins of a version's lines. `words` explain a line of side 0, a parent, or of side 1, the version.
    pub fn add(
        &mut self,
        step: Step,
        parents: &[Parent<'_>],
        words: impl Fn(usize, usize) -> Words,
    ) -> Vec<Origin> {
        let mut origins: Vec<Option<Origin>> = Vec::new();
        for parent in parents {
            let kept = parent.kept();
            origins.resize(kept.len(), None);
            origins.iter_mut().zip(kept).for_each(|(origin, kept)| *origin = kept.max(*origin));
            for line in parent.runs.iter().flat_map(|run| run.old.clone()) {
                let Origin::Base(in_base) = parent.origins[line] else { continue };
                let known = &mut self.removed[in_base];
                // A merge repeats the removals of the branch that it takes in.
                let is_news = match step {
                    Step::Outside => known.is_none(),
                    Step::Merge => known.flatten().is_none(),
                    Step::Commit | Step::Uncommitted => true,
                };
                if is_news {
                    *known = Some(words(0, line));
                }
            }
        }
        if let Some(run) = parents.first().and_then(|parent| parent.runs.first()) {
            self.last = if run.new.is_empty() { words(0, run.old.start) } else { words(1, run.new.start) };
        }
        let or_written = |(line, origin): (usize, Option<Origin>)| {
            origin.unwrap_or_else(|| Origin::Written(words(1, line)))
        };
        origins.into_iter().enumerate().map(or_written).collect()
    }

    /// The words for each line of each run of `reviewed`, on its old side and its new. `origins` are the new side's.
    pub fn words_of_runs(&self, reviewed: &FileDiff<'_>, origins: &[Origin]) -> Vec<[Vec<Words>; 2]> {
        let written = |line: usize| match origins.get(line) {
            Some(Origin::Written(words)) => Some(*words),
            Some(Origin::Base(_)) => None,
            None => Some(None),
        };
        let of_run = |run: &Run| {
            let sides = [self.removed[run.old.clone()].to_vec(), run.new.clone().map(written).collect()];
            // The whole diff may pair lines up otherwise than the commits' diffs did, as with a blank line beside a
            // new block. Such a line goes with the rest of its run, and is unexplained if any of that is.
            let known = || sides.iter().flatten().flatten().copied();
            let others = known().min().unwrap_or(self.last);
            sides.each_ref().map(|side| side.iter().map(|words| words.unwrap_or(others)).collect())
        };
        reviewed.runs.iter().map(of_run).collect()
    }
}

impl Parent<'_> {
    /// For each line of the version, its origin if it is unchanged from this parent.
    pub fn kept(&self) -> Vec<Option<Origin>> {
        let unchanged = |lines: Range<usize>| self.origins[lines].iter().copied().map(Some);
        let (mut kept, mut at) = (Vec::with_capacity(self.origins.len()), 0);
        for run in &self.runs {
            kept.extend(unchanged(at..run.old.start).chain(run.new.clone().map(|_| None)));
            at = run.old.end;
        }
        kept.extend(unchanged(at..self.origins.len()));
        kept
    }

    /// Where the version drops explained lines and puts none in their place, and their words.
    pub fn taken_out(&self) -> Vec<(usize, usize)> {
        let explained = |origin: &Origin| if let Origin::Written(words) = origin { *words } else { None };
        let deletions = self.runs.iter().filter(|run| run.new.is_empty());
        deletions
            .filter_map(|run| {
                Some((run.new.start, self.origins[run.old.clone()].iter().find_map(explained)?))
            })
            .collect()
    }
}
