//! The diff of one of a mission's places.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::checkpoint::{CheckoutFacts, KeptCheckpoint};
use super::hook_tickets::HookRecords;
use super::places::Place;
use super::revisions::Revisions;
use super::rounds::PlaceScope;
use super::snapshot::Snapshot;
use super::{Overlord, notices};
use crate::assess::{Comparison, NoDiff};
use crate::error::Result;
use crate::git::CheckpointLock;
use crate::history::{LoadedComparison, OverlordPlace, Scope, take_checkpoint_against};
use crate::model::{Checkpoint, CheckpointId, CheckpointKind, RepoPath};
use crate::overlord::{IgnoreRules, wire};
use crate::store::now;

/// A place, with what this machine has of it.
pub(super) struct PlaceReview<'a> {
    source: &'a Overlord,
    snapshot: &'a Snapshot,
    place: &'a Place,
    scope: Scope,
    /// The new side, if that is a stored checkpoint.
    pub kept: Option<KeptCheckpoint>,
    /// The work as it is now.
    pub work: Result<Revisions, NoDiff>,
    hooks: HookRecords,
}

/// Where several places share a working tree: folders, each with whether its files are this place's to show.
pub(super) type FolderOwners = Vec<(RepoPath, bool)>;

impl<'a> PlaceReview<'a> {
    pub fn find(
        source: &'a Overlord,
        snapshot: &'a Snapshot,
        place: &'a Place,
        (scope, kept): PlaceScope,
    ) -> Result<Self> {
        let mut work = source.find_work(snapshot, place)?;
        if let (Some(kept), Ok(found)) = (&kept, &work) {
            // Look for later changes in the checkpoint's own checkout, unless it is gone or the branch has moved.
            let own = &kept.checkpoint.capture.worktree;
            let has_moved = found.commit.is_none() && place.id.branch.is_some();
            if found.worktree.root != *own && !has_moved && own.is_dir() {
                work = Err(NoDiff {
                    reason: format!("Its checkout is {}.", own.display()),
                    wants_folder: false,
                });
            }
        }
        let checkout = work.as_ref().ok().map(|work| (&work.worktree, work.commit.is_none()));
        let hooks = source.hook_records(snapshot, place, checkout)?;
        if let (Ok(work), Some(head)) = (&mut work, hooks.first_head()) {
            work.start_at(head);
        }
        Ok(Self { source, snapshot, place, scope, kept, work, hooks })
    }

    /// A delivery that has no checkpoint gets one. `None` if another `ovr` process stored it first.
    pub fn compare(&self, owners: &FolderOwners) -> Result<Option<LoadedComparison>> {
        let Self { source, snapshot, place, .. } = *self;
        let work = match (&self.kept, &self.work) {
            (Some(kept), _) => {
                return self.build(place, Some(&kept.checkpoint), &kept.facts, owners).map(Some);
            }
            (None, Err(no_diff)) => return Ok(Some(without_diff(place, no_diff.clone()))),
            (None, Ok(work)) => work,
        };
        let began = source.first_baseline(snapshot, place, Some(work))?.map(|baseline| baseline.captured_at);
        let facts = CheckoutFacts {
            compared: work.words.clone(),
            ignore_rules: work.file_in_base(IgnoreRules::FILE)?,
            unseen_commits: work.unseen_commits(began.unwrap_or(snapshot.mission.created_at))?,
            place: Some(place.id.clone()),
            folder: work.folder.clone(),
        };
        let Some(delivery) = place.deliveries.first().filter(|_| self.scope != Scope::Live) else {
            return self.build(place, None, &facts, owners).map(Some);
        };
        let lock = CheckpointLock::shared(source.store.folder())?;
        let taken = KeptCheckpoint { checkpoint: self.take_checkpoint(delivery, work, &lock)?, facts };
        let mut place = place.clone();
        place.checkpoints.push(taken.clone());
        let comparison = self.build(&place, Some(&taken.checkpoint), &taken.facts, owners)?;
        // A checkpoint is permanent, so do not store one that lacks the work or includes later work.
        let is_faithful =
            !snapshot.is_being_worked_on() && self.why_missed(&comparison, &taken.facts).is_none();
        let came_second = is_faithful && !source.store_checkpoint(&snapshot.mission.id, &taken)?;
        Ok((!came_second).then_some(comparison))
    }

    fn take_checkpoint(
        &self,
        delivery: &wire::Delivery,
        work: &Revisions,
        lock: &CheckpointLock,
    ) -> Result<Checkpoint> {
        let (store, own) = (&self.source.store, self.place.plain_checkpoints());
        let stored = store.read(|db| db.checkpoints(&self.snapshot.mission.id))?;
        let mut number = own.len() + 1;
        let id = |number: usize| CheckpointId::from(format!("{}.{number}", delivery.id));
        // Another place may have a checkpoint for the same delivery.
        while stored.iter().any(|other| other.id == id(number)) {
            number += 1;
        }
        let (earlier, tip) = (self.hooks.checkpoints_with(own), work.commit.as_deref());
        Ok(Checkpoint {
            id: id(number),
            objective_id: delivery.objective_id.clone(),
            kind: CheckpointKind::Delivery,
            summary: Some("Taken by ovr when it first saw this delivery".into()),
            capture: take_checkpoint_against(store, &work.worktree, earlier, &work.base, tip, lock)?,
            reported: None,
            created_at: now(),
        })
    }

