//! Which commits of the repository's other worktrees are another ticket's.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::reflog;
use super::start::{OtherTickets, WorkStart};
use crate::error::Result;
use crate::git::{Oid, Worktree};

/// Other tickets' commits, roughly newest first. `arrivals` has the second at which this worktree got each commit.
pub(super) fn commits_of_others(
    worktree: &Worktree,
    start: &WorkStart,
    others: &OtherTickets,
    arrivals: &HashMap<Oid, i64>,
) -> Result<Vec<Oid>> {
    let mut commits = Vec::new();
    for ticket in &others.at_work {
        let made = made_in(worktree, &ticket.worktree, ticket.since)?;
        if !made.is_empty() {
            // One that was made just before that ticket began, in the same second, is in no review of it.
            let new = worktree.known_commits(&[], &made, ticket.head.as_slice())?;
            commits.extend(new.iter().map(|commit| commit.id).filter(|id| made.contains(id)));
        }
    }
    commits.extend(&others.own);
    // An uncertain commit belongs to the ticket that had it first.
    let had_it_first =
        |(id, at): &&(Oid, Timestamp)| arrivals.get(id).is_none_or(|&here| at.as_second() < here);
    commits.extend(others.uncertain.iter().filter(had_it_first).map(|&(id, _)| id));

    let mut by_helpers = HashSet::new();
    for folder in start.side_worktrees.iter().filter(|_| !commits.is_empty()) {
        by_helpers.extend(made_in(worktree, folder, start.baseline.at)?);
    }
    commits.retain(|id| !by_helpers.contains(id));
    Ok(commits)
}

/// The commits made in `folder`, if that is still a worktree of the same repository.
fn made_in(worktree: &Worktree, folder: &Path, since: Timestamp) -> Result<Vec<Oid>> {
    let Some(other) = Worktree::at(folder)?.filter(|other| other.identity == worktree.identity) else {
        return Ok(Vec::new());
    };
    let log = reflog::of_head(&other)?;
    let made = log.iter().filter(|entry| entry.second >= since.as_second() && entry.created_its_commit());
    Ok(made.map(|entry| entry.id).collect())
}
