//! The numbers in a hunk header, however an agent wrote them.

use std::ops::Range;

use crate::diff::numbered;
use crate::model::Hunk;

/// The lines that a hunk names, counted from 0. At least one side is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub old: Option<Range<usize>>,
    pub new: Option<Range<usize>>,
}

impl Header {
    /// The header's numbers, else the hunk's own. A missing length is 1, as in git.
    pub fn of(hunk: &Hunk) -> Option<Self> {
        let side =
            |start: Option<u32>, lines: Option<u32>| start.map(|start| numbered(start, lines.unwrap_or(1)));
        let numbers =
            || Self::new(side(hunk.old_start, hunk.old_lines), side(hunk.new_start, hunk.new_lines));
        hunk.header.as_deref().and_then(Self::parse).or_else(numbers)
    }

    fn new(old: Option<Range<usize>>, new: Option<Range<usize>>) -> Option<Self> {
        // `-0,0` before lines far down the file is a filler, not a place.
        let old = old.filter(|old| old.end > 0 || new.as_ref().is_none_or(|new| new.start == 0));
        (old.is_some() || new.is_some()).then_some(Self { old, new })
    }

    /// Reads `-a,b +c,d`, with or without the `@@`. What follows them is code, and may hold numbers of its own.
    fn parse(header: &str) -> Option<Self> {
        let mut rest = header
            .split_once("@@")
            .filter(|(before, _)| !before.contains('+'))
            .map_or(header, |(_, after)| after);
        let number = |rest: &mut &str, sign: char| -> Option<u32> {
            let digits = rest.trim_start_matches([' ', '\t', '@']).strip_prefix(sign)?.trim_start();
            let length = digits.bytes().take_while(u8::is_ascii_digit).count();
            let number = digits[..length].parse().ok()?;
            *rest = &digits[length..];
            Some(number)
        };
        let mut side =
            |sign: char| Some(numbered(number(&mut rest, sign)?, number(&mut rest, ',').unwrap_or(1)));
        Self::new(side('-'), side('+'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sloppy_headers_keep_their_numbers() {
        for header in [
            "@@ -10,6 +10,14 @@",
            "@@ -10,6 +10,14 @@ x = -1 +2",
            "-10,6 +10,14",
            " @@-10, 6 +10, 14@@",
            "-10,6 +10,14 @@",
        ] {
            assert_eq!(
                Header::parse(header),
                Some(Header { old: Some(9..15), new: Some(9..23) }),
                "{header}"
            );
        }
        assert_eq!(Header::parse("@@ -3 +2,0 @@"), Some(Header { old: Some(2..3), new: Some(2..2) }));
        assert_eq!(Header::parse("@@ -0,0 +50,2 @@"), Some(Header { old: None, new: Some(49..51) }));
        for header in ["@@ fn add(a +1) @@", "@@ ... @@", "lines 3-9", "@@ -99999999999 +1 @@"] {
            assert_eq!(Header::parse(header), None, "{header}");
        }
    }

    #[test]
    fn any_text_gives_ranges_or_nothing() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5000 {
            let pieces = ["@@", " ", "-", "+", ",", "0", "7", "4294967295", "é", "\0"];
            let header: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(Header { old, new }) = Header::parse(&header) {
                assert!(
                    old.iter().chain(&new).count() > 0
                        && old.iter().chain(&new).all(|lines| lines.start <= lines.end)
                );
            }
        }
    }
}
