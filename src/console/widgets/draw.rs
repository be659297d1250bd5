//! Drawing that clips instead of panicking, and makes control and invisible characters visible.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

use super::wrap;
use crate::console::theme::Theme;
use crate::text;

/// Row `index` of `area`; empty if there is no such row.
pub fn row(area: Rect, index: usize) -> Rect {
    match u16::try_from(index) {
        Ok(index) if index < area.height => Rect { y: area.y + index, height: 1, ..area },
        _ => Rect { height: 0, ..area },
    }
}

/// The first `rows` of `area`, and the rest.
pub fn split_top(area: Rect, rows: u16) -> (Rect, Rect) {
    let rows = rows.min(area.height);
    (Rect { height: rows, ..area }, Rect { y: area.y + rows, height: area.height - rows, ..area })
}

/// The first `columns` of `area`, and the rest.
pub fn split_left(area: Rect, columns: u16) -> (Rect, Rect) {
    let columns = columns.min(area.width);
    (Rect { width: columns, ..area }, Rect { x: area.x + columns, width: area.width - columns, ..area })
}

/// A count of cells as ratatui takes it.
pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}

/// Writes on the first row of `area`, as far as it fits, and returns the rest of that row.
pub fn put(buffer: &mut Buffer, area: Rect, text: impl AsRef<[u8]>, style: Style) -> Rect {
    let mut rest = row(area, 0).intersection(buffer.area);
    if rest.is_empty() {
        return rest;
    }
    let text = text.as_ref();
    // No row shows more than this, however many bytes its graphemes take.
    let visible = &text[..text.len().min(usize::from(rest.width) * 64)];
    text::glyphs(visible, |glyph| {
        let is_one = glyph.text.len() == 1 || !glyph.text.is_ascii();
        if is_one && glyph.width <= usize::from(rest.width) {
            buffer[(rest.x, rest.y)].set_symbol(&glyph.text).set_style(style);
            for x in rest.x + 1..rest.x + cells(glyph.width) {
                buffer[(x, rest.y)].set_symbol(" ").set_style(style);
            }
        } else if !is_one {
            for (x, c) in (rest.x..rest.right()).zip(glyph.text.chars()) {
                buffer[(x, rest.y)].set_char(c).set_style(style);
            }
        }
        rest = split_left(rest, cells(glyph.width)).1;
    });
    rest
}

/// As `put`, for several styles. What does not fit ends in `…`.
pub fn spans(buffer: &mut Buffer, area: Rect, spans: &[Span<'_>]) -> Rect {
    let mut rest = row(area, 0);
    for (n, span) in spans.iter().enumerate() {
        let shown = text::safe(span.content.as_bytes());
        let room = usize::from(rest.width);
        if text::width(&shown) >= room && spans[n + 1..].iter().any(|span| !span.content.is_empty()) {
            return put(buffer, rest, &*text::cut(&(shown + "…"), room), span.style);
        }
        rest = put(buffer, rest, &*text::cut(&shown, room), span.style);
    }
    rest
}

/// Writes at the right end of the first row, and returns what is left of it.
pub fn spans_right(buffer: &mut Buffer, area: Rect, text: &[Span<'_>]) -> Rect {
    let (left, right) = split_left(row(area, 0), area.width.saturating_sub(cells(width(text))));
    spans(buffer, right, text);
    left
}

pub fn width(spans: &[Span<'_>]) -> usize {
    spans.iter().map(|span| text::width(&text::safe(span.content.as_bytes()))).sum()
}

/// Writes a line a row. A line's own style fills its row.
pub fn lines(buffer: &mut Buffer, area: Rect, lines: &[Line<'_>]) {
    for (index, line) in lines.iter().take(area.height.into()).enumerate() {
        buffer.set_style(row(area, index), line.style);
        spans(buffer, row(area, index), &line.spans);
    }
}

/// Marks a row as selected: by `style`, and by a bar in its first cell.
pub fn select(buffer: &mut Buffer, row: Rect, style: Style, theme: &Theme) {
    // Reversed, each text colour would become a background of its own.
    let is_reversed = style.add_modifier.contains(Modifier::REVERSED);
    if !is_reversed {
        put(buffer, row, "▌", theme.cursor);
    }
    buffer.set_style(row, if is_reversed { style.fg(Color::Reset) } else { style });
}

/// Blanks an area.
pub fn clear(buffer: &mut Buffer, area: Rect) {
    area.intersection(buffer.area).positions().for_each(|position| buffer[position].reset());
}

/// Draws a rounded border with a title, and returns the inside.
pub fn panel(buffer: &mut Buffer, area: Rect, title: &[Span<'_>], border: Style) -> Rect {
    if area.width < 2 || area.height < 2 {
        return Rect { width: 0, height: 0, ..area };
    }
    let rule = "─".repeat(usize::from(area.width - 2));
    let last = usize::from(area.height - 1);
    put(buffer, area, format!("╭{rule}╮"), border);
    put(buffer, row(area, last), format!("╰{rule}╯"), border);
    for index in 1..last {
        put(buffer, row(area, index), "│", border);
        put(buffer, split_left(row(area, index), area.width - 1).1, "│", border);
    }
    if !title.is_empty() && area.width > 4 {
        let gap = Rect::new(area.x + 1, area.y, cells(width(title) + 2).min(area.width - 2), 1);
        clear(buffer, gap);
        spans(buffer, gap.inner(Margin::new(1, 0)), title);
    }
    Rect::new(area.x + 1, area.y + 1, area.width - 2, area.height - 2)
}

/// `area` without a column on either side.
pub fn padded(area: Rect) -> Rect {
    split_left(Rect { width: area.width.saturating_sub(1), ..area }, 1).1
}

/// Says, in the middle of `area`, that there is nothing here and what to do next.
pub fn empty_state(buffer: &mut Buffer, area: Rect, what: &str, next: &str, theme: &Theme) {
    let width = usize::from(area.width.saturating_sub(4).min(72));
    let text =
        [wrap::text(what, theme.strong, width), vec![Line::default()], wrap::text(next, theme.dim, width)]
            .concat();
    let below = split_top(area, area.height.saturating_sub(cells(text.len())) * 2 / 5).1;
    for (index, line) in text.iter().enumerate() {
        let indent = area.width.saturating_sub(cells(self::width(&line.spans))) / 2;
        spans(buffer, split_left(row(below, index), indent).1, &line.spans);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_border_survives_any_title_at_any_width() {
        let title = [Span::raw("界e\u{301}\x1b".repeat(60))];
        for width in 2..40 {
            let mut buffer = Buffer::empty(Rect::new(0, 0, width, 3));
            let inside = panel(&mut buffer, Rect::new(0, 0, width, 3), &title, Style::new());
            spans(&mut buffer, inside, &title);
            let edge: String = (0..3).map(|y| buffer[(width - 1, y)].symbol()).collect();
            assert_eq!(edge, "╮│╯");
        }
    }

    #[test]
    fn escapes_are_drawn_and_overflow_is_marked() {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 6, 1));
        spans(&mut buffer, Rect::new(0, 0, 6, 1), &["a\x1b".into(), "bcd".into(), "e".into()]);
        assert_eq!(buffer, Buffer::with_lines(["a^[bc…"]));
    }
}
