//! A file's change as hashes of lines, and whether another version of the file has that change. No I/O.
//!
//! When in doubt, a change is not there: finding one that is not would pass it as approved.

mod alignment;
mod replay;
mod version;

use std::ops::Range;

pub use alignment::Alignment;
use foldhash::HashSet;
pub use replay::{Origin, Replay};
pub use version::{FileVersion, LineHash, hash};

use crate::diff::{CONTEXT, Run};
use crate::error::Result;

/// Its *parts* are its runs, by index, and then the change of its mode if it has one.
/// A file that is added or deleted changes its mode, from or to none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub old: FileVersion,
    pub new: FileVersion,
    pub runs: Vec<Run>,
}

/// How a patch relates to some version of its file.
pub struct Fit<'a> {
    patch: &'a Patch,
    version: &'a FileVersion,
    from_old: Alignment<'a>,
    from_new: Alignment<'a>,
}

impl Patch {
    pub fn between(old: FileVersion, new: FileVersion) -> Result<Self> {
        let runs = Alignment::of(&old.lines, &new.lines)?.runs().to_vec();
        Ok(Self { old, new, runs })
    }

    /// `added` has the new lines of all runs, in order. The lines of `new` are made from them.
    pub fn of_runs(old: FileVersion, mut new: FileVersion, runs: Vec<Run>, added: &[LineHash]) -> Self {
        let (mut added, mut at) = (added.iter(), 0);
        for run in &runs {
            new.lines.extend(old.lines.get(at..run.old.start).unwrap_or_default());
            new.lines.extend(added.by_ref().take(run.new.len()));
            at = run.old.end;
        }
        new.lines.extend(old.lines.get(at..).unwrap_or_default());
        Self { old, new, runs }
    }

    pub fn removed(&self) -> Vec<LineHash> {
        self.runs.iter().flat_map(|run| &self.old.lines[run.old.clone()]).copied().collect()
    }

    pub fn added(&self) -> Vec<LineHash> {
        self.runs.iter().flat_map(|run| &self.new.lines[run.new.clone()]).copied().collect()
    }

    pub fn parts(&self) -> usize {
        self.runs.len() + usize::from(self.old.mode != self.new.mode)
    }

    /// The run that adds this line of the new side.
    pub fn run_adding(&self, line: usize) -> Option<usize> {
        self.runs.iter().position(|run| run.new.contains(&line))
    }

    /// For each part, the lines that it adds and the file did not have. Unlike `}`, they tell it from other changes.
    pub fn new_to_the_file(&self) -> Vec<HashSet<LineHash>> {
        let known: HashSet<_> = self.old.lines.iter().collect();
        let of_part = |part: usize| {
            let lines = self.runs.get(part).map_or(&[][..], |run| &self.new.lines[run.new.clone()]);
            lines.iter().filter(|line| !known.contains(line)).copied().collect()
        };
        (0..self.parts()).map(of_part).collect()
    }

    /// It applies only to the very content that it was made from.
    fn is_whole(&self) -> bool {
        !(self.old.is_text && self.new.is_text && self.new.exists())
    }

    /// The indexes of the runs of each hunk.
    fn hunks(&self) -> Vec<Range<usize>> {
        let hunks = self.runs.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT);
        hunks.scan(0, |at, runs| Some(std::mem::replace(at, *at + runs.len())..*at)).collect()
    }

    pub fn fit<'a>(&'a self, version: &'a FileVersion) -> Result<Fit<'a>> {
        let align = |side: &'a FileVersion| Alignment::of(&side.lines, &version.lines);
        Ok(Fit { patch: self, version, from_old: align(&self.old)?, from_new: align(&self.new)? })
    }

    /// For each part, whether `before` lacks it and `after` has it.
    pub fn made_between(&self, before: &FileVersion, after: &FileVersion) -> Result<Vec<bool>> {
        let (before, after) = (self.fit(before)?, self.fit(after)?);
        Ok((0..self.parts()).map(|part| after.has(part) && !before.has(part)).collect())
    }

    /// The new lines of a run of this patch whose place `other` changes too, or touches, in another way.
    /// There are none where one was made on top of the other.
    pub fn overlap(&self, other: &Self) -> Result<Option<Range<usize>>> {
        let (ours_there, theirs_here) = (self.fit(&other.old)?, other.fit(&self.old)?);
        for (theirs, run) in other.runs.iter().enumerate().filter(|(part, _)| !theirs_here.has(*part)) {
            for start in theirs_here.from_old.find(&run.old) {
                let touches = |(part, ours): &(usize, &Run)| {
                    let is_same = ours.old == (start..start + run.old.len())
                        && self.new.lines[ours.new.clone()]
                            == other.new.lines[other.runs[theirs].new.clone()];
                    ours.old.start <= start + run.old.len()
                        && start <= ours.old.end
                        && !is_same
                        && !ours_there.has(*part)
                };
                if let Some((_, ours)) = self.runs.iter().enumerate().find(touches) {
                    return Ok(Some(ours.new.clone()));
                }
            }
        }
        Ok(None)
    }
}

impl Fit<'_> {
    /// Whether the version has this part already.
    pub fn has(&self, part: usize) -> bool {
        let Self { patch, version, .. } = self;
        match part < patch.runs.len() {
            true if patch.is_whole() => version.lines == patch.new.lines,
            true => self.start_of(part).is_some(),
            false if !patch.old.exists() => version.exists(),
            false => version.mode == patch.new.mode,
        }
    }

    /// Where the version has all of a run's new lines. A diff may align a long run with a copy of it in another
    /// place, so the old side must agree that something changed in this one.
    fn start_of(&self, run: usize) -> Option<usize> {
        let run = &self.patch.runs[run];
        self.from_new.find(&run.new).first().copied().filter(|_| self.from_old.changes_like(run))
    }

    /// The line of the patch's new side that `line` of the version is, if it has that whole run.
    pub fn added_line(&self, line: usize) -> Option<usize> {
        self.patch.runs.iter().enumerate().find_map(|(index, run)| {
            let within = line.checked_sub(self.start_of(index)?)?;
            (within < run.new.len()).then_some(run.new.start + within)
        })
    }
}
