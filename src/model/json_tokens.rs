//! Walks JSON text that is known to be valid, without building its values.

use std::fmt;

/// Each string, number, word, bracket, comma and colon.
pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let mut length = 1;
        match bytes.first()? {
            b'[' | b']' | b'{' | b'}' | b',' | b':' => {}
            b'"' => loop {
                length += memchr::memchr2(b'"', b'\\', bytes.get(length..)?)? + 1;
                if bytes[length - 1] == b'"' {
                    break;
                }
                length += 1;
            },
            _ => {
                while length < bytes.len() && !matches!(bytes[length], b',' | b']' | b'}' | ..=b' ') {
                    length += 1;
                }
            }
        }
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// The entries of a compact array, or the keys and values of a compact object in turn.
pub(super) fn children(container: &str) -> impl Iterator<Item = &str> {
    let mut rest = &container[1..container.len() - 1];
    std::iter::from_fn(move || {
        let (mut length, mut depth) = (0, 0);
        for token in tokens(rest) {
            length += token.len();
            match token.as_bytes()[0] {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
        let child = &rest[..length];
        // A comma or a colon follows all but the last.
        rest = rest.get(length + 1..).unwrap_or_default();
        (length > 0).then_some(child)
    })
}

/// One line of indented JSON. A part that it lacks is empty.
#[derive(Clone, Copy, Debug)]
pub struct JsonLine<'a> {
    /// In spaces.
    pub indent: usize,
    /// With its quotes.
    pub key: &'a str,
    pub colon: &'a str,
    /// A whole value, or a bracket.
    pub value: &'a str,
    pub comma: &'a str,
}

impl fmt::Display for JsonLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:1$}", "", self.indent)?;
        [self.key, self.colon, self.value, self.comma].into_iter().try_for_each(|part| out.write_str(part))
    }
}

pub(super) fn lines(json: &str) -> impl Iterator<Item = JsonLine<'_>> {
    let (mut tokens, mut depth) = (tokens(json).peekable(), 0);
    std::iter::from_fn(move || {
        let first = tokens.next()?;
        let (key, colon, value) = match tokens.next_if_eq(&":") {
            Some(_) => (first, ": ", tokens.next()?),
            None => ("", "", first),
        };
        let value = match value {
            "[" if tokens.next_if_eq(&"]").is_some() => "[]",
            "{" if tokens.next_if_eq(&"}").is_some() => "{}",
            _ => value,
        };
        depth -= usize::from(matches!(value, "]" | "}"));
        let indent = 2 * depth;
        depth += usize::from(matches!(value, "[" | "{"));
        Some(JsonLine { indent, key, colon, value, comma: tokens.next_if_eq(&",").unwrap_or_default() })
    })
}
