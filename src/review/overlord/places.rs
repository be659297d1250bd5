//! A mission's places: the distinct pairs of resource and branch in which its objectives were worked on.

use std::path::Path;

use super::Overlord;
use super::checkpoint::{KeptCheckpoint, PlaceId, delivery_of};
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::model::{Checkpoint, DeliveryId, ObjectiveId, RepoPath};
use crate::overlord::wire;

#[derive(Clone, Default)]
pub(super) struct Place {
    pub id: PlaceId,
    /// The folder under which a review shows its files. Empty if it is the only place.
    pub name: RepoPath,
    /// The first place keeps the memos that a mission's only place has, so none is lost when a second appears.
    pub is_first: bool,
    pub is_among_resources: bool,
    /// An objective names the branch. Otherwise it is the mission's, which may be in another repository.
    pub branch_is_certain: bool,
    pub resource: Option<wire::Resource>,
    /// Those that were launched here. `None` stands for all that names no known objective.
    objectives: Vec<Option<ObjectiveId>>,
    /// Newest first.
    pub deliveries: Vec<wire::Delivery>,
    pub rows: Vec<wire::FileChange>,
    pub artifacts: Vec<wire::Artifact>,
    /// Oldest first.
    pub checkpoints: Vec<KeptCheckpoint>,
}

impl Place {
    pub fn is_only(&self) -> bool {
        self.name.as_bytes().is_empty()
    }

    pub fn has_objective(&self, id: Option<&ObjectiveId>) -> bool {
        self.objectives.iter().any(|own| own.as_ref() == id)
    }

    pub fn memo_name(&self, name: &str) -> String {
        let PlaceId { resource, branch } = &self.id;
        if self.is_first {
            name.into()
        } else {
            format!("{name}:{resource}@{}", branch.as_deref().unwrap_or(""))
        }
    }

    /// A delivery's newest checkpoint here.
    pub fn checkpoint_of(&self, id: &DeliveryId) -> Option<&KeptCheckpoint> {
        self.checkpoints.iter().rfind(|kept| delivery_of(&kept.checkpoint) == &**id)
    }

    /// The checkpoint of its newest delivery.
    pub fn delivered(&self) -> Option<&KeptCheckpoint> {
        self.checkpoint_of(&self.deliveries.first()?.id)
    }

    pub fn plain_checkpoints(&self) -> Vec<Checkpoint> {
        self.checkpoints.iter().map(|kept| kept.checkpoint.clone()).collect()
    }

    /// Where the server says that its resource is, on this machine or another.
    pub fn server_paths(&self) -> impl Iterator<Item = &Path> {
        let paths = self.resource.iter().flat_map(|resource| {
            resource.path.iter().chain(resource.sources.iter().flat_map(|source| &source.descriptor.path))
        });
        let mut paths: Vec<_> = paths.map(Path::new).filter(|path| path.is_absolute()).collect();
        paths.dedup();
        paths.into_iter()
    }
}

impl Overlord {
    /// In the order in which work began in them. There is always one.
    pub(super) fn places(&self, snapshot: &Snapshot) -> Result<Vec<Place>> {
        let checkpoints = self.kept_checkpoints(&snapshot.mission.id)?;
        let (mut places, runs) = (Vec::new(), snapshot.runs());
        let ids = Vec::from_iter((0..runs.len()).map(|at| snapshot.place_id(&runs, at, &checkpoints)));
        for (run, id) in runs.iter().zip(&ids) {
            let place = place_with(&mut places, id.clone());
            place.objectives.push(run.objective.map(|objective| objective.id.clone()));
            place.branch_is_certain |= run.named_branch().is_some();
        }
        let last = places.len() - 1;
        let home = |places: &[Place], objective: &Option<ObjectiveId>| {
            let with = |id| places.iter().rposition(|place| place.has_objective(id));
            with(objective.as_ref()).or_else(|| with(None)).unwrap_or(last)
        };
        for row in &snapshot.changes.list.rows {
            let at = home(&places, &row.objective_id);
            // An agent can also edit the checkout of a resource other than its own.
            let elsewhere = row.resource_key.as_ref().filter(|&key| {
                !key.is_empty() && *key != places[at].id.resource && !snapshot.resources.is_empty()
            });
            match elsewhere {
                Some(key) => place_with(&mut places, PlaceId { resource: key.clone(), branch: None }),
                None => &mut places[at],
            }
            .rows
            .push(row.clone());
        }
        for (delivery, id) in runs.iter().zip(&ids).rev().filter_map(|(run, id)| Some((run.delivery?, id))) {
            for place in &mut places {
                if place.id == *id || place.rows.iter().any(|row| row.objective_id == delivery.objective_id) {
                    place.deliveries.push(delivery.clone());
                }
            }
        }
        for artifact in &snapshot.artifacts.rows {
            let at = home(&places, &artifact.objective_id);
            places[at].artifacts.push(artifact.clone());
        }
        for kept in checkpoints {
            let named = places.iter().position(|place| Some(&place.id) == kept.facts.place.as_ref());
            let at = named.unwrap_or_else(|| home(&places, &kept.checkpoint.objective_id));
            places[at].checkpoints.push(kept);
        }
        name_places(&mut places, snapshot);
        Ok(places)
    }
}

fn place_with(places: &mut Vec<Place>, id: PlaceId) -> &mut Place {
    let at = places.iter().position(|place| place.id == id).unwrap_or(places.len());
    if at == places.len() {
        places.push(Place { id, ..Place::default() });
    }
    &mut places[at]
}

fn name_places(places: &mut [Place], snapshot: &Snapshot) {
    let keys = Vec::from_iter(places.iter().map(|place| place.id.resource.clone()));
    for (at, place) in places.iter_mut().enumerate() {
        let PlaceId { resource, branch } = &place.id;
        let branches = keys.iter().filter(|&key| key == resource).count();
        let key = if resource.is_empty() { "primary" } else { resource };
        place.name = match branch {
            _ if keys.len() == 1 => RepoPath::default(),
            Some(branch) if branches > 1 => format!("{key}@{branch}").as_str().into(),
            _ => key.into(),
        };
        (place.is_first, place.is_among_resources) = (at == 0, branches < keys.len());
        place.resource = snapshot.resources.iter().find(|each| each.resource_key == *resource).cloned();
    }
}
