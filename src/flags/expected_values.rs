//! Tells a change of what a test expects from a change of what it does.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::assertions;
use super::source::Source;
use crate::symbols::pattern;

/// Matching tokens up is quadratic at worst.
const MOST_TOKENS: usize = 3000;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[\s"]*"|-?\d[\w.]*|\w+|[^\s,;]"#));
/// A call whose arguments are still part of what is expected: an assertion, a matcher or a constructor.
static MATCHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)assert|expect.|refute|equal|match|contain|includ|with$|^(?:to.*|eq|be|is|has.*|have.*|should.*|must.*|some|ok|err|vec|json|from|of|aslist|approx|len|true|false|)$",
    )
});
/// An assertion of one value. A second argument is its message.
static UNARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:debug_)?(?:assert_?)?(?:ok|true|false)?$"));
/// What comes before an expected value outside an assertion: `want: 3`, or Go's `if got != 3`.
static EXPECTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:want|expected)\w*\s*(?::[^=,]*=|:=|[:=])[^,(]*$|^\s*if\b.*!=\s*$"));

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Expected,
    /// `not` or `!`, which turns an assertion into its opposite.
    Negation,
    /// Words for a failure, or punctuation.
    Neutral,
    Other,
}

/// Where the first changed value is in the new body, if only expected values differ between the two.
pub fn only_change(old: (&Source, Range<usize>), new: (&Source, Range<usize>)) -> Option<usize> {
    let (before, after) = (Body::of(old.0, old.1), Body::of(new.0, new.1));
    if before.tokens.len().max(after.tokens.len()) > MOST_TOKENS {
        return None;
    }
    let mut first = None;
    for operation in capture_diff_slices(Algorithm::Myers, &before.texts(), &after.texts()) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let roles = |body: &Body<'_>, tokens: Range<usize>| Vec::from_iter(tokens.map(|at| body.role(at)));
        let (old_roles, new_roles) = (roles(&before, removed.clone()), roles(&after, added.clone()));
        let has = |role| old_roles.contains(&role) || new_roles.contains(&role);
        let had_value = old_roles.contains(&Role::Expected);
        // A value may go together with its key or its matcher.
        let is_dropped = had_value && added.is_empty() && before.is_inside_an_assertion(removed);
        if has(Role::Other) && !is_dropped {
            return None;
        }
        if had_value || has(Role::Negation) {
            first = first.or(after.tokens.get(added.start).or(after.tokens.last()).map(|token| token.start));
        }
    }
    // An assertion's two sides may only have changed places.
    first.filter(|_| !before.expected().eq(after.expected()))
}

struct Body<'a> {
    source: &'a Source,
    tokens: Vec<Range<usize>>,
    assertions: Vec<assertions::Assertion>,
}

impl<'a> Body<'a> {
    fn of(source: &'a Source, body: Range<usize>) -> Self {
        let found = TOKEN.find_iter(&source.code[body.clone()]);
        let tokens = found.map(|token| body.start + token.start()..body.start + token.end()).collect();
        Self { source, tokens, assertions: assertions::within(source, body) }
    }

    /// Without quotes and white space, which a formatter may change.
    fn texts(&self) -> Vec<Vec<u8>> {
        let text = |token: &Range<usize>| self.source.text[token.clone()].iter().copied();
        let counts = |byte: &u8| !b"\"'`\\".contains(byte) && !byte.is_ascii_whitespace();
        self.tokens.iter().map(|token| text(token).filter(counts).collect()).collect()
    }

    /// All that it expects, in order.
    fn expected(&self) -> impl Iterator<Item = Vec<u8>> {
        let is_expected =
            |(token, _): &(usize, Vec<u8>)| matches!(self.role(*token), Role::Expected | Role::Negation);
        self.texts().into_iter().enumerate().filter(is_expected).map(|(_, text)| text)
    }

    fn is_inside_an_assertion(&self, tokens: Range<usize>) -> bool {
        let (start, end) = (self.tokens[tokens.start].start, self.tokens[tokens.end - 1].end);
        self.assertions.iter().any(|each| each.bytes.start < start && end <= each.bytes.end)
    }

    fn role(&self, token: usize) -> Role {
        let (code, at) = (&self.source.code, self.tokens[token].start);
        let is_value = match &code[self.tokens[token].clone()] {
            b"[" | b"]" | b"{" | b"}" | b":" | b"." | b"=" => return Role::Neutral,
            b"not" | b"!" if self.is_inside_an_assertion(token..token + 1) => return Role::Negation,
            b"true" | b"false" | b"True" | b"False" | b"None" | b"null" | b"nil" | b"undefined" => true,
            text => matches!(text, [b'"' | b'0'..=b'9', ..] | [b'-', _, ..]),
        };
        let line = self.source.line(self.source.line_of(at));
        match self.assertions.iter().rfind(|assertion| assertion.bytes.contains(&at)) {
            _ if !is_value => Role::Other,
            Some(assertion) => role_after(&code[assertion.bytes.start..at], code[at] == b'"'),
            None if EXPECTS.is_match(&code[line.start..at]) => Role::Expected,
            None => Role::Other,
        }
    }
}

/// The role of the value that follows `start`, which is the first part of an assertion.
fn role_after(start: &[u8], is_string: bool) -> Role {
    // Each open bracket, with the word before it and the commas so far. The first stands for the statement.
    let mut open = vec![(b' ', &start[..0], 0)];
    for (at, &byte) in start.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => {
                let before = start[..at].strip_suffix(b"!").unwrap_or(&start[..at]);
                let word =
                    before.rsplit(|byte| !byte.is_ascii_alphanumeric() && !b"_)]".contains(byte)).next();
                // Go's assertions take `t` first.
                open.push((byte, word.unwrap_or_default(), -i32::from(start[at + 1..].starts_with(b"t,"))));
            }
            b')' | b']' | b'}' if open.len() > 1 => _ = open.pop(),
            b',' => open.last_mut().into_iter().for_each(|(_, _, commas)| *commas += 1),
            _ => {}
        }
    }
    let is_message = |&(bracket, word, commas): &(u8, &[u8], i32)| match bracket {
        b' ' => commas > i32::from(!start.starts_with(b"assert ")),
        b'(' if word.starts_with(b"Error") || word.starts_with(b"Fatal") => true,
        b'(' if word == b"expect" => commas > 0,
        b'(' => commas > i32::from(word.is_empty() || !UNARY.is_match(word)),
        _ => false,
    };
    let is_input = |&(bracket, word, _): &(u8, &[u8], i32)| match bracket {
        b'(' => {
            !MATCHER.is_match(word) && !word.first().is_some_and(u8::is_ascii_uppercase)
                || word == b"assertThat"
        }
        b'[' => !word.is_empty() && word != b"vec",
        _ => false,
    };
    let is_call_of_matcher = open.get(1).is_some_and(|(_, word, _)| word.starts_with(b"to"));
    if is_string && !is_call_of_matcher && open.iter().take(2).any(is_message) {
        Role::Neutral
    } else if open.iter().any(is_input) {
        Role::Other
    } else {
        Role::Expected
    }
}
