//! Decides which commits were made in a worktree. `@{u}` cannot tell, since it includes the agent's pushed work.

use std::collections::HashSet;

use jiff::Timestamp;

use super::copies::{edits_of, is_copy};
use super::first_seen::first_seen;
use super::reflog::{self, HeadMove, ReflogEntry};
use crate::error::Result;
use crate::git::{Commit, Objects, Oid, Worktree};

/// How many own commits that `HEAD` no longer has are compared with the incoming ones, to find copies.
const MOST_DROPPED: usize = 30;
/// How many own commits have their edits looked for inside incoming commits.
const MOST_RECENT_OWN: usize = 200;

/// Where and when some work began.
pub struct WorkStart {
    pub head: Option<Oid>,
    pub at: Timestamp,
    /// Commits that are known to be part of the work, perhaps from another worktree.
    pub own: Vec<Oid>,
}

/// A force push moved a remote's branch back, `from` one commit `to` an ancestor of it.
#[derive(Clone, Copy)]
pub(super) struct RemoteRewind {
    pub from: Oid,
    pub to: Oid,
}

/// The commits since the work began. One that is neither `own` nor `incoming` is uncertain, and gets reviewed.
#[derive(Default)]
pub struct ClassifiedCommits {
    pub(super) start: Option<Oid>,
    /// Parents first.
    pub(super) commits: Vec<Commit>,
    pub own: Vec<Oid>,
    pub incoming: HashSet<Oid>,
    /// The incoming commits that another worktree of this repository made during the work.
    pub from_other_worktrees: Vec<Oid>,
    /// Newest first. An incoming commit, such as a squash, may hold the edits of these.
    pub(super) recent_own: Vec<Oid>,
    pub(super) rewind: Option<RemoteRewind>,
}

/// Classifies the commits from `start` to `head`, and those of a merge in progress.
pub fn classify_commits(
    worktree: &Worktree,
    objects: &Objects,
    start: &WorkStart,
    head: Option<Oid>,
) -> Result<ClassifiedCommits> {
    let merging = worktree.merge_heads()?;
    let mut result = ClassifiedCommits::default();
    let Some(head) = head.filter(|&head| Some(head) != start.head || !merging.is_empty()) else {
        return Ok(result);
    };
    // If `git gc` has dropped the starting commit, nothing counts as incoming.
    let commits =
        worktree.commits(&[&merging[..], &[head]].concat(), start.head.as_slice())?.unwrap_or_default();
    let ids: HashSet<Oid> = commits.iter().map(|commit| commit.id).collect();
    let log = reflog::of_head(worktree)?;
    let moves = |wanted: HeadMove| log.iter().filter(move |entry| entry.head_move() == wanted);
    let mut own: HashSet<Oid> =
        moves(HeadMove::Created).map(|entry| entry.id).chain(start.own.iter().copied()).collect();

    // A reflog that lacks either end was expired or is turned off, so it may lack own commits too.
    let is_logged = |id: Oid| log.iter().any(|entry| entry.id == id);
    if is_logged(head) && start.head.is_none_or(is_logged) && !ids.is_subset(&own) {
        let (fetched, since) = (worktree.last_fetched()?, start.at.as_second());
        let from_a_branch = |id: &Oid| {
            fetched.contains(id) || !log.iter().any(|entry| entry.id == *id && entry.merges_no_branch())
        };
        let merges = commits.iter().filter(|commit| own.contains(&commit.id)).filter(|commit| {
            from_a_branch(&commit.id) || commit.parents.iter().skip(1).any(|id| fetched.contains(id))
        });
        let refs = worktree.refs(&["refs/heads", "refs/remotes", "refs/tags"])?;
        let taken_in = moves(HeadMove::Integrated).map(|entry| entry.id);
        let outside_tips: Vec<Oid> = (refs.iter().filter(|each| !each.is_checked_out).map(|each| each.id))
            .chain(taken_in.filter(|id| ids.contains(id) && from_a_branch(id)))
            .chain(merges.flat_map(|commit| commit.parents.iter().skip(1).copied()))
            .chain(merging.iter().copied().chain(start.head))
            .collect();
        let only_here = worktree
            .commits(&[head], &outside_tips)?
            .map(|only| only.iter().map(|commit| commit.id).collect());
        let candidates = &(&ids - &own) - &only_here.unwrap_or_else(|| ids.clone());
        let logs = reflog::of_all_refs(worktree, since)?;
        let first_seen = first_seen(worktree, &logs, &refs, &fetched, since)?;
        own.extend(&candidates & &first_seen.unknown_source);

        let created = moves(HeadMove::Created).filter(|entry| entry.second >= since).map(|entry| entry.id);
        let known_own = start.own.iter().rev().copied();
        let dropped = created
            .clone()
            .chain(known_own.clone())
            .filter(|id| !ids.contains(id) && Some(*id) != start.head);
        let own_edits = edits_of(worktree, objects, &dropped.take(MOST_DROPPED).collect::<Vec<_>>(), head)?;
        for commit in commits.iter().filter(|commit| candidates.contains(&commit.id)) {
            own.extend(is_copy(objects, commit, &own_edits)?.then_some(commit.id));
        }
        result.incoming = &candidates - &own;
        let non_merges = commits.iter().filter(|commit| commit.parents.len() < 2).map(|commit| commit.id);
        result.from_other_worktrees = non_merges
            .filter(|id| result.incoming.contains(id) && first_seen.made_locally.contains(id))
            .collect();
        let mut seen = HashSet::new();
        let kept = commits.iter().rev().map(|commit| commit.id).filter(|id| own.contains(id));
        result.recent_own = created
            .chain(kept)
            .chain(known_own)
            .filter(|&id| seen.insert(id))
            .take(MOST_RECENT_OWN)
            .collect();
        result.rewind = remote_rewind(worktree, &logs, start, head)?;
    }
    result.own = commits.iter().map(|commit| commit.id).filter(|id| own.contains(id)).collect();
    Ok(ClassifiedCommits { start: start.head, commits, ..result })
}

/// Finds commits that the work started with, that a force push removed, and that `head` then dropped as well.
fn remote_rewind(
    worktree: &Worktree,
    logs: &[ReflogEntry],
    start: &WorkStart,
    head: Oid,
) -> Result<Option<RemoteRewind>> {
    let Some(began_on) = start.head else { return Ok(None) };
    for (index, entry) in logs.iter().enumerate().filter(|(_, entry)| entry.is_forced()) {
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
