//! Whether an edit changed only layout. When in doubt, it did not. `docs/formatting.md` has the rules.
//!
//! Both sides are cut into tokens, each of which notes what the white space before it means. Runs are
//! layout if they hold the same tokens.

mod brackets;
mod breaks;
mod by_line;
mod comments;
mod css;
mod custom_quotes;
mod directives;
mod format;
mod jsx;
mod language;
mod lexer;
mod likely_strings;
mod markdown;
mod markup;
mod parts;
mod shell;
mod spacing;
mod sql;
mod stringified;
mod strings;
#[cfg(test)]
mod tests;
mod token;
mod xml;
mod yaml;
mod yaml_flow;

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;
use format::Format;
pub use parts::{Part, parts, parts_by_line};
use token::{Kind, Token, Tokens};

use crate::diff::{Lines, Run};
use crate::model::RepoPath;

/// How many possible last runs are tried for a re-wrap that starts at one run.
const ENDS_TRIED: usize = 8;

/// For each run of the diff from `old` to `new`, whether it leaves the meaning of the file at `path` alone.
pub fn only_layout(path: &RepoPath, old: &Lines<'_>, new: &Lines<'_>, runs: &[Run]) -> Vec<bool> {
    let mut layout = vec![false; runs.len()];
    let balanced = next_balanced(old, new, runs);
    let lexed = LazyCell::new(|| {
        let format = Format::of(path, new.bytes());
        let same_head = head_marks(old.bytes()).eq(head_marks(new.bytes()));
        (format == Format::of(path, old.bytes()) && same_head).then_some(())?;
        Some((tokens(format, old.bytes())?, tokens(format, new.bytes())?))
    });
    let is_layout = |group: &[Run]| {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { return false };
        let (old_lines, new_lines) = (first.old.start..last.old.end, first.new.start..last.new.end);
        let (before, after) = (old.slice(old_lines.clone()), new.slice(new_lines.clone()));
        // A comma that comes or goes with no re-wrap around it is a real edit, since no formatter does that.
        same_without(before, after, is_filler)
            && !same_without(before, after, |byte| byte == b',')
            && lexed.as_ref().is_some_and(|(old_tokens, new_tokens)| {
                same_tokens(within(old_tokens, old, old_lines), within(new_tokens, new, new_lines))
            })
    };
    let mut start = 0;
    while start < runs.len() {
        let mut ends = std::iter::successors(balanced[start], |&end| balanced[end]).take(ENDS_TRIED);
        match ends.find(|&end| is_layout(&runs[start..end])) {
            Some(end) => {
                layout[start..end].fill(true);
                start = end;
            }
            None => start += 1,
        }
    }
    // An edit may change how lines far from it are read. If only layout edits could be the cause, none is trusted.
    if !runs.is_empty() && !layout.contains(&false) {
        let whole = lexed.as_ref().is_some_and(|(old, new)| same_tokens((old, old.len()), (new, new.len())));
        layout.fill(whole);
    }
    layout
}

/// Which of the marks that work only at the top of a file are there, and on which line.
fn head_marks(source: &[u8]) -> impl Iterator<Item = (usize, &'static str)> {
    let first = ["#!", "<?", "---", "+++"].into_iter().filter(|mark| source.starts_with(mark.as_bytes()));
    let lines = source.split(|&byte| byte == b'\n').take(2).enumerate();
    let comments = lines.filter(|(_, line)| line.starts_with(b"#")).flat_map(|(number, line)| {
        let marks = ["coding:", "coding=", "syntax=", "escape=", "#cloud-config"].into_iter();
        marks.filter(|mark| token::find(line, 0, mark.as_bytes()).is_some()).map(move |mark| (number, mark))
    });
    first.map(|mark| (0, mark)).chain(comments)
}

/// Bytes that a re-wrap may add or drop.
fn is_filler(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b',' | b'\\')
}

