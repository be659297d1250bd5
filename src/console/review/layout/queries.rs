//! What the rows of a layout are about.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{About, Body, Layout, Row};
use crate::assess::{FileStatus, Gap};
use crate::diff::Run;

impl Layout {
    /// Whether it is a deleted file that is folded to its outline.
    pub fn shows_outline(&self) -> bool {
        let is_deleted =
            self.text.as_ref().is_some_and(|text| text.file.review.status == FileStatus::Deleted);
        self.folded && is_deleted && self.rows.len() > 1
    }

    pub fn has_folded_repeats(&self) -> bool {
        self.notes.iter().any(|note| note.about == About::FoldedRepeats)
    }

    /// If the row is part of a note, the subject of that note.
    pub fn about(&self, row: usize) -> Option<&About> {
        let Body::Note(note, _) = self.rows.get(row)?.body else { return None };
        Some(&self.notes[note].about)
    }

    /// The subject of the note that describes the row.
    pub fn heading(&self, row: usize) -> Option<&About> {
        Some(&self.notes[self.rows.get(row)?.heading?].about)
    }

    /// The gap that a row names, or is a line of.
    pub fn gap_at(&self, row: usize) -> Option<&Gap> {
        let within = self.rows.get(row)?.span.is_some() || self.about(row).is_some();
        match self.heading(row).filter(|_| within) {
            Some(About::Gap(gap)) => Some(gap),
            _ => self.notes.iter().find_map(|note| match &note.about {
                About::Gap(gap) if note.first_row == row => Some(&**gap),
                _ => None,
            }),
        }
    }

    /// The key of the flag that a row names, or is the line of, and which of its findings that is.
    /// On a line that is also in a gap, the gap comes first.
    pub fn flag_at(&self, row: usize) -> Option<(&str, usize)> {
        let of_line = self.flagged.get(&row).filter(|_| self.gap_at(row).is_none());
        match self.about(row).or(of_line.map(|(_, note)| &self.notes[*note].about))? {
            About::Flag(key, finding) => Some((key, *finding)),
            _ => None,
        }
    }

    /// The first rows of the notes that are `wanted`.
    pub fn note_rows(&self, wanted: impl Fn(&About) -> bool) -> Vec<usize> {
        self.notes.iter().filter(|note| wanted(&note.about)).map(|note| note.first_row).collect()
    }

    /// The first changed row of each hunk.
    pub fn hunk_rows(&self) -> Vec<usize> {
        let mut last = None;
        let rows = self.rows.iter().enumerate().filter(|(_, row)| row.span.is_some());
        rows.filter(|(_, row)| std::mem::replace(&mut last, row.hunk) != row.hunk)
            .map(|(index, _)| index)
            .collect()
    }

    /// The index of the run that a row's changed line is in.
    pub fn run_at(&self, row: usize) -> Option<usize> {
        let review = &self.text.as_ref()?.file.review;
        let span = &review.coverage.spans.get(self.rows.get(row)?.span?)?.lines;
        let run = review.runs.partition_point(|run| run.old.end < span.old.end || run.new.end < span.new.end);
        let found = review.runs.get(run)?;
        (found.old.start <= span.old.start && found.new.start <= span.new.start).then_some(run)
    }

    /// The rationale whose card is on a row, is beside it, or describes it.
    pub fn card_at(&self, row: usize) -> Option<usize> {
        let beside = self.rows.get(row)?.aside.map(|(note, _)| &self.notes[note].about);
        let under_header = || self.notes.iter().map(|note| &note.about).filter(|_| row == 0);
        let near = [self.about(row), self.heading(row), beside].into_iter().flatten();
        near.chain(under_header()).find_map(About::rationale)
    }

    /// The rows that a comment on a row is about: itself, or the lines that its gap announces.
    pub fn lines_meant_by(&self, row: usize) -> Option<RangeInclusive<usize>> {
        let here = self.rows.get(row)?;
        if let Some(About::Flag(..)) = self.about(row) {
            let line = self.rows[..row].iter().rposition(|above| !matches!(above.body, Body::Note(..)))?;
            return Some(line..=line);
        }
        let is_in_span = |other: &&Row| other.span.is_some() && other.span == here.span;
        let in_span = self.rows[row..].iter().take_while(is_in_span).count();
        Some(row..=row + if matches!(here.body, Body::Note(..)) { in_span.saturating_sub(1) } else { 0 })
    }

    /// The read marks of a row's hunk. Above the first hunk, that of the change without lines.
    pub fn hunk_keys(&self, row: usize) -> Vec<String> {
        let Some((file, here)) = self.text.as_ref().map(|text| &text.file).zip(self.rows.get(row)) else {
            return Vec::new();
        };
        if here.hunk.is_none() {
            return file.review.lineless.iter().map(|part| part.key.clone()).collect();
        }
        let in_hunk = |other: &usize| self.rows[*other].hunk == here.hunk;
        let rows = (0..row).rev().take_while(in_hunk).chain((row..self.rows.len()).take_while(in_hunk));
        let runs: BTreeSet<usize> = rows.filter_map(|row| self.run_at(row)).collect();
        runs.into_iter().map(|run| file.keys[run].clone()).collect()
    }
}

impl About {
    /// The lines that it folds.
    pub fn abridged(&self) -> Option<&Run> {
        if let Self::Abridged(lines) = self { Some(lines) } else { None }
    }

    pub fn rationale(&self) -> Option<usize> {
        if let Self::Card(index) | Self::Reminder(index) = self { Some(*index) } else { None }
    }
}
