//! YAML: indentation counts, and so does every byte of a value that goes on over several lines.

use std::ops::Range;

use super::token::{Kind, Spacing, Token, Tokens, find, is_blank, line_end, lines, skip};
use super::yaml_flow::{self, quote_end};

pub fn lex(tokens: &mut Tokens<'_>) -> Option<()> {
    let source = tokens.source;
    let all: Vec<Range<usize>> = lines(source, 0..source.len()).collect();
    // Parsers disagree on whether a line may end in a tab.
    let has_tab = |line: &Range<usize>| {
        source[line.clone()].iter().rev().take_while(|&&byte| is_blank(byte)).any(|&byte| byte == b'\t')
    };
    (!all.iter().any(has_tab)).then_some(())?;
    let indent = |line: &Range<usize>| skip(source, line.start, |byte| byte == b' ') - line.start;
    let is_empty = |line: &Range<usize>| source[line.clone()].iter().all(|&byte| is_blank(byte));
    let is_template_tag =
        |line: &Range<usize>| matches!(source[line.start + indent(line)..], [b'{', b'{' | b'%', ..]);
    // The column that a line must reach to belong to the last key or dash.
    let mut margin = 0;
    let mut after_bare_key = false;
    let mut rest = &all[..];
    while let [line, after @ ..] = rest {
        rest = after;
        let text = &source[..line.end];
        let mut at = line.start + indent(line);
        if is_empty(line) || text.get(at) == Some(&b'#') {
            tokens.push_trimmed(line.clone(), Kind::Comment, Spacing::Nothing);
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
        let is_value_of_last_line = std::mem::take(&mut after_bare_key)
            && head == line.start + indent(line)
            && indent(line) >= margin;
        if let Some(flow) = whole_flow(source, &text[value..], value, margin) {
            if !is_value_of_last_line {
                tokens.push(line.start..head, Kind::Word, Spacing::Nothing);
            }
            let end = flow.last().map_or(value, Token::end);
            tokens.list.extend(flow);
            tokens.push_trimmed(
                skip(source, end, |byte| byte == b' ')..line_end(source, end),
                Kind::Word,
                Spacing::Space,
            );
            rest = &after[after.partition_point(|next| next.start < end)..];
            continue;
        }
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
            tokens.push_trimmed(line.clone(), Kind::Word, Spacing::Nothing);
            after_bare_key = true;
            continue;
        }
        tokens.push(line.start..head, Kind::Word, Spacing::Nothing);
        if is_block || length == 0 {
            let comment = comment_start(text, at).unwrap_or(line.end);
            tokens.push_trimmed(value..comment, Kind::Word, Spacing::Nothing);
            tokens.push_trimmed(comment..line.end, Kind::Word, Spacing::Space);
        } else {
            tokens.push_literal(value..line.end, Spacing::Nothing, false);
        }
        for next in &after[..length] {
            tokens.push_literal(next.clone(), Spacing::Nothing, false);
        }
        rest = &after[length..];
    }
    Some(())
}

/// The flow collection that starts `text`, at `at`, if at most a comment follows it.
fn whole_flow<'a>(source: &'a [u8], text: &[u8], at: usize, margin: usize) -> Option<Vec<Token<'a>>> {
    matches!(text, [b'[' | b'{', ..]).then_some(())?;
    let flow = yaml_flow::lex(source, at, margin)?;
    let end = flow.last()?.end();
    let tail = &source[end..line_end(source, end)];
    (tail.trim_ascii().is_empty() || tail.starts_with(b" ") && tail.trim_ascii().starts_with(b"#"))
        .then_some(flow)
}

/// The comment after the scalar that starts at `at`, in text that ends with its line.
fn comment_start(text: &[u8], at: usize) -> Option<usize> {
    (!b"[{#".contains(text.get(at)?) && find(text, at, b"{{").is_none()).then_some(())?;
    Some(find(text, quote_end(text, at).unwrap_or(at), b" #")? + 1)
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
