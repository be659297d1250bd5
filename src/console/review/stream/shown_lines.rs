//! Which changed lines have been on screen since the review was opened.

use std::collections::{HashMap, HashSet};

use crate::console::review::compared::File;
use crate::console::review::layout::{Body, Layout};
use crate::model::Side;

#[derive(Default)]
pub struct ShownLines {
    /// By the key of a run: its lines that were drawn, counted from its start, so that they survive a shift.
    runs: HashMap<String, HashSet<(usize, usize)>>,
    /// The keys of the runs that have no line left to draw.
    complete: HashSet<String>,
}

impl ShownLines {
    /// Notes a row that was drawn. A wrapped line counts once its end is.
    pub(super) fn add(&mut self, layout: &Layout, row: usize) {
        let Body::Code(pieces) = &layout.rows[row].body else { return };
        let Some((run, text)) = layout.run_at(row).zip(layout.text.as_ref()) else { return };
        let (key, run) = (&text.file.keys[run], &text.file.review.runs[run]);
        let shown = self.runs.entry(key.clone()).or_default();
        for (side, lines) in [(Side::Old, &run.old), (Side::New, &run.new)] {
            let Some(piece) = &pieces[side as usize] else { continue };
            let next = layout.rows.get(row + 1).filter(|next| matches!(next.body, Body::Code(_)));
            if next.and_then(|next| next.line_on(side)) != Some(piece.line)
                && lines.contains(&piece.line)
                && !layout.cut_lines.contains(&(side as usize, piece.line))
                && shown.insert((side as usize, piece.line - lines.start))
                && shown.len() == run.old.len() + run.new.len()
            {
                self.complete.insert(key.clone());
            }
        }
    }

    /// The key of each run of a file that has lines which were never on screen, and how many.
    pub fn missing<'a>(&'a self, file: &'a File) -> impl Iterator<Item = (&'a String, usize)> {
        let runs = file.keys.iter().zip(&file.review.runs);
        runs.map(|(key, run)| {
            (key, run.old.len() + run.new.len() - self.runs.get(key).map_or(0, HashSet::len))
        })
        .filter(|&(_, lines)| lines > 0)
    }

    pub fn is_complete(&self, key: &str) -> bool {
        self.complete.contains(key)
    }
}
