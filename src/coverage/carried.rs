//! What a file's rationales claim, summed up at one checkpoint, so that later reviews need not go back to each
//! rationale's own. It is stored as JSON, so its keys may not change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::evidence::{FileEvidence, LineEvidence};
use super::{FileDiff, Placed};
use crate::diff::LineMap;
use crate::model::{RationaleId, RepoPath};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CarriedFile {
    pub path: RepoPath,
    /// For each card of `claims`: its rationale, and how many hunks that had. Widening changes the count.
    pub rationales: Vec<(RationaleId, usize)>,
    pub claims: CarriedClaims,
}

/// It numbers the rationales by their `cards`. Layout, other tickets and edits between turns are left out: each
/// review finds those anew.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedClaims {
    /// Of the two versions of the file that the line numbers refer to.
    digest: String,
    /// One for each rationale, oldest first.
    pub cards: Vec<CarriedCard>,
    pub(super) stretches: Vec<Stretch>,
    pub(super) drifts: Vec<OpenDrift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedCard {
    pub placed: Placed,
    pub(super) missed_hunks: usize,
    pub(super) claims_every_hunk: bool,
}

/// Lines on one side that have the same rationales.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stretch {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub explained_by: Numbers,
}

/// An edit after some rationales that no later one has cleared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OpenDrift {
    pub old: Numbers,
    pub new: Range<usize>,
    pub drifted_from: Numbers,
}

/// Ascending numbers, as ranges. In a long history, hundreds of rationales in a row may claim one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Numbers(Vec<Range<usize>>);

impl Numbers {
    fn of(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_unstable();
        let in_a_row = numbers.chunk_by(|one, next| next - one <= 1);
        Self(in_a_row.map(|row| row[0]..row[row.len() - 1] + 1).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().cloned().flatten()
    }
}

impl CarriedClaims {
    pub(super) fn of(reviewed: &FileDiff<'_>, file: &FileEvidence) -> Self {
        let mut cards = Vec::from_iter(&file.cards);
        cards.sort_by_key(|card| card.rationale);
        let numbered = |rationales: &[usize]| {
            Numbers::of(rationales.iter().map(|&index| cards.partition_point(|card| card.rationale < index)))
        };
        let to_new = LineMap { runs: reviewed.runs.to_vec() };
        let removed = explained(&file.old).map(|(old, rationales)| {
            let new = to_new.follow_range(&(old.start..old.start));
            Stretch { old, new, explained_by: numbered(rationales) }
        });
        let added = explained(&file.new).map(|(new, rationales)| Stretch {
            old: 0..0,
            new,
            explained_by: numbered(rationales),
        });

        let mut drifts = BTreeMap::<_, BTreeSet<usize>>::new();
        for drift in &file.drifts {
            drifts.entry((drift.new.start, drift.new.end, &drift.old)).or_default().extend(&drift.rationales);
        }
        let drifts = drifts.into_iter().map(|((start, end, old), rationales)| OpenDrift {
            old: Numbers::of(old.iter().copied()),
            new: start..end,
            drifted_from: numbered(&Vec::from_iter(rationales)),
        });
        Self {
            digest: digest(reviewed.old.bytes(), reviewed.new.bytes()),
            stretches: removed.chain(added).collect(),
            drifts: drifts.collect(),
            cards: Vec::from_iter(cards.iter().map(|card| CarriedCard {
                placed: card.placed,
                missed_hunks: card.missed_hunks,
                claims_every_hunk: card.claims_every_hunk,
            })),
        }
    }

    /// Whether these are the two versions that it was made from.
    pub(super) fn fits(&self, base: &[u8], text: &[u8]) -> bool {
        self.digest == digest(base, text)
    }
}

/// The explained lines of one side, grouped where neighbours have the same rationales.
fn explained(side: &BTreeMap<usize, LineEvidence>) -> impl Iterator<Item = (Range<usize>, &[usize])> {
    let mut groups: Vec<(Range<usize>, &[usize])> = Vec::new();
    for (&line, LineEvidence { explained_by, .. }) in side {
        match groups.last_mut() {
            Some((lines, last)) if lines.end == line && last == explained_by => lines.end += 1,
            _ if explained_by.is_empty() => {}
            _ => groups.push((line..line + 1, explained_by)),
        }
    }
    groups.into_iter()
}

fn digest(base: &[u8], text: &[u8]) -> String {
    let hasher = Sha256::new().chain_update((base.len() as u64).to_le_bytes());
    hex::encode(&hasher.chain_update(base).chain_update(text).finalize()[..16])
}
