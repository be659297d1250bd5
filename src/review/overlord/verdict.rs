//! Approving, and taking a verdict back. Overlord has no route for either, and keeps no verdicts.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::Overlord;
use super::memo::{keep, recall};
use super::send_back::Placement;
use crate::error::{Context, Error, Result};
use crate::model::{Status, Verdict, VerdictKind, new_id};
use crate::overlord::wire;
use crate::parallel::both;
use crate::review::{Ruling, reviewer};
use crate::text;

const UNFINISHED: &str = "overlord-verdict";
/// A note names this many accepted gaps; the local verdict has them all.
const GAPS_NAMED: usize = 20;

/// How far a verdict has got. It is stored before each write to the server, so that another try
/// goes on from there, and it ends as the verdict's way back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Steps {
    /// The verdict's id to be.
    pub id: String,
    pub kind: VerdictKind,
    pub delivery_id: String,
    pub previous_status_id: String,
    pub feedback: Option<Placement>,
}

/// A mission as it is at the moment of a verdict.
pub(super) struct Present {
    pub mission: wire::Mission,
    pub objectives: Vec<wire::Objective>,
}

impl Overlord {
    /// Nothing on the server guards against a verdict on stale work, so this is the guard.
    pub(super) fn present(&self, id: &str, delivery_id: &str) -> Result<Present> {
        let seen = self.listed(id)?;
        let (mission, (deliveries, objectives)) = both(
            || self.current(&seen),
            || both(|| self.client.deliveries(id), || self.client.objectives(id)),
        );
        let (mission, deliveries, objectives) = (mission?, deliveries?, objectives?);
        if deliveries.rows.first().is_none_or(|newest| newest.id != delivery_id) {
            return Err(Error::refused(format!(
                "{} has a newer delivery than the one shown",
                mission.display_id
            ))
            .hint("Review that one first."));
        }
        Ok(Present { mission, objectives })
    }

    /// The verdict of this kind on this delivery that was given here before, if it still has its effect.
    pub(super) fn standing(
        &self,
        ruling: &Ruling,
        kind: VerdictKind,
        mission: &wire::Mission,
    ) -> Result<Option<Verdict>> {
        let last = self
            .store
            .read(|db| db.verdicts(&mission.id))?
            .into_iter()
            .rfind(|last| last.undone_at.is_none());
        let is_there = mission.status_type == goal(kind).word();
        Ok(last.filter(|last| is_there && last.kind == kind && last.delivery_id == ruling.delivery_id))
    }

    /// The steps of this verdict: those of an unfinished try, or new ones.
    pub(super) fn begin(&self, ruling: &Ruling, kind: VerdictKind, mission: &wire::Mission) -> Result<Steps> {
        let unfinished: Option<Steps> = self.store.read(|db| recall(db, &mission.id, UNFINISHED))?;
        let unfinished = unfinished.filter(|steps| steps.delivery_id == ruling.delivery_id);
        let resumed = unfinished.as_ref().filter(|steps| steps.kind == kind);
        let got_there = resumed.is_some() && mission.status_type == goal(kind).word();
        if !got_there && matches!(&*mission.status_type, "execute" | "complete" | "cancelled") {
            let cause = format!(
                "{} is no longer in review: its status is {}",
                mission.display_id, mission.status_type
            );
            return Err(Error::refused(cause).hint("Set its status to review to give another verdict."));
        }
        let steps = resumed.cloned().unwrap_or_else(|| Steps {
            id: new_id(),
            kind,
            delivery_id: ruling.delivery_id.clone(),
            previous_status_id: mission.status_id.clone(),
            feedback: unfinished.and_then(|steps| steps.feedback),
        });
        Ok(steps)
    }

    pub(super) fn keep_steps(&self, mission_id: &str, steps: &Steps) -> Result<()> {
        self.store.write(|db| keep(db, mission_id, UNFINISHED, steps))
    }

    pub(super) fn finish(&self, ruling: &Ruling, steps: &Steps) -> Result<Verdict> {
        let objective_id = steps.feedback.as_ref().and_then(|placed| placed.objective_id.clone());
        let verdict = Verdict { id: steps.id.clone(), ..ruling.verdict(steps.kind, objective_id) };
        self.store.write(|db| {
            db.add_verdict(&ruling.ticket_id, &verdict, steps)?;
            keep(db, &ruling.ticket_id, UNFINISHED, &None::<Steps>)
        })?;
        Ok(verdict)
    }

