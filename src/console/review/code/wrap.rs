//! Breaks a line of code into rows, by grapheme and cell.

use std::ops::Range;

use crate::text;

/// How far back from a row's end a space is still a better place to break than the end itself.
const BREAK_REACH: usize = 24;

/// The part of a wrapped line that is on one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub bytes: Range<usize>,
    /// Blank cells before it: continuation rows are indented.
    pub indent: usize,
}

/// A line without its newline. A carriage return stays visible, unless every line has one.
pub fn content(line: &[u8], crlf: bool) -> &[u8] {
    match line {
        [rest @ .., b'\r', b'\n'] if crlf => rest,
        [rest @ .., b'\n'] => rest,
        _ => line,
    }
}

/// The rows of a line: at least one, and together every byte of it.
pub fn wrap(line: &[u8], width: usize) -> Vec<Part> {
    if line.len() <= width && text::is_plain(line) {
        return vec![Part { bytes: 0..line.len(), indent: 0 }];
    }
    let mut glyphs: Vec<(usize, usize)> = Vec::new();
    text::glyphs(line, |glyph| glyphs.push((glyph.at, glyph.width)));
    let blank = |at: usize| matches!(line.get(at), Some(b' ' | b'\t'));
    let margin: usize = glyphs.iter().take_while(|&&(at, _)| blank(at)).map(|&(_, cells)| cells).sum();
    let offset = |index: usize| glyphs.get(index).map_or(line.len(), |&(at, _)| at);

    let (mut parts, mut first) = (Vec::new(), 0);
    while first < glyphs.len() {
        let indent = if first == 0 { 0 } else { (margin + 2).min(width / 4) };
        let (mut end, mut column, mut after_space) = (first, 0, None);
        while let Some(&(at, cells)) = glyphs.get(end) {
            // Each row is drawn by itself, so its tab stops count from its own start.
            column += if line[at] == b'\t' { text::TAB_STOP - column % text::TAB_STOP } else { cells };
            if indent + column > width && end > first {
                end = after_space.unwrap_or(end);
                break;
            }
            end += 1;
            if blank(at) && indent + column + BREAK_REACH.min(width / 3) >= width {
                after_space = Some(end);
            }
        }
        parts.push(Part { bytes: offset(first)..offset(end), indent });
        first = end;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(line: &[u8], width: usize) -> Vec<String> {
        let row = |part: Part| " ".repeat(part.indent) + &text::safe(&line[part.bytes]);
        wrap(line, width).into_iter().map(row).collect()
    }

    #[test]
    fn a_long_line_breaks_at_a_space_and_hangs_under_its_start() {
        assert_eq!(rows(b"  let total = price * quantity;", 24), ["  let total = price * ", "    quantity;"]);
        assert_eq!(rows(b"", 24), [""]);
    }

    #[test]
    fn a_carriage_return_shows_unless_the_whole_file_has_them() {
        assert_eq!(rows(content(b"g\r\n", false), 20), ["g^M"]);
        assert_eq!(rows(content(b"g\r\n", true), 20), ["g"]);
    }

    #[test]
    fn any_line_fits_any_width_and_loses_nothing() {
        let mut random = fastrand::Rng::with_seed(4);
        let pieces =
            ["a", " ", "\t", "界", "e\u{301}", "\x1b", "\u{202E}", "👩\u{200D}💻"].map(str::as_bytes);
        for _ in 0..1000 {
            let pick = |_| pieces.get(random.usize(..9)).copied().unwrap_or(b"\xE9");
            let line: Vec<u8> = (0..40).flat_map(pick).copied().collect();
            let width = random.usize(..40);
            let joined: Vec<u8> =
                wrap(&line, width).into_iter().flat_map(|part| &line[part.bytes]).copied().collect();
            assert_eq!(joined, line);
            assert!(width < 12 || rows(&line, width).iter().all(|row| text::width(row) <= width), "{line:?}");
        }
    }
}
