//! A review's reasons, each with its files.

use std::collections::HashMap;

use super::assessment::Assessment;
use crate::coverage::Placed;
use crate::model::reasons_of;

/// The rationales that have the same words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The first of them, as an index into the review's rationales.
    pub rationale: usize,
    /// The files in which it is placed, as indexes into the review's files, in order.
    pub files: Vec<usize>,
}

impl Assessment {
    /// In the order of their first files. A file may be in several, and a reason that fits no change is left out.
    pub fn reasons(&self) -> Vec<Reason> {
        let reason_of = reasons_of(&self.comparison.rationales);
        let (mut reasons, mut positions) = (Vec::new(), HashMap::new());
        for (index, file) in self.files.iter().enumerate() {
            for card in file.coverage.cards.iter().filter(|card| card.placed != Placed::None) {
                let rationale = reason_of[card.rationale];
                let position = *positions.entry(rationale).or_insert_with(|| {
                    reasons.push(Reason { rationale, files: Vec::new() });
                    reasons.len() - 1
                });
                let files = &mut reasons[position].files;
                files.extend((files.last() != Some(&index)).then_some(index));
            }
        }
        reasons
    }
}
