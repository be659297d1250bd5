//! What a scope of the whole mission means for one of its places, which has only its own checkpoints.

use super::checkpoint::{KeptCheckpoint, delivery_of};
use super::places::Place;
use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::history::Scope;
use crate::model::{CheckpointId, Verdict};

/// A place's scope, and the stored checkpoint that is its new side.
pub(super) type PlaceScope = (Scope, Option<KeptCheckpoint>);

impl Place {
    /// `None` if no work had been delivered here by the end of `scope`. `all` are the mission's places.
    pub fn scope(
        &self,
        scope: &Scope,
        snapshot: &Snapshot,
        all: &[Self],
        verdicts: &[Verdict],
    ) -> Result<Option<PlaceScope>> {
        let Scope::Between { from, to } = scope else {
            let is_live = *scope == Scope::Live || self.deliveries.is_empty();
            return Ok(Some(if is_live {
                (Scope::Live, None)
            } else {
                (scope.clone(), self.delivered().cloned())
            }));
        };
        let find = |id: &CheckpointId| {
            let mut kept = all.iter().flat_map(|place| &place.checkpoints);
            kept.find(|kept| kept.checkpoint.id == *id)
                .ok_or_else(|| Error::not_found(format!("the ticket has no checkpoint `{id}`")))
        };
        let (from, to) = (find(from)?, find(to)?);
        let own = |kept: &KeptCheckpoint| {
            self.checkpoints.iter().find(|own| own.checkpoint.id == kept.checkpoint.id)
        };
        // The place's deliveries up to that of a checkpoint, newest first.
        let up_to = |kept: &KeptCheckpoint| {
            let rows = &snapshot.deliveries.rows;
            let at =
                rows.iter().position(|row| *row.id == *delivery_of(&kept.checkpoint)).unwrap_or(rows.len());
            self.deliveries.iter().filter(move |own| rows[at..].iter().any(|row| row.id == own.id))
        };
        let new = match (own(to), up_to(to).next()) {
            (Some(own), _) => Some(own),
            (None, Some(delivery)) => self.checkpoint_of(&delivery.id),
            (None, None) => return Ok(None),
        };
        // What had no checkpoint at the time of the verdict was not seen, so it is part of the next round.
        let judged = verdicts.iter().rfind(|verdict| *verdict.delivery_id == *delivery_of(&from.checkpoint));
        let was_seen = |kept: &&KeptCheckpoint| {
            judged.is_none_or(|verdict| kept.checkpoint.created_at <= verdict.created_at)
        };
        let old =
            own(from).or_else(|| up_to(from).filter_map(|each| self.checkpoint_of(&each.id)).find(was_seen));
        let scope = old.zip(new).map_or(Scope::Delivered, |(old, new)| Scope::Between {
            from: old.checkpoint.id.clone(),
            to: new.checkpoint.id.clone(),
        });
        Ok(Some((scope, new.cloned())))
    }
}
