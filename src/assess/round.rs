//! What one round adds to the rationales.

use std::collections::HashMap;

use super::input::{Place, RecordedIn};
use super::resolve::tidy;
use crate::model::RecordedRationale;

/// A rationale that a round brought or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoundRationale {
    /// An index into the review's rationales.
    pub rationale: usize,
    pub change: RationaleChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RationaleChange {
    New,
    /// It has the file and the label of this earlier one, and other words.
    Reworded(usize),
    /// The same words now claim more lines.
    Widened,
}

/// Oldest first. Empty unless one round is shown alone.
pub(super) fn rationales(place: &Place, all: &[RecordedRationale]) -> Vec<RoundRationale> {
    let recorded_in = |wanted: RecordedIn| {
        let checkpoints = place.checkpoints.iter().filter(move |trees| trees.recorded_in == wanted);
        checkpoints.flat_map(|trees| trees.rationales.iter().copied())
    };
    let name = |index: usize| (tidy(&all[index].rationale.file_path), all[index].rationale.label.trim());
    let earlier: HashMap<_, _> = recorded_in(RecordedIn::EarlierRound).map(|at| (name(at), at)).collect();
    let widened = recorded_in(RecordedIn::EarlierRound).filter(|at| place.widened.contains(at));
    let widened = widened.map(|rationale| RoundRationale { rationale, change: RationaleChange::Widened });
    let brought = recorded_in(RecordedIn::ShownRound).map(|rationale| RoundRationale {
        rationale,
        change: earlier
            .get(&name(rationale))
            .map_or(RationaleChange::New, |&at| RationaleChange::Reworded(at)),
    });
    widened.chain(brought).collect()
}
