//! One file's approved change, and what it makes of another version of that file.

use std::ops::Range;

use crate::assess::FileReview;
use crate::coverage::State;
use crate::diff::{self, Edit, LineMap, Lines, Run, Winner};
use crate::error::Result;
use crate::git::{Entry, FileEntry, Mode, Objects};

/// The versions of a file that its ticket's checkpoints have.
#[derive(Clone)]
pub(super) struct Versions {
    pub base: FileEntry,
    /// The base without the edits that were lying around, uncommitted, when the work began.
    pub clean_base: FileEntry,
    pub delivered: FileEntry,
    /// `HEAD` at the delivery.
    pub committed: FileEntry,
}

pub(super) struct ApprovedFile<'a> {
    objects: &'a Objects,
    pub versions: Versions,
    /// The base with this ticket's part of the change, and the base with all but that part.
    own_only: FileEntry,
    without_own: FileEntry,
    /// The commit at the delivery, without what it had of this ticket's work.
    committed_by_others: FileEntry,
    /// It has another ticket's part too, and the review's lines are not its stored bytes, as with UTF-16.
    is_inseparable: bool,
    /// Empty if it is not there.
    pub on_disk: Vec<u8>,
}

impl<'a> ApprovedFile<'a> {
    /// Without a `review`, all of the change is the ticket's.
    pub fn new(
        objects: &'a Objects,
        versions: Versions,
        review: Option<&FileReview>,
        on_disk: Vec<u8>,
    ) -> Result<Self> {
        let spans = review.iter().flat_map(|file| &file.coverage.spans).filter(|span| !span.is_empty());
        let (others, own): (Vec<_>, Vec<_>) = spans.partition(|span| span.state == State::OtherTicket);
        let [others, own] =
            [others, own].map(|spans| Vec::from_iter(spans.iter().map(|span| span.lines.clone())));
        let Versions { base, delivered, .. } = &versions;
        let (mut own_only, mut without_own) = (delivered.clone(), base.clone());
        let owns_mode = review.is_none_or(|file| file.coverage.lineless != Some(State::OtherTicket));
        let mut is_inseparable = false;
        if !others.is_empty() || !owns_mode {
            let (old, new) = (objects.load(base.as_ref())?, objects.load(delivered.as_ref())?);
            is_inseparable =
                !(old.is_text() && new.is_text()) || review.is_some_and(|file| file.conversion.is_some());
            let (old_lines, new_lines) = (Lines::new(old.text()), Lines::new(new.text()));
            let with = |runs: &[Run], has_new_mode: bool| {
                let mode = if has_new_mode { new.mode.or(old.mode) } else { old.mode.or(new.mode) };
                let text = diff::apply(&old_lines, runs.iter().map(|run| Edit::of(run, &new_lines)));
                mode.map(|mode| Entry::of_bytes(mode, &text))
            };
            (own_only, without_own) = (with(&own, owns_mode), with(&others, !owns_mode));
        }
        let committed_by_others = without_work(objects, &versions, &own, &others)?;
        Ok(Self { objects, versions, own_only, without_own, committed_by_others, is_inseparable, on_disk })
    }

    pub fn alike(&self, one: &FileEntry, other: &FileEntry) -> Result<bool> {
        self.objects.alike(one.as_ref(), other.as_ref())
    }

    pub fn merge(&self, sides: [&FileEntry; 3], winner: Winner) -> Result<Option<FileEntry>> {
        self.objects.merge_entries(sides, winner, &self.on_disk)
    }

