//! Carries what each rationale claimed at its checkpoint forward to the tree under review.

use std::collections::HashSet;
use std::ops::Range;

use super::claim::{CheckpointDiff, distance, overlap};
use super::evidence::{Drift, FileEvidence, LineEvidence, Region};
use super::{Card, Claim, Extent, FileAtCheckpoint, FileDiff, Placed};
use crate::diff::{LineMap, Lines, Run};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Edit,
    Layout,
    /// The base has it too: it came with a pull, merge or rebase.
    Incoming,
}

/// One checkpoint's version of the file, and the edits from there to the version under review.
struct LaterEdits<'a> {
    text: Lines<'a>,
    then: CheckpointDiff,
    later: LineMap,
    /// For each run of `later`.
    causes: Vec<Cause>,
    base_to_old: LineMap,
}

impl<'a> LaterEdits<'a> {
    fn new(reviewed: &FileDiff<'_>, checkpoint: &FileAtCheckpoint<'a>) -> Result<Self> {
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
        let (text, later) = (Lines::new(checkpoint.text), LineMap::between(checkpoint.text, new)?);
        let only_layout = reviewed.only_layout(&text, reviewed.new, &later.runs);
        let then = CheckpointDiff { back: diff.reversed(), diff, from_head };
        let (base, base_to_old) = (Lines::new(checkpoint.base), LineMap::between(checkpoint.base, old)?);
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

    fn edits(&self, wanted: Cause) -> impl Iterator<Item = &Run> {
        self.later.runs.iter().zip(&self.causes).filter(move |pair| *pair.1 == wanted).map(|pair| pair.0)
    }

    /// Where those of the checkpoint's `lines` that were still unchanged are on the reviewed diff's old side.
    fn old_lines_of(&self, lines: Range<usize>) -> Vec<usize> {
        lines.filter_map(|line| self.base_to_old.follow(self.then.back.follow(line).ok()?).ok()).collect()
    }
}

impl FileEvidence {
    pub fn add_checkpoint(
        &mut self,
        reviewed: &FileDiff<'_>,
        checkpoint: &FileAtCheckpoint<'_>,
    ) -> Result<()> {
        let since = LaterEdits::new(reviewed, checkpoint)?;
        let mut claimed = Vec::new();
        for claim in &checkpoint.claims {
            let mut lines = self.place(checkpoint, claim, &since);
            if checkpoint.foreign {
                // Another ticket explains only an identical edit, so not one from which lines were since deleted.
                let deletions = || since.edits(Cause::Edit).filter(|edit| edit.new.is_empty());
                lines.retain(|part| !deletions().any(|edit| overlap(&edit.old, &part.new)));
            }
            for part in &lines {
                let old = part.old.clone().filter_map(|line| since.base_to_old.follow(line).ok());
                let new = part.new.clone().filter_map(|line| since.later.follow(line).ok());
                self.note(old, new, |evidence| evidence.explain(checkpoint, claim.rationale));
            }
            claimed.push((claim, lines));
        }
        since
            .edits(Cause::Layout)
            .for_each(|edit| self.carry_through_layout(checkpoint, &since, edit, &claimed));
        if !checkpoint.foreign {
            since.edits(Cause::Edit).for_each(|edit| self.record_drift(&since, edit, &claimed));
        }
        self.later_edits.push(since.edits(Cause::Edit).map(|edit| edit.new.clone()).collect());
        Ok(())
    }

