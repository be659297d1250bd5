//! What the checkpoints say about the lines of one reviewed file.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Card, LinelessChanges};

/// What is known of one line of the reviewed file. It matters only if the line is a changed one.
#[derive(Clone, Debug, Default)]
pub(super) struct LineEvidence {
    pub explained_by: Vec<usize>,
    pub other_ticket: bool,
    /// A later edit made it, and changed only layout.
    pub reformatted: bool,
    pub drifted_from: Vec<usize>,
    pub between_turns: bool,
    pub reformatted_between_turns: bool,
}

/// An edit that was made between turns, and not undone or rewritten since.
pub(super) struct StandingEdit {
    /// Its lines on each side of the reviewed diff, changed there or not.
    pub old: Vec<usize>,
    pub new: Vec<usize>,
    /// Where it starts on the new side.
    pub place: usize,
}

/// An edit that came after some rationales and touched what they claimed.
pub(super) struct Drift {
    pub checkpoint: usize,
    pub rationales: Vec<usize>,
    /// What it left, on the reviewed diff's new side.
    pub new: Range<usize>,
    /// The lines of the reviewed diff's old side that it took out.
    pub old: Vec<usize>,
}

/// Where on the reviewed diff's new side a rationale points.
pub(super) struct Region {
    pub checkpoint: usize,
    /// An index into the cards.
    pub card: usize,
    pub lines: Range<usize>,
    /// It comes from a header that matched no changed line.
    pub missed: bool,
}

/// What all the checkpoints say about one file.
#[derive(Default)]
pub(super) struct FileEvidence {
    pub old: BTreeMap<usize, LineEvidence>,
    pub new: BTreeMap<usize, LineEvidence>,
    pub cards: Vec<Card>,
    /// The rationales that cover the whole file: a line that they do not explain was changed later.
    pub whole_file: Vec<usize>,
    pub drifts: Vec<Drift>,
    pub regions: Vec<Region>,
    /// For each checkpoint, the lines that were edited after it, on the reviewed diff's new side. Layout is left out.
    pub later_edits: Vec<Vec<Range<usize>>>,
    /// The changes without lines that this ticket explains, and that another does.
    pub parts: [LinelessChanges; 2],
    pub parts_between_turns: LinelessChanges,
    pub edits_between_turns: Vec<StandingEdit>,
}

impl FileEvidence {
    /// Whether one of the lines is explained on no other ticket so far.
    pub fn is_any_free(&self, old: impl Iterator<Item = usize>, new: impl Iterator<Item = usize>) -> bool {
        let mut known = old.map(|line| self.old.get(&line)).chain(new.map(|line| self.new.get(&line)));
        known.any(|evidence| evidence.is_none_or(|evidence| !evidence.other_ticket))
    }

    pub fn note(
        &mut self,
        old: impl IntoIterator<Item = usize>,
        new: impl IntoIterator<Item = usize>,
        add: impl Fn(&mut LineEvidence),
    ) {
        old.into_iter().for_each(|line| add(self.old.entry(line).or_default()));
        new.into_iter().for_each(|line| add(self.new.entry(line).or_default()));
    }
}
