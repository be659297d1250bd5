//! Finds text in paths, in the lines of hunks, and in cards and comments.

use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};

use super::compared::File;
use super::content::Content;
use super::layout::{About, Body, Layout};
use crate::diff::hunks;
use crate::model::Side;

/// How many bytes around a row a regular expression may look at, in a line that wraps.
const REACH: usize = 1000;

/// Plain text or a regular expression. Case matters only if it has a capital.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    pub is_regex: bool,
    regex: Regex,
}

impl Pattern {
    pub fn plain(text: &str) -> Option<Self> {
        Self::new(text, &regex::escape(text), text.chars().any(char::is_uppercase))
            .ok()
            .filter(|_| !text.is_empty())
    }

    /// The same text as a regular expression, or what is wrong with that. `None` if it would find the same.
    pub fn as_regex(&self) -> Option<Result<Self, String>> {
        let text = &self.text;
        // The capital in `\S` is no letter to look for.
        let has_capital = text.char_indices().any(|(at, c)| c.is_uppercase() && !text[..at].ends_with('\\'));
        let cause =
            |error: regex::Error| error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned();
        let is_another = !self.is_regex && regex::escape(text) != *text;
        is_another.then(|| Self::new(text, text, has_capital).map_err(cause))
    }

    fn new(text: &str, source: &str, minds_case: bool) -> Result<Self, regex::Error> {
        let regex =
            RegexBuilder::new(source).case_insensitive(!minds_case).multi_line(true).crlf(true).build()?;
        Ok(Self { text: text.into(), is_regex: source != regex::escape(text), regex })
    }

    pub fn matches(&self, line: &[u8]) -> Vec<Range<usize>> {
        self.regex.find_iter(line).map(|found| found.range()).filter(|found| !found.is_empty()).collect()
    }

    /// The matches that touch `bytes`, without reading the rest of a very long line.
    pub fn around(&self, line: &[u8], bytes: &Range<usize>) -> Vec<Range<usize>> {
        let reach = if self.is_regex { REACH } else { self.text.len() };
        let start = bytes.start.saturating_sub(reach);
        let near = line.get(start..line.len().min(bytes.end + reach)).unwrap_or_default();
        let found = self.matches(near).into_iter().map(|found| start + found.start..start + found.end);
        found.filter(|found| found.start < bytes.end && bytes.start < found.end).collect()
    }

    fn is_in(&self, text: impl AsRef<[u8]>) -> bool {
        self.regex.find_iter(text.as_ref()).any(|found| !found.is_empty())
    }

    /// Whether a file may have a match, without laying it out.
    pub fn may_be_in(&self, file: &File, content: &Content) -> bool {
        let review = &file.review;
        let in_lines = hunks(&review.runs, review.old.len()).into_iter().any(|hunk| {
            let old = hunk.old.filter_map(|line| review.old.line(line));
            old.chain(hunk.new.filter_map(|line| review.new.line(line))).any(|line| self.is_in(line))
        });
        let in_cards = review.coverage.cards.iter().any(|card| {
            let rationale = &content.shown().comparison.rationales[card.rationale].rationale;
            [&rationale.label, &rationale.summary, &rationale.why, &rationale.impact]
                .into_iter()
                .any(|words| self.is_in(words))
        });
        let mut comments = content.notes.comments().filter(|(_, at)| at.path == review.path);
        in_lines
            || in_cards
            || review.notebook.is_some()
            || self.is_in(review.path.as_bytes())
            || comments.any(|(comment, _)| self.is_in(&comment.body))
    }

    /// The rows on which a match starts.
    pub fn rows(&self, layout: &Layout) -> Vec<usize> {
        let in_note = |note: usize, line: usize| {
            // The files that such a list names are found themselves.
            !matches!(layout.notes[note].about, About::Repeats(_))
                && self.is_in(layout.notes[note].lines[line].to_string())
        };
        let in_body = |body: &Body| match (body, &layout.text) {
            (Body::Header, _) => layout.path.as_ref().is_some_and(|path| self.is_in(path.as_bytes())),
            (Body::Note(note, _), Some(text)) if layout.notes[*note].about.abridged().is_some() => {
                let lines = layout.notes[*note].about.abridged().cloned().unwrap_or_default();
                let old = lines.old.map(|line| text.line(Side::Old, line));
                old.chain(lines.new.map(|line| text.line(Side::New, line))).any(|line| self.is_in(line))
            }
            (Body::Note(note, line), _) => in_note(*note, *line),
            (Body::Code(sides), Some(text)) => {
                [Side::Old, Side::New].into_iter().zip(sides).any(|(side, piece)| {
                    piece.as_ref().is_some_and(|piece| {
                        let bytes = &piece.part.bytes;
                        self.around(text.line(side, piece.line), bytes)
                            .iter()
                            .any(|found| bytes.contains(&found.start))
                    })
                })
            }
            _ => false,
        };
        let rows = layout.rows.iter().enumerate();
        rows.filter(|(_, row)| {
            in_body(&row.body) || row.aside.is_some_and(|(note, line)| in_note(note, line))
        })
        .map(|(index, _)| index)
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(pattern: &str, line: &[u8]) -> Vec<usize> {
        Pattern::plain(pattern).unwrap().matches(line).iter().map(|found| found.start).collect()
    }

    #[test]
    fn case_matters_only_with_a_capital() {
        assert_eq!(starts("é", "É é".as_bytes()), [0, 3]);
        assert_eq!(starts("Put", b"put Put"), [4]);
        assert_eq!(starts("x", &["İ".as_bytes(), b"\xE9X"].concat()), [3]);
    }

    #[test]
    fn a_regular_expression_has_no_empty_matches_and_says_what_is_wrong_with_it() {
        let regex = |text| Pattern::plain(text).unwrap().as_regex();
        let found = |text, line: &str| regex(text).unwrap().unwrap().matches(line.as_bytes());
        assert_eq!(found(r"p\S+$", "put Put\r\n").first(), Some(&(4..7)));
        assert!(found("x*|^P", "a put").is_empty());
        assert_eq!(regex("put(").unwrap().unwrap_err(), "unclosed group");
        assert!(regex("put").is_none());
    }

    #[test]
    fn a_match_across_a_wrap_shows_on_both_rows() {
        let pattern = Pattern::plain("retry").unwrap();
        for row in [0..4, 4..12] {
            assert_eq!(pattern.around(b"a retry here", &row).first(), Some(&(2..7)));
        }
    }
}
