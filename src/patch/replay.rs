//! Applies approved patches to one version of a file, to come as near as possible to a later one.
//!
//! Each patch is used at most once, in whole hunks, and only in the place where it was made. The search decides
//! only which to try. So if it is wrong, an approved change is left over, and never the reverse.

use std::collections::HashSet;
use std::ops::Range;

use super::{Alignment, FileVersion, Fit, Patch};
use crate::diff::Run;
use crate::error::Result;

/// How many partial results the search keeps.
const WIDTH: usize = 8;
/// A patch may need one that was approved after it.
const PASSES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A line of the version that the replay began with.
    Before(usize),
    /// A line of a patch's new side.
    Added { patch: usize, line: usize },
}

#[derive(Clone, Debug)]
pub struct Replay {
    pub result: FileVersion,
    /// One for each line of the result.
    pub origins: Vec<Origin>,
    /// The indexes of each patch and part that was applied.
    pub applied: Vec<(usize, usize)>,
    /// From the result to the later version.
    pub left_over: Vec<Run>,
    distance: usize,
    /// A patch brought it nearer, so it is kept only in case that was the wrong one.
    was_improved: bool,
}

/// One of the patches, beside the version that is to be reached.
struct Step<'a> {
    index: usize,
    patch: &'a Patch,
    in_target: Fit<'a>,
    target: &'a FileVersion,
    barred: &'a HashSet<(usize, usize)>,
}

impl Replay {
    /// `barred` has the indexes of patches and parts that must not be applied.
    pub fn nearest(
        [before, target]: [&FileVersion; 2],
        patches: &[&Patch],
        barred: &HashSet<(usize, usize)>,
    ) -> Result<Self> {
        let origins = (0..before.lines.len()).map(Origin::Before).collect();
        let mut kept = vec![Self::new(before.clone(), origins, Vec::new(), target)?];
        for _ in 0..PASSES {
            for (index, &patch) in patches.iter().enumerate() {
                let step = Step { index, patch, in_target: patch.fit(target)?, target, barred };
                let mut found = Vec::new();
                for state in kept.iter_mut().filter(|it| it.distance > 0 && !it.uses(index)) {
                    let next = step.results(state)?;
                    state.was_improved |= next.iter().any(|next| next.distance < state.distance);
                    found.extend(next);
                }
                for next in found {
                    if kept.iter().all(|known| known.result != next.result) {
                        kept.push(next);
                    }
                }
                kept.sort_by_key(|state| (state.was_improved, state.distance, state.applied.len()));
                kept.truncate(WIDTH);
                if kept[0].distance == 0 {
                    return Ok(kept.swap_remove(0));
                }
            }
        }
        kept.sort_by_key(|state| (state.distance, state.applied.len()));
        Ok(kept.swap_remove(0))
    }

    fn new(
        result: FileVersion,
        origins: Vec<Origin>,
        applied: Vec<(usize, usize)>,
        target: &FileVersion,
    ) -> Result<Self> {
        let rest = Alignment::of(&result.lines, &target.lines)?;
        let distance = rest.distance() + usize::from(result.mode != target.mode);
        let left_over = rest.runs().to_vec();
        Ok(Self { result, origins, applied, left_over, distance, was_improved: false })
    }

    fn uses(&self, patch: usize) -> bool {
        self.applied.iter().any(|(used, _)| *used == patch)
    }

    /// Where a line of the later version came from, if the result has it.
    pub fn origin_of(&self, line: usize) -> Option<Origin> {
        let back = crate::diff::LineMap { runs: self.left_over.clone() }.reversed();
        self.origins.get(back.follow(line).ok()?).copied()
    }
}

