//! Finds where each commit that is younger than the baseline first appeared in the repository.
//!
//! A removed worktree takes its reflog along, and `git commit-tree` writes none. Once such a commit is on a branch
//! or pushed, only the order of the other reflogs tells it from one that was fetched.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::reflog::{CommitSource, ReflogEntry};
use super::start::WorkStart;
use crate::error::Result;
use crate::git::{Oid, Worktree, oid};

/// A ref came to point at a commit, at some second.
type Move = (Oid, i64, CommitSource);

#[derive(Default)]
pub(super) struct FirstSeen {
    /// A commit that is not among these existed before the baseline.
    pub sources: HashMap<Oid, CommitSource>,
    /// The second at which this worktree's `HEAD` first had each.
    pub arrivals: HashMap<Oid, i64>,
}

/// `heads` are `HEAD` and what it is merging. `logs` reach back to the baseline, and further if it lacks some tips.
pub(super) fn first_seen(
    worktree: &Worktree,
    start: &WorkStart,
    heads: &[Oid],
    logs: &[ReflogEntry],
) -> Result<FirstSeen> {
    let (by_ref, mut old) = moves_by_ref(worktree, start, logs)?;
    old.extend(start.baseline.tips.iter().chain(&start.head));
    let moves = || by_ref.values().flatten();
    let tips: Vec<Oid> = moves().map(|&(id, ..)| id).chain(heads.iter().copied()).collect();
    let young = worktree.known_commits(&[], &tips, &old)?;
    let parents: HashMap<Oid, &[Oid]> = young.iter().map(|commit| (commit.id, &commit.parents[..])).collect();
    let pushes: HashSet<&Move> = moves().filter(|each| each.2 == CommitSource::Pushed).collect();

    let mut first: HashMap<Oid, (i64, CommitSource)> =
        parents.keys().map(|&id| (id, (i64::MAX, CommitSource::Unknown))).collect();
    let mut found = FirstSeen::default();
    for (name, moves) in &by_ref {
        let mut reached = HashSet::new();
        for &(tip, second, source) in moves {
            let mut open = vec![tip];
            while let Some(id) = open.pop() {
                // A fetch that brings what was pushed in the same second came after that push.
                let came_back =
                    source < CommitSource::Pushed && pushes.contains(&(id, second, CommitSource::Pushed));
                if let Some(&above) = parents.get(&id).filter(|_| !came_back && reached.insert(id)) {
                    first.entry(id).and_modify(|known| *known = (second, source).min(*known));
                    found.arrivals.extend((name == "HEAD").then_some((id, second)));
                    open.extend(above);
                }
            }
        }
    }
    found.sources = first.into_iter().map(|(id, (_, source))| (id, source)).collect();
    for entry in logs.iter().filter(|entry| entry.created_its_commit()) {
        found.sources.entry(entry.id).and_modify(|source| *source = CommitSource::Created);
    }
    Ok(found)
}

type MovesByRef = BTreeMap<String, Vec<Move>>;

/// Each ref's moves since the baseline, oldest first, and the commits that refs are known to have had before it.
fn moves_by_ref(
    worktree: &Worktree,
    start: &WorkStart,
    logs: &[ReflogEntry],
) -> Result<(MovesByRef, Vec<Oid>)> {
    let (refs, fetched) =
        (worktree.refs(&["refs/heads", "refs/remotes", "refs/tags"])?, worktree.last_fetched()?);
    // A pruned branch loses its reflog and a tag has none, so these are recognised by name.
    let names = |folder: &'static str| refs.iter().filter_map(move |each| each.name.strip_prefix(folder));
    let remotes: HashSet<&str> = names("refs/remotes/").filter_map(|name| name.split('/').next()).collect();
    let tags: HashSet<&str> = names("refs/tags/").collect();
    let is_outside = |name: &str| {
        let name = name.trim_start_matches("refs/remotes/");
        name == "FETCH_HEAD"
            || oid(name).is_ok_and(|id| fetched.contains(&id))
            || tags.contains(name)
            || name.split_once('/').is_some_and(|(remote, _)| remotes.contains(remote))
    };
    let (mut by_ref, mut old) = (MovesByRef::new(), Vec::new());
    for entry in logs.iter().rev() {
        let moves = by_ref.entry(entry.reference.clone()).or_default();
        match entry.second < start.baseline.at.as_second() {
            true => old.push(entry.id),
            false => moves.push((entry.id, entry.second, entry.source(is_outside))),
        }
    }
    // A branch without entries has not moved, or was fetched in a bare repository, which logs nothing.
    let trusts_local_branches = !start.baseline.has_all_tips || worktree.is_of_bare_repository()?;
    for each in refs.iter().filter(|each| !each.is_alias) {
        if each.name.starts_with("refs/remotes/")
            || trusts_local_branches && each.name.starts_with("refs/heads/")
        {
            by_ref
                .entry(each.name.clone())
                .or_insert_with(|| vec![(each.id, i64::MIN, CommitSource::Fetched)]);
        }
    }
    // A pull whose merge is under way has written no entry yet.
    let last_fetch = fetched.iter().map(|&id| (id, i64::MAX, CommitSource::RemoteName));
    by_ref.insert("FETCH_HEAD".into(), last_fetch.collect());
    Ok((by_ref, old))
}
