//! YAML's `[a, b]` and `{a: b}`, which may be re-wrapped as JSON may.

use super::token::{Kind, Spacing, Token, is_blank, skip};

/// The tokens of the collection at `start`, whose lines must reach `margin`. `None` unless it is a simple one.
pub fn lex(source: &[u8], start: usize, margin: usize) -> Option<Vec<Token<'_>>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        let first = *source.get(at)?;
        let last = tokens.last().copied();
        let after_value = last.is_some_and(|last| last.kind == Kind::Literal || last.is("] }"));
        let (end, kind) = match first {
            b'[' | b'{' | b']' | b'}' | b',' => (at + 1, Kind::Symbol),
            b':' if after_value => (at + 1, Kind::Symbol),
            _ => (scalar_end(source, at)?, Kind::Literal),
        };
        let token = Token { at, text: &source[at..end], kind, spacing: Spacing::Nothing, optional: false };
        let starts_value = kind == Kind::Literal || token.is("[ {");
        let is_template = token.is("{") && last.is_some_and(|last| last.is("{"));
        (!(starts_value && after_value || is_template)).then_some(())?;
        if let (b']' | b'}', [.., item, comma]) = (first, &mut tokens[..]) {
            comma.optional = comma.is(",") && !item.is(", [ {");
        }
        tokens.push(token);
        depth = (depth + usize::from(token.is("[ {"))).checked_sub(usize::from(token.is("] }")))?;
        if depth == 0 {
            return Some(tokens);
        }
        at = skip(source, end, |byte| is_blank(byte) && byte != b'\t');
        if let Some(column) = source[end..at].iter().rev().position(|&byte| byte == b'\n') {
            let next = *source.get(at)?;
            (column + usize::from(b"]}".contains(&next)) >= margin && next != b':').then_some(())?;
        }
    }
}

/// Where a scalar ends, if it is on one line.
fn scalar_end(source: &[u8], start: usize) -> Option<usize> {
    let first = *source.get(start)?;
    if b"\"'".contains(&first) {
        let end = quote_end(source, start)?;
        return (!source[start..end].contains(&b'\n')).then_some(end);
    }
    let stop = (start..source.len()).find(|&at| match source[at..] {
        [b':', next, ..] => is_blank(next),
        _ => b",[]{}\n".contains(&source[at]),
    })?;
    let text = source[start..stop].trim_ascii_end();
    let is_plain = !b"?:&!|>%@`\t".contains(&first)
        && !text.iter().any(|byte| b"#\"'".contains(byte))
        && !matches!(text, [] | [b'-'] | [b'-', b' ' | b'-', ..] | [b'.', b'.', b'.', ..] | [.., b':']);
    is_plain.then_some(start + text.len())
}

/// The end of the quoted scalar that starts at `at`, if one does.
pub fn quote_end(source: &[u8], at: usize) -> Option<usize> {
    let mark = *source.get(at).filter(|mark| b"\"'".contains(mark))?;
    let mut end = at + 1;
    while let Some(&byte) = source.get(end) {
        if mark == b'"' && byte == b'\\' || mark == b'\'' && source[end..].starts_with(b"''") {
            end += 1;
        } else if byte == mark {
            return Some(end + 1);
        }
        end += 1;
    }
    Some(source.len())
}
