//! Guesses where a file in an unknown language has strings. A wrong guess costs only a needless gap.

use std::ops::Range;

use super::custom_quotes::{self, closing};
use super::format::Format;
use super::strings::heredoc_tag;
use super::token::{find, is_blank, is_word, line_end, lines, skip};

/// What holds text over several lines in many languages.
const BLOCKS: &[(&str, &str)] = &[
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("''\n", "''"),
    ("[[", "]]"),
    ("<![CDATA[", "]]>"),
    ("<pre", "</pre"),
    ("<textarea", "</textarea"),
];

const QUOTES: &[(&str, &str)] = &[("\"", "\""), ("`", "`"), ("'", "'")];

/// What looks like a string or a heredoc, in order.
pub fn find_all(source: &[u8], format: Format) -> Vec<Range<usize>> {
    // A stray quote can hide the start of a block, so blocks are also looked for alone.
    let mut found = scan(source, BLOCKS);
    let (quoted, blocks): (Vec<_>, Vec<_>) = scan(source, &[BLOCKS, QUOTES].concat())
        .into_iter()
        .filter(|range| source[range.clone()].contains(&b'\n'))
        .partition(
            |range| matches!(source[range.start..], [mark @ (b'"' | b'`' | b'\''), next, ..] if next != mark),
        );
    found.extend(blocks);
    // A stray quote also swaps string and code, so all between two multi-line strings counts as a string.
    found.extend(quoted.first().zip(quoted.last()).map(|(first, last)| first.start..last.end));
    // One line may start several heredocs.
    found.extend(each_alone(source, memchr::memmem::find_iter(source, b"<<").map(|at| at + 2), heredoc_end));
    if format == Format::Unknown {
        found.extend(each_alone(source, custom_quotes::candidates(source), custom_quotes::end));
    }
    found.extend(indented_values(source, format == Format::Ini));
    found.extend(trailing_data(source));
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
    Some(last.map_or(source.len(), |line| line.end))
}

/// What `end_of` finds at each of `marks` and spans lines. Each is tried alone, so that a wrong guess hides no other.
fn each_alone(
    source: &[u8],
    marks: impl Iterator<Item = usize>,
    end_of: fn(&[u8], usize) -> Option<usize>,
) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // Looking again inside what was found is bounded, to keep this linear.
    let mut budget = source.len() * 16;
    for (at, end) in marks.filter_map(|at| Some((at, end_of(source, at)?))) {
        let Some(left) = budget.checked_sub(end - at) else {
            found.push(at..source.len());
            break;
        };
        budget = left;
        if source[at..end].contains(&b'\n') {
            found.push(at..end);
        }
    }
    found
}

/// Values that go on over the lines that are indented below their key: any in INI, and YAML's `key: |`.
fn indented_values(source: &[u8], mut is_ini: bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    // The indentation of the key, and where its line's text ends.
    let mut key: Option<(usize, usize)> = None;
    for line in lines(source, 0..source.len()) {
        let text = source[line.clone()].trim_ascii();
        let indent = skip(&source[..line.end], line.start, is_blank) - line.start;
        match (text, key) {
            ([], _) => {}
            ([b'#' | b';', ..], _) if is_ini => {}
            (_, Some((margin, start))) if indent > margin => found.push(start..line.end),
            ([b'[', .., b']'], _) => (is_ini, key) = (is_ini || indent == 0, None),
            _ => {
                let is_block = [": |", ": |-", ": |+", ": >", ": >-", ": >+", "- |", "- >"]
                    .iter()
                    .any(|end| text.ends_with(end.as_bytes()));
                let is_key = is_block || is_ini && memchr::memchr2(b'=', b':', text).is_some();
                key = is_key.then_some((indent, line.end));
            }
        }
    }
    found
}

/// All from Perl's `__END__` or `__DATA__` on, and the like.
fn trailing_data(source: &[u8]) -> Option<Range<usize>> {
    let marks = ["__END__", "__DATA__", "__halt_compiler", "__HALT_COMPILER", "\nexit\n", "\nexit 0\n"];
    marks
        .iter()
        .filter_map(|mark| find(source, 0, mark.as_bytes()))
        .min()
        .map(|start| start + 1..source.len())
}
