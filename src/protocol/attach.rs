//! Starting a session, and handing an agent what is known of its ticket.

use std::path::Path;

use super::record::Observed;
use super::rows::{self, CheckpointRow, SessionRow};
use super::schema::{requests, responses};
use super::session::{Agent, Attached, Folder, current_objective};
use super::ticket_context::TicketContext;
use super::workspace::{Workspace, unregistered};
use super::{Handler, prompt};
use crate::error::Result;
use crate::model::{
    Checkpoint, CheckpointKind, EventKind, Json, ObjectiveId, ObjectiveState, ProjectId, SessionState,
    Status, Ticket, TicketId, new_id,
};
use crate::store::{Db, Session, VersionControl};

requests!(
    pub struct Attach {
        /// The ticket's UUID or short id.
        pub ticket_id: String,
        #[serde(flatten)]
        pub agent: Agent,
        #[serde(flatten)]
        pub folder: Folder,
        /// `ovr` from a client that makes no commits of its own for `revert`.
        pub client: Option<String>,
        /// The agent's name is only a default, so a ticket that has an agent keeps it.
        #[serde(default)]
        pub keep_agent: bool,
    }
);

responses!(
    pub struct AttachResponse {
        #[serde(flatten)]
        pub context: TicketContext,
        pub prompt_context: String,
        /// The parts of `promptContext`, by name.
        pub prompt_context_sections: Json,
        pub session: SessionRow,
        pub pending_checkpoint_objective_ids: Vec<ObjectiveId>,
        pub recorded_checkpoint_objective_ids: Vec<ObjectiveId>,
        pub checkpoint: Option<CheckpointRow>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }

    pub struct Connected {
        pub session: SessionRow,
        pub ticket_id: TicketId,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }
);

impl Handler {
    pub fn attach(&self, request: Attach) -> Result<AttachResponse> {
        let is_ovr = request.client.as_deref() == Some("ovr");
        let (Attached { ticket, session }, checkpoint, warnings) = self.join(request)?;
        self.store.read(|db| {
            let context = TicketContext::of(db, &ticket)?;
            let sections = prompt::sections(db, &context)?;
            // `ovld revert` restores only a commit that `ovld` made, so that client is asked to make one.
            let pending =
                !is_ovr && checkpoint.is_some() && !has_own_commit(db, &ticket.id, &session.objective_id)?;
            let objective = |listed: bool| Vec::from_iter(listed.then(|| session.objective_id.clone()));
            let texts = Vec::from_iter(sections.iter().map(|(_, text)| text.as_str()));
            Ok(AttachResponse {
                context,
                prompt_context: texts.join("\n\n"),
                prompt_context_sections: serde_json::Value::from_iter(sections).into(),
                session: SessionRow::new(&session),
                pending_checkpoint_objective_ids: objective(pending),
                recorded_checkpoint_objective_ids: objective(checkpoint.is_some()),
                checkpoint: checkpoint.map(|checkpoint| CheckpointRow::new(&ticket, &checkpoint)),
                warnings,
            })
        })
    }

    pub fn connect(&self, request: Attach) -> Result<Connected> {
        let (Attached { ticket, session }, _, warnings) = self.join(request)?;
        Ok(Connected { session: SessionRow::new(&session), ticket_id: ticket.id, warnings })
    }

    /// The project that a ticket's work starts in, and any warnings.
    fn project_to_work_in(
        &self,
        ticket: &Ticket,
        called_in: Option<&Path>,
    ) -> Result<(Option<ProjectId>, Vec<String>)> {
        let project =
            self.store.read(|db| ticket.project_id.as_ref().map(|id| db.project(id)).transpose())?;
        let (made_in, extra) =
            self.store.read(|db| Ok((db.ticket_folder(&ticket.id)?, db.ticket_extra(&ticket.id)?)))?;
        let found = match (project, called_in) {
            (None, Some(folder)) if !extra.contains_key("personal") => match self.project_of(folder)? {
                None => return Ok((None, vec![unregistered(folder).to_string()])),
                found => found,
            },
            // `git init` or `ovr init` may have run there since.
            (Some(project), _) if project.version_control == VersionControl::Off => {
                let folder = made_in.filter(|folder| folder.starts_with(&project.root) && folder.is_dir());
                self.project_of(&folder.unwrap_or(project.root)).unwrap_or_default()
            }
            _ => None,
        };
        Ok((found.map(|project| project.id).or_else(|| ticket.project_id.clone()), Vec::new()))
    }

    fn join(&self, mut request: Attach) -> Result<(Attached, Option<Checkpoint>, Vec<String>)> {
        let ticket = self.store.read(|db| db.find_ticket(&request.ticket_id))?;
        if let Some(agent) = ticket.agent.clone().filter(|_| request.keep_agent) {
            request.agent.name = agent;
        }
        let folder = request.folder.path();
        let (project_id, mut warnings) = self.project_to_work_in(&ticket, folder.as_deref())?;
        let workspace = self.workspace(&ticket.id, project_id.as_ref(), None, folder.as_deref())?;
        let mut observed = self.observe_start(workspace, &ticket.id)?;
        let attached = self.store.write(|db| {
            project_id.map(|project_id| db.set_project(&ticket.id, &project_id)).transpose()?;
            db.mark_messages_received(&ticket.id)?;
            start(db, db.find_ticket(&ticket.id)?, &request.agent, &mut observed)
        })?;
        warnings.extend(observed.workspace.warnings);
        Ok((attached, observed.checkpoint, warnings))
    }
}

/// Puts an agent to work on a ticket, and stores the tree that it starts from.
pub(super) fn start(db: &Db<'_>, ticket: Ticket, agent: &Agent, observed: &mut Observed) -> Result<Attached> {
    let mut attached = open_session(db, ticket, agent, &observed.workspace)?;
    db.set_objective_state(&attached.session.objective_id, ObjectiveState::Executing)?;
    let summary = format!("{} attached.", agent.name);
    attached.log(db, attached.event(EventKind::System, &summary))?;
    attached.move_to(db, Status::Execute)?;
    if let Some(checkpoint) = &mut observed.checkpoint
        && !db.has_checkpoints(&attached.ticket.id)?
    {
        checkpoint.kind = CheckpointKind::Baseline;
    }
    observed.store(db, &attached, &summary)?;
    Ok(attached)
}

pub(super) fn open_session(
    db: &Db<'_>,
    ticket: Ticket,
    agent: &Agent,
    workspace: &Workspace,
) -> Result<Attached> {
    let objectives = db.objective_records(&ticket.id)?;
    let session = Session {
        id: new_id(),
        key: new_id(),
        ticket_id: ticket.id.clone(),
        objective_id: current_objective(&objectives)?.objective.id.clone(),
        agent: agent.name.clone(),
        state: SessionState::Attached,
        folder: workspace.path(),
    };
    db.add_session(&session, &agent.session_metadata())?;
    Ok(Attached { ticket, session })
}

fn has_own_commit(db: &Db<'_>, ticket_id: &TicketId, objective_id: &ObjectiveId) -> Result<bool> {
    let checkpoints = db.checkpoints(ticket_id)?;
    Ok(checkpoints.iter().any(|taken| {
        taken.objective_id.as_ref() == Some(objective_id) && rows::reported_commit(taken).is_some()
    }))
}
