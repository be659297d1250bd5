//! Files in which only blank lines, trailing space and line ends can be layout.

use std::ops::Range;

use super::strings::heredoc_tag;
use super::token::{Gap, Kind, Tokens, find, is_blank, is_word, line_end, lines, skip};

/// What holds text over several lines in many languages. An empty end is the file's.
const BLOCKS: &[(&str, &str)] = &[
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("''\n", "''"),
    ("[[", "]]"),
    ("[=[", "]=]"),
    ("[==[", "]==]"),
    ("q{", "}"),
    ("<![CDATA[", "]]>"),
    ("<pre", "</pre"),
    ("<textarea", "</textarea"),
    ("\n__DATA__", ""),
    ("\n__END__", ""),
];

const QUOTES: &[(&str, &str)] = &[("\"", "\""), ("`", "`"), ("'", "'")];

/// Drops trailing space and blank lines, except in `strings`, on a `#!` line and after a continuation.
pub fn trimmed(tokens: &mut Tokens<'_>, strings: &[Range<usize>]) {
    let source = tokens.source;
    let mut continued = false;
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii_end();
        let continues = text.ends_with(b"\\") || text.ends_with(b" `");
        if line.start == 0 && text.starts_with(b"#!") {
            tokens.push(0..line_end(source, 0), Kind::Literal, Gap::Nothing);
        } else if continues || continued && text.is_empty() || holds(strings, line.end - 1) {
            tokens.push_literal(line, Gap::Nothing, false);
        } else {
            tokens.push_trimmed(line, Kind::Literal, Gap::Nothing);
        }
        continued = continues;
    }
}

/// As for an unknown language, but it matters whether a line has a blank one before it.
pub fn paragraphs(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    trimmed(tokens, &likely_strings(source));
    for token in tokens.list.iter_mut().skip(1).filter(|token| !token.text.trim_ascii().is_empty()) {
        let space = source[..token.at].iter().rev().take_while(|&&byte| is_blank(byte));
        if space.filter(|&&byte| byte == b'\n').nth(1).is_some() {
            token.gap = Gap::Break;
        }
    }
}

/// Drops only blank lines, except after a backslash, in a `define` and in what may be a string.
pub fn recipes(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    let strings = likely_strings(source);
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
            tokens.push(line.start..line_end(source, line.start), Kind::Literal, Gap::Nothing);
        }
        continued = text.ends_with(b"\\");
        defines += usize::from(text.split(|&byte| is_blank(byte)).take(2).any(|word| word == b"define"));
        defines = defines.saturating_sub(usize::from(text.starts_with(b"endef")));
    }
}

fn holds(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
}

/// What looks like a string or a heredoc, in order. A wrong guess costs only a needless gap.
pub fn likely_strings(source: &[u8]) -> Vec<Range<usize>> {
    // A stray quote can hide the start of a block, so blocks are also looked for alone.
    let mut found = scan(source, BLOCKS);
    let (quoted, blocks): (Vec<_>, Vec<_>) = scan(source, &[BLOCKS, QUOTES].concat())
        .into_iter()
        .filter(|range| source[range.clone()].contains(&b'\n'))
        .partition(
            |range| matches!(source[range.start..], [mark @ (b'"' | b'`' | b'\''), next, ..] if next != mark),
        );
    found.extend(blocks);
    // It also swaps inside and outside, so all between two quotes that span lines is in doubt.
    found.extend(quoted.first().zip(quoted.last()).map(|(first, last)| first.start..last.end));
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = kept.end.max(if overlaps { next.end } else { 0 });
        overlaps
    });
    found
}

fn scan(source: &[u8], marks: &[(&str, &str)]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(rest) = source.get(at..).filter(|rest| !rest.is_empty()) {
        let end = match rest {
            [b'\\', ..] => {
                at += 2;
                continue;
            }
            // An apostrophe.
            [b'\'', next, ..] if *next != b'\'' && source[..at].last().is_some_and(|&byte| is_word(byte)) => {
                None
            }
            [b'<', b'<', ..] => heredoc_end(source, at + 2),
            _ => marks
                .iter()
                .find(|(open, _)| rest.starts_with(open.as_bytes()))
                .map(|(open, close)| closing(source, at + open.len(), close.as_bytes())),
        };
        found.extend(end.map(|end| at..end));
        at = end.unwrap_or(at + 1);
    }
    found
}

/// With a space before its tag, `<<` may be a shift, which is seldom by something quoted or at a line's end.
fn heredoc_end(source: &[u8], from: usize) -> Option<usize> {
    let start = skip(source, from, |byte| b"-~ ".contains(&byte));
    let (tag, end) = heredoc_tag(source, start)?;
    let line = line_end(source, end);
    let is_plain = source[from..start].contains(&b' ') && is_word(source[start]);
    let goes_on = !matches!(source[end..line].trim_ascii_start(), [] | [b'>' | b'|', ..]);
    if is_plain && goes_on {
        return None;
    }
    let last = lines(source, line..source.len()).find(|line| source[line.clone()].trim_ascii() == tag);
    Some(last.map_or(source.len(), |line| line.end - 1))
}

fn closing(source: &[u8], mut from: usize, close: &[u8]) -> usize {
    while let Some(end) = find(source, from, close).filter(|_| !close.is_empty()) {
        if source[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return end + close.len();
        }
        from = end + 1;
    }
    source.len()
}
