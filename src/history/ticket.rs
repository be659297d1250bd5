//! Comparisons for the tickets of the local store.

use std::sync::Arc;

use super::compare::{LoadedComparison, Scope};
use super::current_work::with_retries;
use super::ticket_history::{TicketHistory, last_worktree};
use crate::assess::{Assessment, Comparison, NoDiff};
use crate::error::Result;
use crate::git::Worktree;
use crate::model::{Checkpoint, RecordedRationale, TicketDetail, TicketId};
use crate::store::{Store, VersionControl};

const SKIPPED_CHECK: &str = "The agent delivered with --skip-file-change-check.";

pub fn compare_ticket(store: &Arc<Store>, shown: &TicketDetail, scope: &Scope) -> Result<LoadedComparison> {
    let TicketDetail { ticket, checkpoints, rationales, .. } = shown;
    let delivery = match scope {
        Scope::Live => None,
        Scope::Current => shown.delivery_under_review().ok(),
        _ => shown.delivery_to_judge().ok(),
    };
    let delivered = delivery.map(|delivery| delivery.checkpoint_id.as_ref());
    if checkpoints.is_empty() || delivered == Some(None) {
        let project = ticket.project_id.as_ref().map(|id| store.read(|db| db.project(id))).transpose()?;
        let reason = match project.map(|project| project.version_control) {
            None => "This ticket belongs to no project, so there is no diff.",
            Some(VersionControl::Off) => {
                "Version control is off in this folder, so there is no diff. Run `ovr init` there to turn it on."
            }
            Some(_) if delivery.is_some() => {
                "This delivery has no checkpoint, so there is no diff: version control was off, or it was pruned."
            }
            Some(_) => "No agent has attached in the project's folder yet, so there is no diff.",
        };
        let no_diff = NoDiff { reason: reason.into(), wants_folder: false };
        return Ok(Comparison::without_diff(no_diff, rationales.clone()).into());
    }
    let worktree = last_worktree(store, checkpoints);
    let history = TicketHistory::new(store, worktree, checkpoints.clone(), rationales.clone());
    let mut loaded = history.compare(scope, delivered.flatten(), || history.current_work())?;
    loaded.is_approved = shown.is_approved();
    if delivery.is_some_and(|each| each.skipped_check) && matches!(scope, Scope::Current | Scope::Delivered) {
        loaded.edit().notices.insert(0, SKIPPED_CHECK.into());
    }
    Ok(loaded)
}

/// For `deliver`: at a checkpoint that is not stored yet, with the ticket's `rationales` as they are to be.
pub fn assess_pending(
    store: &Arc<Store>,
    ticket_id: &TicketId,
    pending: &Checkpoint,
    rationales: Vec<RecordedRationale>,
) -> Result<Assessment> {
    let mut checkpoints = store.read(|db| db.checkpoints(ticket_id))?;
    checkpoints.push(pending.clone());
    let history =
        TicketHistory::new(store, last_worktree(store, &checkpoints), checkpoints, rationales.into());
    LoadedComparison::from(Comparison::new(history.input_at(history.checkpoints.len() - 1)?)?).assess()
}

/// For `gaps`: what `assess_pending` would find now. It takes no checkpoint and writes nothing.
pub fn assess_working_tree(store: &Arc<Store>, id: &TicketId, worktree: &Worktree) -> Result<Assessment> {
    let (checkpoints, rationales) = store.read(|db| Ok((db.checkpoints(id)?, db.rationales(id)?)))?;
    let history = TicketHistory::new(store, Ok(Some(worktree.clone())), checkpoints, rationales.into());
    with_retries(|| {
        LoadedComparison::from(Comparison::new(history.live_input(history.current_work()?)?)?).assess()
    })
}
