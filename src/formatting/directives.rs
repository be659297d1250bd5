//! Comments that a tool reads, and whose place therefore counts.

use super::token::{Kind, Token, find, is_among, is_word, line_end};

/// Comments that turn a linter off for the next line.
const FOR_NEXT_LINE: &[&str] = &[
    "-next-line",
    "disable-next",
    "disable:next",
    "@ts-ignore",
    "@ts-expect-error",
    "NOLINTNEXTLINE",
    "-ignore lint",
    "lint-ignore",
    "$Flow",
];

/// Comments that turn it off for their own line.
const FOR_OWN_LINE: &[&str] = &[
    "noqa",
    "NOQA",
    "nosec",
    "NOLINT",
    "NOSONAR",
    "NOPMD",
    "able-line",
    "ignore-line",
    ": ignore",
    ":disable",
    ": disable",
    "pragma: ",
    ":allow",
    "_EXCL_LINE",
];

/// Comments that turn it off for their own line if that has code, and else for the next.
const FOR_NEAREST_LINE: &[&str] =
    &["nolint", "nosemgrep", ":ignore", "// ignore:", "-suppress", "@phpstan-ignore"];

/// Whether what follows a comment's `marker` is unlike prose, as in `#SBATCH`, `-- +goose` and `# Provides:`.
pub fn looks_like_directive(marker: &str, comment: &[u8]) -> bool {
    let repeats = |byte: &&u8| marker.as_bytes().contains(byte) || marker == "//" && **byte == b'!';
    let text = comment[comment.iter().take_while(repeats).count()..].trim_ascii_end();
    match text {
        [] => false,
        [b' ' | b'\t', ..] => {
            let text = text.trim_ascii_start();
            starts_with_keyword(text)
                || text.first().is_some_and(|first| b"+!@%/$[~".contains(first))
                || ["-*-", "--- !", "<reference"].iter().any(|start| text.starts_with(start.as_bytes()))
        }
        _ => true,
    }
}

/// Whether `text` starts with a word in capitals or one that ends in a colon, other than a note to people.
pub fn starts_with_keyword(text: &[u8]) -> bool {
    let (word, rest) = text.split_at(text.iter().take_while(|&&byte| is_word(byte) || byte == b'-').count());
    let capitals = word.len() > 1 && word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    (capitals || !word.is_empty() && rest.starts_with(b":"))
        && !is_among(&word.to_ascii_uppercase(), "TODO FIXME NOTE XXX HACK SAFETY WARNING")
}

/// Marks the code that a comment such as `# noqa` is about, so that moving any of it to another line is a change.
pub fn mark_silenced_lines(source: &[u8], tokens: &mut [Token<'_>]) {
    // Most files have no such comment, and searching only the comments finds that out quickly.
    let comments = tokens.iter().filter(|token| token.kind == Kind::Comment).map(|token| token.text);
    let comments = comments.collect::<Vec<_>>().join(&b' ');
    if comments.is_empty() {
        return;
    }
    let mut silenced = Vec::new();
    for (signs, own, next) in
        [(FOR_NEXT_LINE, false, true), (FOR_OWN_LINE, true, false), (FOR_NEAREST_LINE, true, true)]
    {
        for sign in signs.iter().filter(|sign| find(&comments, 0, sign.as_bytes()).is_some()) {
            let mut line = 0..0;
            for at in memchr::memmem::find_iter(source, sign) {
                let before = &tokens[..tokens.partition_point(|token| token.at <= at)];
                if line.contains(&at) || before.last().is_none_or(|token| token.kind != Kind::Comment) {
                    continue;
                }
                line = memchr::memrchr(b'\n', &source[..at]).map_or(0, |end| end + 1)..line_end(source, at);
                let mut on_line = before.iter().rev().take_while(|token| token.at >= line.start);
                if own && on_line.any(|token| token.kind != Kind::Comment) {
                    silenced.push(line.clone());
                } else if next {
                    silenced.push(line.end..line_end(source, line.end + 1));
                }
            }
        }
    }
    for line in silenced {
        let first = tokens.partition_point(|token| token.at < line.start);
        for token in tokens[first..].iter_mut().take_while(|token| token.at < line.end) {
            token.also_means("silenced");
        }
    }
}
