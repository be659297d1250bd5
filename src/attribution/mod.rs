//! Tells the agent's own commits from incoming ones, which arrived by pull, merge or rebase.
//!
//! Incoming changes are added to a review's base. A commit of uncertain origin is reviewed.

mod classify;
mod copies;
mod first_seen;
mod fork;
mod other_worktrees;
mod own_edits;
mod reflog;
mod replay;
mod rewind;
mod start;

pub use classify::{ClassifiedCommits, classify_commits};
pub use fork::{branches_left, fork_point};
pub use start::{Baseline, OtherTickets, TicketAtWork, WorkStart};
