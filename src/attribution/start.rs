//! What the store knows of the work, and of other tickets.

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::git::Oid;
use crate::model::Doubt;

/// The checkpoint from which commits are classified: the baseline, or a delivery.
pub struct WorkStart {
    pub head: Option<Oid>,
    /// Those of a merge in progress. The checkpoint has their changes already.
    pub merge_heads: Vec<Oid>,
    pub at: Timestamp,
    pub baseline: Baseline,
    /// What the ticket's checkpoints took for its work. It stays so, even once the reflogs have forgotten why.
    pub own: Vec<Oid>,
    pub uncertain: HashMap<Oid, Doubt>,
    /// Those that hooks saw the agent use.
    pub side_worktrees: Vec<PathBuf>,
}

/// The repository when the ticket's work began.
pub struct Baseline {
    pub at: Timestamp,
    pub tips: Vec<Oid>,
    /// False if `tips` were not recorded, or only the newest were.
    pub has_all_tips: bool,
}

/// The tickets that are not cancelled, as far as they were worked on in other worktrees.
#[derive(Default)]
pub struct OtherTickets {
    /// Newest first.
    pub own: Vec<Oid>,
    /// The uncertain commits that they review, each with the time of a checkpoint that says so.
    pub uncertain: Vec<(Oid, Timestamp)>,
    pub at_work: Vec<TicketAtWork>,
}

/// Where a ticket is being worked on now, and its first checkpoint there.
pub struct TicketAtWork {
    pub worktree: PathBuf,
    pub head: Option<Oid>,
    pub since: Timestamp,
}
