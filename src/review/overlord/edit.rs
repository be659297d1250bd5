//! Changes to a mission other than verdicts: status, priority, answers, and new missions.

use serde_json::json;

use super::Overlord;
use crate::error::{Error, Result};
use crate::model::{Priority, ProjectId, Status, Ticket, TicketId};
use crate::overlord::{ProjectLink, wire};
use crate::review::{AnswerOutcome, EditTickets};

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

    fn answer(&self, shown: &Ticket, answer: &str) -> Result<AnswerOutcome> {
        self.send_answer(shown, answer)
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
