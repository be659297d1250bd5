//! Where each commit that is younger than the work first showed up in the repository.
//!
//! `git commit-tree` and other tools make commits that `HEAD`'s log does not own up to. Once such a commit is on
//! a branch or pushed, only the order of the other reflogs tells it from one that was fetched.

use std::collections::{BTreeMap, HashMap, HashSet};

use git2::Oid;

use super::graph::Ref;
use super::reflog::{Logged, Way};
use super::{Worktree, oid};
use crate::error::Result;

#[derive(Default)]
pub(super) struct Sightings {
    /// Some worktree of this repository made them, as far as the logs tell.
    pub local: HashSet<Oid>,
    /// Nothing made or fetched them, and this worktree was the first to take them up.
    pub unaccounted: HashSet<Oid>,
}

impl Worktree {
    /// `logs` are all the reflogs from `since` on.
    pub(super) fn sightings(
        &self,
        logs: &[Logged],
        refs: &[Ref],
        fetched: &[Oid],
        since: i64,
    ) -> Result<Sightings> {
        // A pruned branch takes its log along, and a tag has none, so their names have to tell.
        let names = |folder: &'static str| refs.iter().filter_map(move |each| each.name.strip_prefix(folder));
        let remotes: HashSet<&str> =
            names("refs/remotes/").filter_map(|name| name.split('/').next()).collect();
        let tags: HashSet<&str> = names("refs/tags/").collect();
        let is_outside = |name: &str| {
            let name = name.trim_start_matches("refs/remotes/");
            name == "FETCH_HEAD"
                || oid(name).is_ok_and(|id| fetched.contains(&id))
                || tags.contains(name)
                || name.split_once('/').is_some_and(|(remote, _)| remotes.contains(remote))
        };
        let mut by_ref: BTreeMap<&str, Vec<(Oid, i64, Way)>> = BTreeMap::new();
        let own_log: Vec<&Logged> = logs.iter().filter(|entry| entry.reference == "HEAD").collect();
        for entry in logs.iter().rev() {
            let is_next_door = entry.is_merge() && !own_log.iter().any(|own| own.is_twin_of(entry));
            let way = match entry.way(is_outside) {
                Way::Appeared if is_next_door => Way::MergedNextDoor,
                way => way,
            };
            by_ref.entry(&entry.reference).or_default().push((entry.id, entry.second, way));
        }
        // A branch without entries was there before anything else, or is fetched into by a bare repository.
        for each in refs.iter().filter(|each| !each.is_alias && !each.name.starts_with("refs/tags/")) {
            by_ref.entry(&each.name).or_insert_with(|| vec![(each.id, i64::MIN, Way::Received)]);
        }
        let tips: Vec<Oid> = by_ref.values().flatten().map(|&(id, ..)| id).collect();
        let young = self.known_commits(&[&format!("--max-age={since}")], &tips, &[])?;
        let parents: HashMap<Oid, &[Oid]> =
            young.iter().map(|commit| (commit.id, &commit.parents[..])).collect();

        let mut first: HashMap<Oid, (i64, Way)> = HashMap::new();
        let mut first_here: HashMap<Oid, (i64, Way)> = HashMap::new();
        for (&name, moves) in &by_ref {
            let mut reached = HashSet::new();
            for &(tip, second, way) in moves {
                let mut open = vec![tip];
                while let Some(id) = open.pop() {
                    if let Some(&above) = parents.get(&id).filter(|_| reached.insert(id)) {
                        let known = first.entry(id).or_insert((second, way));
                        *known = (second, way).min(*known);
                        first_here.extend((name == "HEAD").then_some((id, (second, way))));
                        open.extend(above);
                    }
                }
            }
        }
        let born = logs.iter().filter(|entry| entry.is_birth()).map(|entry| entry.id).collect();
        let mut sightings = Sightings { local: born, ..Sightings::default() };
        for (id, (second, way)) in first {
            let was_here =
                first_here.get(&id).is_some_and(|&here| here.1 == Way::Appeared && here.0 <= second);
            match way {
                _ if sightings.local.contains(&id) => {}
                Way::Received | Way::Named => {}
                Way::Pushed if !was_here => _ = sightings.local.insert(id),
                Way::MergedNextDoor => _ = sightings.local.insert(id),
                Way::Pushed | Way::Appeared => _ = sightings.unaccounted.insert(id),
            }
        }
        Ok(sightings)
    }
}
