//! YAML: indentation counts, and so does every byte of a value that goes on over several lines.

use std::ops::Range;

use super::token::{Gap, Kind, Tokens, is_blank, lines, skip};

pub fn lex(tokens: &mut Tokens<'_>) {
    let source = tokens.source;
    let all: Vec<Range<usize>> = lines(source, 0..source.len()).collect();
    let indent = |line: &Range<usize>| skip(source, line.start, |byte| byte == b' ') - line.start;
    let is_empty = |line: &Range<usize>| source[line.clone()].iter().all(|&byte| is_blank(byte));
    let is_template_tag =
        |line: &Range<usize>| matches!(source[line.start + indent(line)..], [b'{', b'{' | b'%', ..]);
    // The column that a line must reach to belong to the last key or dash.
    let mut margin = 0;
    let mut rest = &all[..];
    while let [line, after @ ..] = rest {
        rest = after;
        let text = &source[..line.end];
        let mut at = line.start + indent(line);
        if is_empty(line) || text.get(at) == Some(&b'#') {
            tokens.push_trimmed(line.clone(), Kind::Comment, Gap::Nothing);
            continue;
        }
        if text[line.start..].starts_with(b"---") {
            (margin, at) = (0, skip(text, at + 3, is_blank));
        }
        while matches!(text[at..], [b'-' | b'?' | b':', space, ..] if is_blank(space)) {
            (margin, at) = (at - line.start + 1, skip(text, at + 1, is_blank));
        }
        let mut head = at;
        if let Some(colon) = key_end(text, at) {
            (margin, head, at) = (at - line.start + 1, colon + 1, skip(text, colon + 1, is_blank));
        }
        let value = at;
        while matches!(text.get(at), Some(b'&' | b'!')) {
            at = skip(text, skip(text, at, |byte| !is_blank(byte)), is_blank);
        }
        let is_block = matches!(text.get(at), Some(b'|' | b'>'));
        let mut length = 0;
        if text.get(at).is_some_and(|&byte| byte != b'#') {
            let closed = quote_end(source, at).unwrap_or(0);
            length = after
                .iter()
                .take_while(|next| {
                    next.start < closed
                        || is_empty(next)
                        || indent(next) >= margin
                        || is_block && is_template_tag(next)
                })
                .count();
            // Blank lines after a value are not part of it, unless `|+` keeps them or they hold spaces.
            let keeps = is_block && text[at..].iter().take(3).any(|&byte| byte == b'+');
            let is_spare = |next: &&Range<usize>| {
                is_empty(next) && !keeps && !(is_block && indent(next) >= margin.max(1))
            };
            length -= after[..length].iter().rev().take_while(is_spare).count();
        }
        if length == 0 && head > line.start && value == line.end {
            tokens.push_trimmed(line.clone(), Kind::Word, Gap::Nothing);
            continue;
        }
        tokens.push(line.start..head, Kind::Word, Gap::Nothing);
        if is_block || length == 0 {
            tokens.push_trimmed(value..line.end, Kind::Word, Gap::Nothing);
        } else {
            tokens.push_literal(value..line.end, Gap::Nothing, false);
        }
        for next in &after[..length] {
            tokens.push_literal(next.clone(), Gap::Nothing, false);
        }
        rest = &after[length..];
    }
}

/// The colon after the key that starts at `at`, in text that ends with its line.
fn key_end(text: &[u8], at: usize) -> Option<usize> {
    if matches!(text.get(at)?, b'[' | b'{' | b'|' | b'>' | b'#') {
        return None;
    }
    let from = quote_end(text, at).unwrap_or(at);
    let stop = (from..text.len()).find(|&index| match text[index..] {
        [b':'] | [b' ', b'#' | b'"' | b'\'', ..] => true,
        [b':', next, ..] => is_blank(next),
        _ => false,
    })?;
    (text[stop] == b':').then_some(stop)
}

/// The end of the quoted scalar that starts at `at`, if one does.
fn quote_end(source: &[u8], at: usize) -> Option<usize> {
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