    /// Finds the lines that a claim covers in its own checkpoint, and makes its card.
    fn place(
        &mut self,
        checkpoint: &FileAtCheckpoint<'_>,
        claim: &Claim<'_>,
        since: &LaterEdits<'_>,
    ) -> Vec<Run> {
        let mut card = Card {
            rationale: claim.rationale,
            placed: Placed::None,
            span: None,
            missed_hunks: 0,
            claims_every_hunk: false,
        };
        let (mut lines, mut regions) = (Vec::new(), Vec::new());
        if let Extent::Hunks(headers) = claim.extent {
            for found in headers.iter().map(|header| header.as_ref().map(|header| since.then.find(header))) {
                let missed = found.as_ref().is_none_or(|found| found.lines.is_empty());
                card.missed_hunks += usize::from(missed);
                let Some(found) = found else { continue };
                let places = found.lines.iter().map(|part| &part.new).chain(&found.region);
                regions.extend(places.map(|place| (since.later.follow_range(place), missed)));
                lines.extend(found.lines);
            }
            card.placed = if lines.is_empty() { Placed::None } else { Placed::Hunk };
            card.claims_every_hunk = since.then.is_every_hunk(&lines);
        } else {
            card.placed = if *claim.extent == Extent::Folder { Placed::Folder } else { Placed::File };
            lines.clone_from(&since.then.diff.runs);
            regions.push((0..usize::MAX, false));
        }
        let whole = !matches!(claim.extent, Extent::Hunks(_));
        let parts = &mut self.parts[usize::from(checkpoint.foreign)];
        parts.name |= checkpoint.shows.name && card.placed != Placed::None;
        parts.mode |= checkpoint.shows.mode && whole;
        parts.content |= checkpoint.shows.content && whole;
        if !checkpoint.foreign {
            let (checkpoint, index) = (self.later_edits.len(), self.cards.len());
            let region = |(lines, missed)| Region { checkpoint, card: index, lines, missed };
            self.regions.extend(regions.into_iter().map(region));
            self.whole_file.extend(whole.then_some(claim.rationale));
            self.cards.push(card);
        }
        lines
    }

    /// Reformatted lines keep the rationales that they had. If any of them had none, the result gets none.
    fn carry_through_layout(
        &mut self,
        checkpoint: &FileAtCheckpoint<'_>,
        since: &LaterEdits<'_>,
        edit: &Run,
        claimed: &[(&Claim<'_>, Vec<Run>)],
    ) {
        let was_changed = |line: &usize| {
            since.then.back.follow(*line).is_err() && !since.text.line(*line).trim_ascii().is_empty()
        };
        let mut explainers = Vec::new();
        for line in edit.old.clone().filter(was_changed) {
            let before = explainers.len();
            let claimants =
                claimed.iter().filter(|(_, lines)| lines.iter().any(|part| part.new.contains(&line)));
            explainers.extend(claimants.map(|(claim, _)| claim.rationale));
            if explainers.len() == before {
                return;
            }
        }
        explainers.sort_unstable();
        explainers.dedup();
        self.note(since.old_lines_of(edit.old.clone()), edit.new.clone(), |evidence| {
            evidence.reformatted |= explainers.is_empty();
            explainers.iter().for_each(|&rationale| evidence.explain(checkpoint, rationale));
        });
    }

    fn record_drift(&mut self, since: &LaterEdits<'_>, edit: &Run, claimed: &[(&Claim<'_>, Vec<Run>)]) {
        let touched = claimed.iter().filter(|(claim, lines)| {
            !matches!(claim.extent, Extent::Hunks(_))
                || lines.iter().any(|part| distance(&part.new, &edit.old) == 0)
        });
        let rationales: Vec<usize> = touched.map(|(claim, _)| claim.rationale).collect();
        if !rationales.is_empty() {
            let old = since.old_lines_of(edit.old.clone());
            self.note(old.clone(), edit.new.clone(), |evidence| evidence.drifted_from.extend(&rationales));
            let checkpoint = self.later_edits.len();
            self.drifts.push(Drift { checkpoint, rationales, new: edit.new.clone(), old });
        }
    }
}

impl LineEvidence {
    fn explain(&mut self, checkpoint: &FileAtCheckpoint<'_>, rationale: usize) {
        if checkpoint.foreign { self.other_ticket = true } else { self.explained_by.push(rationale) }
    }
}