/// For each place between runs, the next one up to which as much was added as removed.
///
/// A diff splits a re-wrap wherever some line happens to match, so text can leave in one run and come
/// back in a later one. This finds such groups in one pass, and most files have none and are never lexed.
fn next_balanced(old: &Lines<'_>, new: &Lines<'_>, runs: &[Run]) -> Vec<Option<usize>> {
    let weight = |bytes: &[u8]| -> i64 {
        bytes.iter().map(|&byte| if is_filler(byte) { 0 } else { i64::from(byte).pow(3) + 1 }).sum()
    };
    let mut next = vec![None; runs.len() + 1];
    let mut last_seen = HashMap::from_iter([(0, 0)]);
    let mut balance = 0;
    for (index, run) in runs.iter().enumerate() {
        balance += weight(new.slice(run.new.clone())) - weight(old.slice(run.old.clone()));
        if let Some(earlier) = last_seen.insert(balance, index + 1) {
            next[earlier] = Some(index + 1);
        }
    }
    next
}

fn same_without(old: &[u8], new: &[u8], ignored: impl Fn(u8) -> bool) -> bool {
    old.iter().filter(|&&byte| !ignored(byte)).eq(new.iter().filter(|&&byte| !ignored(byte)))
}

/// `None` if the file does not read as its language, so that nothing about it is certain.
fn tokens(format: Format, source: &[u8]) -> Option<Vec<Token<'_>>> {
    // Some languages end a line at a lone CR, and the diff does not.
    if memchr::memchr_iter(b'\r', source).any(|at| source.get(at + 1) != Some(&b'\n')) {
        return None;
    }
    let mut tokens = Tokens::new(source);
    match format {
        Format::Code(language) => return lexer::lex(language, tokens),
        Format::Markdown => markdown::lex(&mut tokens)?,
        Format::Yaml => yaml::lex(&mut tokens)?,
        Format::Recipes => by_line::recipes(&mut tokens),
        Format::Html => markup::lex(&mut tokens, false)?,
        Format::Xml => markup::lex(&mut tokens, true)?,
        Format::Paragraphs => by_line::paragraphs(&mut tokens),
        Format::Prose => by_line::trimmed(&mut tokens, &[]),
        Format::Unknown | Format::Ini => {
            by_line::trimmed(&mut tokens, &likely_strings::find_all(source, format))
        }
        Format::Patterns => by_line::patterns(&mut tokens),
        Format::Data => return None,
    }
    Some(tokens.list)
}

/// The tokens from the start of `range` to the end of the file, and how many of them lie in `range`.
fn within<'t, 'a>(
    tokens: &'t [Token<'a>],
    lines: &Lines<'_>,
    range: Range<usize>,
) -> (&'t [Token<'a>], usize) {
    let [start, end] = [range.start, range.end].map(|line| {
        let offset = lines.slice(0..line).len();
        tokens.partition_point(|token| token.at < offset)
    });
    (&tokens[start..], end - start)
}

fn same_tokens((old, old_count): (&[Token<'_>], usize), (new, new_count): (&[Token<'_>], usize)) -> bool {
    fn code<'t, 'a>(tokens: &'t [Token<'a>], from: usize) -> Option<&'t Token<'a>> {
        tokens.iter().skip(from).find(|token| token.kind != Kind::Comment)
    }
    let optional = |ours: &[Token<'_>], at: usize, theirs: &[Token<'_>], their_at: usize| {
        ours[at].optional
            && code(ours, at + 1).map(|next| next.text) == code(theirs, their_at).map(|next| next.text)
    };
    let (mut old_at, mut new_at) = (0, 0);
    while old_at < old_count || new_at < new_count {
        if old_at < old_count && new_at < new_count && old[old_at].means_the_same(&new[new_at]) {
            (old_at, new_at) = (old_at + 1, new_at + 1);
        } else if old_at < old_count && optional(old, old_at, new, new_at) {
            old_at += 1;
        } else if new_at < new_count && optional(new, new_at, old, old_at) {
            new_at += 1;
        } else {
            return false;
        }
    }
    // The end of these lines decides how the next one is read: a backslash may have gone, or a blank line come.
    let same_comment = old
        .get(old_at)
        .zip(new.get(new_at))
        .filter(|(old, new)| old.kind == Kind::Comment && old.text == new.text);
    code(old, old_at)
        .zip(code(new, new_at))
        .into_iter()
        .chain(same_comment)
        .all(|(old, new)| old.spacing == new.spacing)
}
