//! Keeps the cursor on its line when the rows are laid out again.

use super::{Bookmark, Place, Stream};
use crate::console::review::layout::{Inputs, Section};

impl Stream {
    /// `None` while the reader is still at the top.
    pub fn bookmark(&self) -> Option<Bookmark> {
        if self.pending.is_some() || !self.moved {
            return self.pending.clone();
        }
        self.bookmark_of(self.cursor)
    }

    fn bookmark_of(&self, place: Place) -> Option<Bookmark> {
        let layout = self.layouts.get(&place.section)?;
        let above = layout.rows.get(..=place.row).unwrap_or_default();
        let line = above.iter().rev().find_map(|row| row.line());
        let line_row =
            line.and_then(|(side, line)| above.iter().position(|row| row.line_on(side) == Some(line)));
        let between =
            self.layouts.iter().filter(|(section, _)| (self.top.section..place.section).contains(section));
        Some(Bookmark {
            path: layout.path.clone(),
            in_appendix: place.section == Section::Appendix,
            in_heading: matches!(place.section, Section::Heading(_)),
            line,
            rows_below_line: place.row.saturating_sub(line_row.unwrap_or(0)),
            screen_row: (between.map(|(_, layout)| layout.rows.len()).sum::<usize>() + place.row)
                .saturating_sub(self.top.row),
        })
    }

    /// Discards the layouts after their inputs changed. The cursor and the selection stay on their lines.
    pub fn invalidate(&mut self) {
        let anchor = self.pending_anchor.take().or_else(|| self.bookmark_of(self.anchor?));
        self.open_at(self.bookmark());
        self.pending_anchor = anchor;
    }

    /// Starts again at a bookmark, or at the top.
    pub fn open_at(&mut self, bookmark: Option<Bookmark>) {
        let (shape, area, shown_lines) = (self.shape, self.area, std::mem::take(&mut self.shown_lines));
        *self = Self {
            moved: bookmark.is_some(),
            pending: bookmark,
            shape,
            area,
            shown_lines,
            ..Self::default()
        };
    }

    /// Puts the cursor on a row that exists: the pending bookmark's, as soon as its file has loaded.
    pub(super) fn place_cursor(&mut self, inputs: Inputs<'_>) {
        let Some(bookmark) = self.pending.clone() else {
            if !self.moved {
                self.top = self.end(false, inputs);
                let first_file = Place { section: Section::File(0), row: 0 };
                self.cursor = self.screen_row(first_file, inputs).map_or(self.top, |_| first_file);
            }
            return;
        };
        let shown = inputs.content.shown();
        let (section, known) = match &bookmark.path {
            Some(path) => match shown.comparison.find(path) {
                Some(index) if bookmark.in_heading => (Section::Heading(index), true),
                Some(index) => (Section::File(index), shown.file(index).is_some()),
                None => (Section::Preface, shown.outlined),
            },
            None if bookmark.in_appendix => (Section::Appendix, inputs.content.whole.findings.is_some()),
            None => (Section::Preface, true),
        };
        let layout = self.layout(section, inputs);
        let found = layout.path.is_some() == bookmark.path.is_some();
        self.cursor = match layout.rows.len() {
            // A file that holds only repeats has no rows, so the cursor goes to the file that lists them, or near it.
            0 => match self.next_section(section, false, inputs).filter(|_| section.nearest_file().is_some())
            {
                Some(section) => Place { section, row: 0 },
                None => self.end(section == Section::Appendix, inputs),
            },
            _ => Place { section, row: if found { bookmark.row_in(&layout) } else { 0 } },
        };
        self.top = self.step(self.cursor, -(bookmark.screen_row.min(self.height()) as isize), inputs);
        self.keep_cursor_in_view(inputs);
        self.pending.take_if(|_| known);
        if let Some(anchor) = self.pending_anchor.take_if(|_| known).filter(|_| found) {
            self.anchor = Some(Place { row: anchor.row_in(&layout), ..self.cursor });
        }
    }
}
