//! Tells the agent's own commits from incoming ones, which arrived by pull, merge or rebase.
//!
//! Incoming changes are added to a review's base. A commit of uncertain origin counts as own, so it is reviewed.

mod classify;
mod copies;
mod first_seen;
mod fork;
mod own_edits;
mod reflog;
mod replay;

pub use classify::{WorkStart, classify_commits};
pub use fork::fork_point;
