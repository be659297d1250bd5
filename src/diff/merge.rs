//! A three-way merge of lines. Unlike git's, it takes edits that only stand side by side, since a person's
//! uncommitted line is often next to an agent's.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Lines, Run, runs};
use crate::error::Result;

/// Lines of a text, and what replaces them.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub old: Range<usize>,
    pub text: &'a [u8],
}

/// Which side wins where both changed the same lines in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    Neither,
    Theirs,
    Ours,
}

impl<'a> Edit<'a> {
    pub fn of(run: &Run, new: &Lines<'a>) -> Self {
        Self { old: run.old.clone(), text: new.slice(run.new.clone()) }
    }

    /// It does all that `other` does, and perhaps more.
    fn includes(&self, other: &Self, example: &[u8]) -> bool {
        let mut lines = self.text.lines();
        let has_text = other.text.lines().all(|line| lines.any(|it| it == line))
            && self.text.is_empty() == other.text.is_empty();
        // Two edits may each add a blank line or a bracket of their own.
        let are_two = || {
            other.old.is_empty()
                && !other.text.chars().any(char::is_alphanumeric)
                && (self.precedes(other, example) || other.precedes(self, example))
        };
        has_text && self.old.start <= other.old.start && other.old.end <= self.old.end && !are_two()
    }

    fn precedes(&self, other: &Self, example: &[u8]) -> bool {
        example.contains_str([self.text, other.text].concat())
    }

    fn collides_with(&self, other: &Self) -> bool {
        self.old == other.old || self.old.start < other.old.end && other.old.start < self.old.end
    }
}

/// `edits` are in order, and do not overlap.
pub fn apply<'a>(base: &Lines<'_>, edits: impl IntoIterator<Item = Edit<'a>>) -> Vec<u8> {
    let (mut text, mut done) = (Vec::new(), 0);
    let mut push = |lines: &[u8]| {
        // A line that was the last one may have had no end.
        text.extend((!lines.is_empty() && text.last().is_some_and(|&last| last != b'\n')).then_some(b'\n'));
        text.extend(lines);
    };
    for edit in edits {
        push(base.slice(done..edit.old.start));
        push(edit.text);
        done = edit.old.end;
    }
    push(base.slice(done..base.len()));
    text
}

/// `base` with the edits of both sides; `None` for a conflict. Lines that both add at one place go in the order
/// in which `example` has them.
pub fn merge([base, theirs, ours]: [&[u8]; 3], winner: Winner, example: &[u8]) -> Result<Option<Vec<u8>>> {
    let (their_edits, mut our_edits) = (edits(base, theirs)?, edits(base, ours)?);
    our_edits.retain(|edit| !touching(&their_edits, edit).any(|it| it.includes(edit, example)));
    let mut merged = Vec::new();
    let mut lost = Vec::new();
    for edit in &their_edits {
        if winner != Winner::Theirs && touching(&our_edits, edit).any(|it| it.includes(edit, example)) {
            continue;
        }
        let (mut is_kept, mut comes_last) = (true, false);
        for rival in touching(&our_edits, edit).filter(|it| it.collides_with(edit)) {
            let both_add = edit.old.is_empty() && rival.old.is_empty();
            match winner {
                _ if edit.old == rival.old && edit.text == rival.text => is_kept = false,
                _ if both_add && edit.precedes(rival, example) => {}
                _ if both_add && rival.precedes(edit, example) => comes_last = true,
                Winner::Neither => return Ok(None),
                Winner::Theirs => lost.push(rival.old.clone()),
                Winner::Ours => is_kept = false,
            }
        }
        merged.extend(is_kept.then(|| (if comes_last { 2 } else { 0 }, edit.clone())));
    }
    merged.extend(our_edits.into_iter().filter(|edit| !lost.contains(&edit.old)).map(|edit| (1, edit)));
    merged.sort_by_key(|(order, edit)| (edit.old.start, edit.old.end, *order));
    let merged = apply(&Lines::new(base), merged.into_iter().map(|(_, edit)| edit));
    // Two diffs may place one edit differently, and it would then be made twice. That leads away from our side.
    let is_nearer = distance(&merged, ours)? <= distance(theirs, ours)?;
    Ok((is_nearer || winner != Winner::Neither).then_some(merged))
}

fn edits<'a>(base: &[u8], side: &'a [u8]) -> Result<Vec<Edit<'a>>> {
    let lines = Lines::new(side);
    Ok(runs(base, side)?.iter().map(|run| Edit::of(run, &lines)).collect())
}

fn touching<'a, 'b>(
    edits: &'a [Edit<'b>],
    edit: &Edit<'_>,
) -> impl Iterator<Item = &'a Edit<'b>> + use<'a, 'b> {
    let (first, end) = (edits.partition_point(|it| it.old.end < edit.old.start), edit.old.end);
    edits[first..].iter().take_while(move |it| it.old.start <= end)
}

fn distance(one: &[u8], other: &[u8]) -> Result<usize> {
    Ok(runs(one, other)?.iter().map(|run| run.old.len() + run.new.len()).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn merged(sides: [&str; 3], winner: Winner, example: &str) -> Option<String> {
        let text = |letters: &str| Vec::from_iter(letters.bytes().flat_map(|letter| [letter, b'\n']));
        let [base, theirs, ours] = sides.map(text);
        let merged = merge([&base, &theirs, &ours], winner, &text(example)).unwrap();
        merged.map(|merged| String::from_utf8(merged).unwrap().replace('\n', ""))
    }

    #[test]
    fn edits_side_by_side_merge_and_an_edit_on_both_sides_is_made_once() {
        for (sides, expected) in [
            (["abcd", "aBcd", "abCd"], Some("aBCd")),
            (["abp", "ab", "abpx"], Some("abx")),
            (["abcd", "aBxcd", "abxcd"], Some("aBxcd")),
            (["ad", "abd", "abcd"], Some("abcd")),
            (["ad", "a}d", "a}D"], Some("a}D")),
            (["abc", "aXc", "aYc"], None),
            (["abc", "aXc", "ac"], None),
            (["apqd", "ad", "apxqd"], None),
            (["ad", "axd", "ayd"], None),
        ] {
            assert_eq!(merged(sides, Winner::Neither, "").as_deref(), expected, "{sides:?}");
        }
    }

    #[test]
    fn an_example_orders_additions_and_a_winner_takes_only_the_conflict() {
        for example in ["axyd", "ayxd"] {
            assert_eq!(merged(["ad", "axd", "ayd"], Winner::Neither, example).unwrap(), example);
        }
        assert_eq!(merged(["ad", "a}d", "a}D"], Winner::Neither, "a}}D").unwrap(), "a}}D");
        let sides = ["abcdefg", "AbcXefg", "abcYefG"];
        assert_eq!(merged(sides, Winner::Theirs, "").unwrap(), "AbcXefG");
        assert_eq!(merged(sides, Winner::Ours, "").unwrap(), "AbcYefG");
    }
}
