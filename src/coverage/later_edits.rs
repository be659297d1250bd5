//! How a file changed from one checkpoint to the tree under review.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::claim::CheckpointDiff;
use super::{FileAtCheckpoint, FileDiff};
use crate::diff::{LineMap, Lines, Run};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Edit,
    Layout,
    /// The base has it too: it came with a pull, merge or rebase.
    Incoming,
}

/// One checkpoint's version of the file, and the edits from there to the version under review.
pub(super) struct LaterEdits<'a> {
    pub text: Cow<'a, Lines<'a>>,
    pub then: CheckpointDiff,
    pub later: LineMap,
    /// For each run of `later`.
    causes: Vec<Cause>,
    pub base_to_old: LineMap,
}

impl<'a> LaterEdits<'a> {
    pub fn new(reviewed: &FileDiff<'a>, checkpoint: &FileAtCheckpoint<'a>) -> Result<Self> {
        let (old, new) = (reviewed.old.bytes(), reviewed.new.bytes());
        let diff = if checkpoint.base == old && checkpoint.text == new {
            LineMap { runs: reviewed.runs.to_vec() }
        } else {
            LineMap::between(checkpoint.base, checkpoint.text)?
        };
        let from_head = match checkpoint.head.filter(|&head| head != checkpoint.base) {
            Some(head) => {
                Some([LineMap::between(head, checkpoint.text)?, LineMap::between(head, checkpoint.base)?])
            }
            None => None,
        };
        let (text, later) = (reviewed.new.or_of(checkpoint.text), LineMap::between(checkpoint.text, new)?);
        let only_layout = reviewed.only_layout(&text, reviewed.new, &later.runs);
        let then = CheckpointDiff { back: diff.reversed(), diff, from_head };
        let (base, base_to_old) =
            (reviewed.old.or_of(checkpoint.base), LineMap::between(checkpoint.base, old)?);
        let incoming: HashSet<[&[u8]; 2]> = base_to_old
            .runs
            .iter()
            .map(|run| [base.slice(run.old.clone()), reviewed.old.slice(run.new.clone())])
            .collect();
        let cause = |(run, only_layout): (&Run, bool)| {
            let came_in = incoming
                .contains(&[text.slice(run.old.clone()), reviewed.new.slice(run.new.clone())])
                && run.old.clone().all(|line| then.back.follow(line).is_ok());
            match (only_layout, came_in) {
                (true, _) => Cause::Layout,
                (_, true) => Cause::Incoming,
                _ => Cause::Edit,
            }
        };
        let causes = later.runs.iter().zip(only_layout).map(cause).collect();
        Ok(Self { text, then, later, causes, base_to_old })
    }

    pub fn edits(&self, wanted: Cause) -> impl Iterator<Item = &Run> {
        self.later.runs.iter().zip(&self.causes).filter(move |pair| *pair.1 == wanted).map(|pair| pair.0)
    }

    /// Where those of the checkpoint's `lines` that were still unchanged are on the reviewed diff's old side.
    pub fn old_lines_of(&self, lines: Range<usize>) -> Vec<usize> {
        lines.filter_map(|line| self.base_to_old.follow(self.then.back.follow(line).ok()?).ok()).collect()
    }
}
