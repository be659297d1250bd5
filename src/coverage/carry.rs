//! Carries what each rationale claimed at its checkpoint forward to the tree under review.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::claim::{Then, distance};
use super::{Card, Claim, FileAtCheckpoint, Parts, Placed, Reach, Subject};
use crate::diff::{LineMap, Lines, Run};
use crate::error::Result;
use crate::formatting;

/// What is known of one line of the subject. It matters only if the line is a changed one.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    pub explained_by: Vec<usize>,
    pub other_ticket: bool,
    /// A later edit made it, and changed only layout.
    pub relaid: bool,
    pub drifted_from: Vec<usize>,
}

/// An edit that came after some rationales and touched what they claimed.
pub(super) struct Disturbance {
    pub witness: usize,
    pub rationales: Vec<usize>,
    /// What it left, on the subject's new side.
    pub new: Range<usize>,
    /// The lines of the subject's old side that it took out.
    pub old: Vec<usize>,
}

/// Where on the subject's new side a rationale points.
pub(super) struct Region {
    pub witness: usize,
    /// An index into the cards.
    pub card: usize,
    pub lines: Range<usize>,
    /// It is that of a header which found no changed line.
    pub missed: bool,
}

pub(super) struct Findings<'a> {
    subject: &'a Subject<'a>,
    pub old: BTreeMap<usize, Evidence>,
    pub new: BTreeMap<usize, Evidence>,
    pub cards: Vec<Card>,
    /// The rationales that cover the whole file: whatever they do not explain came after them.
    pub whole_file: Vec<usize>,
    pub disturbances: Vec<Disturbance>,
    pub regions: Vec<Region>,
    /// For each witness, what later edits other than of layout left on the subject's new side.
    pub later_edits: Vec<Vec<Range<usize>>>,
    /// The changes without lines that this ticket explains, and that another does.
    pub parts: [Parts; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Edit,
    Layout,
    /// The base has it too: it came with a pull, merge or rebase.
    Incoming,
}

/// One checkpoint, and the way from it to the subject.
struct Passage<'a> {
    text: Lines<'a>,
    then: Then,
    later: LineMap,
    /// For each run of `later`.
    causes: Vec<Cause>,
    base_to_old: LineMap,
}

