//! Agents' sessions. A session's key is what lets an agent write to its ticket.

use std::path::PathBuf;

use rusqlite::{Row, params};
use serde_json::Value;

use super::columns::{Columns, Json, stamp};
use super::{Db, now};
use crate::error::Result;
use crate::model::spelling::{spelt, unspelt};
use crate::model::{self, ObjectiveId, SessionState, TicketId};

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub key: String,
    pub ticket_id: TicketId,
    pub objective_id: ObjectiveId,
    pub agent: String,
    pub state: SessionState,
    /// Where the agent attached, if that is in the ticket's project.
    pub folder: Option<PathBuf>,
}

impl Db<'_> {
    /// Also makes this the ticket's agent.
    pub fn add_session(&self, session: &Session, metadata: &model::Json) -> Result<()> {
        let Session { id, key, ticket_id, objective_id, agent, state, folder } = session;
        let folder = folder.as_deref().map(spelt);
        self.run(
            "INSERT INTO sessions (id, key, ticket_id, objective_id, agent, state, folder, metadata, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![id, key, ticket_id, objective_id, agent, state.word(), folder, metadata.text(), stamp(now())],
        )?;
        let sql = "UPDATE tickets SET agent = ?2, folder = coalesce(?3, folder) WHERE id = ?1";
        self.run(sql, params![ticket_id, agent, folder]).map(drop)
    }

    pub fn session(&self, key: &str) -> Result<Option<Session>> {
        self.row("SELECT * FROM sessions WHERE key = lower(?1)", [key], session)
    }

    pub fn newest_session_key(&self, ticket_id: &TicketId) -> Result<Option<String>> {
        let sql = "SELECT key FROM sessions WHERE ticket_id = ?1 ORDER BY rowid DESC LIMIT 1";
        self.row(sql, [ticket_id], |row| row.get(0))
    }

    pub fn move_session(&self, id: &str, objective_id: &ObjectiveId, state: SessionState) -> Result<()> {
        let sql = "UPDATE sessions SET objective_id = ?2, state = ?3 WHERE id = ?1";
        self.run(sql, params![id, objective_id, state.word()]).map(drop)
    }

    /// Lays `patch` over the session's metadata. A null removes its key.
    pub fn patch_session(&self, id: &str, patch: &Value) -> Result<()> {
        let sql = "UPDATE sessions SET metadata = json_patch(metadata, ?2) WHERE id = ?1";
        self.run(sql, params![id, Json(patch)]).map(drop)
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
