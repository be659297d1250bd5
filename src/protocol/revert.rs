//! Putting the working tree back as a checkpoint has it.

use serde_json::{Value, json};

use super::fields::{Fields, Request};
use super::limits::SHORT_TEXT;
use super::{Handler, rows};
use crate::error::{Error, Result};
use crate::model::{Checkpoint, CheckpointKind, Ticket, new_id};
use crate::store::{Db, NewEvent, now};
use crate::{assess, git};

pub(super) struct Revert {
    target: Target,
    /// `ovld` restores the files itself, and only asks which commit to use.
    restore: bool,
}

enum Target {
    /// The tree as it was when the objective began.
    Objective(String),
    Checkpoint(String),
}

impl Request for Revert {
    fn read(fields: &Fields<'_>) -> Self {
        let checkpoint = fields.optional_text("checkpointId", SHORT_TEXT).map(Target::Checkpoint);
        Self {
            target: checkpoint.unwrap_or_else(|| Target::Objective(fields.text("objectiveId", SHORT_TEXT))),
            restore: fields.flag("restore").unwrap_or_default(),
        }
    }
}

impl Target {
    /// The checkpoints that it may mean, oldest first.
    fn find(&self, db: &Db<'_>) -> Result<(Option<Ticket>, Vec<Checkpoint>)> {
        let ticket_id = match self {
            Self::Objective(id) => Some(db.objective_record(id)?.ticket_id),
            Self::Checkpoint(id) => db.ticket_of_checkpoint(id)?,
        };
        let Some(ticket_id) = ticket_id else { return Ok((None, Vec::new())) };
        let mut checkpoints = db.checkpoints(&ticket_id)?;
        checkpoints.retain(|checkpoint| match self {
            Self::Objective(id) => {
                checkpoint.objective_id.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(id))
            }
            Self::Checkpoint(id) => checkpoint.id == *id,
        });
        Ok((Some(db.find_ticket(&ticket_id)?), checkpoints))
    }
}

impl Handler {
    pub(super) fn revert(&self, Revert { target, restore }: Revert) -> Result<Value> {
        let (ticket, checkpoints) = self.store.read(|db| target.find(db))?;
        let (Some(ticket), Some(first)) = (ticket, checkpoints.first()) else {
            return Err(Error::not_found("there is no such checkpoint to revert to")
                .hint("`ovr show TICKET --json` lists a ticket's checkpoints."));
        };
        let mut row = rows::checkpoint(&ticket, first);
        if !restore {
            // Our commits are not in the client's repository; the one that it made at `attach` is.
            if let Some(commit) = checkpoints.iter().find_map(rows::reported_commit) {
                row["git_commit_id"] = commit.into();
            }
            return Ok(json!({"checkpoint": row}));
        }

        let taken_in = Some(first.capture.worktree.as_path());
        let worktree = self.workspace(&ticket.id, ticket.project_id.as_deref(), taken_in, None)?.worktree;
        let worktree = worktree.ok_or_else(|| Error::invalid("version control is off for this ticket"))?;
        let safety = Checkpoint {
            id: new_id(),
            objective_id: first.objective_id.clone(),
            kind: CheckpointKind::Safety,
            summary: Some("Before a revert.".into()),
            capture: assess::take_checkpoint(&self.store, &worktree, &ticket.id)?,
            reported: None,
            created_at: now(),
        };
        // No file is touched until the way back is on disk.
        self.store.write(|db| db.add_checkpoint(&ticket.id, &safety))?;
        let undo = format!("`ovr protocol revert --checkpoint-id {}` brings back what was there.", safety.id);
        git::revert(&worktree, self.store.folder(), &safety.capture, &first.capture)
            .map_err(|error| Error { hint: error.hint.or_else(|| Some(undo.clone())), ..error })?;

        let summary = format!("Reverted the working tree. {undo}");
        let payload = json!({"checkpoint_id": first.id, "safety_checkpoint_id": safety.id});
        self.store.write(|db| {
            db.add_event(&ticket.id, NewEvent { payload, ..NewEvent::new("system", &summary) })
        })?;
        Ok(json!({
            "ok": true,
            "checkpoint": row,
            "restore": {
                "ref": first.id,
                "gitCommitId": first.capture.git_commit_id,
                "safetyRef": safety.id,
                "safetySha": safety.capture.git_commit_id,
            },
        }))
    }
}
