//! Notices that a force push took back commits that the work started from.

use super::reflog::ReflogEntry;
use super::start::WorkStart;
use crate::error::Result;
use crate::git::{Commit, Oid, Worktree};

/// A force push moved a remote's branch back, `from` one commit `to` an ancestor of it.
#[derive(Clone, Copy)]
pub(super) struct RemoteRewind {
    pub from: Oid,
    pub to: Oid,
}

/// Finds commits that the work started with, that a force push removed, and that `head` then dropped as well.
pub(super) fn remote_rewind(
    worktree: &Worktree,
    logs: &[ReflogEntry],
    start: &WorkStart,
    head: Oid,
) -> Result<Option<RemoteRewind>> {
    let Some(began_on) = start.head else { return Ok(None) };
    let is_since = |entry: &ReflogEntry| entry.second >= start.at.as_second();
    for (index, entry) in logs.iter().enumerate().filter(|(_, entry)| entry.is_forced() && is_since(entry)) {
        let newer = logs[..index].iter().filter(|newer| newer.reference == entry.reference).count();
        let Some(before) = worktree.find(&format!("{}@{{{}}}", entry.reference, newer + 1))? else {
            continue;
        };
        let Some(from) = worktree.merge_base(before, &[began_on])? else { continue };
        let Some(to) = worktree.merge_base(from, &[entry.id])? else { continue };
        let followed = from != to
            && worktree.merge_base(from, &[head])? == Some(to)
            && worktree.merge_base(entry.id, &[head])? == Some(entry.id);
        let is_own = |commit: &Commit| start.own.contains(&commit.id);
        if followed && !worktree.known_commits(&[], &[from], &[to])?.iter().any(is_own) {
            return Ok(Some(RemoteRewind { from, to }));
        }
    }
    Ok(None)
}
