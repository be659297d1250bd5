//! Which changed lines an agent explained. Diffs and rationales go in and spans come out, with no I/O.
//!
//! When in doubt, report a gap: calling a real change explained or formatting is the one fault
//! that this module may not have.

mod layout;

use crate::diff::Run;
use crate::model::words;

words!(
    /// From best to worst: a file takes the greatest state of its parts.
    State, "state" {
        Formatting = "formatting",
        OtherTicket = "other-ticket",
        /// A server that keeps no rationales lists the file as touched.
        Listed = "listed",
        Explained = "explained",
        Unclaimed = "unclaimed",
        Drifted = "drifted",
        Unexplained = "unexplained",
    }
);

impl State {
    pub fn is_gap(self) -> bool {
        self >= Self::Unclaimed
    }
}

words!(
    /// How a rationale found its lines, from the weakest claim to the strongest.
    Placed, "placement" { None = "none", Folder = "folder", File = "file", Hunk = "hunk" }
);

/// Changed lines that share a state and rationales. Each lies within one run of the diff.
///
/// A drifted span with no lines at all marks where explained work was later taken out again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub lines: Run,
    pub state: State,
    /// Indexes into the review's rationales, newest first: those that explain it, or that it drifted from.
    pub rationales: Vec<usize>,
}

/// A rationale's place in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    /// An index into the review's rationales.
    pub rationale: usize,
    pub placed: Placed,
    /// The index of the span at whose first line it stands; `None` for the top of the file.
    pub span: Option<usize>,
    /// How many of its hunks fit no change.
    pub missed_hunks: usize,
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
}
