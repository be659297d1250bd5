//! Sending a delivery back takes up to three writes, and any may fail or lose its reply.
//! Each try looks at what the server has and does only what is left.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Overlord;
use super::verdict::{Present, Steps};
use crate::error::{Context, Error, Kind, Result};
use crate::model::{Status, Verdict, VerdictKind};
use crate::overlord::wire;
use crate::review::Ruling;

const TITLE: &str = "Review feedback";

/// Where the feedback goes among a mission's objectives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Placement {
    /// The words of each try, oldest first.
    texts: Vec<String>,
    /// `None` until the server has named a new objective.
    pub objective_id: Option<String>,
    /// The title of the blank draft that it fills, if it fills one.
    filled: Option<String>,
    /// The objective that was the next draft before.
    displaced: Option<String>,
    /// The objectives that were there before, to tell ours when the reply that named it was lost.
    others: Vec<String>,
}

impl Placement {
    fn plan(text: &str, objectives: &[wire::Objective]) -> Self {
        // A new objective would queue behind the blank draft, and the next agent would get the blank one.
        let drafts = || objectives.iter().filter(|objective| objective.state == "draft");
        let blank = drafts().find(|draft| draft.is_blank());
        Self {
            texts: vec![text.to_owned()],
            objective_id: blank.map(|blank| blank.id.clone()),
            filled: blank.map(|blank| blank.title.clone().unwrap_or_default()),
            displaced: drafts().find(|draft| !draft.is_blank()).map(|draft| draft.id.clone()),
            others: objectives.iter().map(|objective| objective.id.clone()).collect(),
        }
    }

    /// The objective that holds the feedback, if a write got through.
    fn find<'a>(&self, objectives: &'a [wire::Objective]) -> Option<&'a wire::Objective> {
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
    pub(super) fn return_to_agent(&self, ruling: &Ruling, text: &str) -> Result<Verdict> {
        let present = self.present(&ruling.ticket_id, &ruling.delivery_id)?;
        let says_it = |given: &Verdict| {
            let mut sent =
                present.objectives.iter().filter(|row| Some(&row.id) == given.objective_id.as_ref());
            sent.any(|row| row.instruction_text.trim() == text)
        };
        if let Some(given) = self.standing(ruling, VerdictKind::SendBack, &present.mission)?.filter(says_it) {
            return Ok(given);
        }
        let mut steps = self.begin(ruling, VerdictKind::SendBack, &present.mission)?;
        let execute = self.status_id(&present.mission, Status::Execute)?;
        let again = |error: Error| match error.kind {
            Kind::Failed => error.hint("Your words are kept. Send it back again: that adds nothing twice."),
            _ => error,
        };
        self.place(text, &present, &mut steps).context(|| "the send-back did not finish").map_err(again)?;
        self.move_to(&ruling.ticket_id, &execute)
            .context(|| "the feedback is on the ticket, but the ticket is still in review")
            .map_err(again)?;
        self.finish(ruling, &steps)
    }

    fn place(&self, text: &str, present: &Present, steps: &mut Steps) -> Result<()> {
        let Present { mission, objectives } = present;
        let earlier = steps.feedback.take().and_then(|placed| Some((placed.find(objectives)?, placed)));
        // Once an agent has the earlier words they are locked, and new ones need an objective of their own.
        let earlier = earlier
            .filter(|(objective, _)| objective.is_waiting() || objective.instruction_text.trim() == text);
        let (written, mut placed) = match earlier {
            Some((objective, mut placed)) => {
                placed.objective_id = Some(objective.id.clone());
                placed.texts.push(text.to_owned());
                (Some(objective), placed)
            }
            None => (None, Placement::plan(text, objectives)),
        };
        steps.feedback = Some(placed.clone());
        self.keep_steps(&mission.id, steps)?;
        let objective =
            match (written.filter(|row| row.instruction_text.trim() == text), &placed.objective_id) {
                (Some(objective), _) => objective.clone(),
                (None, Some(id)) => {
                    self.client.change_objective(id, &json!({"title": TITLE, "instructionText": text}))?
                }
                (None, None) => self.client.add_objective(&mission.id, TITLE, text)?,
            };
        placed.objective_id = Some(objective.id.clone());
        steps.feedback = Some(placed);
        Ok(self.client.put_first(&mission.id, &objective, objectives)?)
    }

    /// Leaves the objectives as they were before the feedback. Safe to repeat.
    pub(super) fn withdraw(&self, placed: &Placement, objectives: &[wire::Objective]) -> Result<()> {
        if let Some(objective) = placed.find(objectives) {
            if !objective.is_waiting() {
                return Err(Error::refused("an agent has already been started on the feedback")
                    .hint("Wait for its delivery, or stop it in Overlord."));
            }
            match &placed.filled {
                Some(title) => {
                    self.client
                        .change_objective(&objective.id, &json!({"title": title, "instructionText": ""}))?;
                }
                None => self.client.delete_objective(&objective.id)?,
            }
        }
        let displaced = objectives.iter().find(|objective| Some(&objective.id) == placed.displaced.as_ref());
        if let Some(displaced) = displaced.filter(|objective| objective.state == "future") {
            self.client.change_objective(&displaced.id, &json!({"state": "draft"}))?;
        }
        Ok(())
    }
}
