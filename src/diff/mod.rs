//! Line diffs of two buffers. Lines count from 0 here.

mod lines;
mod map;
mod merge;
pub mod moved;
mod numbered_lines;
mod recent;

use std::ops::Range;

pub use lines::{Excerpt, Lines};
pub use map::LineMap;
pub use merge::{Edit, Winner, apply, merge};
use numbered_lines::NumberedLines;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// The unchanged lines that stand around a hunk.
pub const CONTEXT: usize = 3;

/// From this many lines on both sides together, a diff may take seconds and much memory.
const LONG: usize = 10_000;

/// Neighbouring changed lines: `old` became `new`. An empty range is the place between two lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Run {
    /// `old_start`, `old_lines`, `new_start` and `new_lines`, as git numbers a hunk.
    pub fn numbers(&self) -> [usize; 4] {
        let start = |lines: &Range<usize>| lines.start + usize::from(!lines.is_empty());
        [start(&self.old), self.old.len(), start(&self.new), self.new.len()]
    }

    pub fn header(&self) -> String {
        let side = |start: usize, lines: usize| {
            if lines == 1 { start.to_string() } else { format!("{start},{lines}") }
        };
        let [old_start, old_lines, new_start, new_lines] = self.numbers();
        format!("@@ -{} +{} @@", side(old_start, old_lines), side(new_start, new_lines))
    }
}

/// The lines that git means by a hunk's start and length.
pub fn numbered(start: u32, lines: u32) -> Range<usize> {
    let first = if lines == 0 { start } else { start.saturating_sub(1) } as usize;
    first..first + lines as usize
}

/// The hunks of `git diff -U0`.
pub fn runs(old: &[u8], new: &[u8]) -> Result<Vec<Run>> {
    if old == new {
        return Ok(Vec::new());
    }
    ensure_room(count_lines(old) + count_lines(new))?;
    runs_of_lines(&Lines::new(old), &Lines::new(new))
}

/// As `runs`, for a caller that has the lines already.
pub fn runs_of_lines(old: &Lines<'_>, new: &Lines<'_>) -> Result<Vec<Run>> {
    let length = old.len() + new.len();
    if old.bytes() == new.bytes() {
        return Ok(Vec::new());
    }
    ensure_room(length)?;
    if old.len() == 0 || new.len() == 0 {
        return Ok(vec![Run { old: 0..old.len(), new: 0..new.len() }]);
    }
    let compute = || {
        let lines = NumberedLines::new([old, new]);
        let runs = by_libgit2(&lines.short_texts[0], &lines.short_texts[1])?;
        // When libgit2 runs out of memory it may still succeed, with some hunks or none.
        if lines.differ_only_in(&runs) { Ok(runs) } else { Err(no_room(length)) }
    };
    if length < LONG {
        compute()
    } else {
        recent::or_compute(content_key(&[old.bytes(), new.bytes()]), compute)
    }
}

fn by_libgit2(old: &[u8], new: &[u8]) -> Result<Vec<Run>> {
    let mut options = git2::DiffOptions::new();
    // Without the indent heuristic, libgit2 places hunks differently from git.
    options.context_lines(0).interhunk_lines(0).indent_heuristic(true).force_text(true);
    let patch = git2::Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    (0..patch.num_hunks())
        .map(|index| {
            let (hunk, _) = patch.hunk(index)?;
            Ok(Run {
                old: numbered(hunk.old_start(), hunk.old_lines()),
                new: numbered(hunk.new_start(), hunk.new_lines()),
            })
        })
        .collect()
}

/// Unlike `Lines`, this allocates nothing, so it can run before `ensure_room`.
fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count() + usize::from(text.last().is_some_and(|&last| last != b'\n'))
}

/// libgit2 may also crash when it runs out, so the room for a long file is asked for first.
fn ensure_room(lines: usize) -> Result<()> {
    const BYTES_PER_LINE: usize = 250;
    let mut room = Vec::<u8>::new();
    let has_room = lines < LONG || room.try_reserve_exact(lines.saturating_mul(BYTES_PER_LINE)).is_ok();
    std::hint::black_box(room);
    if has_room { Ok(()) } else { Err(no_room(lines)) }
}

fn no_room(lines: usize) -> Error {
    Error::failed(format!("there is not enough memory to compare {lines} lines"))
        .hint("Raise the memory limit, or keep the file out of the working tree.")
}

