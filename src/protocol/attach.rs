//! Starting a session, and handing an agent what is known of its ticket.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::briefing::Briefing;
use super::create::unregistered;
use super::fields::{Fields, Request};
use super::limits::SHORT_TEXT;
use super::record::Observed;
use super::session::{Agent, Attached, working_directory};
use super::workspace::Workspace;
use super::{Handler, prompt, rows, warn};
use crate::error::{Error, Result};
use crate::model::{Checkpoint, CheckpointKind, Status, Ticket};
use crate::store::{Db, NewSession, ObjectiveRecord, ObjectiveState, VersionControl};

pub(super) struct Attach {
    ticket: String,
    agent: Agent,
    folder: Option<PathBuf>,
    /// `ovld` says nothing here.
    from_ovr: bool,
}

impl Request for Attach {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            ticket: fields.text("ticketId", SHORT_TEXT),
            agent: Agent::read(fields),
            folder: working_directory(fields),
            from_ovr: fields.optional_text("client", SHORT_TEXT).as_deref() == Some("ovr"),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AttachResponse {
    #[serde(flatten)]
    briefing: Briefing,
    prompt_context: String,
    prompt_context_sections: Map<String, Value>,
    session: Value,
    pending_checkpoint_objective_ids: Vec<String>,
    recorded_checkpoint_objective_ids: Vec<String>,
    checkpoint: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub(super) struct LoadContext(String);

impl Request for LoadContext {
    fn read(fields: &Fields<'_>) -> Self {
        Self(fields.text("ticketId", SHORT_TEXT))
    }
}

impl Handler {
    pub(super) fn attach(&self, request: Attach) -> Result<AttachResponse> {
        let (Attached { ticket, session }, checkpoint, warnings) = self.join(&request)?;
        self.store.read(|db| {
            let briefing = Briefing::of(db, &ticket)?;
            let sections = prompt::sections(db, &ticket, &briefing)?;
            // `ovld revert` restores only a commit that `ovld` made, so that client is asked to make one.
            let pending = !request.from_ovr
                && checkpoint.is_some()
                && !has_own_commit(db, &ticket.id, &session.objective_id)?;
            let objective = |listed: bool| Vec::from_iter(listed.then(|| session.objective_id.clone()));
            Ok(AttachResponse {
                briefing,
                prompt_context: prompt::joined(&sections),
                prompt_context_sections: sections,
                session: rows::session(&session),
                pending_checkpoint_objective_ids: objective(pending),
                recorded_checkpoint_objective_ids: objective(checkpoint.is_some()),
                checkpoint: checkpoint.map(|checkpoint| rows::checkpoint(&ticket, &checkpoint)),
                warnings,
            })
        })
    }

    pub(super) fn connect(&self, request: Attach) -> Result<Value> {
        let (Attached { ticket, session }, _, warnings) = self.join(&request)?;
        Ok(warn(json!({"session": rows::session(&session), "ticketId": ticket.id}), warnings))
    }

    pub(super) fn load_context(&self, LoadContext(name): LoadContext) -> Result<Briefing> {
        self.store.read(|db| Briefing::of(db, &db.find_ticket(&name)?))
    }

    /// The project that a ticket's work starts in, and any warnings.
    fn settle(&self, ticket: &Ticket, called_in: Option<&Path>) -> Result<(Option<String>, Vec<String>)> {
        let (project, made_in, personal) = self.store.read(|db| {
            let project = ticket.project_id.as_deref().map(|id| db.project(id)).transpose()?;
            Ok((
                project,
                db.ticket_folder(&ticket.id)?,
                db.ticket_extra(&ticket.id)?.contains_key("personal"),
            ))
        })?;
        let found = match (project, called_in) {
            (None, Some(folder)) if !personal => match self.project_of(folder)? {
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

    fn join(&self, request: &Attach) -> Result<(Attached, Option<Checkpoint>, Vec<String>)> {
        let ticket = self.store.read(|db| db.find_ticket(&request.ticket))?;
        let (project_id, mut warnings) = self.settle(&ticket, request.folder.as_deref())?;
        let workspace = self.workspace(&ticket.id, project_id.as_deref(), None, request.folder.as_deref())?;
        let mut observed = self.observe_start(workspace, &ticket.id)?;
        let attached = self.store.write(|db| {
            project_id.map(|project_id| db.set_project(&ticket.id, &project_id)).transpose()?;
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
    attached.log(db, attached.event("system", &summary))?;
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
    let session = db.add_session(NewSession {
        ticket_id: &ticket.id,
        objective_id: &due(&objectives)?.objective.id,
        agent: &agent.name,
        folder: workspace.path().as_deref(),
        metadata: &agent.metadata,
    })?;
    Ok(Attached { ticket, session })
}

/// What to work on: a send-back, else the running objective, else the next, else the last one again.
pub(super) fn due(objectives: &[ObjectiveRecord]) -> Result<&ObjectiveRecord> {
    let in_state = |state| objectives.iter().find(|record| record.state == state);
    objectives
        .iter()
        .rfind(|record| record.feedback.is_some() && record.state != ObjectiveState::Complete)
        .or_else(|| in_state(ObjectiveState::Executing))
        .or_else(|| in_state(ObjectiveState::Draft))
        .or(objectives.last())
        .ok_or_else(|| Error::invalid("the ticket has no objective to run"))
}

fn has_own_commit(db: &Db<'_>, ticket_id: &str, objective_id: &str) -> Result<bool> {
    let checkpoints = db.checkpoints(ticket_id)?;
    Ok(checkpoints.iter().any(|taken| {
        taken.objective_id.as_deref() == Some(objective_id) && rows::reported_commit(taken).is_some()
    }))
}
