//! Commits that came into a worktree by pull, merge or rebase, and were not made there.

use std::collections::HashSet;

use git2::Oid;

use super::{Objects, Tree, Worktree, oid};
use crate::error::Result;

struct Commit {
    id: Oid,
    parents: Vec<Oid>,
}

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

impl Worktree {
    /// `tree`, which stood on the commit `from`, replayed onto the commits that came in on the way to `to`,
    /// and how many those are. In doubt a commit counts as made here, so that it is reviewed.
    pub fn replay_incoming(
        &self,
        objects: &Objects,
        tree: &Tree,
        from: Option<Oid>,
        to: Option<Oid>,
    ) -> Result<(Tree, usize)> {
        let mut tree = tree.clone();
        let Some(to) = to.filter(|&to| Some(to) != from) else { return Ok((tree, 0)) };
        let commits = self.commits(to, from.as_slice()).unwrap_or_default();
        let foreign = self.foreign(&commits, to, from).unwrap_or_default();

        // Those with nothing made here beneath them come in as merges of their tips.
        let mut tainted: HashSet<Oid> = HashSet::new();
        for commit in &commits {
            if !foreign.contains(&commit.id) || commit.parents.iter().any(|parent| tainted.contains(parent)) {
                tainted.insert(commit.id);
            }
        }
        let clean = || commits.iter().filter(|commit| !tainted.contains(&commit.id));
        let beneath: HashSet<&Oid> = clean().flat_map(|commit| &commit.parents).collect();
        let mut merged: Vec<Oid> = from.into_iter().collect();
        for tip in clean().map(|commit| commit.id).filter(|id| !beneath.contains(id)) {
            let ancestor = objects.tree_of(self.merge_base(tip, &merged))?;
            tree = objects.replay(&tree, &ancestor, &objects.tree_of(Some(tip))?)?;
            merged.push(tip);
        }
        // The others stand on work that was made here and pushed; only their own changes come in.
        for commit in
            commits.iter().filter(|commit| foreign.contains(&commit.id) && tainted.contains(&commit.id))
        {
            if let [parent] = commit.parents[..] {
                tree = objects.replay(
                    &tree,
                    &objects.tree_of(Some(parent))?,
                    &objects.tree_of(Some(commit.id))?,
                )?;
            }
        }
        Ok((tree, foreign.len()))
    }

    /// The commits of `tip` that none of `without` has, parents first.
    fn commits(&self, tip: Oid, without: &[Oid]) -> Option<Vec<Commit>> {
        let asked: String = without.iter().map(|id| format!("^{id}\n")).chain([format!("{tip}\n")]).collect();
        let git =
            self.git(&["rev-list", "--topo-order", "--reverse", "--parents", "--stdin"]).start().ok()?;
        let listed = git.succeed(asked.as_bytes()).ok()?.stdout;
        let commit = |line: &str| {
            let mut ids = line.split(' ').filter_map(|id| oid(id).ok());
            Some(Commit { id: ids.next()?, parents: ids.collect() })
        };
        String::from_utf8_lossy(&listed).lines().map(commit).collect()
    }

    /// `@{u}` cannot tell: it includes the agent's own pushed work. The worktree's reflog can.
    fn foreign(&self, commits: &[Commit], head: Oid, from: Option<Oid>) -> Option<HashSet<Oid>> {
        let log = self.git(&["log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"]).try_text()?;
        let entries: Vec<(Oid, &str)> = log
            .lines()
            .filter_map(|line| Some((oid(line.split(' ').next()?).ok()?, line.split_once(' ')?.1)))
            .collect();
        // A log that does not reach from `from` to `head` was cut or is not kept, and may lack commits made here.
        let reaches = |id: Oid| entries.iter().any(|entry| entry.0 == id);
        if !reaches(head) || !from.is_none_or(reaches) {
            return None;
        }
        let with = |wanted: Arrival| {
            entries.iter().filter(move |entry| arrival(entry.1) == wanted).map(|entry| entry.0)
        };
        let made: HashSet<Oid> = with(Arrival::Made).collect();
        if commits.iter().all(|commit| made.contains(&commit.id)) {
            return None;
        }
        let refs = self.git(&[
            "for-each-ref",
            "--format=%(HEAD)%(objectname)",
            "refs/heads",
            "refs/remotes",
            "refs/tags",
        ]);
        let refs = refs.try_text()?;
        let merged = commits
            .iter()
            .filter(|commit| made.contains(&commit.id))
            .flat_map(|commit| commit.parents.iter().skip(1));
        let elsewhere: Vec<Oid> = (refs.lines().filter_map(|line| oid(line.strip_prefix(' ')?).ok()))
            .chain(with(Arrival::Fetched).filter(|id| commits.iter().any(|commit| commit.id == *id)))
            .chain(merged.copied())
            .chain(from)
            .collect();
        let only_here: HashSet<Oid> =
            self.commits(head, &elsewhere)?.iter().map(|commit| commit.id).collect();
        Some(
            commits
                .iter()
                .map(|commit| commit.id)
                .filter(|id| !made.contains(id) && !only_here.contains(id))
                .collect(),
        )
    }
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
