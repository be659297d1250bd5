//! Carried claims on their way to the store, and back.

use std::collections::HashMap;
use std::sync::Arc;

use super::assessment::Assessment;
use crate::coverage::{CarriedFile, Placed};
use crate::model::RecordedRationale;

impl Assessment {
    /// What to store with the checkpoint that was assessed. It must be an assessment of the whole work.
    pub fn carried_files(&self) -> Vec<CarriedFile> {
        let carried = self.files.iter().filter_map(|file| {
            let claims = *file.coverage.to_carry.clone()?;
            let mut indexes = Vec::from_iter(file.coverage.cards.iter().map(|card| card.rationale));
            indexes.sort_unstable();
            let recorded = indexes.into_iter().map(|index| &self.comparison.rationales[index]);
            let rationales = recorded.map(|each| (each.id.clone(), each.rationale.hunks.len())).collect();
            Some(CarriedFile { path: file.path.clone(), rationales, claims })
        });
        carried.collect()
    }
}

/// One file's carried claims, matched with a review's rationales.
#[derive(Clone)]
pub struct Carried {
    pub(super) file: Arc<CarriedFile>,
    /// Each rationale's number in the claims, by its index in the review.
    pub(super) numbers: HashMap<usize, usize>,
}

impl Carried {
    /// `None` unless each of its rationales is among `candidates`, and has not been widened since.
    pub fn new<'a>(
        file: CarriedFile,
        candidates: impl Iterator<Item = (usize, &'a RecordedRationale)>,
    ) -> Option<Self> {
        let by_id: HashMap<_, _> = file.rationales.iter().map(|(id, hunks)| (id, *hunks)).zip(0..).collect();
        let numbers: HashMap<_, _> = candidates
            .filter_map(|(index, each)| Some((index, *by_id.get(&(&each.id, each.rationale.hunks.len()))?)))
            .collect();
        (numbers.len() == file.claims.cards.len()).then(|| Self { file: Arc::new(file), numbers })
    }

    /// The rationales that no longer need their own checkpoints. One for a folder does, for its other files.
    pub fn replaces(&self) -> Vec<usize> {
        let is_folder = |number: usize| {
            self.file.claims.cards.get(number).is_none_or(|card| card.placed == Placed::Folder)
        };
        let mut indexes =
            Vec::from_iter(self.numbers.iter().filter(|each| !is_folder(*each.1)).map(|each| *each.0));
        indexes.sort_unstable();
        indexes
    }
}