    pub(super) fn complete(&self, ruling: &Ruling) -> Result<Verdict> {
        let id = &*ruling.ticket_id;
        let present = self.present(id, &ruling.delivery_id)?;
        if let Some(given) = self.standing(ruling, VerdictKind::Approve, &present.mission)? {
            return Ok(given);
        }
        let mut steps = self.begin(ruling, VerdictKind::Approve, &present.mission)?;
        let complete = self.status_id(&present.mission, Status::Complete)?;
        // A send-back that failed half way must not leave its feedback for the next agent.
        if let Some(placed) = steps.feedback.take() {
            self.withdraw(&placed, &present.objectives)?;
        }
        self.keep_steps(id, &steps)?;
        // The note goes first, so that no ticket is ever complete without saying who approved it.
        let note = approval_note(ruling, self.tree_id(ruling).as_deref());
        let objective =
            self.snapshot(id)?.newest_delivery().and_then(|delivery| delivery.objective_id.clone());
        self.client
            .note(id, objective.as_deref(), &note, &format!("ovr-approve-{}", steps.id))
            .context(|| "the ticket was not approved")?;
        self.move_to(id, &complete)
            .context(|| "the approval is noted, but the ticket is not yet complete")
            .map_err(|error| error.hint("Approve it again: that adds no second note."))?;
        self.finish(ruling, &steps)
    }

    pub(super) fn take_back(&self, id: &str, verdict_id: &str) -> Result<()> {
        let steps: Steps = self
            .store
            .read(|db| db.verdict_undo(verdict_id))?
            .ok_or_else(|| Error::refused("that verdict has already been taken back"))?;
        let Present { mission, objectives } = self.present(id, &steps.delivery_id)?;
        if mission.status_type != goal(steps.kind).word() && mission.status_id != steps.previous_status_id {
            return Err(Error::refused(format!(
                "{} has been moved to {}",
                mission.display_id, mission.status_type
            ))
            .hint("Set its status yourself."));
        }
        match &steps.feedback {
            Some(placed) if placed.was_edited(&objectives) => {
                return Err(
                    Error::refused("someone has edited the feedback since").hint("Remove it in Overlord.")
                );
            }
            Some(placed) => self.withdraw(placed, &objectives)?,
            None => {
                let note =
                    format!("{} took back the approval of delivery {}.", reviewer(), steps.delivery_id);
                self.client.note(id, None, &note, &format!("ovr-undo-{verdict_id}"))?;
            }
        }
        self.move_to(id, &steps.previous_status_id)?;
        self.store.write(|db| db.mark_undone(verdict_id))
    }
}

fn goal(kind: VerdictKind) -> Status {
    if kind == VerdictKind::Approve { Status::Complete } else { Status::Execute }
}

/// It holds no time, so that a second try sends the same words and the server drops them.
fn approval_note(ruling: &Ruling, tree_id: Option<&str>) -> String {
    let mut note = format!("Approved by {} in ovr: delivery {}, ", ruling.reviewer, ruling.delivery_id);
    _ = match (&ruling.tree, tree_id) {
        (Some(commit), Some(tree)) => write!(note, "checkpoint {commit}, git tree {tree}."),
        (Some(commit), None) => write!(note, "checkpoint {commit}."),
        (None, _) => write!(note, "with no tree: its diff was not seen."),
    };
    if let Some(message) = &ruling.message {
        _ = write!(note, "\n\n{message}");
    }
    let gaps = &ruling.accepted_gaps;
    if !gaps.is_empty() {
        _ = write!(note, "\n\nAccepted {}:", text::count(gaps.len(), "gap"));
    }
    for gap in gaps.iter().take(GAPS_NAMED) {
        let line = gap.line.map_or_else(String::new, |line| format!(":{line}"));
        _ = write!(note, "\n- {}", format!("{} {}{line}", gap.kind, text::safe(&gap.path)).trim_end());
    }
    if gaps.len() > GAPS_NAMED {
        _ = write!(note, "\n- and {} more", gaps.len() - GAPS_NAMED);
    }
    note
}