/// Runs with their context, joined where that touches: the hunks of a plain `git diff`.
pub fn hunks(runs: &[Run], old_length: usize) -> Vec<Run> {
    let mut hunks: Vec<Run> = Vec::new();
    for run in runs {
        let before = CONTEXT.min(run.old.start).min(run.new.start);
        let after = CONTEXT.min(old_length.saturating_sub(run.old.end));
        let hunk = Run {
            old: run.old.start - before..run.old.end + after,
            new: run.new.start - before..run.new.end + after,
        };
        match hunks.last_mut() {
            Some(last) if last.old.end >= hunk.old.start => {
                // A place without lines may lie inside the run before it.
                (last.old.end, last.new.end) =
                    (last.old.end.max(hunk.old.end), last.new.end.max(hunk.new.end))
            }
            _ => hunks.push(hunk),
        }
    }
    hunks
}

/// git's rule for the line that names what a hunk is in: it starts at the margin, like a name.
pub fn is_heading(line: &[u8]) -> bool {
    line.first().is_some_and(|&first| first.is_ascii_alphabetic() || matches!(first, b'_' | b'$'))
}

/// The old lines of each hunk, after the nearest heading among the lines that are skipped before it.
pub fn with_headings(old: &Lines<'_>, hunks: &[Run]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for hunk in hunks {
        let skipped = ranges.last().map_or(0, |last| last.end)..hunk.old.start;
        ranges.extend(skipped.rev().find(|&line| is_heading(old.line(line))).map(|line| line..line + 1));
        ranges.push(hunk.old.clone());
    }
    ranges
}

/// Stands for some content in the store, as the key of a mark that a change of the content must clear.
pub fn content_key(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

/// git's rule: a NUL in the first 8000 bytes.
pub fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_leave_a_difference_out_are_caught() {
        let (old, new) = (b"1\n2\n3\n4", b"0\n1\n2\n3\n4\n");
        let whole = runs(old, new).unwrap();
        let lines = NumberedLines::new([&Lines::new(old), &Lines::new(new)]);
        assert_eq!([0, 1, 2].map(|count| lines.differ_only_in(&whole[..count])), [false, false, true]);
    }

    #[test]
    fn numbering_the_lines_changes_no_run() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let (kinds, length) = (random.usize(1..200), random.usize(1..120));
            let mut line = || {
                let indent = random.choice(["", "", "  ", "    ", "\t", " \t", "\x0B", "\x0C "]).unwrap();
                let words =
                    if random.u8(..4) == 0 { String::new() } else { format!("é{}", random.usize(..kinds)) };
                format!("{indent}{words}{}", random.choice(["\n", "\n", "\n", "\r\n", ""]).unwrap())
            };
            let old = Vec::from_iter((0..length).map(|_| line()));
            let (mut new, extra) = (old.clone(), [line(), line()]);
            for extra in extra {
                let (from, at) = (random.usize(..length), random.usize(..new.len()));
                let copied = old[from..].iter().take(random.usize(..9)).cloned();
                new.splice(at..new.len().min(at + random.usize(..3)), copied.chain([extra]));
            }
            let (old, new) = (old.concat().into_bytes(), new.concat().into_bytes());
            assert_eq!(runs(&old, &new).unwrap(), by_libgit2(&old, &new).unwrap());
        }
    }

    #[test]
    fn a_long_files_diff_is_reused_only_for_the_same_two_sides() {
        let old = "line\n".repeat(LONG);
        let new = format!("first\n{old}");
        let headers = |old: &str, new: &str| runs(old.as_bytes(), new.as_bytes()).unwrap()[0].header();
        let found = [headers(&old, &new), headers(&new, &old), headers(&old, &new)];
        assert_eq!(found, ["@@ -0,0 +1 @@", "@@ -1 +0,0 @@", "@@ -0,0 +1 @@"]);
    }

    #[test]
    fn a_place_inside_a_run_does_not_shorten_its_hunk() {
        let (run, place) = (Run { old: 4..5, new: 4..14 }, Run { old: 4..4, new: 5..5 });
        assert_eq!(hunks(&[run, place], 40), [Run { old: 1..8, new: 1..17 }]);
    }

    #[test]
    fn runs_and_hunks_are_numbered_as_git_numbers_them() {
        let runs = runs(b"1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", b"0\n1\n2\n3\n4\n5\n6\n7\n8\n10\n").unwrap();
        assert_eq!(runs.iter().map(Run::header).collect::<Vec<_>>(), ["@@ -0,0 +1 @@", "@@ -9 +9,0 @@"]);
        assert_eq!(
            hunks(&runs, 10).iter().map(Run::header).collect::<Vec<_>>(),
            ["@@ -1,3 +1,4 @@", "@@ -6,5 +7,4 @@"]
        );
    }
}