impl<'a> Passage<'a> {
    fn new(subject: &Subject<'_>, witness: &FileAtCheckpoint<'a>) -> Result<Self> {
        let (old, new) = (subject.old.bytes(), subject.new.bytes());
        let diff = if witness.base == old && witness.text == new {
            LineMap { runs: subject.runs.to_vec() }
        } else {
            LineMap::between(witness.base, witness.text)?
        };
        let from_head = match witness.head.filter(|&head| head != witness.base) {
            Some(head) => {
                Some([LineMap::between(head, witness.text)?, LineMap::between(head, witness.base)?])
            }
            None => None,
        };
        let (text, later) = (Lines::new(witness.text), LineMap::between(witness.text, new)?);
        let only_layout = if later.runs.is_empty() || witness.text.is_empty() || new.is_empty() {
            vec![false; later.runs.len()]
        } else {
            formatting::only_layout(subject.path, &text, subject.new, &later.runs)
        };
        let then = Then { back: diff.reversed(), diff, from_head };
        let (base, base_to_old) = (Lines::new(witness.base), LineMap::between(witness.base, old)?);
        let incoming: HashSet<[&[u8]; 2]> = base_to_old
            .runs
            .iter()
            .map(|run| [base.slice(run.old.clone()), subject.old.slice(run.new.clone())])
            .collect();
        let cause = |(run, only_layout): (&Run, bool)| {
            let came_in = incoming
                .contains(&[text.slice(run.old.clone()), subject.new.slice(run.new.clone())])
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
        self.later
            .runs
            .iter()
            .zip(&self.causes)
            .filter(move |(_, cause)| **cause == wanted)
            .map(|(run, _)| run)
    }

    /// The lines of the subject's old side that `lines` of the checkpoint still were.
    fn survivors(&self, lines: Range<usize>) -> Vec<usize> {
        lines.filter_map(|line| self.base_to_old.follow(self.then.back.follow(line).ok()?).ok()).collect()
    }
}

impl<'a> Findings<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Self {
        Self {
            subject,
            old: BTreeMap::new(),
            new: BTreeMap::new(),
            cards: Vec::new(),
            whole_file: Vec::new(),
            disturbances: Vec::new(),
            regions: Vec::new(),
            later_edits: Vec::new(),
            parts: [Parts::default(); 2],
        }
    }

    pub fn hear(&mut self, witness: &FileAtCheckpoint<'_>) -> Result<()> {
        let passage = Passage::new(self.subject, witness)?;
        let mut claimed = Vec::new();
        for claim in &witness.claims {
            let mut lines = self.place(witness, claim, &passage);
            if witness.foreign {
                // With lines taken out of it, it is no longer the identical edit.
                let cut = |part: &Run| {
                    passage
                        .edits(Cause::Edit)
                        .any(|edit| edit.new.is_empty() && overlap(&edit.old, &part.new))
                };
                lines.retain(|part| !cut(part));
            }
            for part in &lines {
                let old = part.old.clone().filter_map(|line| passage.base_to_old.follow(line).ok());
                let new = part.new.clone().filter_map(|line| passage.later.follow(line).ok());
                self.note(old, new, |evidence| evidence.explain(witness, claim.rationale));
            }
            claimed.push((claim, lines));
        }
        passage.edits(Cause::Layout).for_each(|edit| self.relay(witness, &passage, edit, &claimed));
        if !witness.foreign {
            passage.edits(Cause::Edit).for_each(|edit| self.disturb(&passage, edit, &claimed));
        }
        self.later_edits.push(passage.edits(Cause::Edit).map(|edit| edit.new.clone()).collect());
        Ok(())
    }

    /// The lines that a claim has in its own checkpoint. It also gets its card.
    fn place(
        &mut self,
        witness: &FileAtCheckpoint<'_>,
        claim: &Claim<'_>,
        passage: &Passage<'_>,
    ) -> Vec<Run> {
        let mut card = Card { rationale: claim.rationale, placed: Placed::None, span: None, missed_hunks: 0 };
        let (mut lines, mut regions) = (Vec::new(), Vec::new());
        if let Reach::Hunks(headers) = claim.reach {
            for found in headers.iter().map(|header| header.as_ref().map(|header| passage.then.find(header)))
            {
                let missed = found.as_ref().is_none_or(|found| found.lines.is_empty());
                card.missed_hunks += usize::from(missed);
                let Some(found) = found else { continue };
                let places = found.lines.iter().map(|part| &part.new).chain(&found.region);
                regions.extend(places.map(|place| (passage.later.follow_range(place), missed)));
                lines.extend(found.lines);
            }
            card.placed = if lines.is_empty() { Placed::None } else { Placed::Hunk };
        } else {
            card.placed = if *claim.reach == Reach::Folder { Placed::Folder } else { Placed::File };
            lines.clone_from(&passage.then.diff.runs);
            regions.push((0..usize::MAX, false));
        }
        let whole = !matches!(claim.reach, Reach::Hunks(_));
        let parts = &mut self.parts[usize::from(witness.foreign)];
        parts.name |= witness.shows.name && card.placed != Placed::None;
        parts.mode |= witness.shows.mode && whole;
        parts.content |= witness.shows.content && whole;
        if !witness.foreign {
            let (witness, index) = (self.later_edits.len(), self.cards.len());
            self.regions.extend(regions.into_iter().map(|(lines, missed)| Region {
                witness,
                card: index,
                lines,
                missed,
            }));
            self.whole_file.extend(whole.then_some(claim.rationale));
            self.cards.push(card);
        }
        lines
    }

    /// A formatter that runs after a rationale takes nothing away from it, and adds nothing to it.
    fn relay(
        &mut self,
        witness: &FileAtCheckpoint<'_>,
        passage: &Passage<'_>,
        edit: &Run,
        claimed: &[(&Claim<'_>, Vec<Run>)],
    ) {
        let was_changed = |line: &usize| {
            passage.then.back.follow(*line).is_err() && !passage.text.line(*line).trim_ascii().is_empty()
        };
        let mut speakers = Vec::new();
        for line in edit.old.clone().filter(was_changed) {
            let before = speakers.len();
            let claimants =
                claimed.iter().filter(|(_, lines)| lines.iter().any(|part| part.new.contains(&line)));
            speakers.extend(claimants.map(|(claim, _)| claim.rationale));
            if speakers.len() == before {
                return;
            }
        }
        speakers.sort_unstable();
        speakers.dedup();
        self.note(passage.survivors(edit.old.clone()), edit.new.clone(), |evidence| {
            evidence.relaid |= speakers.is_empty();
            speakers.iter().for_each(|&rationale| evidence.explain(witness, rationale));
        });
    }

    fn disturb(&mut self, passage: &Passage<'_>, edit: &Run, claimed: &[(&Claim<'_>, Vec<Run>)]) {
        let touched = claimed.iter().filter(|(claim, lines)| {
            !matches!(claim.reach, Reach::Hunks(_))
                || lines.iter().any(|part| distance(&part.new, &edit.old) == 0)
        });
        let rationales: Vec<usize> = touched.map(|(claim, _)| claim.rationale).collect();
        if !rationales.is_empty() {
            let old = passage.survivors(edit.old.clone());
            self.note(old.clone(), edit.new.clone(), |evidence| evidence.drifted_from.extend(&rationales));
            self.disturbances.push(Disturbance {
                witness: self.later_edits.len(),
                rationales,
                new: edit.new.clone(),
                old,
            });
        }
    }

    fn note(
        &mut self,
        old: impl IntoIterator<Item = usize>,
        new: impl IntoIterator<Item = usize>,
        add: impl Fn(&mut Evidence),
    ) {
        old.into_iter().for_each(|line| add(self.old.entry(line).or_default()));
        new.into_iter().for_each(|line| add(self.new.entry(line).or_default()));
    }
}

impl Evidence {
    fn explain(&mut self, witness: &FileAtCheckpoint<'_>, rationale: usize) {
        if witness.foreign { self.other_ticket = true } else { self.explained_by.push(rationale) }
    }
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}
