//! Comparisons for the tickets of the local store.

use std::sync::Arc;

use super::history::History;
use super::{Comparison, NoDiff, Scope};
use crate::error::Result;
use crate::model::{Checkpoint, Delivery, RecordedRationale, Status};
use crate::store::{Store, VersionControl};

impl Comparison {
    pub fn of_ticket(store: &Arc<Store>, ticket_id: &str, scope: &Scope) -> Result<Self> {
        let (ticket, checkpoints, rationales, delivery) = store.read(|db| {
            Ok((
                db.find_ticket(ticket_id)?,
                db.checkpoints(ticket_id)?,
                db.rationales(ticket_id)?,
                db.newest_delivery(ticket_id)?,
            ))
        })?;
        let delivery = delivery.filter(|_| {
            *scope != Scope::Live && (*scope != Scope::Current || ticket.status != Status::Execute)
        });
        let delivered = delivery.as_ref().map(|delivery| delivery.checkpoint_id.as_deref());
        if checkpoints.is_empty() || delivered == Some(None) {
            let project = ticket.project_id.map(|id| store.read(|db| db.project(&id))).transpose()?;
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
        let history = History::new(store, checkpoints, rationales, None)?;
        let mut comparison = history.compare(scope, delivered.flatten(), || history.live())?;
        if let (Some(Delivery { skipped_check: true, .. }), Scope::Current | Scope::Delivered) =
            (delivery, scope)
        {
            comparison.notices.insert(0, "The agent delivered with --skip-file-change-check.".into());
        }
        Ok(comparison)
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
        let history = History::new(store, checkpoints, rationales, None)?;
        history.at(history.checkpoints.len() - 1)
    }
}
