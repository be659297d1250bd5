//! The local tickets that `ovr`'s hooks made while an agent worked on a mission. Their rationales and
//! checkpoints become the mission's, and they stay out of the local inbox.

use std::path::PathBuf;

use super::Overlord;
use super::detail::status_of;
use super::places::Place;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::git::Worktree;
use crate::model::{Checkpoint, CheckpointKind, RecordedRationale, Status, Ticket};
use crate::review::{memo, reviewer_name};
use crate::store::Db;

/// A memo on a local ticket: the mission's review has shown its work.
const SHOWN: &str = "shown-in-mission";

/// What hooks recorded in one place, oldest first.
#[derive(Default)]
pub(super) struct HookRecords {
    checkpoints: Vec<Checkpoint>,
    pub rationales: Vec<RecordedRationale>,
}

impl HookRecords {
    /// `HEAD` when the agent began.
    pub fn first_head(&self) -> Option<&str> {
        self.checkpoints.first()?.capture.head_sha.as_deref()
    }

    /// Its checkpoints and the mission's `own`, as one history.
    pub fn checkpoints_with(&self, own: Vec<Checkpoint>) -> Vec<Checkpoint> {
        let (mut all, mut hooked) = (Vec::new(), self.checkpoints.iter().peekable());
        for next in own {
            // An agent delivers to Overlord before it stops, so it may explain that same tree afterwards.
            let comes_first = |each: &&Checkpoint| {
                each.created_at <= next.created_at || each.capture.git_commit_id == next.capture.git_commit_id
            };
            all.extend(std::iter::from_fn(|| hooked.next_if(comes_first)).cloned());
            all.push(next);
        }
        all.extend(hooked.cloned());
        all
    }
}

impl Overlord {
    /// The folder in which hooks first saw an agent that was launched for this mission.
    pub(super) fn hook_folder(&self, snapshot: &Snapshot) -> Result<Option<PathBuf>> {
        let linked = self.store.read(|db| db.tickets_of_mission(&snapshot.mission.display_id))?;
        Ok(linked.into_iter().find_map(|ticket| Some(ticket.conversation?.folder)))
    }

    /// From the tickets whose work is in `place`. Those whose conversation an objective names are linked here.
    /// `checkout` comes with false if the place's branch is checked out nowhere.
    pub(super) fn hook_records(
        &self,
        snapshot: &Snapshot,
        place: &Place,
        checkout: Option<(&Worktree, bool)>,
    ) -> Result<HookRecords> {
        let mission = &snapshot.mission;
        let sessions =
            snapshot.objectives.iter().filter(|objective| place.has_objective(Some(&objective.id)));
        let sessions = sessions.filter_map(|objective| objective.external_session_id.as_deref());
        let tickets = self.store.read(|db| {
            let mut tickets = db.tickets_of_mission(&mission.display_id)?;
            for session in sessions.filter(|_| !status_of(mission).is_closed()) {
                tickets.extend(db.unlinked_ticket_of_conversation(session)?);
            }
            Ok(tickets)
        })?;
        let mut records = HookRecords::default();
        if tickets.is_empty() {
            return Ok(records);
        }
        let (vault, root) = match (place.checkpoints.last(), checkout) {
            (Some(kept), None) => {
                (kept.checkpoint.capture.vault.clone(), Some(&kept.checkpoint.capture.worktree))
            }
            (_, Some((worktree, is_on_disk))) => {
                (worktree.vault(self.store.folder())?.name, is_on_disk.then_some(&worktree.root))
            }
            (None, None) => return Ok(records),
        };
        let is_here = |Checkpoint { capture, .. }: &Checkpoint| {
            let is_on_branch = place.id.branch.is_some() && capture.branch == place.id.branch;
            capture.vault == vault && (is_on_branch || Some(&capture.worktree) == root)
        };
        for Ticket { id, .. } in tickets {
            let (checkpoints, rationales, was_shown) = self
                .store
                .read(|db| Ok((db.checkpoints(&id)?, db.rationales(&id)?, db.memo(&id, SHOWN)?.is_some())))?;
            let is_repeat = checkpoints.first().is_some_and(|first| records.checkpoints.contains(first));
            if is_repeat || !checkpoints.last().is_some_and(is_here) {
                continue;
            }
            if !was_shown {
                self.store.write(|db| {
                    db.set_mission(&id, Some(&mission.display_id))?;
                    memo::write(db, &id, SHOWN, &true)
                })?;
            }
            // On a mission, one without a checkpoint would count as made on the tree under review.
            records.rationales.extend(rationales.into_iter().filter(|each| each.checkpoint_id.is_some()));
            records.checkpoints.extend(checkpoints);
        }
        records.checkpoints.sort_by_key(|checkpoint| checkpoint.created_at);
        records.rationales.sort_by_key(|recorded| recorded.created_at);
        Ok(records)
    }

    /// After an approval, so that the conversation's next change starts a new ticket. One whose work the
    /// review did not show goes back to the local inbox.
    pub(super) fn end_hook_tickets(&self, short_id: &str) -> Result<()> {
        self.store.write(|db| {
            open_tickets(db, short_id)?.try_for_each(|ticket| match db.memo(&ticket.id, SHOWN)? {
                Some(_) => db.set_status(&ticket.id, Status::Complete, Some(&reviewer_name())),
                None => db.set_mission(&ticket.id, None),
            })
        })
    }

    /// After an approval is taken back.
    pub(super) fn reopen_hook_tickets(&self, short_id: &str) -> Result<()> {
        self.store.write(|db| {
            let mut tickets =
                db.tickets_of_mission(short_id)?.into_iter().filter(|it| it.status == Status::Complete);
            tickets.try_for_each(|ticket| db.set_status(&ticket.id, Status::Review, Some(&reviewer_name())))
        })
    }

    /// For missions that were closed elsewhere. A ticket with later work goes back to the local inbox.
    pub(super) fn follow_closed_missions(&self, missions: &[Ticket]) -> Result<()> {
        if !self.store.file().exists() {
            return Ok(());
        }
        let linked = self.store.read(|db| db.missions_of_open_tickets())?;
        for mission in
            missions.iter().filter(|each| each.status.is_closed() && linked.contains(&each.short_id))
        {
            self.store.write(|db| {
                open_tickets(db, &mission.short_id)?.try_for_each(|ticket| {
                    let delivered = db.newest_checkpoint(&ticket.id, Some(CheckpointKind::Delivery))?;
                    let is_over = delivered.is_some_and(|last| last.created_at <= mission.updated_at);
                    match is_over && ticket.status == Status::Review {
                        true => db.set_status(&ticket.id, mission.status, None),
                        false => db.set_mission(&ticket.id, None),
                    }
                })
            })?;
        }
        Ok(())
    }
}

fn open_tickets(db: &Db<'_>, short_id: &str) -> Result<impl Iterator<Item = Ticket> + use<>> {
    Ok(db.tickets_of_mission(short_id)?.into_iter().filter(|ticket| !ticket.status.is_closed()))
}
