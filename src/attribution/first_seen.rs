//! Finds where each commit that is younger than the work first appeared in the repository.
//!
//! `git commit-tree` and other tools make commits without an entry in `HEAD`'s reflog. Once such a commit is on
//! a branch or pushed, only the order of the other reflogs tells it from one that was fetched.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::reflog::{CommitSource, ReflogEntry};
use crate::error::Result;
use crate::git::{Oid, Ref, Worktree, oid};

/// The commits that first appeared in this repository, and not by a fetch.
#[derive(Default)]
pub(super) struct LocalCommits {
    /// The reflogs show that some worktree of this repository made these.
    pub made_locally: HashSet<Oid>,
    /// No reflog says who made or fetched these, so this worktree may have.
    pub unknown_source: HashSet<Oid>,
}

/// `logs` are all the reflogs from `since` on.
pub(super) fn first_seen(
    worktree: &Worktree,
    logs: &[ReflogEntry],
    refs: &[Ref],
    fetched: &[Oid],
    since: i64,
) -> Result<LocalCommits> {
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
    let mut by_ref: BTreeMap<&str, Vec<(Oid, i64, CommitSource)>> = BTreeMap::new();
    let own_log: Vec<&ReflogEntry> = logs.iter().filter(|entry| entry.reference == "HEAD").collect();
    for entry in logs.iter().rev() {
        let is_other_worktree = entry.is_merge() && !own_log.iter().any(|own| own.is_same_command_as(entry));
        let source = match entry.source(is_outside) {
            CommitSource::Unknown if is_other_worktree => CommitSource::MergedInOtherWorktree,
            source => source,
        };
        by_ref.entry(&entry.reference).or_default().push((entry.id, entry.second, source));
    }
    // A branch without entries is older than the work, or was fetched in a bare repository, which logs nothing.
    for each in refs.iter().filter(|each| !each.is_alias && !each.name.starts_with("refs/tags/")) {
        by_ref.entry(&each.name).or_insert_with(|| vec![(each.id, i64::MIN, CommitSource::Received)]);
    }
    let tips: Vec<Oid> = by_ref.values().flatten().map(|&(id, ..)| id).collect();
    let young = worktree.known_commits(&[&format!("--max-age={since}")], &tips, &[])?;
    let parents: HashMap<Oid, &[Oid]> = young.iter().map(|commit| (commit.id, &commit.parents[..])).collect();

    let mut first: HashMap<Oid, (i64, CommitSource)> = HashMap::new();
    let mut first_here: HashMap<Oid, (i64, CommitSource)> = HashMap::new();
    for (&name, moves) in &by_ref {
        let mut reached = HashSet::new();
        for &(tip, second, source) in moves {
            let mut open = vec![tip];
            while let Some(id) = open.pop() {
                if let Some(&above) = parents.get(&id).filter(|_| reached.insert(id)) {
                    let known = first.entry(id).or_insert((second, source));
                    *known = (second, source).min(*known);
                    first_here.extend((name == "HEAD").then_some((id, (second, source))));
                    open.extend(above);
                }
            }
        }
    }
    let created = logs.iter().filter(|entry| entry.created_its_commit()).map(|entry| entry.id).collect();
    let mut found = LocalCommits { made_locally: created, ..LocalCommits::default() };
    for (id, (second, source)) in first {
        let was_here =
            first_here.get(&id).is_some_and(|&here| here.1 == CommitSource::Unknown && here.0 <= second);
        match source {
            _ if found.made_locally.contains(&id) => {}
            CommitSource::Received | CommitSource::RemoteName => {}
            CommitSource::Pushed if !was_here => _ = found.made_locally.insert(id),
            CommitSource::MergedInOtherWorktree => _ = found.made_locally.insert(id),
            CommitSource::Pushed | CommitSource::Unknown => _ = found.unknown_source.insert(id),
        }
    }
    Ok(found)
}
