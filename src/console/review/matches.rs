//! A search in progress: its pattern, and how many rows it matches in each section.

use std::collections::BTreeMap;

use super::layout::{Inputs, Section, Shape, lay_out};
use super::search::Pattern;
use super::stream::Place;

/// Counting lays files out while a key waits, so beyond the cursor it stops at about this many.
const MOST_COUNTED: usize = 2000;

pub struct Search {
    pub pattern: Pattern,
    /// It began before every file was compared, so the plain text may yet turn up.
    is_provisional: bool,
    counts: BTreeMap<Section, usize>,
    /// The first section that is not counted.
    uncounted: Option<Section>,
    /// What the counts are true of: the room, the files' versions and the number of comments.
    counted_for: Option<(Shape, Vec<Option<u64>>, usize)>,
}

impl Search {
    /// Text that occurs as it was typed is plain text, so `put(f)` needs no escapes. Any other is a regular
    /// expression. The second value says why it is neither.
    pub fn start(plain: Pattern, shape: Shape, inputs: Inputs<'_>) -> (Self, Option<String>) {
        let is_provisional = inputs.content.shown().findings.is_none();
        let of = |pattern| Self {
            pattern,
            is_provisional,
            counts: BTreeMap::new(),
            uncounted: None,
            counted_for: None,
        };
        let mut search = of(plain);
        search.count(Section::Preface, shape, inputs);
        match search.pattern.as_regex().filter(|_| search.total() == 0) {
            Some(Ok(regex)) => (of(regex), None),
            fault => (search, fault.and_then(Result::err)),
        }
    }

    /// Chooses again between plain text and a regular expression, if files have arrived since.
    pub fn catch_up(&mut self, shape: Shape, inputs: Inputs<'_>) {
        if let Some(plain) = Pattern::plain(&self.pattern.text).filter(|_| self.is_provisional) {
            *self = Self::start(plain, shape, inputs).0;
        }
    }

    /// `3 of 40`, for the match at `place`. `rows` are the matches in its section.
    pub fn position(&mut self, place: Place, rows: &[usize], shape: Shape, inputs: Inputs<'_>) -> String {
        self.count(place.section, shape, inputs);
        self.counts.insert(place.section, rows.len());
        let earlier: usize = self.counts.range(..place.section).map(|(_, count)| count).sum();
        let more = if self.uncounted.is_some() { "+" } else { "" };
        format!("{} of {}{more}", earlier + rows.partition_point(|&row| row <= place.row), self.total())
    }

    fn total(&self) -> usize {
        self.counts.values().sum()
    }

    fn count(&mut self, at_least_to: Section, shape: Shape, inputs: Inputs<'_>) {
        let shown = inputs.content.shown();
        let versions = shown.files.iter().map(|file| Some(file.as_ref()?.version)).collect();
        let now = Some((shape, versions, inputs.content.notes.comments().count()));
        if self.counted_for != now {
            (self.counts, self.uncounted, self.counted_for) = (BTreeMap::new(), Some(Section::Preface), now);
        }
        let (expanded, mut total) = (Vec::from_iter(inputs.folds.expanded_files()), self.total());
        while let Some(section) = self.uncounted.filter(|&next| next <= at_least_to || total < MOST_COUNTED) {
            let file = section.file().and_then(|index| shown.file(index));
            if file
                .is_none_or(|it| expanded.contains(&it.version) || self.pattern.may_be_in(it, inputs.content))
            {
                let count =
                    self.pattern.rows(&lay_out(section, Shape { unfolded: true, ..shape }, inputs)).len();
                self.counts.insert(section, count);
                total += count;
            }
            self.uncounted = section.neighbour(true, shown.files.len());
        }
    }
}
