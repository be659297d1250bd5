//! Everything that a review depends on, as one value.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::carried::Carried;
use super::commits::RangeCommit;
use crate::git::{Change, MatchedPaths, Objects, Tree};
use crate::model::{Manifest, NotCaptured, Rationales, RecordedRationale, RepoPath, Stamps};

pub struct Input {
    /// Work in several checkouts has an input for each, and `Comparison::join` makes one review of them.
    pub place: Place,
    /// Oldest first.
    pub rationales: Rationales,
    /// Each is checked against the changed files.
    pub manifests: Vec<Manifest>,
}

/// One working tree in which work was done: the two trees to compare, and the checkpoints between them.
#[derive(Default)]
pub struct Place {
    pub objects: Arc<Objects>,
    pub root: WorktreeRoot,
    pub old: Tree,
    pub new: Tree,
    /// The commit ids of `old` and `new`, as in `Comparison`.
    pub base: Option<String>,
    pub head: Option<String>,
    /// This ticket's, oldest first, then those of other tickets.
    pub checkpoints: Vec<CheckpointTrees>,
    /// The tree at a stop and at the next prompt, wherever the two differ.
    pub between_turns: Vec<[Tree; 2]>,
    /// Earlier deliveries of which something was put back, oldest first.
    pub sent_back: Vec<SentBack>,
    /// Where one round is shown: the rationales that got more hunks in it, by their indexes.
    pub widened: HashSet<usize>,
    pub not_captured: Vec<NotCaptured>,
    pub stamps: Stamps,
    /// The files that a server without rationales lists as touched.
    pub listed: HashSet<RepoPath>,
    pub notices: Vec<String>,
    /// Their messages are rationales too. Parents come first.
    pub commits: Vec<RangeCommit>,
    /// The review is of these paths alone.
    pub only: Option<MatchedPaths>,
}

/// A delivery that was sent back.
#[derive(Default)]
pub struct SentBack {
    /// Its base and its tree.
    pub trees: [Tree; 2],
    pub changes: Vec<Change>,
    /// The files of `changes` that are now as they were before the work.
    pub put_back: BTreeSet<RepoPath>,
    /// The rationales that were recorded in the round after it, by their indexes.
    pub answers: HashSet<usize>,
    /// For a rationale that was sent again, the tree at that time.
    pub repeated: HashMap<usize, Tree>,
}

/// Where the working tree is, which a rationale with an absolute path needs.
#[derive(Default)]
pub struct WorktreeRoot {
    pub folder: Option<PathBuf>,
    /// Absolute paths that do not start with `folder` and yet mean a path within it, each with that path.
    pub aliases: HashMap<String, String>,
}

/// The trees as they were when some rationales were recorded.
#[derive(Clone, Default)]
pub struct CheckpointTrees {
    pub base: Tree,
    pub tree: Tree,
    /// `HEAD` at the time. A hunk header's old numbers may count from it.
    pub head: Option<Tree>,
    pub recorded_in: RecordedIn,
    /// Indexes into the input's rationales, or into the other ticket's.
    pub rationales: Vec<usize>,
    /// The rationales are older than these trees, and this is what they claim here.
    pub carried: Option<Carried>,
}

/// How a checkpoint's rationales relate to the changes under review.
#[derive(Clone, Default, PartialEq)]
pub enum RecordedIn {
    /// All of the work is under review, and they are part of it.
    #[default]
    WholeWork,
    /// One round is shown alone. Their headers' old numbers count from another base than the round's.
    ShownRound,
    /// They came before the round that is shown, so they only tell which lines drifted.
    EarlierRound,
    /// Another ticket in the same working tree: its short id and its rationales.
    OtherTicket(String, Vec<RecordedRationale>),
}
