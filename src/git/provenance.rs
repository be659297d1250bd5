//! Which commits were made in a worktree. `@{u}` cannot tell: it includes the agent's own pushed work.

use std::collections::HashSet;

use git2::Oid;

use super::graph::Commit;
use super::incoming::{Incoming, Origin, Withdrawn};
use super::reflog::{Arrival, Logged};
use super::{Change, Objects, Worktree};
use crate::diff::{self, Lines};

/// How many of the newest commits that were left behind are looked for in what came in.
const MOST_LEFT_BEHIND: usize = 30;

impl Worktree {
    /// Fills in which of the commits are foreign, and which are known to be the work's own.
    pub(super) fn sort_out(
        &self,
        incoming: &mut Incoming,
        objects: &Objects,
        origin: &Origin,
        head: Oid,
        merging: &[Oid],
    ) {
        let log = self.head_log();
        let with = |wanted: Arrival| log.iter().filter(move |entry| entry.arrival() == wanted);
        let mut made: HashSet<Oid> =
            with(Arrival::Made).map(|entry| entry.id).chain(origin.own.iter().copied()).collect();
        let commits = &incoming.commits;
        let ids: HashSet<Oid> = commits.iter().map(|commit| commit.id).collect();

        // A log that does not reach from the origin to `head` was cut or is not kept, and may lack commits made here.
        let reaches = |id: Oid| log.iter().any(|entry| entry.id == id);
        if reaches(head) && origin.head.is_none_or(reaches) && !ids.is_subset(&made) {
            let from_a_branch =
                |id: &Oid| !log.iter().any(|entry| entry.id == *id && entry.merges_no_branch());
            let merges =
                commits.iter().filter(|commit| made.contains(&commit.id) && from_a_branch(&commit.id));
            let refs = self.refs(&["refs/heads", "refs/remotes", "refs/tags"]);
            let elsewhere: Vec<Oid> = (refs.iter().filter(|each| !each.is_checked_out).map(|each| each.id))
                .chain(
                    with(Arrival::Fetched)
                        .map(|entry| entry.id)
                        .filter(|id| ids.contains(id) && from_a_branch(id)),
                )
                .chain(merges.flat_map(|commit| commit.parents.iter().skip(1).copied()))
                .chain(merging.iter().copied().chain(origin.head))
                .collect();
            let only_here =
                self.commits(&[head], &elsewhere).map(|only| only.iter().map(|commit| commit.id).collect());
            let foreign = &(&ids - &made) - &only_here.unwrap_or_else(|| ids.clone());
            let logs = self.logs_since(origin.at.as_second());
            let sightings = self.sightings(&logs, origin.at.as_second());
            made.extend(&foreign & &sightings.unaccounted);

            let recent = with(Arrival::Made)
                .filter(|entry| entry.second >= origin.at.as_second())
                .map(|entry| entry.id);
            let left_behind = recent
                .chain(origin.own.iter().rev().copied())
                .filter(|id| !ids.contains(id) && Some(*id) != origin.head);
            let own_edits = self.edits_of(objects, left_behind.take(MOST_LEFT_BEHIND), head);
            let returned =
                |commit: &&Commit| foreign.contains(&commit.id) && repeats(objects, commit, &own_edits);
            made.extend(commits.iter().filter(returned).map(|commit| commit.id));
            incoming.foreign = &foreign - &made;
            let from_next_door = |commit: &&Commit| {
                commit.parents.len() < 2
                    && incoming.foreign.contains(&commit.id)
                    && sightings.born.contains(&commit.id)
            };
            incoming.next_door = commits.iter().filter(from_next_door).map(|commit| commit.id).collect();
            incoming.withdrawn = self.withdrawn(&logs, origin, head);
        }
        incoming.own = commits.iter().map(|commit| commit.id).filter(|id| made.contains(id)).collect();
    }

    /// The stretch beneath the origin that a remote took back by force, if `head` followed it in that.
    fn withdrawn(&self, logs: &[Logged], origin: &Origin, head: Oid) -> Option<Withdrawn> {
        let began_on = origin.head?;
        logs.iter().enumerate().filter(|(_, entry)| entry.is_forced()).find_map(|(index, entry)| {
            let newer = logs[..index].iter().filter(|newer| newer.reference == entry.reference).count();
            let before = self.resolve(&format!("{}@{{{}}}", entry.reference, newer + 1)).ok()?;
            let from = self.merge_base(before, &[began_on])?;
            let to = self.merge_base(from, &[entry.id])?;
            let followed = from != to
                && self.merge_base(from, &[head]) == Some(to)
                && self.merge_base(entry.id, &[head]) == Some(entry.id);
            let is_foreign = |commit: &Commit| !origin.own.contains(&commit.id);
            (followed && self.commits(&[from], &[to])?.iter().all(is_foreign))
                .then_some(Withdrawn { from, to })
        })
    }

    /// What each of `tips` changed, alone and together with the rest of its branch: a host that merges it by
    /// rebase or by squash sends just that back under a new id.
    fn edits_of(&self, objects: &Objects, tips: impl Iterator<Item = Oid>, head: Oid) -> Vec<Vec<Change>> {
        let tips: Vec<Oid> = tips.filter(|&tip| objects.tree_of(Some(tip)).is_ok()).collect();
        let own = if tips.is_empty() { Vec::new() } else { self.commits(&tips, &[head]).unwrap_or_default() };
        let pairs = own.iter().filter(|commit| tips.contains(&commit.id)).flat_map(|commit| {
            [commit.parents.first().copied(), self.merge_base(commit.id, &[head])]
                .map(|before| (before, commit.id))
        });
        pairs
            .filter_map(|(before, after)| changes(objects, before, after))
            .filter(|edit| !edit.is_empty())
            .collect()
    }
}

fn changes(objects: &Objects, before: Option<Oid>, after: Oid) -> Option<Vec<Change>> {
    objects.changes(&objects.tree_of(before).ok()?, &objects.tree_of(Some(after)).ok()?).ok()
}

/// Whether `commit` takes out and puts in the same lines as one of `edits`.
fn repeats(objects: &Objects, commit: &Commit, edits: &[Vec<Change>]) -> bool {
    let substance = |change: &Change| {
        let [old, new] = objects.sides(change).ok()?;
        if !new.is_text() {
            return Some([Vec::new(), new.bytes]);
        }
        let runs = diff::runs(old.text(), new.text()).ok()?;
        let (old, new) = (Lines::new(old.text()), Lines::new(new.text()));
        let (removed, added): (Vec<&[u8]>, Vec<&[u8]>) =
            runs.into_iter().map(|run| (old.slice(run.old), new.slice(run.new))).unzip();
        Some([removed.concat(), added.concat()])
    };
    let (&[parent], false) = (&commit.parents[..], edits.is_empty()) else { return false };
    changes(objects, Some(parent), commit.id).is_some_and(|theirs| {
        edits.iter().any(|ours| {
            ours.iter().map(|change| &change.path).eq(theirs.iter().map(|change| &change.path))
                && ours.iter().map(substance).eq(theirs.iter().map(substance))
        })
    })
}
