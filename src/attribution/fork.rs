//! Where the work in a side worktree begins.

use jiff::Timestamp;

use super::reflog;
use crate::error::Result;
use crate::git::{Oid, Worktree};

/// The newest commit beneath `side_head` that the ticket's own worktree has, at `own_head`, or that `side`
/// stood on when the work `began`, or when it was made.
pub fn fork_point(
    side: &Worktree,
    side_head: Option<Oid>,
    own_head: Option<Oid>,
    began: Timestamp,
) -> Result<Option<Oid>> {
    let Some(side_head) = side_head else { return Ok(None) };
    let log = reflog::of_head(side)?;
    let start = log.iter().find(|entry| entry.second < began.as_second()).or(log.last());
    // Without its first entry, the oldest that is left may be the work itself.
    let start = start.filter(|entry| entry.second < began.as_second() || !entry.created_its_commit());
    side.merge_base(side_head, &Vec::from_iter(own_head.into_iter().chain(start.map(|entry| entry.id))))
}
