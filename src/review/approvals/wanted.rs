//! Tells from their lines alone which approved files are worth loading for a change.

use foldhash::HashSet;

use crate::patch::{LineHash, Patch};
use crate::store::ApprovedLines;

/// How many of the newest approvals are tried for a change that has only common lines.
const MOST_GUESSES: usize = 32;

/// The lines that some approval must have added or removed. A file may have had thousands of approvals.
pub(super) struct Wanted {
    added: HashSet<LineHash>,
    removed: HashSet<LineHash>,
    before: HashSet<LineHash>,
    after: HashSet<LineHash>,
}

impl Wanted {
    pub fn of(change: &Patch) -> Self {
        let [added, removed, before, after] =
            [&change.added(), &change.removed(), &change.old.lines, &change.new.lines]
                .map(|lines| lines.iter().copied().collect());
        Self { added, removed, before, after }
    }

    pub fn telling(&self) -> impl Iterator<Item = LineHash> {
        self.added.iter().chain(&self.removed).filter(|line| self.is_telling(line)).copied()
    }

    /// Unlike `}`, it is not on both sides.
    fn is_telling(&self, line: &LineHash) -> bool {
        !(self.before.contains(line) && self.after.contains(line))
    }

    /// Those that make some of the change, and those whose lines these changed, or that changed theirs.
    pub fn choose(&mut self, mut rows: Vec<ApprovedLines>) -> Vec<ApprovedLines> {
        let mut chosen = Vec::new();
        // A change of common lines alone may be one hunk of any approval that has them.
        if self.telling().next().is_none() {
            rows.reverse();
            chosen.extend(rows.extract_if(.., |row| self.lines_of(row).next().is_some()).take(MOST_GUESSES));
        }
        loop {
            let found = Vec::from_iter(rows.extract_if(.., |row| self.wants(row)));
            if found.is_empty() {
                chosen.sort_by_key(|row: &ApprovedLines| row.file_id);
                return chosen;
            }
            for row in &found {
                self.added.extend(row.removed.iter().filter(|line| !self.before.contains(line)));
                self.removed.extend(row.added.iter().filter(|line| !self.after.contains(line)));
            }
            chosen.extend(found);
        }
    }

    fn lines_of<'a>(&self, row: &'a ApprovedLines) -> impl Iterator<Item = &'a LineHash> {
        let added = row.added.iter().filter(|line| self.added.contains(line));
        added.chain(row.removed.iter().filter(|line| self.removed.contains(line)))
    }

    fn wants(&self, row: &ApprovedLines) -> bool {
        let wanted = || self.lines_of(row);
        // Two diffs may disagree on which lines moved.
        let only_moves = row.added.len() == row.removed.len()
            && HashSet::<_>::from_iter(&row.added) == HashSet::from_iter(&row.removed);
        wanted().any(|line| self.is_telling(line))
            || wanted().count() * 2 >= row.added.len() + row.removed.len()
            || only_moves
    }
}
