//! The results of a comparison, in the form that the screen uses.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::assess::{Assessment, Comparison, FileReview, Gap, Texts};
use crate::console::highlight::key;
use crate::diff::Lines;
use crate::error::Result;
use crate::model::Side;

/// A compared file, with values that are too costly to compute for every frame.
#[derive(Clone)]
pub struct File {
    pub review: Arc<FileReview>,
    /// The keys of its read marks: one for each run, then one for a change without lines.
    pub keys: Arc<[String]>,
    /// A hash that changes with the file's text, for caches.
    pub version: u64,
}

impl File {
    pub fn new(review: Arc<FileReview>, comparison: &Comparison) -> Self {
        let keys: Arc<[String]> = review.read_keys().into();
        let places: Vec<[usize; 4]> = review.runs.iter().map(|run| run.numbers()).collect();
        Self { version: key((&comparison.base, &keys, places, review.old.len())), review, keys }
    }

    /// Reads both sides of this file, which is file `index`. `None` if they are no longer what was compared.
    pub fn whole_text(&self, comparison: &Comparison, index: usize) -> Result<Option<Texts>> {
        let texts = comparison.texts(index)?;
        let (review, new) = (&self.review, Lines::new(&texts.new));
        let unchanged = |line: usize| review.new.line(line).is_none_or(|held| held == new.line(line));
        Ok((new.len() == review.new.len() && (0..new.len()).all(unchanged)).then_some(texts))
    }
}

/// Lines that were moved to, or from, another place.
#[derive(Clone, Debug)]
pub struct Moved {
    pub side: Side,
    pub lines: Range<usize>,
    pub caption: String,
}

/// What is known only once every file is compared.
pub struct Findings {
    pub assessment: Arc<Assessment>,
    pub gaps: Vec<Gap>,
    /// By file.
    pub moved: Arc<HashMap<usize, Vec<Moved>>>,
    /// Workflow gates that fail or are stale.
    pub gates: Vec<String>,
}
