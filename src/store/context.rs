//! Facts that sessions on a ticket hand to each other. A write appends, so older values are history.

use rusqlite::{Row, params};

use super::columns::{Columns, Json, stamp};
use super::{Db, now};
use crate::error::Result;
use crate::model::{self, ContextEntry, ObjectiveId, TicketId, new_id};

impl Db<'_> {
    /// Every value that each key has had, oldest first.
    pub fn context(&self, ticket_id: &TicketId) -> Result<Vec<ContextEntry>> {
        self.rows("SELECT * FROM context WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], entry)
    }

    /// Each key's newest value, newest first, with the objective under which it was written.
    pub fn current_context(&self, ticket_id: &TicketId) -> Result<Vec<(ContextEntry, Option<ObjectiveId>)>> {
        self.rows(
            "SELECT * FROM context WHERE rowid IN (SELECT max(rowid) FROM context WHERE ticket_id = ?1 GROUP BY key)
             ORDER BY rowid DESC",
            [ticket_id],
            |row| Ok((entry(row)?, row.get("objective_id")?)),
        )
    }

    pub fn add_context(
        &self,
        ticket_id: &TicketId,
        objective_id: &ObjectiveId,
        key: String,
        value: model::Json,
        tags: Vec<String>,
    ) -> Result<ContextEntry> {
        let entry = ContextEntry { id: new_id(), key, value, tags, created_at: now() };
        let ContextEntry { id, key, value, tags, created_at } = &entry;
        self.run(
            "INSERT INTO context (id, ticket_id, objective_id, key, value, tags, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![id, ticket_id, objective_id, key, value.text(), Json(tags), stamp(*created_at)],
        )?;
        Ok(entry)
    }
}

fn entry(row: &Row<'_>) -> rusqlite::Result<ContextEntry> {
    Ok(ContextEntry {
        id: row.get("id")?,
        key: row.get("key")?,
        value: row.json("value")?,
        tags: row.json("tags")?,
        created_at: row.parsed("created_at")?,
    })
}
