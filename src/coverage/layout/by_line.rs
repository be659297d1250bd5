//! Files in which only blank lines, trailing space and line ends can be layout.

use std::ops::Range;

use super::strings::heredoc_tag;
use super::token::{Gap, Kind, Tokens, find, is_blank, line_end, lines};

/// What holds text over several lines in many languages.
const QUOTES: &[(&str, &str)] = &[
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("\"", "\""),
    ("`", "`"),
    ("[[", "]]"),
    ("[=[", "]=]"),
    ("<![CDATA[", "]]>"),
    ("<pre", "</pre"),
    ("<textarea", "</textarea"),
];

/// Drops trailing space and blank lines, except in `strings`, on a `#!` line and after a backslash.
pub fn trimmed(tokens: &mut Tokens<'_>, strings: &[Range<usize>]) {
    let source = tokens.source;
    let mut continued = false;
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii_end();
        let continues = text.ends_with(b"\\");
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

/// Drops only blank lines, except after a backslash, in a `define` and in what may be a string.
pub fn recipes(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    let strings = likely_strings(source);
    let (mut continued, mut defines) = (false, 0_usize);
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii();
        if !text.is_empty() || continued || defines > 0 || holds(&strings, line.start) {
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
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(rest) = source.get(at..).filter(|rest| !rest.is_empty()) {
        let end = match rest {
            [b'\\', ..] => {
                at += 2;
                continue;
            }
            [b'<', b'<', ..] => heredoc_tag(source, at + 2).map(|(tag, end)| {
                let mut body = lines(source, line_end(source, end)..source.len());
                body.find(|line| source[line.clone()].trim_ascii() == tag)
                    .map_or(source.len(), |line| line.end - 1)
            }),
            _ => QUOTES.iter().find(|(open, _)| rest.starts_with(open.as_bytes())).map(|(open, close)| {
                let mut from = at + open.len();
                while let Some(end) = find(source, from, close.as_bytes()) {
                    if source[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                        return end + close.len();
                    }
                    from = end + 1;
                }
                source.len()
            }),
        };
        found.extend(end.map(|end| at..end));
        at = end.unwrap_or(at + 1);
    }
    found
}