    /// `place` has the checkpoint `delivered`, even if the store does not.
    fn build(
        &self,
        place: &Place,
        delivered: Option<&Checkpoint>,
        facts: &CheckoutFacts,
        owners: &FolderOwners,
    ) -> Result<LoadedComparison> {
        let (snapshot, work) = (self.snapshot, self.work.as_ref().ok());
        let (rules, folder) = (IgnoreRules::parse(&facts.ignore_rules), facts.folder.clone());
        let mut rationales = place.rationales(&folder);
        // The server's rationale for a whole file would explain the lines that the hooks' ones leave open.
        let hooked =
            HashSet::<&String>::from_iter(self.hooks.rationales.iter().map(|it| &it.rationale.file_path));
        rationales
            .retain(|each| !each.rationale.hunks.is_empty() || !hooked.contains(&each.rationale.file_path));
        rationales.extend(self.hooks.rationales.iter().cloned());
        // A rationale for an ignored file would be reported as an orphan.
        rationales.retain(|recorded| !rules.hides(&(*recorded.rationale.file_path).into()));
        let by_line = !hooked.is_empty() || rationales.iter().any(|each| !each.rationale.hunks.is_empty());

        let hidden = Arc::new(Mutex::new(BTreeSet::new()));
        let (noted, owners) = (Arc::clone(&hidden), owners.clone());
        let leave_out = move |path: &RepoPath| {
            let around = owners.iter().filter(|(folder, _)| path.is_within(folder));
            if around
                .max_by_key(|(folder, is_own)| (folder.as_bytes().len(), *is_own))
                .is_some_and(|owner| !owner.1)
            {
                return true;
            }
            let hides =
                path.as_path().strip_prefix(folder.as_path()).is_ok_and(|path| rules.hides(&path.into()));
            if hides {
                noted.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
            }
            hides
        };
        let checkpoints = self.hooks.checkpoints_with(place.plain_checkpoints());
        let basis = notices::basis(delivered, checkpoints.first(), by_line);
        let history = OverlordPlace {
            rationales,
            checkpoints,
            delivered: delivered.map(|checkpoint| checkpoint.id.clone()),
            live: work.map(|work| (work.worktree.clone(), work.base.clone())),
            tip: work.and_then(|work| work.commit.clone()),
            listed: place.listed_paths(snapshot, &facts.folder),
            leave_out: Arc::new(leave_out),
        };
        let mut loaded = history.compare(&self.source.store, &self.scope)?;
        let comparison = loaded.edit();
        let hidden = hidden.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let notices = [basis].into_iter().chain(notices::of_place(facts, &hidden)).chain(place.note_faults());
        comparison.notices.splice(0..0, notices);
        if !matches!(self.scope, Scope::Between { .. } | Scope::SinceDelivery) {
            comparison.unknown = self.why_unknown(comparison, facts).or(comparison.unknown.take());
        }
        if let Some(baseline) = self.source.first_baseline(snapshot, place, work)? {
            baseline.label(comparison)?;
        }
        place.add_summaries(snapshot, &facts.folder, comparison);
        Ok(loaded)
    }

    /// Why the checkout seems to lack the work, if it does.
    fn why_missed(&self, comparison: &Comparison, facts: &CheckoutFacts) -> Option<String> {
        let named = comparison.rationales.len() + self.place.listed_paths(self.snapshot, &facts.folder).len();
        let any_fits =
            comparison.has_listed_change() || comparison.orphans.len() < comparison.rationales.len();
        let lacks_branch = self.work.as_ref().is_ok_and(|work| work.lacks_branch) && self.kept.is_none();
        if named > 0 && !any_fits {
            Some("None of the files that the agent named has changed here: its work may be committed, or elsewhere.".into())
        } else if lacks_branch && comparison.outline.is_empty() {
            Some("Nothing is uncommitted here, and the mission's branch is missing. Fetch it, or name the folder that has it in the review.".into())
        } else {
            None
        }
    }

    fn why_unknown(&self, comparison: &Comparison, facts: &CheckoutFacts) -> Option<String> {
        let unread = self
            .snapshot
            .changes_missing
            .as_ref()
            .map(|cause| format!("The rationales were not read: {cause}."));
        let may_be_committed = comparison.outline.is_empty() && facts.unseen_commits > 0;
        unread.or_else(|| self.why_missed(comparison, facts)).or_else(|| {
            may_be_committed
                .then(|| "Nothing is uncommitted here, but the agent may have committed its work.".into())
        })
    }
}

pub(super) fn without_diff(place: &Place, no_diff: NoDiff) -> LoadedComparison {
    let mut comparison = Comparison::without_diff(no_diff, place.rationales(&RepoPath::default()).into());
    comparison.notices.extend(place.note_faults());
    comparison.into()
}
