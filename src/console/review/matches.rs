//! A search in progress: its pattern, and how many rows it matches in each section.

use std::collections::BTreeMap;

use super::layout::{Inputs, Section, Shape, lay_out};
use super::search::Pattern;
use super::stream::Place;

pub struct Search {
    pub pattern: Pattern,
    counts: BTreeMap<Section, usize>,
    /// What the counts are true of: the room, the files' versions and the number of comments.
    counted_for: Option<(Shape, Vec<Option<u64>>, usize)>,
}

impl Search {
    /// Text that occurs as it was typed is plain text, so `put(f)` needs no escapes. Any other is a regular
    /// expression. The second value says why it is neither.
    pub fn start(plain: Pattern, shape: Shape, inputs: Inputs<'_>) -> (Self, Option<String>) {
        let of = |pattern| Self { pattern, counts: BTreeMap::new(), counted_for: None };
        let mut search = of(plain);
        search.count(shape, inputs);
        match search.pattern.as_regex().filter(|_| search.total() == 0) {
            Some(Ok(regex)) => (of(regex), None),
            fault => (search, fault.and_then(Result::err)),
        }
    }

    /// `3 of 40`, for the match at `place`. `rows` are the matches in its section.
    pub fn position(&mut self, place: Place, rows: &[usize], shape: Shape, inputs: Inputs<'_>) -> String {
        self.count(shape, inputs);
        self.counts.insert(place.section, rows.len());
        let earlier: usize = self.counts.range(..place.section).map(|(_, count)| count).sum();
        format!("{} of {}", earlier + rows.partition_point(|&row| row <= place.row), self.total())
    }

    fn total(&self) -> usize {
        self.counts.values().sum()
    }

    fn count(&mut self, shape: Shape, inputs: Inputs<'_>) {
        let (shown, pattern) = (inputs.content.shown(), &self.pattern);
        let versions = shown.files.iter().map(|file| Some(file.as_ref()?.version)).collect();
        let now = Some((shape, versions, inputs.content.notes.comments().count()));
        if self.counted_for == now {
            return;
        }
        let expanded = Vec::from_iter(inputs.folds.expanded_files());
        let is_likely = |section: &Section| {
            let file = section.file().and_then(|index| shown.file(index));
            file.is_none_or(|file| {
                expanded.contains(&file.version) || pattern.may_be_in(file, inputs.content)
            })
        };
        let count = |section| {
            (section, pattern.rows(&lay_out(section, Shape { unfolded: true, ..shape }, inputs)).len())
        };
        self.counts =
            Section::Preface.onwards(true, shown.files.len()).filter(is_likely).map(count).collect();
        self.counted_for = now;
    }
}
