//! Escapes values for Markdown, so that none can start a heading, a list, a link or HTML.

use crate::text;

/// A value that stays on one line. Harmless marks, as in `p95 < 2s` and `snake_case`, stay readable.
pub fn inline(value: &str) -> String {
    let chars: Vec<char> =
        text::safe(value.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ")).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|at| chars[at]), chars.get(at + 1).copied());
        let mut word = chars[at + 1..].iter().take(300).take_while(|c| **c != ' ');
        let is_markup = match c {
            '\\' | '*' | '`' | '|' | '~' => true,
            '_' => !(before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)),
            '<' => {
                after.is_none_or(|next| next.is_ascii_alphabetic() || "/!?".contains(next))
                    || word.any(|c| *c == '>')
            }
            '&' => word.any(|c| *c == ';'),
            '(' | ':' | '[' => before == Some(']'),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// Escaped text that starts a line, or follows a bullet.
pub fn line_start(line: &str) -> String {
    let line = line.trim_start();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let at = match line.as_bytes()[digits..] {
        [b'.' | b')'] | [b'.' | b')', b' ', ..] if digits > 0 => Some(digits),
        [b'#' | b'>' | b'-' | b'+' | b'=', ..] | [b'[', _, b']', ..] if digits == 0 => Some(0),
        _ => None,
    };
    at.map_or_else(|| line.to_owned(), |at| format!("{}\\{}", &line[..at], &line[at..]))
}

/// A value that keeps its lines.
pub fn paragraph(value: &str) -> String {
    value.trim().lines().map(|line| line_start(&inline(line))).collect::<Vec<_>>().join("\n")
}

/// A value that keeps every space, in a fence that it cannot close.
pub fn fenced(value: &str, margin: &str) -> String {
    let longest = value.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let lines = [fence.clone()].into_iter().chain(value.lines().map(text::safe)).chain([fence]);
    lines.map(|line| format!("{margin}{line}\n")).collect()
}
