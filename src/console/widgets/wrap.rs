//! Word wrap, by grapheme and cell. What comes out is safe to draw.

use std::borrow::Cow;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::text::glyphs;

struct Piece<'a> {
    text: Cow<'a, str>,
    width: usize,
    style: Style,
}

/// Wraps text of any number of lines, in one style.
pub fn text(text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    text.lines().flat_map(|line| spans(&[Span::styled(line, style)], width)).collect()
}

/// Wraps one line into at least one row. A word that is wider than a row is broken.
pub fn spans(spans: &[Span<'_>], width: usize) -> Vec<Line<'static>> {
    let mut pieces = Vec::new();
    for span in spans {
        glyphs(span.content.as_bytes(), |glyph| {
            pieces.push(Piece { text: glyph.text, width: glyph.width, style: span.style });
        });
    }
    let mut rows = Vec::new();
    let mut rest = &pieces[..];
    loop {
        let (row, after) = rest.split_at(break_at(rest, width));
        rows.push(joined(row));
        rest = &after[after.iter().take_while(|piece| piece.text == " ").count()..];
        if rest.is_empty() {
            return rows;
        }
    }
}

/// Puts `first` before the first row, and `rest` before each of the others.
pub fn hang(rows: Vec<Line<'static>>, first: &[Span<'static>], rest: &[Span<'static>]) -> Vec<Line<'static>> {
    let prefixes = std::iter::once(first).chain(std::iter::repeat(rest));
    rows.into_iter()
        .zip(prefixes)
        .map(|(row, prefix)| Line { spans: [prefix, &row.spans].concat(), ..row })
        .collect()
}

/// Wraps `text` beside `label`, with later rows indented to match.
pub fn labelled(label: Span<'static>, text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let indent = crate::text::width(&crate::text::safe(label.content.as_bytes()));
    let mut rows = self::text(text, style, width.saturating_sub(indent));
    if rows.is_empty() {
        rows.push(Line::default());
    }
    hang(rows, &[label], &[Span::raw(" ".repeat(indent))])
}

/// How many pieces go on the next row.
fn break_at(pieces: &[Piece<'_>], width: usize) -> usize {
    let mut used = 0;
    let Some(overflow) = pieces.iter().position(|piece| {
        used += piece.width;
        used > width
    }) else {
        return pieces.len();
    };
    let indent = pieces[..overflow].iter().take_while(|piece| piece.text == " ").count();
    // Wide scripts have no spaces, and may break anywhere.
    let may_break =
        |&at: &usize| pieces[at].text == " " || pieces[at].width == 2 && !pieces[at].text.is_ascii();
    (indent + 1..=overflow).rev().find(may_break).unwrap_or(overflow.max(1))
}

fn joined(pieces: &[Piece<'_>]) -> Line<'static> {
    let span = |run: &[Piece<'_>]| {
        Span::styled(run.iter().map(|piece| &*piece.text).collect::<String>(), run[0].style)
    };
    pieces.chunk_by(|one, next| one.style == next.style).map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(input: &str, width: usize) -> Vec<String> {
        text(input, Style::new(), width).iter().map(Line::to_string).collect()
    }

    #[test]
    fn rows_break_between_words_where_they_can() {
        assert_eq!(rows("one two three\n\n  abcdefghij", 7), ["one two", "three", "", "  abcde", "fghij"]);
        assert_eq!(rows("a 界界界\x07", 5), ["a 界", "界", "界^G"]);
    }

    #[test]
    fn nothing_is_lost_and_every_row_fits() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["a", "bc", " ", "界", "e\u{301}", "\x1b"];
        for _ in 0..2000 {
            let input: String = (0..random.usize(1..20)).map(|_| pieces[random.usize(..6)]).collect();
            let width = random.usize(..12);
            let rows = rows(&input, width);
            assert!(rows.iter().all(|row| crate::text::width(row) <= width.max(2)), "{input:?}");
            assert_eq!(rows.concat().replace(' ', ""), crate::text::safe(&input).replace(' ', ""));
        }
    }
}
