//! Gives `attribution` what the store knows, and puts its result in words.

use std::collections::BTreeMap;

use super::ticket_history::TicketHistory;
use crate::attribution::{
    Baseline, ClassifiedCommits, OtherTickets, TicketAtWork, WorkStart, classify_commits,
};
use crate::error::Result;
use crate::git::{Oid, oid};
use crate::model::spelling::unspelt;
use crate::model::{Capture, Checkpoint, Doubt, RefTips};
use crate::text;

const MOST_COMMITS_NAMED: usize = 5;
/// Without reflogs, a pull makes thousands uncertain, and each checkpoint would list them all.
const MOST_UNCERTAIN_KEPT: usize = 200;

fn ids<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<Vec<Oid>> {
    texts.into_iter().map(|id| oid(id)).collect()
}

fn head_of(capture: &Capture) -> Result<Option<Oid>> {
    capture.head_sha.as_deref().map(oid).transpose()
}

/// Checkpoint `index` as the start of further work.
pub(super) fn work_start(checkpoints: &[Checkpoint], index: usize) -> Result<WorkStart> {
    let captures = || checkpoints.iter().map(|each| &each.capture);
    let tips = checkpoints[0].capture.preexisting.as_ref().and_then(|before| before.ref_tips.as_ref());
    let uncertain = captures().flat_map(|each| &each.uncertain_commits);
    Ok(WorkStart {
        head: head_of(&checkpoints[index].capture)?,
        merge_heads: ids(&checkpoints[index].capture.merge_heads)?,
        at: checkpoints[index].created_at,
        baseline: Baseline {
            at: tips.map_or(checkpoints[0].created_at, |tips| tips.at),
            tips: ids(tips.iter().flat_map(|tips| &tips.newest))?,
            has_all_tips: tips.is_some_and(|tips| tips.newest.len() < RefTips::MOST),
        },
        own: ids(captures().flat_map(|each| &each.own_commits))?,
        uncertain: uncertain.map(|(id, &doubt)| Ok((oid(id)?, doubt))).collect::<Result<_>>()?,
        side_worktrees: captures().flat_map(|each| &each.side_worktrees).cloned().map(unspelt).collect(),
    })
}

impl TicketHistory {
    pub fn classify_commits(&self, start: &WorkStart, head: Option<Oid>) -> Result<ClassifiedCommits> {
        classify_commits(self.worktree()?, &self.objects, start, head, || self.other_tickets())
    }

    fn other_tickets(&self) -> Result<OtherTickets> {
        let (own, root) = (&self.checkpoints[0].id, &self.worktree()?.root);
        let (named, at_work) =
            self.store.read(|db| Ok((db.others_commits(own, root)?, db.others_at_work(own, root)?)))?;
        let mut others = OtherTickets::default();
        for (capture, at) in named {
            others.own.extend(ids(capture.own_commits.iter().rev())?);
            others.uncertain.extend(ids(capture.uncertain_commits.keys())?.into_iter().map(|id| (id, at)));
        }
        for Checkpoint { capture, created_at: since, .. } in at_work {
            others.at_work.push(TicketAtWork { head: head_of(&capture)?, worktree: capture.worktree, since });
        }
        Ok(others)
    }
}

pub(super) fn uncertain_commits(commits: &ClassifiedCommits) -> BTreeMap<String, Doubt> {
    let newest = commits.uncertain.iter().rev().take(MOST_UNCERTAIN_KEPT);
    newest.map(|(id, doubt)| (id.to_string(), *doubt)).collect()
}

/// Tells the reviewer which commits the diff leaves out, and which it shows in doubt.
pub(super) fn commit_notices(capture: &Capture) -> Vec<String> {
    let mut notices = Vec::new();
    if capture.incoming_commits > 0 {
        notices.push(format!(
            "Left out: {} from a pull, merge or rebase. The base is the baseline replayed onto them.",
            text::count(capture.incoming_commits, "incoming commit")
        ));
    }
    notices.extend(named(&capture.worktree_commits).map(|ids| {
        format!(
            "Among them, from another worktree of this repository: {ids}. Review one with `ovr diff ID^!`."
        )
    }));
    for doubt in Doubt::ALL {
        let why = match doubt {
            Doubt::MadeNearby => "made in this repository during the work, and on no other ticket",
            Doubt::NoRecord => "no reflog says who made or fetched it",
            Doubt::SameAuthor => {
                "written under your address during the work, perhaps in a worktree that is gone"
            }
        };
        let ids = capture.uncertain_commits.iter().filter(|each| each.1 == doubt).map(|each| each.0);
        notices.extend(named(ids).map(|ids| format!("Reviewed as the agent's work: {ids} ({why}).")));
    }
    notices
}

/// `None` if there are no ids.
fn named<'a>(ids: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut ids = ids.into_iter().map(|id| id.get(..10).unwrap_or(id));
    let mut first = Vec::from_iter(ids.by_ref().take(MOST_COMMITS_NAMED));
    first.extend(ids.next().map(|_| "…"));
    (!first.is_empty()).then(|| first.join(", "))
}
