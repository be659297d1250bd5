//! Where each commit that is younger than the work first showed up in the repository.
//!
//! `git commit-tree` and other tools make commits that `HEAD`'s log does not own up to. Once such a commit is on
//! a branch or pushed, only the order of the other reflogs tells it from one that was fetched.

use std::collections::{BTreeMap, HashMap, HashSet};

use git2::Oid;

use super::Worktree;
use super::reflog::Logged;

/// Of two sightings in the same second, the first here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Received,
    Appeared,
}

#[derive(Default)]
pub(super) struct Sightings {
    /// A git command made them, in some worktree of this repository.
    pub born: HashSet<Oid>,
    /// Nothing made or fetched them: they were just there.
    pub unaccounted: HashSet<Oid>,
}

impl Worktree {
    /// `logs` are all the reflogs from `since` on.
    pub(super) fn sightings(&self, logs: &[Logged], since: i64) -> Sightings {
        let mut by_ref: BTreeMap<&str, Vec<(Oid, i64, Way)>> = BTreeMap::new();
        for entry in logs.iter().rev() {
            let way = if entry.is_receipt() { Way::Received } else { Way::Appeared };
            by_ref.entry(&entry.reference).or_default().push((entry.id, entry.second, way));
        }
        // A remote branch that has not moved since was there before anything else.
        let remote = self.refs(&["refs/remotes"]);
        for each in remote.iter().filter(|each| !each.is_alias) {
            by_ref.entry(&each.name).or_insert_with(|| vec![(each.id, i64::MIN, Way::Received)]);
        }
        let tips: Vec<Oid> = by_ref.values().flatten().map(|&(id, ..)| id).collect();
        let young = self.commits_since(&tips, since).unwrap_or_default();
        let parents: HashMap<Oid, &[Oid]> =
            young.iter().map(|commit| (commit.id, &commit.parents[..])).collect();

        let mut first: HashMap<Oid, (i64, Way)> = HashMap::new();
        for moves in by_ref.values() {
            let mut reached = HashSet::new();
            for &(tip, second, way) in moves {
                let mut open = vec![tip];
                while let Some(id) = open.pop() {
                    if let Some(&above) = parents.get(&id).filter(|_| reached.insert(id)) {
                        let known = first.entry(id).or_insert((second, way));
                        *known = (second, way).min(*known);
                        open.extend(above);
                    }
                }
            }
        }
        let born: HashSet<Oid> = logs.iter().filter(|entry| entry.is_birth()).map(|entry| entry.id).collect();
        let appeared = first.into_iter().filter(|&(_, (_, way))| way == Way::Appeared).map(|(id, _)| id);
        Sightings { unaccounted: appeared.filter(|id| !born.contains(id)).collect(), born }
    }
}
