//! A ticket's timeline.

use rusqlite::{Row, params};
use serde_json::{Value, json};

use super::columns::{Columns, Json, stamp};
use super::{Db, now};
use crate::error::Result;
use crate::model::{self, Event, EventKind, ObjectiveId, Phase, TicketId, new_id};

#[derive(Clone, Debug)]
pub struct NewEvent<'a> {
    pub kind: EventKind,
    pub summary: &'a str,
    pub phase: Option<Phase>,
    pub actor: Option<&'a str>,
    pub objective_id: Option<&'a ObjectiveId>,
    /// What `ovr` itself notes. It is laid over `agent_payload`, and the two are stored as one.
    pub payload: Value,
    pub agent_payload: model::Json,
}

impl<'a> NewEvent<'a> {
    pub fn new(kind: EventKind, summary: &'a str) -> Self {
        Self {
            kind,
            summary,
            phase: None,
            actor: None,
            objective_id: None,
            payload: json!({}),
            agent_payload: model::Json::default(),
        }
    }
}

impl Db<'_> {
    /// Oldest first.
    pub fn events(&self, ticket_id: &TicketId) -> Result<Vec<Event>> {
        self.rows("SELECT * FROM events WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], event)
    }

    /// The newest events of some kinds, newest first, each with its objective.
    pub fn recent_events(
        &self,
        ticket_id: &TicketId,
        kinds: &[EventKind],
        limit: u32,
    ) -> Result<Vec<(Event, Option<ObjectiveId>)>> {
        self.rows(
            "SELECT * FROM events WHERE ticket_id = ?1 AND kind IN (SELECT value FROM json_each(?2))
             ORDER BY rowid DESC LIMIT ?3",
            params![ticket_id, Json(kinds), limit],
            |row| Ok((event(row)?, row.get("objective_id")?)),
        )
    }

    /// Logs an event, which counts as an update of the ticket, and returns its id.
    pub fn add_event(&self, ticket_id: &TicketId, new: NewEvent<'_>) -> Result<String> {
        let (id, time) = (new_id(), stamp(now()));
        self.run(
            "INSERT INTO events (id, ticket_id, objective_id, kind, phase, summary, actor, payload, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![id, ticket_id, new.objective_id, new.kind.word(), new.phase.map(Phase::word), new.summary, new.actor, new.agent_payload.with(new.payload).text(), time],
        )?;
        self.run("UPDATE tickets SET updated_at = ?2 WHERE id = ?1", params![ticket_id, time])?;
        Ok(id)
    }
}

fn event(row: &Row<'_>) -> rusqlite::Result<Event> {
    Ok(Event {
        id: row.get("id")?,
        kind: row.get::<_, String>("kind")?.into(),
        phase: row.get("phase")?,
        summary: row.get("summary")?,
        actor: row.get("actor")?,
        payload: row.json("payload")?,
        created_at: row.parsed("created_at")?,
    })
}