impl Step<'_> {
    /// `state` with the hunks that the target has, and with all that fit. A later patch may have changed them.
    fn results(&self, state: &Replay) -> Result<Vec<Replay>> {
        if self.patch.is_whole() {
            return Ok(Vec::from_iter(self.replace_whole(state).transpose()?));
        }
        if !state.result.is_text || self.patch.old.exists() && !state.result.exists() {
            return Ok(Vec::new());
        }
        let fit = self.patch.fit(&state.result)?;
        let (mut all, mut wanted) = (Vec::new(), Vec::new());
        for hunk in self.patch.hunks() {
            let is_wanted = hunk.clone().all(|run| self.in_target.has(run));
            let after =
                all.last().map_or(0, |&(run, start): &(usize, usize)| start + self.patch.runs[run].old.len());
            let placed = self.place_hunk(hunk, after, &fit, state).unwrap_or_default();
            wanted.extend(placed.iter().filter(|_| is_wanted));
            all.extend(placed);
        }
        let part = self.patch.runs.len();
        let sets_mode =
            part < self.patch.parts() && state.result.mode == self.patch.old.mode && !self.is_barred(part);
        let mut choices = vec![(wanted, sets_mode && self.in_target.has(part)), (all, sets_mode)];
        choices.dedup();
        choices.retain(|(runs, sets_mode)| match state.result.exists() {
            true => *sets_mode || !runs.is_empty(),
            // A new file comes with all its lines.
            false => *sets_mode && runs.len() == self.patch.runs.len(),
        });
        choices.iter().map(|(runs, sets_mode)| self.apply(state, runs, *sets_mode)).collect()
    }

    fn is_barred(&self, part: usize) -> bool {
        self.barred.contains(&(self.index, part))
    }

    /// Each run that is still to be made, with its first line. `None` unless all of them fit, below line `after`.
    fn place_hunk(
        &self,
        hunk: Range<usize>,
        mut after: usize,
        fit: &Fit<'_>,
        state: &Replay,
    ) -> Option<Vec<(usize, usize)>> {
        let place = |index: usize| {
            let run = &self.patch.runs[index];
            let mut starts = fit.from_old.find(&run.old);
            if let (&[first, .., last], true) = (&starts[..], run.old.is_empty()) {
                // Other patches added lines in the same place, and this one may have been merged between them.
                let patch_at = |line: usize| match state.origins[line] {
                    Origin::Added { patch, .. } => Some(patch),
                    Origin::Before(_) => None,
                };
                starts.extend((first + 1..last).filter(|&line| patch_at(line - 1) != patch_at(line)));
            }
            starts.retain(|&start| start >= after && !self.is_barred(index));
            let start = match starts[..] {
                [only] => only,
                _ => starts.into_iter().max_by_key(|&start| self.agreement(run, start, &state.result))?,
            };
            after = start + run.old.len();
            Some((index, start))
        };
        hunk.filter(|&index| !fit.has(index)).map(place).collect()
    }

    /// How many of the lines that would stand around `run` at `start` do so in the target.
    fn agreement(&self, run: &Run, start: usize, version: &FileVersion) -> usize {
        let (added, target) = (&self.patch.new.lines[run.new.clone()], &self.target.lines);
        let same = |(one, other): &(&u64, &u64)| one == other;
        let around = |at: usize| {
            let above = version.lines[..start].iter().rev().zip(target[..at].iter().rev());
            let below = version.lines[start + run.old.len()..].iter().zip(&target[at + added.len()..]);
            above.take_while(same).count() + below.take_while(same).count()
        };
        let places = (0..=target.len()).filter(|&at| target[at..].starts_with(added));
        places.map(around).max().unwrap_or(0)
    }

    fn apply(&self, state: &Replay, placed: &[(usize, usize)], sets_mode: bool) -> Result<Replay> {
        let (mut result, mut origins, mut applied) =
            (state.result.clone(), state.origins.clone(), state.applied.clone());
        for &(index, start) in placed.iter().rev() {
            let Run { old, new } = self.patch.runs[index].clone();
            result.lines.splice(start..start + old.len(), self.patch.new.lines[new.clone()].iter().copied());
            origins
                .splice(start..start + old.len(), new.map(|line| Origin::Added { patch: self.index, line }));
            applied.push((self.index, index));
        }
        if sets_mode {
            result.mode.clone_from(&self.patch.new.mode);
            applied.push((self.index, self.patch.runs.len()));
        }
        Replay::new(result, origins, applied, self.target)
    }

    fn replace_whole(&self, state: &Replay) -> Option<Result<Replay>> {
        let (Patch { old, new, .. }, parts) = (self.patch, 0..self.patch.parts());
        let fits = state.result.lines == old.lines && state.result.exists() == old.exists();
        if !fits || parts.is_empty() || parts.clone().any(|part| self.is_barred(part)) {
            return None;
        }
        let mode = if old.mode == new.mode { &state.result.mode } else { &new.mode };
        let origins = (0..new.lines.len()).map(|line| Origin::Added { patch: self.index, line });
        let applied = state.applied.iter().copied().chain(parts.map(|part| (self.index, part)));
        let result = FileVersion { mode: mode.clone(), ..new.clone() };
        Some(Replay::new(result, origins.collect(), applied.collect(), self.target))
    }
}
