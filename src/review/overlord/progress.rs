//! A verdict takes several writes to the server, and any may fail. This records how far one has got.

use serde::{Deserialize, Serialize};

use super::Overlord;
use super::detail::status_of;
use crate::error::Result;
use crate::model::{DeliveryId, LifeCycle, ObjectiveId, TicketId, Verdict, VerdictId, VerdictKind};
use crate::overlord::{Assignment, wire};
use crate::parallel::both;
use crate::review::{VerdictRequest, memo};

const UNFINISHED: &str = "overlord-verdict";

/// How far a verdict has got. It is stored before each write to the server, so that a retry can
/// resume. When the verdict is finished, it is kept with it for undo.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct VerdictProgress {
    /// The id that the verdict will have.
    pub id: VerdictId,
    pub kind: VerdictKind,
    pub delivery_id: DeliveryId,
    pub previous_status_id: String,
    pub feedback: Option<Placement>,
    /// An approval's record went into the shared context, not into a note.
    #[serde(default)]
    pub is_in_context: bool,
}

/// A mission as it is at the moment of a verdict.
pub(super) struct CurrentMission {
    pub mission: wire::Mission,
    pub objectives: Vec<wire::Objective>,
    /// That of the newest delivery.
    pub assignment: Assignment,
    pub life_cycle: LifeCycle,
}

/// Where the feedback goes among a mission's objectives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Placement {
    /// The words of each try, oldest first.
    pub texts: Vec<String>,
    /// `None` until the server has named a new objective.
    pub objective_id: Option<ObjectiveId>,
    /// The title of the blank draft that it fills, if it fills one.
    pub filled: Option<String>,
    /// What that draft was assigned to.
    #[serde(default)]
    pub filled_assignment: Option<Assignment>,
    /// The objective that was the next draft before.
    pub displaced: Option<ObjectiveId>,
    /// The objectives that existed before, to recognise the new one if the server's reply was lost.
    others: Vec<ObjectiveId>,
}

impl Placement {
    pub fn plan(text: &str, objectives: &[wire::Objective]) -> Self {
        // A new objective would queue behind the blank draft, and the next agent would get the blank one.
        let drafts = || objectives.iter().filter(|objective| objective.state == "draft");
        let blank = drafts().find(|draft| draft.is_blank());
        Self {
            texts: vec![text.to_owned()],
            objective_id: blank.map(|blank| blank.id.clone()),
            filled: blank.map(|blank| blank.title.clone().unwrap_or_default()),
            filled_assignment: blank.map(Assignment::of),
            displaced: drafts().find(|draft| !draft.is_blank()).map(|draft| draft.id.clone()),
            others: objectives.iter().map(|objective| objective.id.clone()).collect(),
        }
    }

    /// The objective that holds the feedback, if a write got through.
    pub fn find<'a>(&self, objectives: &'a [wire::Objective]) -> Option<&'a wire::Objective> {
        objectives.iter().find(|objective| {
            let named = Some(&objective.id) == self.objective_id.as_ref();
            // Someone else may have filled the blank draft meanwhile; their words are not ours to replace.
            let ours = self.texts.iter().any(|text| objective.instruction_text.trim() == text);
            (named || !self.others.contains(&objective.id)) && ours
        })
    }

    pub fn was_edited(&self, objectives: &[wire::Objective]) -> bool {
        let mut named =
            objectives.iter().filter(|objective| Some(&objective.id) == self.objective_id.as_ref());
        named.any(|objective| !objective.is_blank()) && self.find(objectives).is_none()
    }
}

impl Overlord {
    /// Reads the mission, and refuses if `delivery_id` is not its newest. The server does not check that.
    pub(super) fn current_mission(&self, id: &TicketId, delivery_id: &DeliveryId) -> Result<CurrentMission> {
        let seen = self.listed(id)?;
        let (mission, (deliveries, objectives)) = both(
            || self.current(&seen),
            || both(|| self.client.deliveries(id), || self.client.objectives(id)),
        );
        let (mission, deliveries, objectives) = (mission?, deliveries?, objectives?);
        let life_cycle = LifeCycle {
            short_id: mission.display_id.clone(),
            status: status_of(&mission),
            newest_delivery_id: deliveries.rows.first().map(|newest| newest.id.clone()),
            verdicts: self.store.read(|db| db.verdicts(id))?,
        };
        life_cycle.check_newest(delivery_id)?;
        let assignment = deliveries.rows.first().map(|newest| Assignment::of_delivery(newest, &objectives));
        Ok(CurrentMission { mission, objectives, assignment: assignment.unwrap_or_default(), life_cycle })
    }

    /// Resumes an unfinished try at this verdict, or starts a new one.
    pub(super) fn begin(
        &self,
        request: &VerdictRequest,
        kind: VerdictKind,
        current: &CurrentMission,
    ) -> Result<VerdictProgress> {
        let CurrentMission { mission, life_cycle, .. } = current;
        let unfinished: Option<VerdictProgress> =
            self.store.read(|db| memo::read(db, &mission.id, UNFINISHED))?;
        let unfinished = unfinished.filter(|progress| progress.delivery_id == request.delivery_id);
        let resumed = unfinished.as_ref().filter(|progress| progress.kind == kind);
        // An earlier try may itself have moved the mission out of review.
        if resumed.is_none() || life_cycle.status != kind.next_status() {
            life_cycle.check_in_review()?;
        }
        Ok(resumed.cloned().unwrap_or_else(|| VerdictProgress {
            id: VerdictId::fresh(),
            kind,
            delivery_id: request.delivery_id.clone(),
            previous_status_id: mission.status_id.clone(),
            feedback: unfinished.and_then(|progress| progress.feedback),
            is_in_context: false,
        }))
    }

    pub(super) fn save_progress(&self, mission_id: &TicketId, progress: &VerdictProgress) -> Result<()> {
        self.store.write(|db| memo::write(db, mission_id, UNFINISHED, progress))
    }

    pub(super) fn finish(&self, request: &VerdictRequest, progress: &VerdictProgress) -> Result<Verdict> {
        let objective_id = progress.feedback.as_ref().and_then(|placed| placed.objective_id.clone());
        let verdict = Verdict { id: progress.id.clone(), ..request.verdict(progress.kind, objective_id) };
        self.store.write(|db| {
            db.add_verdict(&request.ticket_id, &verdict, progress)?;
            memo::write(db, &request.ticket_id, UNFINISHED, &None::<VerdictProgress>)
        })?;
        Ok(verdict)
    }
}
