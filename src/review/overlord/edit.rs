//! Changes to a mission other than verdicts: status, priority, answers, and new missions.

use serde_json::json;

use super::Overlord;
use super::snapshot::open_question;
use crate::error::{Context, Error, Result};
use crate::model::{Priority, ProjectId, Status, TicketId};
use crate::overlord::{ProjectLink, wire};
use crate::parallel::both;
use crate::review::EditTickets;

/// An agent that attaches is shown only this many of a mission's oldest events.
const EVENTS_SHOWN_TO_AGENTS: usize = 100;

impl Overlord {
    /// Names are editable and ids differ between workspaces, so a status is chosen by its type.
    pub(super) fn status_id(&self, mission: &wire::Mission, status: Status) -> Result<String> {
        let known = self.cache().statuses.get(&mission.project_id).cloned();
        let statuses = known.map_or_else(|| self.client.statuses(mission), Ok)?;
        let of_type = statuses.iter().filter(|row| row.kind == status.word());
        of_type.min_by_key(|row| (!row.is_default, row.position)).map(|row| row.id.clone()).ok_or_else(|| {
            Error::failed(format!("the board of {} has no status of the type `{status}`", mission.display_id))
                .hint("Add one in Overlord's settings.")
        })
    }

    pub(super) fn move_to(&self, mission_id: &TicketId, status_id: &str) -> Result<()> {
        let moved = self.client.change_mission(mission_id, &json!({"statusId": status_id}));
        // The board may have been edited since we read it.
        Ok(moved.map(drop).inspect_err(|_| self.cache().statuses.clear())?)
    }
}

impl EditTickets for Overlord {
    fn set_status(&self, id: &TicketId, status: Status) -> Result<()> {
        self.move_to(id, &self.status_id(&self.listed(id)?, status)?)
    }

    fn set_priority(&self, id: &TicketId, priority: Priority) -> Result<()> {
        let word = if priority == Priority::Medium { "normal" } else { priority.word() };
        Ok(self.client.change_mission(id, &json!({"priority": word})).map(drop)?)
    }

    fn answer(&self, id: &TicketId, answer: &str) -> Result<()> {
        let answer = answer.trim();
        if answer.is_empty() {
            return Err(Error::invalid("the answer is empty").hint("Write one first."));
        }
        let seen = self.listed(id)?;
        let (mission, events) = both(|| self.current(&seen), || self.client.events(id));
        let (mission, events) = (mission?, events?.rows);
        let mut since_question = events.iter().take_while(|event| event.kind != "ask");
        let was_sent = since_question.any(|event| event.kind == "user_follow_up" && event.summary == answer);
        match open_question(&events) {
            Some(question) => {
                if events.len() >= EVENTS_SHOWN_TO_AGENTS {
                    let both = format!("Question: {}\n\nAnswer: {answer}", question.summary);
                    self.client.write_context(id, "reviewer.answer", &both)?;
                }
                if !self.client.hand_over_answer(id, answer) {
                    let turn = format!("ovr-answer-{}", question.id);
                    self.client.note(id, question.objective_id.as_deref(), answer, &turn)?;
                }
            }
            // An earlier try sent the answer, and may have failed to move the ticket.
            None if was_sent => {}
            None => {
                return Err(Error::refused(format!("{} has no open question", mission.display_id))
                    .hint("Someone may have answered it: see its timeline."));
            }
        }
        if mission.has_executing_objective && matches!(&*mission.status_type, "review" | "blocked") {
            self.move_to(id, &self.status_id(&mission, Status::Execute)?)
                .context(|| "the answer was sent, but the ticket still shows as waiting")?;
        }
        Ok(())
    }

    fn create(&self, project_id: Option<&ProjectId>, objective: &str) -> Result<TicketId> {
        let projects = self.projects()?;
        let here = ProjectLink::all(&self.folder, "/".as_ref());
        let here = here.iter().find(|link| projects.iter().any(|project| project.id == link.project_id));
        let only = projects.first().filter(|_| projects.len() == 1).map(|project| &*project.id);
        let project =
            project_id.map(|id| &**id).or(here.map(|link| &*link.project_id)).or(only).ok_or_else(|| {
                Error::invalid("it is not clear which project the ticket is for")
                    .hint("Select a ticket of that project first, or start ovr in its checkout.")
            })?;
        Ok(self.client.create_mission(project, objective.trim())?.id)
    }
}
