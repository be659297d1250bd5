//! Commits that came into a worktree by pull, merge or rebase, and a tree replayed onto them.

use std::collections::HashSet;

use git2::Oid;
use jiff::Timestamp;

use super::{Objects, Tree, Worktree, oid};
use crate::error::Result;

/// Where and when some work began.
pub struct Origin {
    pub head: Option<Oid>,
    pub at: Timestamp,
    /// Commits that are known to be part of the work, perhaps from another worktree.
    pub own: Vec<Oid>,
}

pub(super) struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
}

/// The commits between an origin and now. In doubt one counts as made here, so that it is reviewed.
#[derive(Default)]
pub struct Incoming {
    pub(super) from: Option<Oid>,
    /// Parents first.
    pub(super) commits: Vec<Commit>,
    pub(super) foreign: HashSet<Oid>,
    /// Those that are known to be part of the work.
    pub own: Vec<Oid>,
}

impl Incoming {
    pub fn count(&self) -> usize {
        self.foreign.len()
    }

    /// `tree`, which stood on the origin, with the changes of the commits that came in.
    pub fn replay(&self, worktree: &Worktree, objects: &Objects, tree: &Tree) -> Result<Tree> {
        let mut tree = tree.clone();
        let mut apply = |before: Option<Oid>, after: Oid| -> Result<()> {
            tree = objects.replay(&tree, &objects.tree_of(before)?, &objects.tree_of(Some(after))?)?;
            Ok(())
        };
        let mut on_own_work: HashSet<Oid> = HashSet::new();
        for Commit { id, parents } in &self.commits {
            if !self.foreign.contains(id) || parents.iter().any(|parent| on_own_work.contains(parent)) {
                on_own_work.insert(*id);
            }
        }
        let (stacked, clean): (Vec<&Commit>, Vec<&Commit>) =
            self.commits.iter().partition(|commit| on_own_work.contains(&commit.id));

        // Those with nothing made here beneath them come in as merges of their tips.
        let beneath: HashSet<&Oid> = clean.iter().flat_map(|commit| &commit.parents).collect();
        let mut merged: Vec<Oid> = self.from.into_iter().collect();
        for tip in clean.iter().map(|commit| commit.id).filter(|id| !beneath.contains(id)) {
            apply(worktree.merge_base(tip, &merged), tip)?;
            merged.push(tip);
        }
        // The others stand on work that was made here and pushed; only their own changes come in.
        for commit in stacked.iter().filter(|commit| self.foreign.contains(&commit.id)) {
            if let [parent] = commit.parents[..] {
                apply(Some(parent), commit.id)?;
            }
        }
        Ok(tree)
    }
}

impl Worktree {
    /// What came in on the way to `head`, a merge that is under way included.
    pub fn incoming(&self, objects: &Objects, origin: &Origin, head: Option<Oid>) -> Incoming {
        let merging = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        let merging: Vec<Oid> = merging.lines().filter_map(|line| oid(line).ok()).collect();
        let Some(head) = head.filter(|&head| Some(head) != origin.head || !merging.is_empty()) else {
            return Incoming::default();
        };
        let commits =
            self.commits(&[&merging[..], &[head]].concat(), origin.head.as_slice()).unwrap_or_default();
        let mut incoming = Incoming { from: origin.head, commits, ..Incoming::default() };
        self.sort_out(&mut incoming, objects, origin, head, &merging);
        incoming
    }

    /// The commits of `tips` that none of `without` has, parents first.
    pub(super) fn commits(&self, tips: &[Oid], without: &[Oid]) -> Option<Vec<Commit>> {
        let asked: String = without
            .iter()
            .map(|id| format!("^{id}\n"))
            .chain(tips.iter().map(|id| format!("{id}\n")))
            .collect();
        let git =
            self.git(&["rev-list", "--topo-order", "--reverse", "--parents", "--stdin"]).start().ok()?;
        let listed = git.succeed(asked.as_bytes()).ok()?.stdout;
        let commit = |line: &str| {
            let mut ids = line.split(' ').filter_map(|id| oid(id).ok());
            Some(Commit { id: ids.next()?, parents: ids.collect() })
        };
        String::from_utf8_lossy(&listed).lines().map(commit).collect()
    }
}
