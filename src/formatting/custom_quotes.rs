//! Strings with custom delimiters, such as Perl's `q(…)`, in a file whose language is unknown.

use super::strings::closer_of;
use super::token::{find, is_among, is_blank, is_word, line_end, skip};

const WIDE_QUOTES: &[(&str, &str)] = &[("«", "»"), ("“", "”"), ("「", "」")];

/// The offsets at which such a string may start.
pub fn candidates(source: &[u8]) -> impl Iterator<Item = usize> {
    let may_open = |at: &usize| match source[*at] {
        b'/' | b'(' | b'[' | b'{' | b'<' | b'|' | b'!' | b'#' | b'$' | b'=' | 0xC2 | 0xE2 | 0xE3 => true,
        byte => byte.is_ascii_punctuation() && source[..*at].ends_with(b"q"),
    };
    (0..source.len()).filter(may_open)
}

/// Where the string that starts at `at` ends, if one does.
pub fn end(source: &[u8], at: usize) -> Option<usize> {
    fenced_end(source, at).or_else(|| prefixed_end(source, at)).or_else(|| slashy_end(source, at))
}

/// Groovy's `$/…/$`, Postgres's `$a$…$a$`, OCaml's `{a|…|a}`, Haskell's `[a|…|]`, Lua's `[=[…]=]` and Perl's formats.
fn fenced_end(source: &[u8], at: usize) -> Option<usize> {
    let (before, rest) = source.split_at(at);
    let tag = &rest[1..skip(rest, 1, |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
    let until = |close: &[u8]| Some(closing(source, at + tag.len() + 2, close));
    match (rest, rest.get(1 + tag.len())) {
        ([b'$', b'/', ..], _) => until(b"/$"),
        ([b'$', ..], Some(b'$')) if before.last().is_none_or(|&byte| is_blank(byte) || byte == b'(') => {
            until(&rest[..tag.len() + 2])
        }
        ([b'{', ..], Some(b'|')) => until(&[b"|", tag, b"}"].concat()),
        ([b'[', ..], Some(b'|')) => until(b"|]"),
        ([b'[', b'=', ..], _) => {
            let level = &rest[1..skip(rest, 1, |byte| byte == b'=')];
            (rest.get(1 + level.len()) == Some(&b'[')).then(|| until(&[b"]", level, b"]"].concat()))?
        }
        ([b'=', b'\r' | b'\n', ..], _) => {
            before.rsplit(|&byte| byte == b'\n').next()?.starts_with(b"format ").then_some(())?;
            Some(find(source, at, b"\n.\n").map_or(source.len(), |dot| line_end(source, dot + 1) + 1))
        }
        ([0x80..=0xFF, ..], _) => {
            let (_, close) = WIDE_QUOTES.iter().find(|(open, _)| rest.starts_with(open.as_bytes()))?;
            Some(closing(source, at, close.as_bytes()))
        }
        _ => None,
    }
}

/// Perl's `q(…)` and `s/…/…/`, Crystal's `%q(…)` and Elixir's `~s(…)`.
fn prefixed_end(source: &[u8], at: usize) -> Option<usize> {
    let mark = source[at];
    let is_bracket = b"([{<".contains(&mark);
    let is_usual = is_bracket || b"/|!#".contains(&mark);
    let (ahead, prefix) = last_word(&source[..at]);
    let sigil = ahead.last().copied().unwrap_or(b' ');
    let is_operator = !b"$@.-/?&".contains(&sigil);
    let after_space = || is_usual && is_among(last_word(source[..at].trim_ascii_end()).1, "q qq qw qr");
    if is_operator && is_among(prefix, "s tr y") && is_usual && is_blank(sigil) {
        let pattern = delimited(source, at);
        let next = skip(source, pattern, is_blank);
        let has_second = source.get(next).is_some_and(|byte| b"([{</".contains(byte));
        return if is_bracket {
            has_second.then(|| delimited(source, next)).or(Some(pattern))
        } else {
            Some(delimited(source, pattern - 1))
        };
    }
    let opens = is_operator
        && (is_among(prefix, "q qq") && mark.is_ascii() && mark != b'_'
            || is_usual && is_among(prefix, "qw qr qx Q m"))
        || sigil == b'%' && prefix.len() <= 1 && (is_bracket || mark == b'|')
        || sigil == b'~' && prefix.len() == 1 && is_usual
        || prefix.is_empty() && after_space();
    opens.then(|| delimited(source, at))
}

/// Groovy's `/…/` and CoffeeScript's `///…///`.
fn slashy_end(source: &[u8], at: usize) -> Option<usize> {
    let (before, rest) = source.split_at(at);
    match rest {
        [b'/', b'/', b'/', ..] if before.ends_with(b"= ") => Some(closing(source, at + 3, b"///")),
        [b'/', next, ..] if !b"/*>".contains(next) && expects_operand(before) => {
            Some(closing(source, at + 1, b"/"))
        }
        _ => None,
    }
}

/// Splits `text` before the word that it ends with, which may be empty. No word of interest is long.
fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.len() - text.iter().rev().take(8).take_while(|&&byte| is_word(byte)).count())
}

/// Whether a `/` after `before` cannot be a division, part of a path or the end of a comment.
fn expects_operand(before: &[u8]) -> bool {
    let code = before.trim_ascii_end();

    code.last().is_none_or(|last| b"=([{,;:~+?&|".contains(last))
        || code.ends_with(b"!") && !code.ends_with(b"#!")
        || code.ends_with(b"->")
        || code.ends_with(b"<<")
        || code.len() < before.len()
            && is_among(
                last_word(code).1,
                "return case when in assert if unless while until and or not split grep",
            )
}

/// The end of what the mark at `open` starts. Brackets nest.
fn delimited(source: &[u8], open: usize) -> usize {
    let Some(&mark) = source.get(open) else { return source.len() };
    let (mut at, mut unclosed) = (open + 1, 1);
    while let Some(&byte) = source.get(at).filter(|_| unclosed > 0) {
        match byte {
            b'\\' => at += 1,
            _ if byte == closer_of(mark) => unclosed -= 1,
            _ if byte == mark => unclosed += 1,
            _ => {}
        }
        at += 1;
    }
    at.min(source.len())
}

/// Just past the first `close` that no backslash escapes.
pub fn closing(source: &[u8], mut from: usize, close: &[u8]) -> usize {
    while let Some(end) = find(source, from, close) {
        if source[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return end + close.len();
        }
        from = end + 1;
    }
    source.len()
}
