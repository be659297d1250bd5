//! Draws the rows that are on screen.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::code_row::Pane;
use super::header::draw_header;
use super::{Frame, Place, Stream, colours};
use crate::console::review::layout::{Body, Inputs, Layout, Piece, Section, Shape};
use crate::console::review::signs;
use crate::console::widgets::draw;
use crate::model::Side;
use crate::text;

impl Stream {
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, shape: Shape, frame: Frame<'_>) {
        let inputs = frame.inputs;
        if shape != self.shape {
            self.invalidate();
        }
        let resized = std::mem::replace(&mut self.area, area) != area;
        self.shape = shape;
        self.place_cursor(inputs);
        if resized {
            self.keep_cursor_in_view(inputs);
        }

        let places = self.places(self.top, 2 * self.height(), inputs);
        let (visible, ahead) = places.split_at(self.height().min(places.len()));
        for (index, (place, layout)) in visible.iter().enumerate() {
            self.draw_row(draw::row(area, index), buffer, *place, layout, frame);
        }
        let covered = self.draw_pins(buffer, visible, inputs);
        visible.iter().skip(covered).for_each(|(place, layout)| self.shown_lines.add(layout, place.row));
        // Colour the next page now, so that it is not sent to the terminal first plain and then coloured.
        for (place, layout) in ahead {
            if let (Some(file), Body::Code(sides)) = (place.section.file(), &layout.rows[place.row].body) {
                for (side, piece) in self.panes(sides).into_iter().flatten() {
                    colours::tokens(layout, file, side, piece.line, inputs);
                }
            }
        }
        let with_rows = self.layouts.iter().filter(|(_, layout)| !layout.rows.is_empty());
        let before =
            with_rows.map(|(section, _)| *section).filter(|section| *section < self.top.section).max();
        let near = before.filter(|it| *it != Section::Preface).unwrap_or(self.top.section)
            ..=places.last().map_or(Section::Appendix, |(place, _)| place.section);
        self.layouts.retain(|section, _| near.contains(section) || section.nearest_file().is_none());
    }

    fn draw_row(&mut self, area: Rect, buffer: &mut Buffer, place: Place, layout: &Layout, frame: Frame<'_>) {
        let (row, theme) = (&layout.rows[place.row], &frame.inputs.cx.theme);
        let (edge, wide) = draw::split_left(area, 1);
        let (code, aside) = draw::split_left(wide, draw::cells(self.shape.width.saturating_sub(1)));
        // The state of a line stands on the side where its card is.
        let (mark, code) = match self.shape.aside {
            0 => draw::split_left(code, 1),
            _ => {
                let (code, mark) = draw::split_left(code, code.width.saturating_sub(1));
                (mark, code)
            }
        };
        match &row.body {
            Body::Blank => {}
            Body::Header => draw_header(
                self.header_area(area, place.section),
                buffer,
                place.section,
                layout,
                frame.inputs,
            ),
            Body::Skip(lines, heading) => {
                let words = format!("··· {}", text::count(lines.old.len(), "unchanged line"));
                let heading = heading_after(&lines.old, *heading, layout, frame.inputs);
                let heading = heading.map(|line| format!(" ··· {line}"));
                draw::spans(buffer, code, &[Span::styled(words + &heading.unwrap_or_default(), theme.fold)]);
            }
            Body::Note(note, line) => draw_note(wide, buffer, &layout.notes[*note].lines[*line], frame),
            Body::Code(_) => {
                self.draw_code(code, buffer, place, layout, frame);
                let file = layout.text.as_ref().map(|text| &text.file);
                if let Some(span) = row.span.zip(file).map(|(span, file)| &file.review.coverage.spans[span]) {
                    draw::put(buffer, mark, signs::line_glyph(span.state), theme.state(span.state));
                }
                let key = layout.run_at(place.row).zip(file).map(|(run, file)| &file.keys[run]);
                if key.is_some_and(|key| frame.inputs.content.notes.has_read(key)) {
                    draw::put(buffer, edge, signs::READ, theme.accent);
                }
                if let Some((sign, _)) = layout.flagged.get(&place.row) {
                    draw::put(buffer, edge, &*sign.content, sign.style);
                }
            }
        }
        if let Some((note, line)) = row.aside {
            draw_note(aside, buffer, &layout.notes[note].lines[line], frame);
        }
        if place == self.cursor {
            draw::put(buffer, edge, "▌", if frame.focused { theme.cursor } else { theme.border });
        }
    }

    /// What each pane of a row shows. Unified, there is one.
    fn panes<'a>(&self, [old, new]: &'a [Option<Piece>; 2]) -> [Option<(Side, &'a Piece)>; 2] {
        let (old, new) =
            (old.as_ref().map(|piece| (Side::Old, piece)), new.as_ref().map(|piece| (Side::New, piece)));
        if self.shape.split { [old, new] } else { [new.or(old), None] }
    }

    fn draw_code(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        place: Place,
        layout: &Layout,
        frame: Frame<'_>,
    ) {
        let Body::Code(sides) = &layout.rows[place.row].body else { return };
        let Some((file, text)) = place.section.file().zip(layout.text.as_ref()) else { return };
        let theme = &frame.inputs.cx.theme;
        let (left, rest) = draw::split_left(area, draw::cells(layout.columns.pane));
        let right = draw::put(buffer, rest, "│", theme.border);
        let selected = place.section == self.cursor.section
            && self.selection().is_some_and(|rows| rows.contains(&place.row));
        let has_cursor = place == self.cursor;
        for (area, pane) in [left, right].into_iter().zip(self.panes(sides)) {
            let Some((side, piece)) = pane else { continue };
            let tokens = colours::tokens(layout, file, side, piece.line, frame.inputs);
            let run = layout.run_at(place.row).filter(|_| piece.changed);
            let pane = Pane {
                layout,
                side,
                piece,
                old_line: sides[0].as_ref().map(|old| old.line),
                tokens: tokens.as_deref().unwrap_or_default(),
                emphasis: run.and_then(|run| self.emphasis.of(text, run, side, piece.line)),
                matches: frame
                    .pattern
                    .map(|pattern| pattern.around(text.line(side, piece.line), &piece.part.bytes))
                    .unwrap_or_default(),
                has_cursor,
                selected,
            };
            pane.draw(area, buffer, theme);
        }
    }
}

/// What the hunk after the `skipped` lines is in. Outside any known definition, it is the line `at_margin`, as in git.
fn heading_after(
    skipped: &Range<usize>,
    at_margin: Option<usize>,
    layout: &Layout,
    inputs: Inputs<'_>,
) -> Option<String> {
    let text = layout.text.as_ref()?;
    let outline = inputs.content.outlines.of(&text.file);
    let enclosing = outline.and_then(|outline| outline.heading_after(skipped, &text.file.review));
    enclosing.map(str::to_owned).or_else(|| {
        let line = text.line(Side::Old, at_margin?);
        Some(text::safe(line[..line.len().min(400)].trim_ascii_end()))
    })
}

fn draw_note(area: Rect, buffer: &mut Buffer, line: &Line<'_>, frame: Frame<'_>) {
    draw::spans(buffer, area, &line.spans);
    let Some(pattern) = frame.pattern else { return };
    let words = line.to_string();
    for found in pattern.matches(words.as_bytes()) {
        let cells = |end: usize| draw::cells(text::width(words.get(..end).unwrap_or_default()));
        let marked = draw::split_left(draw::split_left(area, cells(found.end)).0, cells(found.start)).1;
        buffer.set_style(marked, frame.inputs.cx.theme.search_match);
    }
}
