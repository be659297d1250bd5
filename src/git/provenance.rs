//! Which commits were made in a worktree. `@{u}` cannot tell: it includes the agent's own pushed work.

use std::collections::HashSet;

use git2::Oid;

use super::incoming::{Commit, Incoming, Origin};
use super::{Change, Objects, Worktree, oid};
use crate::diff::{self, Lines};

/// How many of the newest commits that were left behind are looked for in what came in.
const MOST_LEFT_BEHIND: usize = 30;

/// How `HEAD` came to a commit, by the reflog.
#[derive(Debug, PartialEq, Eq)]
enum Arrival {
    Made,
    /// It was merged, pulled or rebased onto, so it existed elsewhere.
    Fetched,
    /// A checkout or a reset, which says nothing about where it was made.
    Visited,
}

fn arrival(subject: &str) -> Arrival {
    let (action, detail) = subject.split_once(": ").unwrap_or((subject, ""));
    let verb = action.split(' ').next().unwrap_or_default();
    match verb {
        "merge" | "pull" if detail.starts_with("Fast-forward") && !action.ends_with(')') => Arrival::Fetched,
        "pull" | "rebase" if action.ends_with("(start)") => Arrival::Fetched,
        "pull" | "rebase" if action.ends_with("(finish)") || action.ends_with("(abort)") => Arrival::Visited,
        "rebase" if action == verb && detail == "fast-forward" => Arrival::Visited,
        "checkout" | "reset" | "clone" | "Branch" => Arrival::Visited,
        _ => Arrival::Made,
    }
}

/// A merge of a stash or of a bare id: that commit may well have been made here, without moving `HEAD`.
fn merges_no_branch(subject: &str) -> bool {
    let source =
        subject.strip_prefix("merge ").and_then(|rest| rest.split_once(": ")).map(|(source, _)| source);
    source.is_some_and(|source| {
        source.contains("stash") || source.bytes().all(|byte| byte.is_ascii_hexdigit()) && source.len() >= 4
    })
}

struct Logged {
    id: Oid,
    second: i64,
    arrival: Arrival,
    merges_no_branch: bool,
}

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
        let log = self.reflog();
        let with = |wanted: Arrival| log.iter().filter(move |entry| entry.arrival == wanted);
        let mut made: HashSet<Oid> =
            with(Arrival::Made).map(|entry| entry.id).chain(origin.own.iter().copied()).collect();
        let commits = &incoming.commits;
        let ids: HashSet<Oid> = commits.iter().map(|commit| commit.id).collect();

        // A log that does not reach from the origin to `head` was cut or is not kept, and may lack commits made here.
        let reaches = |id: Oid| log.iter().any(|entry| entry.id == id);
        if reaches(head) && origin.head.is_none_or(reaches) && !ids.is_subset(&made) {
            let from_a_branch = |id: &Oid| !log.iter().any(|entry| entry.id == *id && entry.merges_no_branch);
            let merges =
                commits.iter().filter(|commit| made.contains(&commit.id) && from_a_branch(&commit.id));
            let elsewhere: Vec<Oid> = (self.other_refs().into_iter())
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
        }
        incoming.own = commits.iter().map(|commit| commit.id).filter(|id| made.contains(id)).collect();
    }

    /// Newest first.
    fn reflog(&self) -> Vec<Logged> {
        let log = self
            .git(&["log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"])
            .try_text();
        let entry = |line: &str| {
            let (id, rest) = line.split_once(" HEAD@{")?;
            let (second, subject) = rest.split_once('}')?;
            Some(Logged {
                id: oid(id).ok()?,
                second: second.parse().ok()?,
                arrival: arrival(subject.trim_start()),
                merges_no_branch: merges_no_branch(subject.trim_start()),
            })
        };
        log.and_then(|log| log.lines().map(entry).collect()).unwrap_or_default()
    }

    /// All but the branch that is checked out.
    fn other_refs(&self) -> Vec<Oid> {
        let refs = self.git(&[
            "for-each-ref",
            "--format=%(HEAD)%(objectname)",
            "refs/heads",
            "refs/remotes",
            "refs/tags",
        ]);
        refs.try_text()
            .unwrap_or_default()
            .lines()
            .filter_map(|line| oid(line.strip_prefix(' ')?).ok())
            .collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_message_cannot_pass_for_an_arrival() {
        for subject in
            ["commit: Fast-forward", "pull --rebase (pick): Fast-forward", "rebase (pick): x (start)", ""]
        {
            assert_eq!(arrival(subject), Arrival::Made, "{subject}");
        }
        for subject in ["pull origin main: Fast-forward", "pull -q --rebase (start): checkout 1a2b"] {
            assert_eq!(arrival(subject), Arrival::Fetched, "{subject}");
        }
    }
}
