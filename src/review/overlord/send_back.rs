//! Sending a delivery back takes several writes, and any may fail or lose its reply.
//! Each try looks at what the server has and does only what is left.

use serde_json::json;

use super::Overlord;
use super::places::Place;
use super::progress::{CurrentMission, Placement, VerdictProgress};
use crate::error::{Context, Error, Kind, Result};
use crate::model::{RepoPath, Status, Verdict, VerdictKind};
use crate::overlord::{Assignment, wire};
use crate::review::{Feedback, VerdictRequest};

const TITLE: &str = "Review feedback";

impl Overlord {
    pub(super) fn return_to_agent(&self, request: &VerdictRequest, feedback: &Feedback) -> Result<Verdict> {
        let mut current = self.current_mission(&request.ticket_id, &request.delivery_id)?;
        let places = self.places(&*self.snapshot(&request.ticket_id)?)?;
        let commented = commented_places(&places, feedback);
        current.assignment = assignment_in(&commented, &current.objectives).unwrap_or(current.assignment);
        let text = &format!("{}{}", feedback.text.trim(), explain_paths(&commented));
        let has_same_text = |given: &&Verdict| {
            let mut sent =
                current.objectives.iter().filter(|row| Some(&row.id) == given.objective_id.as_ref());
            sent.any(|row| row.instruction_text.trim() == text)
        };
        if let Some(given) = current.life_cycle.verdict_in_effect(VerdictKind::SendBack).filter(has_same_text)
        {
            return Ok(given.clone());
        }
        let mut progress = self.begin(request, VerdictKind::SendBack, &current)?;
        let execute = self.status_id(&current.mission, Status::Execute)?;
        let again = |error: Error| match error.kind {
            Kind::Failed => error.hint("Your words are kept. Send it back again: that adds nothing twice."),
            _ => error,
        };
        self.place(text, &current, &mut progress)
            .context(|| "the send-back did not finish")
            .map_err(again)?;
        self.move_to(&request.ticket_id, &execute)
            .context(|| "the feedback is on the ticket, but the ticket is still in review")
            .map_err(again)?;
        self.finish(request, &progress)
    }

    fn place(&self, text: &str, current: &CurrentMission, progress: &mut VerdictProgress) -> Result<()> {
        let CurrentMission { mission, objectives, assignment, .. } = current;
        let earlier = progress.feedback.take().and_then(|placed| Some((placed.find(objectives)?, placed)));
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
        progress.feedback = Some(placed.clone());
        self.save_progress(&mission.id, progress)?;
        let rewrite = |id: &str| self.client.rewrite_objective(id, TITLE, text, Some(assignment));
        let objective =
            match (written.filter(|row| row.instruction_text.trim() == text), &placed.objective_id) {
                (Some(objective), _) => objective.clone(),
                (None, Some(id)) => rewrite(id)?,
                (None, None) => self.client.add_objective(&mission.id, TITLE, text, assignment)?,
            };
        // Contract 27 drops the model of a new objective.
        if objective.is_waiting() && Assignment::of(&objective) != *assignment {
            rewrite(&objective.id)?;
        }
        placed.objective_id = Some(objective.id.clone());
        progress.feedback = Some(placed);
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
                    self.client.rewrite_objective(
                        &objective.id,
                        title,
                        "",
                        placed.filled_assignment.as_ref(),
                    )?;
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

/// Those among several `places` whose files have comments.
fn commented_places<'a>(places: &'a [Place], feedback: &Feedback) -> Vec<&'a Place> {
    let has_comment = |place: &&Place| {
        feedback.comments.iter().any(|comment| RepoPath::from(&*comment.path).is_within(&place.name))
    };
    places.iter().filter(|place| !place.is_only()).filter(has_comment).collect()
}

/// That of the newest delivery in `places`. An objective has one resource, so the feedback can go to only one.
fn assignment_in(places: &[&Place], objectives: &[wire::Objective]) -> Option<Assignment> {
    let delivered = places.iter().filter_map(|place| Some((place, place.deliveries.first()?)));
    let (place, delivery) = delivered.max_by_key(|(_, delivery)| delivery.delivered_at)?;
    let mut assignment = Assignment::of_delivery(delivery, objectives);
    // Its agent edited a resource other than its own.
    if !place.has_objective(delivery.objective_id.as_ref()) {
        assignment.resource_key = Some(place.id.resource.clone());
    }
    Some(assignment)
}

/// The folders under which a review shows its places do not exist for the agent.
fn explain_paths(places: &[&Place]) -> String {
    let explain = |place: &&Place| {
        let branch =
            place.id.branch.as_ref().map_or_else(String::new, |name| format!(", on the branch {name}"));
        format!(
            "\n\nIn these paths, {}/ stands for the repository of the resource {}{branch}.",
            place.name, place.id.resource
        )
    };
    places.iter().map(explain).collect()
}
