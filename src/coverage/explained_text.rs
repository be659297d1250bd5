//! For drifted lines, the text that their rationale was written for.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::claim::{distance, overlap};
use super::{FileAtCheckpoint, FileDiff, Span, State};
use crate::diff::{LineMap, Lines, Run};
use crate::error::Result;

/// Of a longer text, only the start is kept.
const MOST_LINES: usize = 12;

/// Lines that a rationale explained, and that have been edited or taken out since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExplainedText {
    /// The index of the drifted span.
    pub span: usize,
    /// With their line ends.
    pub lines: Vec<Vec<u8>>,
    pub lines_left_out: usize,
    /// The lines of that span's new side that took their place.
    pub now: Range<usize>,
}

/// In order. Lines that the diff shows as removed are left out, since they are on screen already.
pub(super) fn find(
    reviewed: &FileDiff<'_>,
    checkpoints: &[FileAtCheckpoint<'_>],
    spans: &[Span],
) -> Result<Vec<ExplainedText>> {
    let (mut found, mut edits_since, mut used) = (Vec::new(), HashMap::new(), HashSet::new());
    for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.state == State::Drifted) {
        let has_newest = |checkpoint: &FileAtCheckpoint<'_>| {
            !checkpoint.foreign
                && checkpoint.claims.iter().any(|it| span.rationales.first() == Some(&it.rationale))
        };
        let Some(at) = checkpoints.iter().position(has_newest) else { continue };
        let (text, edits) = match edits_since.entry(at) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert((Lines::new(checkpoints[at].text), edits(reviewed, &checkpoints[at])?))
            }
        };
        let here = &span.lines.new;
        let near = edits[edits.partition_point(|edit| edit.new.end < here.start)..].iter();
        for edit in near.take_while(|edit| edit.new.start <= here.end) {
            let is_put_back = span.is_empty() && edit.new.start == here.start;
            if (edit.new.is_empty() || is_put_back || overlap(&edit.new, here))
                && used.insert((at, edit.old.start))
            {
                found.push(ExplainedText {
                    span: index,
                    lines: edit.old.clone().take(MOST_LINES).map(|line| text.line(line).to_vec()).collect(),
                    lines_left_out: edit.old.len().saturating_sub(MOST_LINES),
                    now: edit.new.start.max(here.start)..edit.new.end.min(here.end),
                });
            }
        }
    }
    Ok(found)
}

/// The edits since a checkpoint to lines that the work had changed by then.
fn edits(reviewed: &FileDiff<'_>, checkpoint: &FileAtCheckpoint<'_>) -> Result<Vec<Run>> {
    let to_old = LineMap::between(checkpoint.text, reviewed.old.bytes())?;
    let mut edits = LineMap::between(checkpoint.text, reviewed.new.bytes())?.runs;
    // Where claims were carried past a drift, this checkpoint no longer has the text that was explained.
    let drifts = checkpoint.carried.map_or(&[][..], |carried| &carried.drifts);
    edits.retain(|edit| {
        edit.old.clone().any(|line| to_old.follow(line).is_err())
            && drifts.iter().all(|drift| distance(&drift.new, &edit.old) > 0)
    });
    Ok(edits)
}
