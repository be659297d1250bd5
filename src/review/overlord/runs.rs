//! The runs of agents on a mission, and the resource and branch of each.

use super::checkpoint::{KeptCheckpoint, PlaceId, delivery_of};
use super::snapshot::Snapshot;
use crate::overlord::wire;

/// An agent's work on an objective, up to a delivery or up to now.
#[derive(Clone, Copy, Default)]
pub(super) struct Run<'a> {
    /// `None` if the delivery names no known objective, or no work has begun.
    pub objective: Option<&'a wire::Objective>,
    pub delivery: Option<&'a wire::Delivery>,
}

impl Run<'_> {
    /// Only an objective that a runner launched names its branch.
    pub fn named_branch(&self) -> Option<&str> {
        self.objective?.branch.as_deref().filter(|name| !name.is_empty())
    }
}

impl Snapshot {
    /// Oldest first. There is always one.
    pub fn runs(&self) -> Vec<Run<'_>> {
        let undelivered = |objective| Run { objective: Some(objective), delivery: None };
        let cut_off = self.objectives.iter().filter(|row| self.deliveries.cut_off && row.state == "complete");
        let delivered = self.deliveries.rows.iter().rev().map(|delivery| Run {
            objective: self.objectives.iter().find(|row| Some(&row.id) == delivery.objective_id.as_ref()),
            delivery: Some(delivery),
        });
        let running = self.objectives.iter().filter(|objective| objective.is_running());
        let all = Vec::from_iter(cut_off.map(undelivered).chain(delivered).chain(running.map(undelivered)));
        if all.is_empty() { vec![Run::default()] } else { all }
    }

    /// The place of `runs[at]`.
    pub fn place_id(&self, runs: &[Run<'_>], at: usize, kept: &[KeptCheckpoint]) -> PlaceId {
        let resource = self.resource_key(runs[at]);
        if let Some(branch) = runs[at].named_branch() {
            return PlaceId { resource, branch: Some(branch.into()) };
        }
        // A `pending` branch does not exist yet.
        let prepared = self.mission.branch.as_ref().filter(|branch| branch.status != "pending");
        let branch = prepared.map(|branch| &*branch.name).filter(|name| !name.is_empty());
        // The mission's branch may have been made or replaced since. A checkpoint tells what it was then.
        let alike = runs[at..].iter().take_while(|run| run.named_branch().is_none());
        let alike = alike.filter(|run| self.resource_key(**run) == resource).filter_map(|run| run.delivery);
        let mut checkpoints =
            alike.flat_map(|run| kept.iter().rev().filter(|kept| delivery_of(&kept.checkpoint) == &*run.id));
        let branch = match checkpoints
            .find(|kept| kept.facts.place.as_ref().is_none_or(|id| id.resource == resource))
        {
            Some(kept) => kept.facts.place.as_ref().map_or(branch, |id| id.branch.as_deref()),
            // Work from before a runner first used the branch was probably done without it.
            None => branch.filter(|_| {
                runs.iter().position(|run| run.named_branch() == branch).is_none_or(|first| first < at)
            }),
        };
        PlaceId { resource, branch: branch.map(str::to_owned) }
    }

    fn resource_key(&self, run: Run<'_>) -> String {
        let named =
            run.objective.and_then(|objective| objective.resource_key.as_ref()).filter(|key| !key.is_empty());
        let primary = self.resources.iter().find(|resource| resource.is_primary).or(self.resources.first());
        named.or(primary.map(|primary| &primary.resource_key)).cloned().unwrap_or_default()
    }
}
