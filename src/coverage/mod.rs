//! Which changed lines an agent explained. Diffs and rationales go in and spans come out, with no I/O.
//!
//! When in doubt, report a gap: calling a real change explained or formatting is the one fault
//! that this module may not have.

mod between_turns;
mod blame;
mod by_commits;
mod carried;
mod carry;
mod claim;
mod evidence;
mod explained_text;
mod header;
mod later_edits;
mod spans;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod turn_tests;

pub use blame::{Blame, Origin, Parent, Step, Words};
pub use by_commits::ByCommits;
pub use carried::{CarriedClaims, CarriedFile};
pub use explained_text::ExplainedText;
pub use header::Header;

use crate::diff::{Lines, Run};
use crate::error::Result;
use crate::formatting;
use crate::model::{RepoPath, words};

/// A file's claims are summed up once they come from this many checkpoints.
pub const CARRY_FROM: usize = 8;

/// One file's change, as it is under review.
pub struct FileDiff<'a> {
    pub path: &'a RepoPath,
    pub old: &'a Lines<'a>,
    pub new: &'a Lines<'a>,
    pub runs: &'a [Run],
    /// It was neither added nor deleted.
    pub on_both_sides: bool,
    pub lineless: LinelessChanges,
}

impl FileDiff<'_> {
    /// For each run between two versions of this file, whether it changes only layout.
    fn only_layout(&self, old: &Lines<'_>, new: &Lines<'_>, runs: &[Run]) -> Vec<bool> {
        if runs.is_empty() || old.bytes().is_empty() || new.bytes().is_empty() {
            return vec![false; runs.len()];
        }
        formatting::only_layout(self.path, old, new, runs)
    }
}

/// The ways in which a file can change without lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinelessChanges {
    pub name: bool,
    pub mode: bool,
    /// Of a binary file, a link, a submodule or an empty file.
    pub content: bool,
}

/// The file at one checkpoint, and the rationales that were recorded there.
pub struct FileAtCheckpoint<'a> {
    /// What that checkpoint was compared with.
    pub base: &'a [u8],
    pub text: &'a [u8],
    /// The file at `HEAD` then, from which a header may count as well.
    pub head: Option<&'a [u8]>,
    /// Which of the reviewed diff's changes without lines this checkpoint already has.
    pub shows: LinelessChanges,
    /// It is another ticket's.
    pub foreign: bool,
    pub claims: Vec<Claim<'a>>,
    /// What earlier rationales claimed of the file as it is here.
    pub carried: Option<&'a CarriedClaims>,
}

/// The file at a stop and at the next prompt.
pub struct FileBetweenTurns<'a> {
    pub before: &'a [u8],
    pub after: &'a [u8],
    /// What changed from one to the other without lines, and is still so.
    pub changed: LinelessChanges,
}

#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// An index into the review's rationales, which are oldest first.
    pub rationale: usize,
    pub extent: &'a Extent,
}

/// How much a rationale claims.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extent {
    Folder,
    File,
    /// `None` for a header without numbers.
    Hunks(Vec<Option<Header>>),
    /// What the checkpoint's carried claims have under this number. It is nothing if they do not fit the file.
    Carried(usize),
}

/// Gives each changed line of `reviewed` its state. `checkpoints` are oldest first.
pub fn cover(
    reviewed: &FileDiff<'_>,
    checkpoints: &[FileAtCheckpoint<'_>],
    between_turns: &[FileBetweenTurns<'_>],
) -> Result<FileCoverage> {
    let mut file = evidence::FileEvidence::default();
    checkpoints.iter().try_for_each(|checkpoint| file.add_checkpoint(reviewed, checkpoint))?;
    between_turns.iter().try_for_each(|edited| file.add_between_turns(reviewed, edited))?;
    let mut coverage = spans::build(reviewed, &mut file);
    coverage.explained_texts = explained_text::find(reviewed, checkpoints, &coverage.spans)?;
    let own = checkpoints.iter().filter(|checkpoint| !checkpoint.foreign).count();
    if own >= CARRY_FROM && reviewed.lineless == LinelessChanges::default() {
        coverage.to_carry = Some(Box::new(CarriedClaims::of(reviewed, &file)));
    }
    Ok(coverage)
}

words!(
    /// From best to worst: a file takes the greatest state of its parts.
    State, "state" {
        Formatting = "formatting",
        /// In the diff of one round: the file is put back as it was before the work, after a send-back.
        Reverted = "reverted",
        OtherTicket = "other-ticket",
        /// A server that keeps no rationales lists the file as touched.
        Listed = "listed",
        Explained = "explained",
        /// It changed between a stop and the next prompt, when the agent was not at work.
        BetweenTurns = "between-turns",
        Unclaimed = "unclaimed",
        Drifted = "drifted",
        Unexplained = "unexplained",
    }
);

impl State {
    pub fn is_gap(self) -> bool {
        self >= Self::BetweenTurns
    }

    /// It is a gap that the agent can close.
    pub fn needs_rationale(self) -> bool {
        self >= Self::Unclaimed
    }
}

words!(
    /// How a rationale found its lines, from the weakest claim to the strongest.
    Placed, "placement" { None = "none", Folder = "folder", File = "file", Hunk = "hunk" }
);

/// Changed lines that share a state and rationales. Each lies within one run of the diff.
///
/// A span with no lines at all marks where work was taken out again, after its rationale or between turns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub lines: Run,
    pub state: State,
    /// Indexes into the review's rationales, newest first: those that explain it, or that it drifted from.
    pub rationales: Vec<usize>,
}

impl Span {
    /// Removed and added lines together.
    pub fn len(&self) -> usize {
        self.lines.old.len() + self.lines.new.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A rationale's place in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    /// An index into the review's rationales.
    pub rationale: usize,
    pub placed: Placed,
    /// The index of the span beside which it is drawn; `None` for the top of the file.
    pub span: Option<usize>,
    /// How many of its hunks fit no change.
    pub missed_hunks: usize,
    /// At its checkpoint the file had several hunks, and its headers claim them all.
    pub claims_every_hunk: bool,
}

impl Card {
    /// What its claim amounts to. To list every hunk says no more than to name the file.
    pub fn badge(&self) -> Placed {
        if self.claims_every_hunk { Placed::File } else { self.placed }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCoverage {
    pub state: State,
    /// In order. Every changed line is in exactly one.
    pub spans: Vec<Span>,
    /// The state of the part that has no lines: a rename, a mode, a link, binary content, an empty file.
    pub lineless: Option<State>,
    /// By place, then newest first.
    pub cards: Vec<Card>,
    pub explained_texts: Vec<ExplainedText>,
    /// Where the file has a long history: what to store with the checkpoint under review.
    pub to_carry: Option<Box<CarriedClaims>>,
}

impl FileCoverage {
    /// Replaces the state `from` with `to`, in the file and in all its parts.
    pub fn restate(&mut self, from: State, to: State) {
        let spans = self.spans.iter_mut().map(|span| &mut span.state);
        let all = spans.chain(&mut self.lineless).chain([&mut self.state]);
        all.filter(|state| **state == from).for_each(|state| *state = to);
    }
}
