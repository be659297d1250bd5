//! Builds a layout row by row. On a wide screen, cards go in a column beside the code.

use std::ops::Range;

use ratatui::text::Line;

use super::{About, Body, Layout, Note, Row, Shape};

/// Longer lines of prose are hard to read.
const WIDEST_NOTE: usize = 100;

pub struct Builder {
    pub layout: Layout,
    pub shape: Shape,
    /// What the next rows belong to.
    pub heading: Option<usize>,
    pub hunk: Option<usize>,
    pub span: Option<usize>,
    /// The note in the column of cards, and its lines that have no row yet.
    running: (usize, Range<usize>),
}

impl Builder {
    pub fn new(shape: Shape) -> Self {
        Self { layout: Layout::default(), shape, heading: None, hunk: None, span: None, running: (0, 0..0) }
    }

    pub fn push(&mut self, body: Body) {
        let aside = self.running.1.next().map(|line| (self.running.0, line));
        self.layout.rows.push(Row { body, aside, heading: self.heading, hunk: self.hunk, span: self.span });
    }

    /// The width of a note among the code.
    pub fn note_width(&self) -> usize {
        self.shape.width.saturating_sub(2).min(WIDEST_NOTE)
    }

    pub fn card_width(&self) -> usize {
        if self.shape.aside > 0 { self.shape.aside } else { self.note_width() }
    }

    /// Whether the next row has room for a note at its side.
    pub fn aside_is_free(&self) -> bool {
        self.shape.aside > 0 && self.running.1.is_empty()
    }

    /// What the note beside the next row is about.
    pub fn running(&self) -> Option<&About> {
        self.layout.notes.get(self.running.0).filter(|_| !self.running.1.is_empty()).map(|note| &note.about)
    }

    /// Adds a note among the code.
    pub fn inline(&mut self, about: About, title: Option<Line<'static>>, lines: Vec<Line<'static>>) {
        let (note, lines) = self.add(about, title, lines);
        lines.for_each(|line| self.push(Body::Note(note, line)));
    }

    /// Makes a note that has no rows the heading, for a reason that is drawn above the file.
    pub fn start_under(&mut self, about: About, title: Line<'static>) {
        self.add(about, Some(title), Vec::new());
    }

    pub fn remark(&mut self, lines: Vec<Line<'static>>) {
        self.inline(About::Nothing, None, lines);
    }

    /// Adds a note that starts beside the next row, or above it if there is no column for that.
    pub fn beside(&mut self, about: About, title: Option<Line<'static>>, lines: Vec<Line<'static>>) {
        if self.shape.aside == 0 {
            return self.inline(about, title, lines);
        }
        self.finish_aside();
        self.running = self.add(about, title, lines);
    }

    /// Adds blank rows until the current card ends, so that the next card starts beside its own hunk.
    pub fn finish_aside(&mut self) {
        while !self.running.1.is_empty() {
            self.push(Body::Blank);
        }
    }

    pub fn finish(mut self) -> Layout {
        (self.hunk, self.span) = (None, None);
        self.finish_aside();
        self.heading = None;
        // Folded files of a row or two read best as a list, with no space between them.
        let fewest_rows = if self.layout.folded { 3 } else { 1 };
        if self.layout.rows.len() >= fewest_rows {
            self.push(Body::Blank);
        }
        self.layout
    }

    /// A note with a title becomes the heading.
    fn add(
        &mut self,
        about: About,
        title: Option<Line<'static>>,
        lines: Vec<Line<'static>>,
    ) -> (usize, Range<usize>) {
        let (note, count) = (self.layout.notes.len(), lines.len());
        self.heading = title.as_ref().map(|_| note).or(self.heading);
        self.layout.notes.push(Note { about, lines, title, first_row: self.layout.rows.len() });
        (note, 0..count)
    }
}