    /// `target` with whatever it lacks of the change; `None` if that does not apply.
    /// `follows_delivery` if it descends from the commit at the delivery.
    pub fn apply_to(&self, target: &FileEntry, follows_delivery: bool) -> Result<Option<FileEntry>> {
        let Self {
            versions: Versions { base, clean_base, delivered, committed }, committed_by_others, ..
        } = self;
        let merge = |sides: [&FileEntry; 3]| self.merge(sides, Winner::Neither);
        if self.is_inseparable {
            return Ok(self.alike(target, delivered)?.then(|| target.clone()));
        }
        if self.alike(target, delivered)? || self.alike(target, &self.own_only)? {
            return Ok(Some(target.clone()));
        }
        // The review showed the file deleted with its earlier edits, so those need not apply.
        if self.own_only.is_none() && self.alike(target, clean_base)? {
            return Ok(Some(None));
        }
        let has_work = !self.alike(committed, committed_by_others)?
            && (follows_delivery || {
                let with_work = merge([committed_by_others, target, committed])?;
                with_work.map_or(Ok(false), |with_work| self.alike(&with_work, target))?
            });
        // Here each of the ticket's lines has its place among everybody else's, whichever of those are committed.
        if !has_work && let Some(merged) = merge([&self.without_own, target, delivered])? {
            return Ok(Some(merged));
        }
        let Some(wanted) = merge([base, committed_by_others, &self.own_only])? else { return Ok(None) };
        merge([if has_work { committed } else { committed_by_others }, target, &wanted])
    }
}

/// What the commit at the delivery would have had, if nobody had committed any of the ticket's work.
/// An agent may have committed lines and then changed them again, so these cannot be told by the review alone.
fn without_work(objects: &Objects, versions: &Versions, own: &[Run], others: &[Run]) -> Result<FileEntry> {
    let Versions { base, clean_base, committed, .. } = versions;
    let alike = |one: &FileEntry, other: &FileEntry| objects.alike(one.as_ref(), other.as_ref());
    if alike(committed, clean_base)? || alike(committed, base)? || committed.is_none() {
        return Ok(if alike(committed, base)? { base } else { clean_base }.clone());
    }
    let files =
        [objects.load(base.as_ref())?, objects.load(clean_base.as_ref())?, objects.load(committed.as_ref())?];
    if others.is_empty() && alike(base, clean_base)? || !files.iter().all(|file| file.is_text()) {
        return Ok(base.clone());
    }
    let [old, clean, new] = files.each_ref().map(|file| file.text());
    let (earlier, to_clean, lines) =
        (diff::runs(old, clean)?, LineMap::between(new, clean)?, Lines::new(new));
    let within = |runs: &[Run], side: fn(&Run) -> &Range<usize>, line| {
        runs.iter().any(|run| side(run).contains(&line))
    };
    // For a committed line that an earlier edit removed: where in the base it would stand.
    let place_in_base = |line: usize| {
        let at = to_clean.follow(line).ok()?;
        earlier.iter().find(|run| run.new.contains(&at)).map(|run| run.old.start)
    };
    let touches = |run: &Run, other: &Run| run.old.start <= other.old.end && other.old.start <= run.old.end;
    let mut edits = Vec::new();
    for run in diff::runs(old, new)? {
        if others.iter().any(|other| touches(&run, other)) {
            edits.push(Edit::of(&run, &lines));
            continue;
        }
        let keep = |line: usize| {
            let place = place_in_base(line)?.clamp(run.old.start, run.old.end);
            Some(Edit { old: place..place, text: lines.line(line) })
        };
        let kept = Vec::from_iter(run.new.clone().filter_map(keep));
        let is_work = |line: usize| kept.len() < run.new.len() && within(own, |run| &run.old, line);
        let added_earlier =
            run.old.clone().filter(|&line| within(&earlier, |run| &run.old, line) && !is_work(line));
        let removals = Vec::from_iter(added_earlier.map(|line| Edit { old: line..line + 1, text: &[] }));
        edits.extend(kept.into_iter().chain(removals));
    }
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));
    let mode = if files[0].mode == files[1].mode { files[0].mode } else { files[2].mode };
    let text = diff::apply(&Lines::new(old), edits);
    Ok((base.is_some() || !text.is_empty()).then(|| Entry::of_bytes(mode.unwrap_or(Mode::File), &text)))
}
