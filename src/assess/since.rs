//! What the working tree shows now, beyond a delivery.

use super::file::content_key;
use super::ticket::{History, Stretch};
use super::work::{head_of, untracked_in};
use super::{Comparison, LaterChange};
use crate::coverage::State;
use crate::error::Result;
use crate::git::Entry;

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
            self.history.rationales.clear();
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
            return Ok(Comparison {
                base: Some(capture.git_commit_id.clone()),
                ..history.build(stretch, |_| true)?
            });
        }
        let delivered_on = head_of(capture)?;
        let mut scan = worktree.scan(
            objects,
            &untracked_in(objects, &delivered, delivered_on),
            history.store.folder(),
        )?;
        let descends = |(now, then)| worktree.merge_base(now, &[then]) == Some(then);
        // On another branch, the delivery is not undone; it is elsewhere. Only what git status lists is new.
        let elsewhere = scan.head != delivered_on
            && scan.branch != capture.branch
            && !scan.head.zip(delivered_on).is_some_and(descends);
        let old = match elsewhere {
            true => delivered,
            false => worktree.replay_incoming(objects, &delivered, delivered_on, scan.head)?.0,
        };
        let before = history.checkpoints[0].capture.preexisting.as_ref();
        let mut not_captured = scan.settle(objects, &old, before)?;
        not_captured.extend(scan.newly_ignored(objects, &base, before)?.into_iter().filter(|_| !elsewhere));
        not_captured.retain(|each| !capture.not_captured.contains(each) && !(history.leave_out)(&each.path));
        not_captured.sort();
        not_captured.dedup();
        let stretch = Stretch { old, new: scan.tree.clone(), after: Some(*index), until: None };
        let comparison = history.build(stretch, |path| !elsewhere || scan.is_dirty(path))?;
        Ok(Comparison { base: Some(capture.git_commit_id.clone()), not_captured, ..comparison })
    }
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
            let now = |entry: &Entry| format!("{} {:?}", entry.mode.octal(), later.objects.id_of(entry).ok());
            let key = content_key(&[change.new.as_ref().map(now).unwrap_or_default().as_bytes()]);
            let names = change.old_path.iter().chain([&change.path]);
            changed.extend(names.map(|path| LaterChange { path: path.clone(), key: key.clone() }));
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
