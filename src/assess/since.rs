//! What the working tree shows now, beyond a delivery.

use super::history::{History, Stretch};
use super::work::{origin, untracked_in};
use super::{Comparison, LaterChange};
use crate::attribution::classify_commits;
use crate::coverage::State;
use crate::error::{Error, Result};
use crate::git::Earlier;

pub(super) struct Delivered {
    history: History,
    /// The delivery's place among the checkpoints.
    index: usize,
}

impl Delivered {
    pub fn new(history: History, index: usize) -> Self {
        Self { history, index }
    }

    pub fn comparison(mut self, with_rationales: bool) -> Result<Comparison> {
        if !with_rationales {
            self.history.rationales = Default::default();
        }
        let Self { history, index } = &self;
        let (worktree, objects) = (history.worktree()?, &history.objects);
        let capture = &history.checkpoints[*index].capture;
        let [base, delivered] = history.trees(&history.checkpoints[*index])?;
        if let Some(tip) = history.tip {
            let stretch = Stretch {
                old: delivered,
                new: objects.tree_of(Some(tip))?,
                after: Some(*index),
                until: None,
            };
            return Ok(Comparison { base: Some(capture.git_commit_id.clone()), ..history.build(stretch)? });
        }
        let origin = origin(&history.checkpoints, *index)?;
        let delivered_on = origin.head;
        let before = history.checkpoints[0].capture.preexisting.as_ref();
        let earlier = Earlier { untracked: untracked_in(objects, &delivered, delivered_on)?, before };
        let mut scan = worktree.scan(objects, &earlier, history.store.folder())?;
        let branch = capture.branch.as_ref().filter(|_| scan.branch != capture.branch);
        let branch = branch.map(|name| worktree.find(&format!("refs/heads/{name}"))).transpose()?.flatten();
        // With another branch checked out, the delivery is not undone; it is elsewhere.
        let elsewhere = match branch.or(delivered_on).filter(|_| scan.branch != capture.branch) {
            Some(tip) => worktree.merge_base(tip, scan.head.as_slice())? != Some(tip),
            None => false,
        };
        let incoming =
            classify_commits(worktree, objects, &origin, if elsewhere { branch } else { scan.head })?;
        let old = incoming.replay(worktree, objects, &delivered, &scan.tree)?;
        let mut not_captured = scan.settle(objects, &old, before)?;
        not_captured.extend(scan.newly_ignored(objects, &base, before)?.into_iter().filter(|_| !elsewhere));
        not_captured.retain(|each| !capture.not_captured.contains(each) && !(history.leave_out)(&each.path));
        not_captured.sort();
        not_captured.dedup();
        let committed = || incoming.replay(worktree, objects, &objects.tree_of(delivered_on)?, &scan.tree);
        let new = if elsewhere {
            // What is new then is what its branch has gained, and what git status lists.
            let mut new = old.clone();
            if let Some(tip) = branch {
                new.apply(objects.changes(&committed()?, &objects.tree_of(Some(tip))?)?);
            }
            new.apply(objects.changes(&objects.tree_of(scan.head)?, &scan.tree)?);
            new
        } else {
            let mut new = scan.tree.clone();
            for (path, version) in scan.put_back(objects, &old, &capture.staged, committed)? {
                new.set(path, version);
            }
            new
        };
        let comparison = history.build(Stretch { old, new, after: Some(*index), until: None })?;
        Ok(Comparison { base: Some(capture.git_commit_id.clone()), not_captured, ..comparison })
    }
}

/// The words of the gap that stands for the later changes when they cannot be listed.
pub(super) fn later_changes_unknown(error: &Error) -> String {
    format!("cannot tell what changed since the delivery: {error}")
}

impl Comparison {
    /// The files that differ now from the delivery under review, and that no other ticket explains. It runs
    /// `git status` each time. It is empty where the comparison is not of a delivery.
    pub fn since_delivery(&self) -> Result<Vec<LaterChange>> {
        let Some(Delivered { history, index }) = &self.delivered else { return Ok(Vec::new()) };
        let later = Delivered::new(history.clone(), *index).comparison(false)?;
        let mut changed = Vec::new();
        for (index, change) in later.changes.iter().enumerate() {
            let shared = later.testimony.others_about(&change.path).next().is_some();
            if shared && later.review(index)?.coverage.state == State::OtherTicket {
                continue;
            }
            let key = later.objects.fingerprint(change.new.as_ref())?;
            let has_vanished = change.old.is_none() && key.is_empty();
            if has_vanished {
                continue;
            }
            changed.extend(change.names().map(|path| LaterChange { path: path.clone(), key: key.clone() }));
        }
        changed.extend(
            later
                .not_captured
                .iter()
                .map(|missed| LaterChange { path: missed.path.clone(), key: missed.reason.to_string() }),
        );
        changed.sort_by(|one, other| one.path.cmp(&other.path));
        changed.dedup_by(|one, other| one.path == other.path);
        Ok(changed)
    }
}
