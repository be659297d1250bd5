//! The working tree as it is now, with the base that it is to be compared with. Nothing here is stored.

use super::commits::{uncertain_commits, work_start};
use super::ticket_history::TicketHistory;
use crate::error::Result;
use crate::git::{Objects, Oid, Scan, ScanContext, Tree, oid, unless_missing};
use crate::model::{Capture, Checkpoint, NotCaptured, Preexisting, RepoPath, Uncaptured};

pub(super) struct CurrentWork {
    pub scan: Scan,
    /// Where the work began, replayed onto the commits that came in since.
    pub base: Tree,
    /// `base` exists only in memory, and `capture.base` is the id that it would have in a vault.
    pub base_is_new: bool,
    /// The fields of a checkpoint that are known before anything is stored.
    pub capture: Capture,
}

impl CurrentWork {
    /// `id` is the commit of `base`, if it has one.
    pub fn new(scan: Scan, base: Tree, id: Option<Oid>, objects: &Objects) -> Result<Self> {
        let capture = Capture {
            base: id.map_or_else(|| objects.commit_id(&base), Ok)?.to_string(),
            head_sha: scan.head.map(|head| head.to_string()),
            branch: scan.branch.clone(),
            ..Capture::default()
        };
        Ok(Self { scan, base, base_is_new: id.is_none(), capture })
    }

    fn with_not_captured(mut self, objects: &Objects, before: Option<&Preexisting>) -> Result<Self> {
        self.capture.not_captured = self.scan.list_not_captured(objects, &self.base, before)?;
        self.capture.stamps = self.scan.stamps(&self.capture.not_captured);
        Ok(self)
    }
}

impl TicketHistory {
    /// The work since the ticket's first checkpoint. Without one, all that differs from `HEAD` is the work.
    pub fn current_work(&self) -> Result<CurrentWork> {
        self.current_work_from(None)
    }

    /// `taken` is a scan that was just made without a ticket. It saves another, if it holds for this one.
    pub fn current_work_from(&self, taken: Option<&Scan>) -> Result<CurrentWork> {
        let (worktree, objects, checkpoints) = (self.worktree()?, &self.objects, &self.checkpoints);
        let Some(Checkpoint { capture: first, .. }) = checkpoints.first() else {
            return self.work_against("HEAD", None);
        };
        let (first_base, start) = (oid(&first.base)?, work_start(checkpoints, 0)?);
        let (tree, before) = (objects.tree_of(Some(first_base))?, first.preexisting.as_ref());
        let earlier = ScanContext { untracked: untracked_in(objects, &tree, start.head)?, before };
        let mut scan = match taken.filter(|taken| taken.holds_for(&earlier)) {
            Some(taken) => taken.clone(),
            None => worktree.scan(objects, &earlier, self.store.folder())?,
        };
        let sides = self.add_side_worktrees(&mut scan)?;
        let commits = self.classify_commits(&start, scan.head)?;
        let mut base = commits.replay(worktree, objects, &tree, &scan.tree)?;
        let id = (commits.incoming.is_empty() && sides.is_empty()).then_some(first_base);
        sides.into_iter().for_each(|(path, old)| base.set_place(path, old));
        let mut work = CurrentWork::new(scan, base, id, objects)?.with_not_captured(objects, before)?;
        let CurrentWork { scan, base, capture, .. } = &mut work;
        capture.incoming_commits = commits.incoming.len();
        capture.uncertain_commits = uncertain_commits(&commits);
        capture.own_commits =
            commits.own.iter().filter(|id| !start.own.contains(id)).map(Oid::to_string).collect();
        if let (Some(branch), Some(began_on), Some(head)) = (&first.branch, start.head, scan.head)
            && first.branch != scan.branch
            && began_on != head
        {
            capture.commits_left_behind = worktree.left_behind(branch, began_on, head)?;
        }
        let committed = || commits.replay(worktree, objects, &objects.tree_of(start.head)?, &scan.tree);
        for (path, _) in scan.put_back(objects, [base, base], &first.staged, committed)? {
            if capture.not_captured.iter().all(|missed| missed.path != path) {
                capture.not_captured.push(NotCaptured { path, reason: Uncaptured::PutBack });
            }
        }
        capture.not_captured.sort();
        Ok(work)
    }

    /// The commit `tip`, or else the working tree, against `revision`. Before the first commit, `HEAD` is empty.
    pub fn work_against(&self, revision: &str, tip: Option<Oid>) -> Result<CurrentWork> {
        let (worktree, objects) = (self.worktree()?, &self.objects);
        // Only a mission whose agent ran with hooks has a baseline.
        let before = self.checkpoints.iter().find_map(|each| each.capture.preexisting.as_ref());
        let before = before.filter(|_| tip.is_none());
        let mut scan = match tip {
            Some(tip) => Scan::of_commit(objects, tip)?,
            None => {
                worktree.scan(objects, &ScanContext { before, ..Default::default() }, self.store.folder())?
            }
        };
        let id =
            (scan.head.is_some() || revision != "HEAD").then(|| worktree.resolve(revision)).transpose()?;
        let sides = if before.is_some() { self.add_side_worktrees(&mut scan)? } else { Vec::new() };
        let (mut base, id) = (objects.tree_of(id)?, id.filter(|_| sides.is_empty()));
        sides.into_iter().for_each(|(path, old)| base.set_place(path, old));
        CurrentWork::new(scan, base, id, objects)?.with_not_captured(objects, before)
    }
}

/// git fails on a file that a build or another agent cuts short while it is being read.
pub(super) fn with_retries<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    attempt().or_else(|_| attempt()).or_else(|_| attempt())
}

/// The files of a checkpoint's tree that the commit beneath it lacks.
pub(super) fn untracked_in(objects: &Objects, tree: &Tree, head: Option<Oid>) -> Result<Vec<RepoPath>> {
    let changes = unless_missing(objects.tree_of(head).and_then(|head| objects.changes(&head, tree)))?;
    let added = changes.into_iter().flatten().filter(|change| change.old.is_none());
    Ok(added.map(|change| change.path).collect())
}
