//! Opening the outline pane, and going to its entries.

use crate::console::review::Review;
use crate::console::review::compared::File;
use crate::console::review::layout::{Body, Row};
use crate::console::review::outline::FileOutline;
use crate::console::review::sidebar::Focus;
use crate::console::review::stream::Place;
use crate::console::view::Cx;

impl Review {
    /// Opens the pane and gives it the focus. If it has the focus, closes it.
    pub(super) fn toggle_outline(&mut self) {
        self.follow_in_outline();
        let is_open = self.focus != Focus::Outline;
        self.sidebar.outline.is_open = is_open;
        self.focus = if is_open { Focus::Outline } else { Focus::Stream };
    }

    /// The file that the cursor is in, and its outline once that has arrived.
    pub(in crate::console::review) fn outline_here(
        &mut self,
        cx: &Cx,
    ) -> (Option<&File>, Option<&FileOutline>) {
        let section = self.cursor(cx).0.section;
        self.content.outline_of(section.file())
    }

    pub(super) fn outline_length(&mut self, cx: &Cx) -> usize {
        self.outline_here(cx).1.map_or(0, |outline| outline.entries.len())
    }

    /// Keeps the pane's selection at the cursor, unless the cursor is following the pane.
    pub(in crate::console::review) fn follow_in_outline(&mut self) {
        if let (Some(file), Some(outline)) = self.content.outline_of(self.stream.section().file()) {
            let line = self.stream.row().and_then(|(layout, row)| layout.rows[row].line());
            self.sidebar.outline.follow(file, outline, line.filter(|_| self.focus != Focus::Outline));
        }
    }

    pub(super) fn go_to_definition(&mut self, index: usize, cx: &Cx) {
        let entry = self.outline_here(cx).1.and_then(|outline| outline.entries.get(index));
        let Some((side, line)) = entry.and_then(|entry| entry.place) else { return };
        let section = self.stream.section();
        self.unfold(section);
        let (stream, inputs) = self.view(cx);
        let reaches = |row: &Row| matches!(row.body, Body::Code(_)) && row.line_on(side) >= Some(line);
        let row = stream.layout(section, inputs).rows.iter().position(reaches).unwrap_or(0);
        stream.jump(Place { section, row }, inputs);
    }
}
