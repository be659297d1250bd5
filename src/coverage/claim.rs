//! Which lines a header claims, in the checkpoint of its own rationale.

use std::ops::Range;

use super::Header;
use crate::diff::{self, LineMap, Run};

/// Headers are often a little off, so a run may overhang one, or miss it, by this many lines.
const SLACK: usize = 3;

/// A file's diff at one checkpoint.
pub(super) struct CheckpointDiff {
    /// From the base to the checkpoint.
    pub diff: LineMap,
    pub back: LineMap,
    /// From `HEAD` to the checkpoint, and from `HEAD` to the base, where `HEAD` is not the base.
    pub from_head: Option<[LineMap; 2]>,
}

pub(super) struct HeaderMatch {
    /// Parts of runs. Empty if the header fits nothing.
    pub lines: Vec<Run>,
    /// Where in the checkpoint it points, changed or not.
    pub region: Option<Range<usize>>,
}

impl CheckpointDiff {
    pub fn find(&self, header: &Header) -> HeaderMatch {
        let (old, new) = self.both_sides(header);
        let (by_old, by_new) = (counterpart(&self.diff, &old), counterpart(&self.back, &new));
        let readings = [self.inside(&old, &by_old), self.inside(&by_new, &new)];
        if distance(&by_old, &new) >= SLACK && readings.iter().all(|lines| !lines.is_empty()) {
            // Its sides point at different changes, so one is stale. Only the lengths can tell which.
            let growth = |old: &Range<usize>, new: &Range<usize>| new.len() as isize - old.len() as isize;
            let stated = growth(header.old.as_ref().unwrap_or(&old), &new);
            let fits = |lines: &Vec<Run>| {
                lines.iter().map(|run| growth(&run.old, &run.new)).sum::<isize>() == stated
            };
            return match (readings.each_ref().map(fits), readings) {
                ([true, false], [lines, _]) => HeaderMatch { lines, region: Some(by_old) },
                ([false, true], [_, lines]) => HeaderMatch { lines, region: Some(new) },
                _ => HeaderMatch { lines: Vec::new(), region: None },
            };
        }
        let mut lines = self.inside(&old, &new);
        if lines.is_empty() {
            let near = |run: &&Run| distance(&run.old, &old) < SLACK || distance(&run.new, &new) < SLACK;
            if let [run] = self.diff.runs.iter().filter(near).collect::<Vec<_>>()[..] {
                lines.push(run.clone());
            }
        }
        HeaderMatch { lines, region: Some(new) }
    }

    /// Whether the diff has several hunks, and `claimed` leaves out none of their lines.
    pub fn is_every_hunk(&self, claimed: &[Run]) -> bool {
        let runs = &self.diff.runs;
        let covers = |side: fn(&Run) -> &Range<usize>| {
            let mut parts = Vec::from_iter(claimed.iter().map(side));
            parts.sort_by_key(|part| part.start);
            let mut parts = parts.into_iter().peekable();
            // Claimed lines lie within runs, so each run must be reached to its end without a hole.
            runs.iter().map(side).all(|run| {
                let mut reached = run.start;
                while let Some(part) = parts.next_if(|part| part.start <= reached) {
                    reached = reached.max(part.end);
                }
                reached >= run.end
            })
        };
        diff::hunks(runs, usize::MAX).len() > 1 && covers(|run| &run.old) && covers(|run| &run.new)
    }

    fn inside(&self, old: &Range<usize>, new: &Range<usize>) -> Vec<Run> {
        self.diff.runs.iter().filter_map(|run| claimed(run, old, new)).collect()
    }

    /// The header's lines in the base and in the checkpoint.
    fn both_sides(&self, header: &Header) -> (Range<usize>, Range<usize>) {
        match (header.old.clone(), header.new.clone()) {
            (Some(old), Some(new)) => {
                // Read from the wrong file, the old numbers could claim a deletion somewhere else.
                let error = |map: &LineMap| {
                    let followed = map.follow_range(&old);
                    followed.start.abs_diff(new.start) + followed.end.abs_diff(new.end)
                };
                match &self.from_head {
                    Some([to_checkpoint, to_base]) if error(to_checkpoint) < error(&self.diff) => {
                        (counterpart(to_base, &old), new)
                    }
                    _ => (old, new),
                }
            }
            (Some(old), None) => (old.clone(), counterpart(&self.diff, &old)),
            (None, new) => {
                let new = new.unwrap_or_default();
                (counterpart(&self.back, &new), new)
            }
        }
    }
}

/// Where `lines` are on the other side. An empty range maps to the lines inserted there.
fn counterpart(map: &LineMap, lines: &Range<usize>) -> Range<usize> {
    let put_there = map.runs.iter().find(|run| lines.is_empty() && run.old == *lines);
    put_there.map_or_else(|| map.follow_range(lines), |run| run.new.clone())
}

fn claimed(run: &Run, old: &Range<usize>, new: &Range<usize>) -> Option<Run> {
    let inside = Run { old: clamp(old, &run.old), new: clamp(new, &run.new) };
    let overhang = (run.old.len() - inside.old.len()).max(run.new.len() - inside.new.len());
    let any = !inside.old.is_empty() || !inside.new.is_empty();
    any.then(|| if overhang <= SLACK { run.clone() } else { inside })
}

/// The part of `lines` that lies within `bounds`; an empty range at their nearer end if none does.
fn clamp(lines: &Range<usize>, bounds: &Range<usize>) -> Range<usize> {
    lines.start.clamp(bounds.start, bounds.end)..lines.end.clamp(bounds.start, bounds.end)
}

/// The lines between two ranges; 0 if they touch or overlap.
pub(super) fn distance(one: &Range<usize>, other: &Range<usize>) -> usize {
    one.start.saturating_sub(other.end).max(other.start.saturating_sub(one.end))
}

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}
