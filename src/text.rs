//! Text from agents, files and servers, made safe to show and measured in terminal cells.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::error::{Error, Result};

pub const TAB_STOP: usize = 4;

/// One grapheme as it is drawn.
#[derive(Debug, PartialEq, Eq)]
pub struct Glyph<'a> {
    /// Where it starts in the input, in bytes.
    pub at: usize,
    pub text: Cow<'a, str>,
    pub width: usize,
    /// It stands for something that a terminal would obey or hide.
    pub stand_in: bool,
}

/// Walks one line. Control, bidi and zero-width characters and invalid UTF-8 become visible
/// stand-ins, and tabs reach the next tab stop. All foreign text that we show passes through here.
pub fn glyphs<'a>(line: &'a [u8], mut emit: impl FnMut(Glyph<'a>)) {
    let (mut at, mut column) = (0, 0);
    let mut push = |length: usize, text: Cow<'a, str>, stand_in: bool| {
        let text = if text == "\t" { Cow::Borrowed(&"    "[column % TAB_STOP..]) } else { text };
        let width = if text.is_ascii() { text.len() } else { text.width() };
        emit(Glyph { at, text, width, stand_in });
        at += length;
        column += width;
    };
    for chunk in line.utf8_chunks() {
        let valid = chunk.valid();
        if is_plain(valid.as_bytes()) {
            (0..valid.len()).for_each(|n| push(1, Cow::Borrowed(&valid[n..=n]), false));
        } else {
            for grapheme in valid.graphemes(true) {
                if grapheme == "\t" || draws_as_itself(grapheme) {
                    push(grapheme.len(), Cow::Borrowed(grapheme), false);
                    continue;
                }
                for (n, c) in grapheme.char_indices() {
                    let shown = !is_hidden(c) && c.width().is_some_and(|cells| cells > 0);
                    let text = if shown {
                        Cow::Borrowed(&grapheme[n..n + c.len_utf8()])
                    } else {
                        stand_in(c).into()
                    };
                    push(c.len_utf8(), text, !shown);
                }
            }
        }
        for byte in chunk.invalid() {
            push(1, format!("\\x{byte:02X}").into(), true);
        }
    }
}

/// Printable ASCII: one byte is one cell, and nothing needs a stand-in.
pub fn is_plain(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| (b' '..=b'~').contains(byte))
}

fn draws_as_itself(grapheme: &str) -> bool {
    let mut chars = grapheme.chars();
    let Some(first) = chars.next().filter(|&c| !is_hidden(c) && c.width().is_some_and(|cells| cells > 0))
    else {
        return false;
    };
    // A joiner or an emoji selector belongs to an emoji; anywhere else it only hides a difference.
    let emoji = matches!(first, '\u{2190}'..='\u{2BFF}' | '\u{1F000}'..='\u{1FAFF}');
    !grapheme.ends_with('\u{200D}')
        && chars.all(|c| !is_hidden(c) || emoji && matches!(c, '\u{200D}' | '\u{FE0F}'))
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
            | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}'
            | '\u{FFF0}'..='\u{FFFB}' | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}

fn stand_in(c: char) -> String {
    match u8::try_from(c) {
        Ok(byte) if byte.is_ascii() => format!("^{}", char::from(byte ^ 0x40)),
        _ => format!("<U+{:04X}>", u32::from(c)),
    }
}

/// Foreign text as one safe line. A line break in it becomes a stand-in.
pub fn safe(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref();
    if is_plain(text) {
        return String::from_utf8_lossy(text).into_owned();
    }
    let mut shown = String::new();
    glyphs(text, |glyph| shown.push_str(&glyph.text));
    shown
}

/// Foreign text of several lines, each made safe.
pub fn safe_lines(text: &str) -> String {
    text.lines().map(safe).collect::<Vec<_>>().join("\n")
}

/// The cells that safe text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(UnicodeWidthStr::width).sum() }
}

