//! What stays at the top while its lines scroll: the file's header, and the reason or the gap of those lines.

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::header::draw_header;
use super::{PINNED_ROWS, Place, Stream};
use crate::assess::FileGroup;
use crate::console::review::layout::{About, Inputs, Layout, Note, Section, card, heading_title};
use crate::console::widgets::draw;
use crate::coverage::Placed;

type Rows = [(Place, Rc<Layout>)];

impl Stream {
    /// Whether a row for the reason is pinned above a section's header.
    pub(super) fn pins_reason(&self, section: Section, inputs: Inputs<'_>) -> bool {
        self.shape.aside == 0 && section.file().is_some() && group_of(section, inputs).is_some()
    }

    /// Draws over the first of the `visible` rows, and returns how many of them it may have covered.
    pub(super) fn draw_pins(&self, buffer: &mut Buffer, visible: &Rows, inputs: Inputs<'_>) -> usize {
        let Some((top, layout)) = visible.first().filter(|_| self.height() > 2 * PINNED_ROWS) else {
            return 0;
        };
        let below = layout.rows.get(top.row + PINNED_ROWS).and_then(|row| row.heading);
        let below = below.map(|note| &layout.notes[note]);
        let group = group_of(top.section, inputs);
        if let Some(group) = group.filter(|_| self.shape.aside == 0 || top.section.file().is_none()) {
            if top.section.file().is_none() && top.row == 0 {
                return 0;
            }
            let is_other = |note: &&Note| {
                note.first_row < top.row + PINNED_ROWS
                    && reason_of(note, inputs).is_none_or(|it| Some(it) != group.reason)
            };
            let title = below.filter(is_other).and_then(|note| note.title.clone());
            let title = title.unwrap_or_else(|| heading_title(group, self.area.width.into(), inputs).0);
            self.pin_line(buffer, 0, &title);
            if top.section.file().is_none() || top.row + 1 >= layout.rows.len() {
                return 1;
            }
            self.pin_header(buffer, 1, *top, layout, inputs);
            return PINNED_ROWS;
        }
        let is_beside = self.shape.aside > 0 && layout.text.is_some();
        let has_card = is_beside && self.pin_card(buffer, visible, inputs);
        if top.section == Section::Preface || top.row == 0 || top.row + 1 >= layout.rows.len() {
            return 0;
        }
        self.pin_header(buffer, 0, *top, layout, inputs);
        let title =
            below.filter(|note| note.first_row <= top.row && !has_card).and_then(|it| it.title.as_ref());
        match title {
            Some(title) if is_beside => {
                let row = draw::row(self.aside(), 0);
                draw::clear(buffer, row);
                draw::spans(buffer, row, &title.spans);
            }
            Some(title) => self.pin_line(buffer, 1, title),
            None => {}
        }
        PINNED_ROWS
    }

    fn aside(&self) -> Rect {
        draw::split_left(self.area, draw::cells(self.shape.width)).1
    }

    /// The part of a row that a section's header takes.
    pub(super) fn header_area(&self, row: Rect, section: Section) -> Rect {
        if section.file().is_some() { draw::split_left(row, draw::cells(self.shape.width)).0 } else { row }
    }

    fn pin_header(&self, buffer: &mut Buffer, row: usize, top: Place, layout: &Layout, inputs: Inputs<'_>) {
        let area = self.header_area(draw::row(self.area, row), top.section);
        draw::clear(buffer, area);
        draw_header(area, buffer, top.section, layout, inputs);
    }

    fn pin_line(&self, buffer: &mut Buffer, row: usize, line: &Line<'_>) {
        let row = draw::row(self.area, row);
        draw::clear(buffer, row);
        draw::spans(buffer, draw::split_left(row, 1).1, &line.spans);
    }

    /// Keeps the card of the top row in its column, until the lines of another push it out. False if it has none.
    fn pin_card(&self, buffer: &mut Buffer, visible: &Rows, inputs: Inputs<'_>) -> bool {
        let Some(reason) = reason_at(&visible[0], inputs) else { return false };
        let ((top, layout), theme) = (&visible[0], &inputs.cx.theme);
        let heading = layout.rows[top.row].heading;
        let note = heading.map(|note| &layout.notes[note]);
        let lines = match note.filter(|note| matches!(note.about, About::Card(_))) {
            Some(note) if note.first_row == top.row => return true,
            Some(note) => note.lines.clone(),
            None => {
                let rationale = &inputs.content.shown().comparison.rationales[reason].rationale;
                card(rationale, None::<Placed>, None, self.shape.aside, theme)
            }
        };
        // A card that is taller than the screen must scroll to be read.
        if lines.len() >= self.height() {
            return false;
        }
        let is_its_row = |row: &&(Place, Rc<Layout>)| reason_at(row, inputs) == Some(reason);
        let room = visible.iter().take(lines.len()).take_while(is_its_row).count();
        // It never rises faster than the text, even where a gap starts beside it.
        let own_rows = visible.iter().take_while(|(place, layout)| {
            place.section == top.section
                && layout.rows[place.row].aside.is_some_and(|(it, _)| Some(it) == heading)
        });
        let room = room.max(own_rows.count());
        let area = draw::split_top(self.aside(), draw::cells(room)).0;
        draw::clear(buffer, area);
        draw::lines(buffer, area, &lines[lines.len() - room..]);
        true
    }
}

/// The group of a file or a heading, if it has a heading.
fn group_of<'a>(section: Section, inputs: Inputs<'a>) -> Option<&'a FileGroup> {
    inputs.content.shown().comparison.order.heading_of(section.nearest_file()?)
}

fn reason_of(note: &Note, inputs: Inputs<'_>) -> Option<usize> {
    Some(inputs.content.shown().comparison.order.reason_of(note.about.rationale()?))
}

/// The reason that a row of a file stands under.
fn reason_at((place, layout): &(Place, Rc<Layout>), inputs: Inputs<'_>) -> Option<usize> {
    place.section.file()?;
    match layout.rows[place.row].heading {
        Some(note) => reason_of(&layout.notes[note], inputs),
        None => group_of(place.section, inputs)?.reason,
    }
}
