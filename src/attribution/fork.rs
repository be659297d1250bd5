//! Where the work in a side worktree begins, and which branches hold work that was left there.

use jiff::Timestamp;

use super::reflog::{self, HeadMove};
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

/// The branches on which this worktree has committed `since` a time, and that its `HEAD` does not contain.
pub fn branches_left(worktree: &Worktree, since: Timestamp) -> Result<Vec<String>> {
    let log = reflog::of_head_since(worktree, since.as_second())?;
    // Without a checkout or a reset, all that was committed is beneath `HEAD`.
    let (Some(head), true) = (log.first(), log.iter().any(|entry| entry.head_move() == HeadMove::Visited))
    else {
        return Ok(Vec::new());
    };
    let mut left = Vec::new();
    for branch in worktree.refs(&["refs/heads"])? {
        let is_own = log.iter().any(|entry| entry.id == branch.id && entry.head_move() == HeadMove::Created);
        if is_own && worktree.merge_base(branch.id, &[head.id])? != Some(branch.id) {
            left.extend(branch.name.strip_prefix("refs/heads/").map(str::to_owned));
        }
    }
    Ok(left)
}
