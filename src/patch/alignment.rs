//! Where a place in one version of a file is in another.

use std::ops::Range;

use super::LineHash;
use crate::diff::{self, LineMap, Run};
use crate::error::Result;

pub struct Alignment<'a> {
    old: &'a [LineHash],
    new: &'a [LineHash],
    map: LineMap,
    /// For each run, the old lines over which it could slide. Between lines that repeat, a diff's choice says nothing.
    reach: Vec<Range<usize>>,
}

impl<'a> Alignment<'a> {
    pub fn of(old: &'a [LineHash], new: &'a [LineHash]) -> Result<Self> {
        let same = |(one, other): &(&LineHash, &LineHash)| one == other;
        let top = old.iter().zip(new).take_while(same).count();
        let bottom = old[top..].iter().rev().zip(new[top..].iter().rev()).take_while(same).count();
        let [old_text, new_text] = [old, new].map(|lines| as_text(&lines[top..lines.len() - bottom]));
        let down = |lines: Range<usize>| lines.start + top..lines.end + top;
        let runs = diff::runs(&old_text, &new_text)?.into_iter();
        let runs = Vec::from_iter(runs.map(|run| Run { old: down(run.old), new: down(run.new) }));
        let reach = |(index, run): (usize, &Run)| {
            let (lines, block) = match (run.old.is_empty(), run.new.is_empty()) {
                (true, _) => (new, &run.new),
                (_, true) => (old, &run.old),
                _ => return run.old.clone(),
            };
            let above = run.old.start - index.checked_sub(1).map_or(0, |before| runs[before].old.end);
            let below = runs.get(index + 1).map_or(old.len(), |next| next.old.start) - run.old.end;
            let up = (1..=above).take_while(|by| lines[block.start - by] == lines[block.end - by]).count();
            let down = (0..below).take_while(|by| lines[block.start + by] == lines[block.end + by]).count();
            run.old.start - up..run.old.end + down
        };
        let reach = runs.iter().enumerate().map(reach).collect();
        Ok(Self { old, new, map: LineMap { runs }, reach })
    }

    pub fn runs(&self) -> &[Run] {
        &self.map.runs
    }

    /// Where an old line is now, if it is unchanged.
    pub fn follow(&self, line: usize) -> Option<usize> {
        self.map.follow(line).ok()
    }

    /// Where old lines are now, together with whatever replaced some of them.
    pub fn follow_range(&self, lines: &Range<usize>) -> Range<usize> {
        self.map.follow_range(lines)
    }

    /// How many lines are removed and added.
    pub fn distance(&self) -> usize {
        self.runs().iter().map(|run| run.old.len() + run.new.len()).sum()
    }

    /// The runs that could touch these old lines.
    fn near(&self, lines: &Range<usize>) -> impl Iterator<Item = (&Run, &Range<usize>)> {
        let first = self.reach.partition_point(|reach| reach.end < lines.start);
        self.runs()[first..]
            .iter()
            .zip(&self.reach[first..])
            .take_while(|(_, reach)| reach.start <= lines.end)
    }

    /// Where the place above old line `at` is now: either end of what was put there, and nowhere within a change.
    fn places(&self, at: usize) -> Vec<usize> {
        let point = at..at;
        if self.near(&point).next().is_none() {
            return Vec::from_iter(self.follow(at));
        }
        let ends = |(run, reach): (&Run, &Range<usize>)| {
            let above = (at + run.old.len() <= reach.end).then(|| at + run.new.start - run.old.start);
            let below = (at >= reach.start + run.old.len()).then(|| at + run.new.end - run.old.end);
            [above, below]
        };
        self.near(&point).flat_map(ends).flatten().collect()
    }

    /// Where these old lines start now, if they are unchanged and beside a line that they were beside. In order.
    pub fn find(&self, lines: &Range<usize>) -> Vec<usize> {
        let by_end = self.places(lines.end).into_iter().filter_map(|end| end.checked_sub(lines.len()));
        let mut starts = Vec::from_iter(self.places(lines.start).into_iter().chain(by_end));
        starts.retain(|&start| self.new.get(start..start + lines.len()) == Some(&self.old[lines.clone()]));
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    /// Whether lines are removed where `run` removes some, or added where it adds some.
    pub fn changes_like(&self, run: &Run) -> bool {
        self.near(&run.old).any(|(ours, reach)| {
            let overlaps = reach.start < run.old.end && run.old.start < reach.end;
            !run.old.is_empty() && !ours.old.is_empty() && overlaps
                || !run.new.is_empty() && !ours.new.is_empty()
        })
    }
}

/// A line for each hash, so that git's diff can compare them.
fn as_text(lines: &[LineHash]) -> Vec<u8> {
    let mut text = vec![b'\n'; lines.len() * 17];
    for (line, room) in lines.iter().zip(text.chunks_mut(17)) {
        _ = hex::encode_to_slice(line.to_be_bytes(), &mut room[..16]);
    }
    text
}
