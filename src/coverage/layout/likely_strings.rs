//! Guesses where a file in an unknown language has strings. A wrong guess costs only a needless gap.

use std::ops::Range;

use super::strings::{heredoc_tag, partner};
use super::token::{find, is_among, is_blank, is_word, line_end, lines, skip};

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

const WIDE_QUOTES: &[(&str, &str)] = &[("«", "»"), ("“", "”"), ("「", "」")];

const QUOTES: &[(&str, &str)] = &[("\"", "\""), ("`", "`"), ("'", "'")];

/// What looks like a string or a heredoc, in order.
pub fn find_all(source: &[u8], is_ini: bool) -> Vec<Range<usize>> {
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
    found.extend(with_odd_quotes(source));
    found.extend(indented_values(source, is_ini));
    found.extend(payload(source));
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
    while let Some(end) = find(source, from, close) {
        if source[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return end + close.len();
        }
        from = end + 1;
    }
    source.len()
}

/// Strings whose writer picks the quotes. Each is looked for alone, so that a wrong guess hides no other.
fn with_odd_quotes(source: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    // Looking again inside what was found is bounded, to keep this linear.
    let mut budget = source.len() * 16;
    for (at, _) in source.iter().enumerate().filter(|(_, byte)| b"/([{<|!~#^$\xC2\xE2\xE3".contains(byte)) {
        let Some(end) = odd_quote_end(source, at) else { continue };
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

fn odd_quote_end(source: &[u8], at: usize) -> Option<usize> {
    let (before, rest) = source.split_at(at);
    let word = before.iter().rev().take(8).take_while(|&&byte| is_word(byte)).count();
    let (ahead, prefix) = before.split_at(at - word);
    let sigil = ahead.last().copied().unwrap_or(b' ');
    let tag = &rest[1..skip(rest, 1, |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
    let after_tag = rest.get(1 + tag.len()).copied();
    let until = |close: &[u8]| Some(closing(source, at + tag.len() + 2, close));
    match rest {
        [b'$', b'/', ..] => Some(closing(source, at + 2, b"/$")),
        // PostgreSQL's, if it is closed.
        [b'$', ..]
            if after_tag == Some(b'$')
                && prefix.is_empty()
                && !is_among(&before[at.saturating_sub(1)..], "$") =>
        {
            find(source, at + tag.len() + 2, &rest[..tag.len() + 2]).or(Some(line_end(source, at)))
        }
        [b'$', ..] => None,
        // OCaml's, Haskell's and Lua's.
        [b'{', ..] if after_tag == Some(b'|') => until(&[b"|", tag, b"}"].concat()),
        [b'[', ..] if after_tag == Some(b'|') => until(b"|]"),
        [b'[', b'=', ..] => {
            let level = &rest[1..skip(rest, 1, |byte| byte == b'=')];
            (rest.get(1 + level.len()) == Some(&b'['))
                .then(|| closing(source, at, &[b"]", level, b"]"].concat()))
        }
        [0x80..=0xFF, ..] => {
            let (_, close) = WIDE_QUOTES.iter().find(|(open, _)| rest.starts_with(open.as_bytes()))?;
            Some(closing(source, at, close.as_bytes()))
        }
        // Perl's `q(…)`, Crystal's `%q(…)` and Elixir's `~s(…)`.
        _ if is_among(prefix, "q qq qw qr qx Q m") && !b"$@.-/".contains(&sigil)
            || sigil == b'%' && prefix.len() <= 1 && b"([{<|".contains(&rest[0])
            || sigil == b'~' && prefix.len() == 1 =>
        {
            Some(delimited(source, at))
        }
        _ if is_among(prefix, "s tr y") && is_blank(sigil) && b"/{|!#".contains(&rest[0]) => {
            let pattern = delimited(source, at);
            Some(delimited(
                source,
                if rest[0] == b'{' { skip(source, pattern, is_blank) } else { pattern - 1 },
            ))
        }
        [b'(' | b'{' | b'[' | b'/', ..]
            if [b" q ", b"qq ", b"qw "].iter().any(|word| before.ends_with(*word)) =>
        {
            Some(delimited(source, at))
        }
        [b'/', b'/', b'/', b'\r' | b'\n', ..] if before.ends_with(b"= ") => {
            Some(closing(source, at + 3, b"///"))
        }
        [b'/', next, ..] if !b"/*>".contains(next) && expects_operand(before) => {
            Some(closing(source, at + 1, b"/"))
        }
        _ => None,
    }
}

/// Whether a `/` after `before` cannot be a division, part of a path or the end of a comment.
fn expects_operand(before: &[u8]) -> bool {
    let code = before.trim_ascii_end();
    let word = code.iter().rev().take(8).take_while(|&&byte| is_word(byte)).count();
    code.last().is_none_or(|last| b"=([{,;:~+?&|".contains(last))
        || code.ends_with(b"->")
        || code.ends_with(b"<<")
        || code.len() < before.len()
            && is_among(&code[code.len() - word..], "return case in assert if split when")
}

/// The end of what the mark at `open` starts. Brackets nest.
fn delimited(source: &[u8], open: usize) -> usize {
    let Some(&mark) = source.get(open) else { return source.len() };
    let (mut at, mut unclosed) = (open + 1, 1);
    while let Some(&byte) = source.get(at).filter(|_| unclosed > 0) {
        match byte {
            b'\\' => at += 1,
            _ if byte == partner(mark) => unclosed -= 1,
            _ if byte == mark => unclosed += 1,
            _ => {}
        }
        at += 1;
    }
    at.min(source.len())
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
fn payload(source: &[u8]) -> Option<Range<usize>> {
    let marks = ["__END__", "__DATA__", "__halt_compiler", "__HALT_COMPILER", "\nexit\n", "\nexit 0\n"];
    marks
        .iter()
        .filter_map(|mark| find(source, 0, mark.as_bytes()))
        .min()
        .map(|start| start + 1..source.len())
}
