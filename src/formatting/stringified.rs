//! Macros that turn their arguments into a string, which shows where the arguments had white space.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::token::{Kind, Spacing, Token, find};

/// Macros of the standard libraries, and the usual names for one that a header defines.
const WELL_KNOWN: &str = "assert STR XSTR _STR QUOTE TOSTRING TO_STRING __STRING __XSTRING SIGNAL SLOT";

struct Macro<'a> {
    name: &'a [u8],
    /// Indexes of tokens.
    body: Range<usize>,
}

pub fn mark_in_c(source: &[u8], tokens: &mut [Token<'_>]) {
    let starts = tokens.windows(3).enumerate().filter(|(_, head)| head[1].is("define") && head[0].is("#"));
    let macros: Vec<Macro<'_>> = starts
        .map(|(at, head)| {
            let length = tokens[at + 3..].iter().take_while(|token| token.spacing != Spacing::Break).count();
            Macro { name: head[2].text, body: at + 3..at + 3 + length }
        })
        .collect();
    let with_hash =
        macros.iter().filter(|it| tokens[it.body.clone()].iter().any(|token| token.is("# ### %:")));
    let known = tokens.iter().filter(|token| token.is(WELL_KNOWN) || says_stringify(token));
    let first = with_hash.map(|it| it.name).chain(known.map(|token| token.text));
    let mut quoted = arguments(tokens, &with_callers(tokens, &macros, first.collect()), 1);
    // The name of a header may come from a macro too.
    let includes = tokens.windows(3).enumerate().filter(|(_, head)| head[1].is("include") && head[0].is("#"));
    quoted.extend(includes.filter(|(_, head)| head[2].kind == Kind::Word).map(|(at, _)| at + 2..at + 3));
    let quoted = with_expansions(tokens, &macros, quoted);
    mark(source, tokens, quoted);
}

pub fn mark_in_rust(source: &[u8], tokens: &mut [Token<'_>]) {
    if find(source, 0, b"stringify").is_none() {
        return;
    }
    let mut macros = Vec::new();
    let mut at = 0;
    while let Some([keyword, _, name, ..]) = tokens.get(at..) {
        if keyword.is("macro_rules") {
            let body = bracketed(tokens, at + 3);
            at = body.end;
            macros.push(Macro { name: name.text, body });
        }
        at += 1;
    }
    let known = tokens.iter().filter(|token| says_stringify(token)).map(|token| token.text);
    let quoted = arguments(tokens, &with_callers(tokens, &macros, known.collect()), 2);
    mark(source, tokens, quoted);
}

fn says_stringify(token: &Token<'_>) -> bool {
    token.kind == Kind::Word
        && token.text.windows(8).any(|part| part.eq_ignore_ascii_case(b"stringif") || part == b"STRINGIZ")
}

/// `names`, and every macro that leads to one of them.
fn with_callers<'a>(
    tokens: &[Token<'a>],
    macros: &[Macro<'a>],
    mut names: Vec<&'a [u8]>,
) -> HashSet<&'a [u8]> {
    let mut callers: HashMap<&[u8], Vec<&[u8]>> = HashMap::new();
    for caller in macros.iter().filter(|_| !names.is_empty()) {
        for word in tokens[caller.body.clone()].iter().filter(|token| token.kind == Kind::Word) {
            callers.entry(word.text).or_default().push(caller.name);
        }
    }
    let mut found = HashSet::new();
    while let Some(name) = names.pop() {
        found.insert(name);
        names.extend(callers.remove(name).unwrap_or_default());
    }
    found
}

/// What calls of `names` are given. The bracket of a call comes `reach` tokens after its name.
fn arguments(tokens: &[Token<'_>], names: &HashSet<&[u8]>, reach: usize) -> Vec<Range<usize>> {
    let (mut found, mut opens) = (Vec::new(), Vec::new());
    let mut at = if names.is_empty() { tokens.len() } else { 0 };
    while let Some(token) = tokens.get(at) {
        let before = |back: usize| at.checked_sub(back).map(|at| &tokens[at]);
        if token.is("(") {
            opens.push(at);
        } else if token.is(")") {
            opens.pop();
        } else if token.kind == Kind::Word
            && names.contains(token.text)
            && !before(1).is_some_and(|last| last.is("define"))
            && !before(2).is_some_and(|last| last.is("macro_rules defined"))
        {
            let next = (at + reach..tokens.len()).find(|&next| tokens[next].kind != Kind::Comment);
            if let Some(open) = next.filter(|&next| tokens[next].is("( [ {")) {
                let inside = bracketed(tokens, open);
                at = inside.end;
                found.push(inside);
            } else if let Some(open) = opens.pop() {
                // It is handed to another macro, which may apply it to anything.
                at = bracketed(tokens, open).end;
                found.push(open.saturating_sub(1)..at);
                opens.clear();
            }
        }
        at += 1;
    }
    found
}

/// `quoted`, and the body of every macro that may be expanded inside it.
fn with_expansions(
    tokens: &[Token<'_>],
    macros: &[Macro<'_>],
    mut quoted: Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    let mut bodies: HashMap<&[u8], Vec<Range<usize>>> = HashMap::new();
    for it in macros.iter().filter(|_| !quoted.is_empty()) {
        bodies.entry(it.name).or_default().push(it.body.clone());
    }
    let mut found = Vec::new();
    while let Some(range) = quoted.pop() {
        quoted.extend(tokens[range.clone()].iter().filter_map(|token| bodies.remove(token.text)).flatten());
        found.push(range);
    }
    found
}

/// The tokens between the bracket at `open` and its partner.
fn bracketed(tokens: &[Token<'_>], open: usize) -> Range<usize> {
    let start = (open + 1).min(tokens.len());
    let in_parentheses = tokens.get(open).is_some_and(|token| token.is("("));
    let (opens, closes) = if in_parentheses { ("(", ")") } else { ("[ {", "] }") };
    let mut depth = 1;
    let inside = tokens[start..].iter().take_while(|token| {
        depth += i64::from(token.is(opens)) - i64::from(token.is(closes));
        depth > 0
    });
    start..start + inside.count()
}

/// Any white space between two tokens becomes one space in the string, and that at either end is dropped.
fn mark(source: &[u8], tokens: &mut [Token<'_>], quoted: Vec<Range<usize>>) {
    for at in quoted.into_iter().flat_map(|range| range.start + 1..range.end) {
        let between = source.get(tokens[at - 1].end()..tokens[at].at).unwrap_or_default();
        if !matches!(between, b"" | b"\\\n" | b"\\\r\n") {
            tokens[at].also_means("a space in a string");
        }
    }
}
