//! The instructions on a ticket.

use rusqlite::{Row, params};
use serde_json::Value;

use super::columns::{Columns, Json, stamp};
use super::{Db, now};
use crate::error::{Error, Result};
use crate::model::{self, Objective, ObjectiveId, ObjectiveState, TicketId};

#[derive(Clone, Debug, Default)]
pub struct NewObjective {
    pub objective: String,
    pub title: Option<String>,
    /// Makes it a send-back: the comments that go with it, as a JSON array, which may be empty.
    pub feedback: Option<Value>,
    /// The protocol's other objective fields.
    pub extra: model::Json,
}

impl NewObjective {
    pub fn new(objective: &str) -> Self {
        Self { objective: objective.trim().to_owned(), ..Self::default() }
    }
}

/// An objective with what only the agent's side needs.
#[derive(Clone, Debug)]
pub struct ObjectiveRecord {
    pub objective: Objective,
    pub ticket_id: TicketId,
    pub state: ObjectiveState,
    pub feedback: Option<Vec<Value>>,
    pub extra: model::Json,
}

impl ObjectiveRecord {
    /// Whether it may follow the objective before it with no review in between.
    pub fn advances(&self) -> bool {
        self.feedback.is_none() && self.extra.get("autoAdvance") != Some(false.into())
    }
}

impl Db<'_> {
    /// By position.
    pub fn objectives(&self, ticket_id: &TicketId) -> Result<Vec<Objective>> {
        Ok(self.objective_records(ticket_id)?.into_iter().map(|record| record.objective).collect())
    }

    pub fn objective_records(&self, ticket_id: &TicketId) -> Result<Vec<ObjectiveRecord>> {
        self.rows("SELECT * FROM objectives WHERE ticket_id = ?1 ORDER BY position", [ticket_id], record)
    }

    pub fn objective_record(&self, id: &ObjectiveId) -> Result<ObjectiveRecord> {
        self.row("SELECT * FROM objectives WHERE id = lower(?1)", [id], record)?.ok_or_else(|| {
            Error::not_found(format!("objective `{id}` was not found"))
                .hint("`attach` and `load-context` list a ticket's objectives.")
        })
    }

    /// Adds a draft at the end, and returns its id.
    pub fn add_objective(&self, ticket_id: &TicketId, new: &NewObjective) -> Result<ObjectiveId> {
        let id = ObjectiveId::fresh();
        self.run(
            "INSERT INTO objectives (id, ticket_id, position, title, objective, state, feedback, extra, created_at)
             SELECT ?1, ?2, coalesce(max(position) + 1, 0), ?3, ?4, 'draft', ?5, ?6, ?7
             FROM objectives WHERE ticket_id = ?2",
            params![id, ticket_id, new.title, new.objective, new.feedback.as_ref().map(Json), Json(&new.extra), stamp(now())],
        )?;
        Ok(id)
    }

    /// Refused once an agent has started on it.
    pub fn remove_objective(&self, id: &ObjectiveId) -> Result<()> {
        match self.run("DELETE FROM objectives WHERE id = ?1 AND state = 'draft'", [id])? {
            0 => Err(Error::refused("an agent has already started on that objective")),
            _ => Ok(()),
        }
    }

    pub fn set_objective_state(&self, id: &ObjectiveId, state: ObjectiveState) -> Result<()> {
        self.run("UPDATE objectives SET state = ?2 WHERE id = ?1", params![id, state.word()]).map(drop)
    }

    pub(super) fn has_running_objective(&self, ticket_id: &TicketId) -> Result<bool> {
        let sql = "SELECT 1 FROM objectives WHERE ticket_id = ?1 AND state = 'executing'";
        Ok(self.row(sql, [ticket_id], |_| Ok(()))?.is_some())
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<ObjectiveRecord> {
    Ok(ObjectiveRecord {
        objective: Objective {
            id: row.get("id")?,
            position: row.count("position")?,
            title: row.get("title")?,
            objective: row.get("objective")?,
            state: row.get::<_, String>("state")?.into(),
            created_at: row.parsed("created_at")?,
        },
        ticket_id: row.get("ticket_id")?,
        state: row.parsed("state")?,
        feedback: row.json_or_null("feedback")?,
        extra: row.json("extra")?,
    })
}
