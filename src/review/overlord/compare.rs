//! The diff of a mission: that of each of its places, as one review.

use std::collections::BTreeMap;

use super::checkpoint::checkpoint_of;
use super::compare_place::{FolderOwners, PlaceReview, without_diff};
use super::detail::status_of;
use super::places::Place;
use super::rounds::PlaceScope;
use super::snapshot::Snapshot;
use super::{Overlord, notices};
use crate::assess::NoDiff;
use crate::error::{Error, Result};
use crate::history::{LoadedComparison, Scope};
use crate::model::{RepoPath, TicketId};
use crate::parallel;

impl Overlord {
    /// Takes the checkpoint of each place's newest delivery, if it has none or is the place `again`.
    pub(super) fn checkpoint_deliveries(&self, snapshot: &Snapshot, again: Option<&RepoPath>) -> Result<()> {
        let places = self.places(snapshot)?;
        let kept = |place: &Place| place.delivered().filter(|_| again != Some(&place.name)).cloned();
        let delivered = places.iter().filter(|place| !place.deliveries.is_empty());
        let scopes = Vec::from_iter(delivered.map(|place| (place, (Scope::Delivered, kept(place)))));
        if !snapshot.is_being_worked_on() && scopes.iter().any(|(_, (_, kept))| kept.is_none()) {
            self.compare_places(snapshot, &scopes)?;
        }
        Ok(())
    }

    pub(super) fn compare(&self, id: &TicketId, scope: &Scope) -> Result<LoadedComparison> {
        let mut snapshot = self.snapshot(id)?;
        let newest = snapshot.newest_delivery().map(|delivery| delivery.id.clone());
        let scope = match scope {
            Scope::Current if status_of(&snapshot.mission).is_being_worked_on() => &Scope::Live,
            _ => scope,
        };
        let (checkpoints, verdicts) = self.store.read(|db| Ok((db.checkpoints(id)?, db.verdicts(id)?)))?;
        let is_kept = newest.as_ref().and_then(|id| checkpoint_of(&checkpoints, id)).is_some();
        if (*scope == Scope::Live || !is_kept) && snapshot.branch_read_at != newest {
            snapshot = self.read_branch(&snapshot)?;
        }
        let places = self.places(&snapshot)?;
        let mut scopes = Vec::new();
        for place in &places {
            scopes.extend(place.scope(scope, &snapshot, &places, &verdicts)?.map(|own| (place, own)));
        }
        let Some(mut compared) = self.compare_places(&snapshot, &scopes)? else {
            return self.compare(id, scope);
        };
        let mut loaded = match compared.pop_if(|_| places.len() == 1) {
            Some(only) => only,
            None => self.join(&snapshot, scopes.iter().map(|(place, _)| *place).zip(compared).collect())?,
        };
        if loaded.no_diff.is_none() {
            loaded.edit().notices.extend(notices::of_mission(&snapshot));
        }
        loaded.edit().lists_files_only = snapshot.changes.paths_only;
        Ok(loaded)
    }

    /// `None` if another `ovr` process stored a checkpoint first. Among several places, one that fails is a gap.
    fn compare_places(
        &self,
        snapshot: &Snapshot,
        scopes: &[(&Place, PlaceScope)],
    ) -> Result<Option<Vec<LoadedComparison>>> {
        let (count, threads) = (scopes.len(), parallel::cores().min(scopes.len()));
        let find = |at: usize| Ok(PlaceReview::find(self, snapshot, scopes[at].0, scopes[at].1.clone()));
        let reviews = parallel::map(count, threads, find)?;
        let compared = parallel::map(count, threads, |at| {
            let review = reviews[at].as_ref().map_err(Error::clone);
            match review.and_then(|review| review.compare(&folder_owners(review, &reviews))) {
                Err(Error { cause, hint, .. }) if !scopes[at].0.is_only() => {
                    let next =
                        hint.unwrap_or_else(|| "Mend that, or name another folder in the review.".into());
                    let reason = format!("It cannot be read: {cause}. {next}");
                    Ok(Some(without_diff(scopes[at].0, NoDiff { reason, wants_folder: true })))
                }
                compared => compared,
            }
        })?;
        Ok(compared.into_iter().collect())
    }

    /// The review's own base and head are those of the newest delivery's checkpoint.
    fn join(&self, snapshot: &Snapshot, places: Vec<(&Place, LoadedComparison)>) -> Result<LoadedComparison> {
        let checkpoints = self.store.read(|db| db.checkpoints(&snapshot.mission.id))?;
        let kept = snapshot.newest_delivery().and_then(|newest| checkpoint_of(&checkpoints, &newest.id));
        let commit = kept.map(|kept| &kept.capture.git_commit_id);
        let newest = places.iter().max_by_key(|(place, one)| {
            (
                commit.is_some() && one.head.as_ref() == commit,
                place.deliveries.first().map(|it| it.delivered_at),
            )
        });
        let ends = newest.map(|(_, one)| (one.base.clone(), one.head.clone())).unwrap_or_default();
        let mut joined = LoadedComparison::join(
            places.into_iter().map(|(place, one)| (place.name.clone(), one)).collect(),
        );
        let comparison = joined.edit();
        (comparison.base, comparison.head) = ends;
        Ok(joined)
    }

    /// The commit of each place's delivered checkpoint. `None` for a mission with one place.
    pub(super) fn delivered_commits(&self, id: &TicketId) -> Result<Option<BTreeMap<RepoPath, String>>> {
        let places = self.places(&*self.snapshot(id)?)?;
        let commit = |place: &Place| {
            Some((place.name.clone(), place.delivered()?.checkpoint.capture.git_commit_id.clone()))
        };
        Ok((places.len() > 1).then(|| places.iter().filter_map(commit).collect()))
    }
}

/// Resources that are folders of one working tree would each show all of its changes. So where they have the
/// same base, each shows its own folder, and the last also shows what lies outside them all.
fn folder_owners(own: &PlaceReview<'_>, all: &[Result<PlaceReview<'_>>]) -> FolderOwners {
    let tree_and_folder = |review: &PlaceReview<'_>| {
        let work = review.work.as_ref().ok().filter(|work| work.commit.is_none())?;
        let kept = review.kept.as_ref().map(|kept| &kept.checkpoint.capture);
        let start = kept.map_or((&work.worktree.root, &work.base), |kept| (&kept.worktree, &kept.base));
        Some(((start.0.clone(), start.1.clone()), work.folder.clone()))
    };
    let Some((own_tree, _)) = tree_and_folder(own) else { return Vec::new() };
    let mut owners = Vec::from_iter(all.iter().flatten().filter_map(|other| {
        let (tree, folder) = tree_and_folder(other)?;
        (tree == own_tree).then_some((folder, std::ptr::eq(other, own)))
    }));
    if owners.iter().all(|(folder, _)| !folder.as_bytes().is_empty()) {
        owners.extend(owners.last().map(|(_, is_own)| (RepoPath::default(), *is_own)));
    }
    owners
}
