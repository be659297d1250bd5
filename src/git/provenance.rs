//! Which commits were made in a worktree. `@{u}` cannot tell: it includes the agent's own pushed work.

use std::collections::HashSet;

use git2::Oid;

use super::graph::Commit;
use super::incoming::{Incoming, Origin, Withdrawn};
use super::reflog::{Arrival, Logged};
use super::returned::repeats;
use super::{Objects, Worktree};
use crate::error::Result;

/// How many of the newest commits that were left behind are looked for in what came in.
const MOST_LEFT_BEHIND: usize = 30;
/// How many of the newest own commits have their edits looked for there.
const MOST_OWN: usize = 200;

impl Worktree {
    /// Fills in which of the commits are foreign, and which are known to be the work's own.
    pub(super) fn sort_out(
        &self,
        incoming: &mut Incoming,
        objects: &Objects,
        origin: &Origin,
        head: Oid,
        merging: &[Oid],
    ) -> Result<()> {
        let log = self.head_log()?;
        let with = |wanted: Arrival| log.iter().filter(move |entry| entry.arrival() == wanted);
        let mut made: HashSet<Oid> =
            with(Arrival::Made).map(|entry| entry.id).chain(origin.own.iter().copied()).collect();
        let commits = &incoming.commits;
        let ids: HashSet<Oid> = commits.iter().map(|commit| commit.id).collect();

        // A log that does not reach from the origin to `head` was cut or is not kept, and may lack commits made here.
        let reaches = |id: Oid| log.iter().any(|entry| entry.id == id);
        if reaches(head) && origin.head.is_none_or(reaches) && !ids.is_subset(&made) {
            let fetched = self.last_fetched()?;
            let from_a_branch = |id: &Oid| {
                fetched.contains(id) || !log.iter().any(|entry| entry.id == *id && entry.merges_no_branch())
            };
            let merges = commits.iter().filter(|commit| made.contains(&commit.id)).filter(|commit| {
                from_a_branch(&commit.id) || commit.parents.iter().skip(1).any(|id| fetched.contains(id))
            });
            let refs = self.refs(&["refs/heads", "refs/remotes", "refs/tags"])?;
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
                self.commits(&[head], &elsewhere)?.map(|only| only.iter().map(|commit| commit.id).collect());
            let foreign = &(&ids - &made) - &only_here.unwrap_or_else(|| ids.clone());
            let logs = self.logs_since(origin.at.as_second())?;
            let sightings = self.sightings(&logs, &refs, &fetched, origin.at.as_second())?;
            made.extend(&foreign & &sightings.unaccounted);

            let recent = with(Arrival::Made)
                .filter(|entry| entry.second >= origin.at.as_second())
                .map(|entry| entry.id);
            let left_behind = recent
                .clone()
                .chain(origin.own.iter().rev().copied())
                .filter(|id| !ids.contains(id) && Some(*id) != origin.head);
            let own_edits = self.edits_of(objects, left_behind.take(MOST_LEFT_BEHIND), head)?;
            for commit in commits.iter().filter(|commit| foreign.contains(&commit.id)) {
                made.extend(repeats(objects, commit, &own_edits)?.then_some(commit.id));
            }
            incoming.foreign = &foreign - &made;
            let from_next_door = |commit: &&Commit| {
                commit.parents.len() < 2
                    && incoming.foreign.contains(&commit.id)
                    && sightings.local.contains(&commit.id)
            };
            incoming.next_door = commits.iter().filter(from_next_door).map(|commit| commit.id).collect();
            let mut seen = HashSet::new();
            let in_line = commits.iter().rev().map(|commit| commit.id).filter(|id| made.contains(id));
            let own = recent.chain(in_line).chain(origin.own.iter().rev().copied());
            incoming.may_return = own.filter(|&id| seen.insert(id)).take(MOST_OWN).collect();
            incoming.withdrawn = self.withdrawn(&logs, origin, head)?;
        }
        incoming.own = commits.iter().map(|commit| commit.id).filter(|id| made.contains(id)).collect();
        Ok(())
    }

    /// The stretch beneath the origin that a remote took back by force, if `head` followed it in that.
    fn withdrawn(&self, logs: &[Logged], origin: &Origin, head: Oid) -> Result<Option<Withdrawn>> {
        let Some(began_on) = origin.head else { return Ok(None) };
        for (index, entry) in logs.iter().enumerate().filter(|(_, entry)| entry.is_forced()) {
            let newer = logs[..index].iter().filter(|newer| newer.reference == entry.reference).count();
            let Some(before) = self.find(&format!("{}@{{{}}}", entry.reference, newer + 1))? else {
                continue;
            };
            let Some(from) = self.merge_base(before, &[began_on])? else { continue };
            let Some(to) = self.merge_base(from, &[entry.id])? else { continue };
            let followed = from != to
                && self.merge_base(from, &[head])? == Some(to)
                && self.merge_base(entry.id, &[head])? == Some(entry.id);
            let is_foreign = |commit: &Commit| !origin.own.contains(&commit.id);
            if followed && self.known_commits(&[], &[from], &[to])?.iter().all(is_foreign) {
                return Ok(Some(Withdrawn { from, to }));
            }
        }
        Ok(None)
    }
}
