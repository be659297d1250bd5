//! Files in which only blank lines, trailing space and line ends can be layout.

use std::ops::Range;

use super::format::Format;
use super::likely_strings;
use super::token::{Kind, Spacing, Tokens, is_blank, line_end, lines};

/// Drops trailing space and blank lines, except in `strings`, on a `#!` line and after a continuation.
pub fn trimmed(tokens: &mut Tokens<'_>, strings: &[Range<usize>]) {
    let source = tokens.source;
    let mut continued = false;
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii_end();
        let continues = text.ends_with(b"\\") || text.ends_with(b" `");
        if line.start == 0 && text.starts_with(b"#!") {
            tokens.push(0..line_end(source, 0), Kind::Literal, Spacing::Nothing);
        } else if holds(strings, line.end - 1) {
            tokens.push_literal(line, Spacing::Nothing, true);
        } else if continues || continued && text.is_empty() || ends_in_data(&source[line.clone()]) {
            tokens.push_literal(line, Spacing::Nothing, false);
        } else {
            tokens.push_trimmed(line, Kind::Literal, Spacing::Nothing);
        }
        continued = continues;
    }
}

/// A row whose last field is empty, or a line of one of Zig's strings, which have no closing quote.
fn ends_in_data(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    text.starts_with(b"\\\\") || text.contains(&b'\t') && line[line.trim_ascii_end().len()..].contains(&b'\t')
}

/// Drops blank lines, line ends and trailing spaces that no backslash keeps. A tab is part of a pattern.
pub fn patterns(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    for line in lines(source, 0..source.len()) {
        let text = &source[line.clone()];
        let optional = text.iter().rev().take_while(|byte| b" \r\n".contains(byte)).count();
        let end = line.end - optional;
        if end > line.start {
            let escaped = source[end - 1] == b'\\' && source.get(end) == Some(&b' ');
            tokens.push(line.start..end + usize::from(escaped), Kind::Literal, Spacing::Nothing);
        }
    }
}

/// As for an unknown language, but it matters whether a line has a blank one before it.
pub fn paragraphs(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    trimmed(tokens, &likely_strings::find_all(source, Format::Paragraphs));
    for token in tokens.list.iter_mut().skip(1).filter(|token| !token.text.trim_ascii().is_empty()) {
        let space = source[..token.at].iter().rev().take_while(|&&byte| is_blank(byte));
        if space.filter(|&&byte| byte == b'\n').nth(1).is_some() {
            token.spacing = Spacing::Break;
        }
    }
}

/// Drops only blank lines, except after a backslash, in a `define` and in what may be a string.
pub fn recipes(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    let strings = likely_strings::find_all(source, Format::Recipes);
    let (mut continued, mut defines) = (false, 0_usize);
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii();
        // To `make`, a lone tab is a recipe.
        if !text.is_empty()
            || source[line.start] == b'\t'
            || continued
            || defines > 0
            || holds(&strings, line.start)
        {
            tokens.push(line.start..line_end(source, line.start), Kind::Literal, Spacing::Nothing);
        }
        continued = text.ends_with(b"\\");
        defines += usize::from(text.split(|&byte| is_blank(byte)).take(2).any(|word| word == b"define"));
        defines = defines.saturating_sub(usize::from(text.starts_with(b"endef")));
    }
}

fn holds(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
}
