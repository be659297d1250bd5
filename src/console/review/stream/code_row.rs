//! Draws one row of code: numbers, sign, and the text in its layers.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::console::highlight::Token;
use crate::console::review::code::words::Marks;
use crate::console::review::layout::{Layout, Piece};
use crate::console::theme::Theme;
use crate::console::widgets::draw;
use crate::model::Side;
use crate::text;

/// One side of a row, and what is layered on it.
pub struct Pane<'a> {
    pub layout: &'a Layout,
    pub side: Side,
    pub piece: &'a Piece,
    /// The old side's number, where a unified row has one.
    pub old_line: Option<usize>,
    pub tokens: &'a [Token],
    pub emphasis: Option<&'a Marks>,
    pub matches: Vec<Range<usize>>,
    pub has_cursor: bool,
    pub selected: bool,
}

impl Pane<'_> {
    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let Piece { line, changed, part } = self.piece;
        let columns = self.layout.columns;
        let moved =
            || self.layout.moved.iter().any(|moved| moved.side == self.side && moved.lines.contains(line));
        let (sign, sign_style, base, word) = match self.side {
            _ if !changed => (" ", Style::new(), Style::new(), Style::new()),
            Side::Old if moved() => ("-", theme.removed_sign, theme.moved_removed, theme.removed_word),
            Side::Old => ("-", theme.removed_sign, theme.removed, theme.removed_word),
            Side::New if moved() => ("+", theme.added_sign, theme.moved_added, theme.added_word),
            Side::New => ("+", theme.added_sign, theme.added, theme.added_word),
        };
        let number = |line: Option<usize>| match line.filter(|_| part.bytes.start == 0) {
            Some(line) => format!("{:1$} ", line + 1, columns.digits),
            None => " ".repeat(columns.digits + 1),
        };
        let numbers = if columns.two_numbers {
            number(self.old_line) + &number(Some(*line).filter(|_| self.side == Side::New))
        } else {
            number(Some(*line))
        };
        // A changed line's number has the colour of its sign, so fewer escape codes go to the terminal.
        let number_style = match () {
            () if self.selected => theme.selected.patch(theme.strong),
            () if self.has_cursor => base.patch(theme.strong),
            () if *changed => base.patch(sign_style),
            () => theme.line_number,
        };
        let base = if self.selected { base.patch(theme.selected) } else { base };
        buffer.set_style(area, Style { bg: base.bg, ..Style::new() });
        let rest = draw::put(buffer, area, numbers, number_style);
        let rest = draw::put(buffer, rest, sign, base.patch(sign_style));
        self.draw_text(draw::split_left(rest, draw::cells(1 + part.indent)).1, buffer, theme, base, word);
    }

    fn draw_text(&self, mut area: Rect, buffer: &mut Buffer, theme: &Theme, base: Style, word: Style) {
        let Some(file) = &self.layout.text else { return };
        let bytes = &self.piece.part.bytes;
        let (mut run, mut run_style) = (String::new(), base);
        let mut tokens = self.tokens.iter().peekable();
        let line = file.line(self.side, self.piece.line);
        let trailing_from = line.trim_ascii_end().len();
        text::glyphs(line.get(bytes.clone()).unwrap_or_default(), |glyph| {
            let at = bytes.start + glyph.at;
            while tokens.next_if(|token| token.end <= at).is_some() {}
            let mut style = tokens.peek().map_or(base, |token| base.patch(theme.syntax(token.syntax)));
            let marks = self.emphasis.filter(|marks| marks.bytes.iter().any(|bytes| bytes.contains(&at)));
            let is_easily_missed = at >= trailing_from || marks.is_some_and(|marks| marks.swapped_blanks);
            let sign = blank_sign(line[at], &glyph, is_easily_missed).filter(|_| self.piece.changed);
            if marks.is_some() {
                style = style.patch(word);
            }
            if glyph.stand_in {
                style = style.patch(theme.stand_in);
            }
            if self.matches.iter().any(|bytes| bytes.contains(&at)) {
                style = style.patch(if self.has_cursor { theme.search_current } else { theme.search_match });
            }
            if style != run_style {
                area = draw::put(buffer, area, &run, std::mem::replace(&mut run_style, style));
                run.clear();
            }
            match sign {
                Some(sign) => run.extend([sign].into_iter().chain(std::iter::repeat(' ')).take(glyph.width)),
                None => run.push_str(&glyph.text),
            }
        });
        draw::put(buffer, area, &run, run_style);
    }
}

/// A visible symbol for whitespace on a changed line, where otherwise only colour would show the change.
fn blank_sign(byte: u8, glyph: &text::Glyph<'_>, is_easily_missed: bool) -> Option<char> {
    match byte {
        b'\t' if is_easily_missed => Some('→'),
        b' ' if is_easily_missed && glyph.text == " " => Some('·'),
        0x80.. if glyph.text.chars().all(char::is_whitespace) => Some('␣'),
        _ => None,
    }
}
