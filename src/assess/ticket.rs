//! Comparisons for the tickets of the local store.

use std::sync::Arc;

use super::glimpse::first_told;
use super::history::History;
use super::{Comparison, NoDiff, Scope};
use crate::error::Result;
use crate::model::{Checkpoint, Delivery, RecordedRationale, TicketDetail};
use crate::store::{Store, VersionControl};

const SKIPPED_CHECK: &str = "The agent delivered with --skip-file-change-check.";

impl Comparison {
    pub fn of_ticket(store: &Arc<Store>, shown: &TicketDetail, scope: &Scope) -> Result<Self> {
        let TicketDetail { ticket, checkpoints, .. } = shown;
        let rationales = Arc::clone(&shown.rationales);
        let delivery = match scope {
            Scope::Live => None,
            Scope::Current => shown.delivery_under_review().ok(),
            _ => shown.delivery_to_judge().ok(),
        };
        let delivered = delivery.as_ref().map(|delivery| delivery.checkpoint_id.as_deref());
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
            return Ok(Self::without_diff(NoDiff { reason: reason.into(), wants_folder: false }, rationales));
        }
        let history = History::new(store, checkpoints.clone(), rationales, None);
        let mut comparison = history.compare(scope, delivered.flatten(), || history.live())?;
        if let (Some(Delivery { skipped_check: true, .. }), Scope::Current | Scope::Delivered) =
            (delivery, scope)
        {
            comparison.notices.insert(0, SKIPPED_CHECK.into());
        }
        Ok(comparison)
    }

    /// The first file of `Scope::Current`, if that is a delivery.
    pub fn glimpse_of_ticket(store: &Arc<Store>, shown: &TicketDetail) -> Option<Self> {
        let delivery = shown.delivery_under_review().ok()?;
        let (path, about_it) = first_told(&shown.rationales, &shown.checkpoints.last()?.capture.worktree)?;
        let history = History::with(store, shown.checkpoints.clone(), about_it, None);
        let mut glimpse = history.one_file_at(delivery.checkpoint_id.as_deref()?, &path).ok()?;
        glimpse.notices.splice(..0, delivery.skipped_check.then(|| SKIPPED_CHECK.into()));
        Some(glimpse).filter(Self::is_fit_glimpse)
    }

    /// For `deliver`: at a checkpoint that is not stored yet, with the ticket's `rationales` as they are to be.
    pub fn of_pending(
        store: &Arc<Store>,
        ticket_id: &str,
        pending: &Checkpoint,
        rationales: Vec<RecordedRationale>,
    ) -> Result<Self> {
        let mut checkpoints = store.read(|db| db.checkpoints(ticket_id))?;
        checkpoints.retain(|each| each.id != pending.id);
        checkpoints.push(pending.clone());
        let history = History::new(store, checkpoints, rationales.into(), None);
        history.at(history.checkpoints.len() - 1)
    }
}