/// Cuts the end off safe text that is wider than `cells`.
pub fn cut(text: &str, cells: usize) -> Cow<'_, str> {
    match cells {
        _ if width(text) <= cells => text.into(),
        0 => "".into(),
        _ => format!("{}…", &text[..bytes_within(text.graphemes(true), cells - 1)]).into(),
    }
}

/// Cuts the start off safe text that is wider than `cells`, so that a path keeps its base name.
pub fn cut_start(text: &str, cells: usize) -> Cow<'_, str> {
    match cells {
        _ if width(text) <= cells => text.into(),
        0 => "".into(),
        _ => format!("…{}", &text[text.len() - bytes_within(text.graphemes(true).rev(), cells - 1)..]).into(),
    }
}

/// Cuts the middle out of safe text that is wider than `cells`, since names often differ only at one end.
pub fn cut_middle(text: &str, cells: usize) -> Cow<'_, str> {
    if width(text) <= cells {
        return text.into();
    }
    let end = &text[text.len() - bytes_within(text.graphemes(true).rev(), cells / 2)..];
    format!("{}{end}", cut(text, cells - width(end))).into()
}

fn bytes_within<'a>(graphemes: impl Iterator<Item = &'a str>, cells: usize) -> usize {
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= cells
    };
    graphemes.take_while(fits).map(str::len).sum()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Reads a file as people save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let unreadable = |cause: String| Error::invalid(cause).hint("Save it as UTF-8.");
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks::<2>();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units)
            .ok()
            .filter(|_| rest.is_empty())
            .ok_or_else(|| unreadable("broken UTF-16".into()))
    };
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(unreadable("the text is UTF-32".into())),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => Ok(text.trim_start_matches('\u{FEFF}').to_owned()),
            Err(error) => {
                let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1;
                Err(unreadable(format!("line {line} is not UTF-8")))
            }
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_obey_or_hide_is_shown() {
        assert_eq!(safe("a\x1b[31mb\x08c\r\n"), "a^[[31mb^Hc^M^J");
        assert_eq!(safe("a\u{202E}b\u{200B}c\u{200D}d\u{9B}"), "a<U+202E>b<U+200B>c<U+200D>d<U+009B>");
        assert_eq!(safe(b"caf\xE9"), "caf\\xE9");
        assert_eq!(safe("\u{301}x"), "<U+0301>x");
    }

    #[test]
    fn ordinary_text_stays() {
        for text in ["界e\u{301}", "👩\u{200D}💻", "⚠\u{FE0F}"] {
            assert_eq!(safe(text), text);
        }
        assert_eq!(safe("\ta\tb"), "    a   b");
    }

    #[test]
    fn any_bytes_become_safe_and_fit_when_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces: [&[u8]; 8] = [
            b"a",
            b"\t",
            b"\x1b",
            b"\xff",
            "界".as_bytes(),
            "\u{301}".as_bytes(),
            "\u{200D}".as_bytes(),
            "👩".as_bytes(),
        ];
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..random.usize(..12)).flat_map(|_| pieces[random.usize(..8)]).copied().collect();
            let shown = safe(&bytes);
            assert!(!shown.chars().any(char::is_control), "{bytes:?}");
            let cells = random.usize(..12);
            assert!(
                [cut, cut_start, cut_middle].iter().all(|cut| width(&cut(&shown, cells)) <= cells),
                "{bytes:?}"
            );
        }
    }

    #[test]
    fn saved_forms_decode_alike() {
        let utf16: Vec<u8> = "\u{FEFF}[\"é\"]".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["[\"é\"]".as_bytes(), "\u{FEFF}[\"é\"]".as_bytes(), &utf16, &utf16[2..]] {
            assert_eq!(decode(bytes).unwrap(), "[\"é\"]");
        }
        assert_eq!(decode(b"a\ncaf\xE9").unwrap_err().cause, "line 2 is not UTF-8");
    }
}
