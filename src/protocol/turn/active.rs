//! A conversation while one event or tool call has it to itself, and its ticket, session and objective.

use std::fs::File;

use sha2::{Digest, Sha256};

use crate::config::make_private_folder;
use crate::error::Result;
use crate::model::{
    Checkpoint, CheckpointKind, EventKind, Json, ObjectiveId, ObjectiveState, Program, SessionState, Status,
    Ticket, TicketId, new_id,
};
use crate::protocol::Handler;
use crate::protocol::session::{Attached, current_objective};
use crate::protocol::workspace::Workspace;
use crate::store::{ConversationRecord, Db, NewObjective, NewTicket, Session, Store};

const NO_PROMPT: &str = "Work whose prompt was not seen";

pub(super) struct Active<'a> {
    pub handler: &'a Handler,
    pub record: ConversationRecord,
    pub _lock: File,
}

/// Waits for the conversation's other hooks, since an agent runs several at once. Conversations share 256
/// lock files, so that none has to be cleaned up.
pub(super) fn lock(store: &Store, program: Program, id: &str) -> Result<File> {
    let folder = store.folder().join("agents/locks");
    make_private_folder(&folder)?;
    let file = File::create(folder.join(hex::encode(&Sha256::digest(format!("{program} {id}"))[..1])))?;
    file.lock()?;
    Ok(file)
}

impl Active<'_> {
    /// Stores `changes` and the conversation in one transaction.
    pub fn write<T>(&mut self, changes: impl FnOnce(&mut Self, &Db<'_>) -> Result<T>) -> Result<T> {
        let store = &self.handler.store;
        store.write_often(|db| {
            let result = changes(self, db)?;
            db.save_conversation(&self.record)?;
            Ok(result)
        })
    }

    /// `None` before its first change, and once its ticket is approved or cancelled.
    pub fn open_ticket(&self, db: &Db<'_>) -> Result<Option<Ticket>> {
        let ticket = self.record.ticket_id.as_deref().map(|id| db.find_ticket(id)).transpose()?;
        Ok(ticket.filter(|ticket| !ticket.status.is_closed()))
    }

    pub fn workspace(&self, ticket_id: &TicketId) -> Result<Workspace> {
        self.handler.workspace(ticket_id, Some(&self.record.project_id), Some(&self.record.worktree), None)
    }

    /// Its session on its open ticket. It makes whichever of the two is missing.
    pub fn attach(&mut self, db: &Db<'_>) -> Result<Attached> {
        let (ticket, is_new) = match self.open_ticket(db)? {
            Some(ticket) => (ticket, false),
            None => (self.create_ticket(db)?, true),
        };
        let record = &mut self.record;
        if let Some(session) = record.session_key.as_deref().map(|key| db.session(key)).transpose()?.flatten()
        {
            return Ok(Attached { ticket, session });
        }
        db.set_project(&ticket.id, &record.project_id)?;
        let objective_id = current_objective(&db.objective_records(&ticket.id)?)?.objective.id.clone();
        let agent = record.shown.program.agent_name();
        let session = Session {
            id: new_id(),
            key: new_id(),
            ticket_id: ticket.id.clone(),
            objective_id: objective_id.clone(),
            agent: agent.into(),
            state: SessionState::Attached,
            folder: Some(record.worktree.clone()),
        };
        db.add_session(&session, &Json::from(serde_json::json!({"externalSessionId": record.shown.id})))?;
        record.session_key = Some(session.key.clone());
        record.seen.insert(objective_id.to_string());
        let mut attached = Attached { ticket, session };
        attached.log(db, attached.event(EventKind::System, &format!("{agent} attached.")))?;
        if is_new || !db.has_checkpoints(&attached.ticket.id)? {
            let noted_under = std::mem::replace(&mut record.next_ticket_id, TicketId::fresh());
            db.move_checkpoints(&noted_under, &attached.ticket.id, &objective_id)?;
            db.set_objective_state(&objective_id, ObjectiveState::Executing)?;
            attached.move_to(db, Status::Execute)?;
        }
        Ok(attached)
    }

    fn create_ticket(&mut self, db: &Db<'_>) -> Result<Ticket> {
        let record = &mut self.record;
        let prompt = Some(record.turn.prompt.as_str()).filter(|prompt| !prompt.is_empty());
        let ticket = db.create_ticket(NewTicket {
            id: Some(record.next_ticket_id.clone()),
            folder: Some(record.worktree.clone()),
            project_id: Some(record.project_id.clone()),
            objectives: vec![NewObjective::new(prompt.unwrap_or(NO_PROMPT))],
            created_by: Some(record.shown.program.agent_name().into()),
            ..NewTicket::default()
        })?;
        record.mission.take().iter().try_for_each(|mission| db.set_mission(&ticket.id, Some(mission)))?;
        record.move_to_ticket(&ticket.id);
        (record.turn.prompt_is_new, record.turn.start) = (false, None);
        Ok(ticket)
    }

    /// Stores the turn's prompt as an objective, unless that is done.
    pub fn add_prompt(&mut self, db: &Db<'_>, ticket_id: &TicketId) -> Result<Option<ObjectiveId>> {
        if !std::mem::take(&mut self.record.turn.prompt_is_new) {
            return Ok(None);
        }
        let id = db.add_objective(ticket_id, &NewObjective::new(&self.record.turn.prompt))?;
        db.set_objective_state(&id, ObjectiveState::Complete)?;
        self.record.seen.insert(id.to_string());
        Ok(Some(id))
    }

    /// Puts the agent to work, so that its next stop delivers. Its objective is the send-back or queued
    /// objective that it was given, or else its newest prompt.
    pub fn begin_work(&mut self, db: &Db<'_>) -> Result<Attached> {
        let mut attached = self.attach(db)?;
        let ticket_id = attached.ticket.id.clone();
        let mut objectives = db.objective_records(&ticket_id)?;
        objectives.retain(|each| {
            each.state != ObjectiveState::Draft || self.record.seen.contains(&*each.objective.id)
        });
        let current = current_objective(&objectives)?;
        let was_given = current.state == ObjectiveState::Draft
            || (current.state == ObjectiveState::Executing && current.feedback.is_some());
        let objective_id = match self.add_prompt(db, &ticket_id)? {
            Some(prompt) if !was_given => {
                db.set_objective_state(&current.objective.id, ObjectiveState::Complete)?;
                prompt
            }
            _ => current.objective.id.clone(),
        };
        db.set_objective_state(&objective_id, ObjectiveState::Executing)?;
        db.move_session(&attached.session.id, &objective_id, SessionState::Attached)?;
        attached.session.objective_id.clone_from(&objective_id);
        attached.move_to(db, Status::Execute)?;
        // `revert` goes back to an objective's first checkpoint.
        if let Some(capture) = self.record.turn.start.take() {
            let start = Checkpoint::new(CheckpointKind::Objective, "The turn began.", capture);
            db.add_checkpoint(&ticket_id, &Checkpoint { objective_id: Some(objective_id), ..start })?;
        }
        self.record.changed_in_round = Some(attached.ticket.round);
        Ok(attached)
    }
}
