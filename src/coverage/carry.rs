//! Carries what each rationale claimed at its checkpoint forward to the tree under review.

use std::ops::Range;

use super::carried::{CarriedCard, CarriedClaims, Numbers};
use super::claim::{distance, overlap};
use super::evidence::{Drift, FileEvidence, LineEvidence, Region};
use super::later_edits::{Cause, LaterEdits};
use super::{Card, Claim, Extent, FileAtCheckpoint, FileDiff, Placed};
use crate::diff::Run;
use crate::error::Result;

/// Lines of a checkpoint's diff, and the rationales that claim them.
struct Claimed {
    rationales: Vec<usize>,
    lines: Vec<Run>,
    /// They cover the whole file, so any later edit drifts from them.
    is_whole: bool,
}

impl FileEvidence {
    pub fn add_checkpoint(
        &mut self,
        reviewed: &FileDiff<'_>,
        checkpoint: &FileAtCheckpoint<'_>,
    ) -> Result<()> {
        let since = LaterEdits::new(reviewed, checkpoint)?;
        let carried = checkpoint.carried.filter(|carried| carried.fits(checkpoint.base, checkpoint.text));
        let mut claimed = match carried {
            Some(carried) => self.take_over(carried, &checkpoint.claims, &since),
            None => checkpoint.claims.iter().map(|claim| self.place(checkpoint, claim, &since)).collect(),
        };
        for Claimed { rationales, lines, is_whole } in &mut claimed {
            if checkpoint.foreign {
                // Another ticket explains only an identical edit, so not one from which lines were since deleted.
                let deletions = || since.edits(Cause::Edit).filter(|edit| edit.new.is_empty());
                lines.retain(|part| !deletions().any(|edit| overlap(&edit.old, &part.new)));
            }
            for parts in lines.chunks(if *is_whole { usize::MAX } else { 1 }) {
                let old = parts.iter().flat_map(|part| part.old.clone());
                let new = parts.iter().flat_map(|part| part.new.clone());
                let old = old.filter_map(|line| since.base_to_old.follow(line).ok());
                let new = new.filter_map(|line| since.later.follow(line).ok());
                // What another ticket explained first stays that one's, unless the claim would then be empty.
                let yields = self.is_any_free(old.clone(), new.clone());
                self.note(old, new, |evidence| {
                    if !(yields && evidence.other_ticket) {
                        evidence.explain(checkpoint, rationales);
                    }
                });
            }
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

    /// Makes the cards and drifts that `carried` has for `claims`, and returns their lines.
    fn take_over(
        &mut self,
        carried: &CarriedClaims,
        claims: &[Claim<'_>],
        since: &LaterEdits<'_>,
    ) -> Vec<Claimed> {
        let (mut indexes, mut whole) = (vec![None; carried.cards.len()], Vec::new());
        for &Claim { rationale, extent } in claims {
            let &Extent::Carried(number) = extent else { continue };
            let Some(&CarriedCard { placed, missed_hunks, claims_every_hunk }) = carried.cards.get(number)
            else {
                continue;
            };
            indexes[number] = Some(rationale);
            whole.extend(matches!(placed, Placed::File | Placed::Folder).then_some(rationale));
            self.cards.push(Card { rationale, placed, span: None, missed_hunks, claims_every_hunk });
        }
        let indexes_of =
            |numbers: &Numbers| Vec::from_iter(numbers.iter().filter_map(|at| *indexes.get(at)?));
        for drift in &carried.drifts {
            let old = drift.old.iter().filter_map(|line| since.base_to_old.follow(line).ok()).collect();
            self.add_drift(indexes_of(&drift.drifted_from), old, since.later.follow_range(&drift.new));
        }
        self.whole_file.extend(&whole);
        let stretches = carried.stretches.iter().map(|stretch| Claimed {
            rationales: indexes_of(&stretch.explained_by),
            lines: vec![Run { old: stretch.old.clone(), new: stretch.new.clone() }],
            is_whole: false,
        });
        stretches.chain([Claimed { rationales: whole, lines: Vec::new(), is_whole: true }]).collect()
    }

    /// Finds the lines that a claim covers in its own checkpoint, and makes its card.
    fn place(
        &mut self,
        checkpoint: &FileAtCheckpoint<'_>,
        claim: &Claim<'_>,
        since: &LaterEdits<'_>,
    ) -> Claimed {
        let mut card = Card {
            rationale: claim.rationale,
            placed: Placed::None,
            span: None,
            missed_hunks: 0,
            claims_every_hunk: false,
        };
        let (mut lines, mut regions) = (Vec::new(), Vec::new());
        let whole = matches!(claim.extent, Extent::File | Extent::Folder);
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
        } else if whole {
            card.placed = if *claim.extent == Extent::Folder { Placed::Folder } else { Placed::File };
            lines.clone_from(&since.then.diff.runs);
            regions.push((0..usize::MAX, false));
        }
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
        Claimed { rationales: vec![claim.rationale], lines, is_whole: whole }
    }

    /// Reformatted lines keep the rationales that they had. If any of them had none, the result gets none.
    fn carry_through_layout(
        &mut self,
        checkpoint: &FileAtCheckpoint<'_>,
        since: &LaterEdits<'_>,
        edit: &Run,
        claimed: &[Claimed],
    ) {
        let was_changed = |line: &usize| {
            since.then.back.follow(*line).is_err() && !since.text.line(*line).trim_ascii().is_empty()
        };
        let mut explainers = Vec::new();
        for line in edit.old.clone().filter(was_changed) {
            let before = explainers.len();
            let claimants =
                claimed.iter().filter(|each| each.lines.iter().any(|part| part.new.contains(&line)));
            explainers.extend(claimants.flat_map(|each| each.rationales.iter().copied()));
            if explainers.len() == before {
                return;
            }
        }
        explainers.sort_unstable();
        explainers.dedup();
        self.note(since.old_lines_of(edit.old.clone()), edit.new.clone(), |evidence| {
            evidence.reformatted |= explainers.is_empty();
            evidence.explain(checkpoint, &explainers);
        });
    }

    fn record_drift(&mut self, since: &LaterEdits<'_>, edit: &Run, claimed: &[Claimed]) {
        let is_touched = |each: &&Claimed| {
            each.is_whole || each.lines.iter().any(|part| distance(&part.new, &edit.old) == 0)
        };
        let rationales =
            claimed.iter().filter(is_touched).flat_map(|each| &each.rationales).copied().collect();
        self.add_drift(rationales, since.old_lines_of(edit.old.clone()), edit.new.clone());
    }

    fn add_drift(&mut self, rationales: Vec<usize>, old: Vec<usize>, new: Range<usize>) {
        if !rationales.is_empty() {
            self.note(old.clone(), new.clone(), |evidence| evidence.drifted_from.extend(&rationales));
            let checkpoint = self.later_edits.len();
            self.drifts.push(Drift { checkpoint, rationales, new, old });
        }
    }
}

impl LineEvidence {
    fn explain(&mut self, checkpoint: &FileAtCheckpoint<'_>, rationales: &[usize]) {
        match checkpoint.foreign {
            true => self.other_ticket |= !rationales.is_empty(),
            false => self.explained_by.extend(rationales),
        }
    }
}
