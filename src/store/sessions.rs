//! Agents' sessions. A session's key is what lets an agent write to its ticket.

use std::path::{Path, PathBuf};

use rusqlite::{Row, params};
use serde_json::Value;

use super::columns::{Columns, Json, stamp};

use super::{Db, now};
use crate::error::Result;
use crate::model::spelling::{spelt, unspelt};
use crate::model::{self, SessionState, new_id};

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub key: String,
    pub ticket_id: String,
    pub objective_id: String,
    pub agent: String,
    pub state: SessionState,
    /// Where the agent attached, if that is in the ticket's project.
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub struct NewSession<'a> {
    pub ticket_id: &'a str,
    pub objective_id: &'a str,
    pub agent: &'a str,
    pub folder: Option<&'a Path>,
    pub metadata: &'a model::Json,
}

impl Db<'_> {
    /// Mints a key, and makes this the ticket's agent.
    pub fn add_session(&self, new: NewSession<'_>) -> Result<Session> {
        let session = Session {
            id: new_id(),
            key: new_id(),
            ticket_id: new.ticket_id.into(),
            objective_id: new.objective_id.into(),
            agent: new.agent.into(),
            state: SessionState::Attached,
            folder: new.folder.map(Path::to_owned),
        };
        self.run(
            "INSERT INTO sessions (id, key, ticket_id, objective_id, agent, state, folder, metadata, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                session.id, session.key, new.ticket_id, new.objective_id, new.agent, session.state.word(),
                new.folder.map(spelt), new.metadata.text(), stamp(now())
            ],
        )?;
        self.run(
            "UPDATE tickets SET agent = ?2, folder = coalesce(?3, folder) WHERE id = ?1",
            params![new.ticket_id, new.agent, new.folder.map(spelt)],
        )?;
        Ok(session)
    }

    pub fn session(&self, key: &str) -> Result<Option<Session>> {
        self.row("SELECT * FROM sessions WHERE key = lower(?1)", [key], session)
    }

    pub fn move_session(&self, id: &str, objective_id: &str, state: SessionState) -> Result<()> {
        self.run(
            "UPDATE sessions SET objective_id = ?2, state = ?3 WHERE id = ?1",
            [id, objective_id, state.word()],
        )?;
        Ok(())
    }

    /// Lays `patch` over the session's metadata. A null removes its key.
    pub fn patch_session(&self, id: &str, patch: &Value) -> Result<()> {
        self.run(
            "UPDATE sessions SET metadata = json_patch(metadata, ?2) WHERE id = ?1",
            params![id, Json(patch)],
        )?;
        Ok(())
    }
}

fn session(row: &Row<'_>) -> rusqlite::Result<Session> {
    Ok(Session {
        id: row.get("id")?,
        key: row.get("key")?,
        ticket_id: row.get("ticket_id")?,
        objective_id: row.get("objective_id")?,
        agent: row.get("agent")?,
        state: row.parsed("state")?,
        folder: row.get::<_, Option<String>>("folder")?.map(unspelt),
    })
}
