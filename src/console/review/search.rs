//! Finds text in paths, in the lines of hunks, and in cards and comments.

use std::ops::Range;

use bstr::ByteSlice;

use super::compared::File;
use super::content::Content;
use super::layout::{Body, Layout};
use crate::diff::hunks;
use crate::model::Side;

/// Plain text. Case matters only if it has a capital.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    any_case: bool,
}

impl Pattern {
    pub fn new(text: String) -> Option<Self> {
        (!text.is_empty()).then(|| Self { any_case: !text.chars().any(char::is_uppercase), text })
    }

    pub fn matches(&self, line: &[u8]) -> Vec<Range<usize>> {
        let find = |line: &[u8]| line.find_iter(&self.text).map(|at| at..at + self.text.len()).collect();
        if !self.any_case {
            return find(line);
        }
        // A few letters change their length in lower case, which would shift every offset.
        let small = Some(line.to_lowercase()).filter(|small| small.len() == line.len());
        find(&small.unwrap_or_else(|| line.to_ascii_lowercase()))
    }

    /// The matches that touch `bytes`, without reading the rest of a very long line.
    pub fn around(&self, line: &[u8], bytes: &Range<usize>) -> Vec<Range<usize>> {
        let start = bytes.start.saturating_sub(self.text.len() - 1);
        let near = line.get(start..line.len().min(bytes.end + self.text.len() - 1)).unwrap_or_default();
        self.matches(near).into_iter().map(|found| start + found.start..start + found.end).collect()
    }

    fn is_in(&self, text: impl AsRef<[u8]>) -> bool {
        !self.matches(text.as_ref()).is_empty()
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
            || self.is_in(review.path.as_bytes())
            || comments.any(|(comment, _)| self.is_in(&comment.body))
    }

    /// The rows on which a match starts.
    pub fn rows(&self, layout: &Layout) -> Vec<usize> {
        let in_note = |note: usize, line: usize| self.is_in(layout.notes[note].lines[line].to_string());
        let in_body = |body: &Body| match (body, &layout.text) {
            (Body::Header, _) => layout.path.as_ref().is_some_and(|path| self.is_in(path.as_bytes())),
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
        Pattern::new(pattern.into()).unwrap().matches(line).iter().map(|found| found.start).collect()
    }

    #[test]
    fn case_matters_only_with_a_capital() {
        assert_eq!(starts("é", "É é".as_bytes()), [0, 3]);
        assert_eq!(starts("Put", b"put Put"), [4]);
        assert_eq!(starts("x", &["İ".as_bytes(), b"\xE9X"].concat()), [3]);
    }

    #[test]
    fn a_match_across_a_wrap_shows_on_both_rows() {
        let pattern = Pattern::new("retry".into()).unwrap();
        for row in [0..4, 4..12] {
            assert_eq!(pattern.around(b"a retry here", &row).first(), Some(&(2..7)));
        }
    }
}
