//! A ticket's rounds.

use rusqlite::{Row, params};

use super::columns::{Columns, Json, stamp};
use super::{Db, now};
use crate::error::{Error, Result};
use crate::model::{CheckpointId, Delivery, DeliveryId, ObjectiveId, Tally, TicketId};

#[derive(Clone, Copy, Debug, Default)]
pub struct NewDelivery<'a> {
    pub objective_id: Option<&'a ObjectiveId>,
    pub checkpoint_id: Option<&'a CheckpointId>,
    pub summary: &'a str,
    pub agent: Option<&'a str>,
    pub skipped_check: bool,
    pub tally: Option<Tally>,
}

impl Db<'_> {
    /// Oldest first.
    pub fn deliveries(&self, ticket_id: &TicketId) -> Result<Vec<Delivery>> {
        self.rows("SELECT * FROM deliveries WHERE ticket_id = ?1 ORDER BY round", [ticket_id], delivery)
    }

    pub fn newest_delivery(&self, ticket_id: &TicketId) -> Result<Option<Delivery>> {
        self.row(
            "SELECT * FROM deliveries WHERE ticket_id = ?1 ORDER BY round DESC LIMIT 1",
            [ticket_id],
            delivery,
        )
    }

    /// Adds the next round. It closes any open question.
    pub fn add_delivery(&self, ticket_id: &TicketId, new: NewDelivery<'_>) -> Result<Delivery> {
        let (id, time) = (DeliveryId::fresh(), stamp(now()));
        self.run(
            "INSERT INTO deliveries
                 (id, ticket_id, objective_id, checkpoint_id, round, summary, agent, skipped_check, tally, created_at)
             SELECT ?1, ?2, ?3, ?4, count(*) + 1, ?5, ?6, ?7, ?8, ?9 FROM deliveries WHERE ticket_id = ?2",
            params![
                id, ticket_id, new.objective_id, new.checkpoint_id, new.summary, new.agent, new.skipped_check,
                new.tally.map(Json), time
            ],
        )?;
        let sql = "UPDATE tickets SET delivery_id = ?2, question = NULL, waiting_since = ?3 WHERE id = ?1";
        self.run(sql, params![ticket_id, id, time])?;
        self.newest_delivery(ticket_id)?.ok_or_else(|| Error::failed("the store lost a delivery"))
    }
}

fn delivery(row: &Row<'_>) -> rusqlite::Result<Delivery> {
    Ok(Delivery {
        id: row.get("id")?,
        objective_id: row.get("objective_id")?,
        round: row.count("round")?,
        summary: row.get("summary")?,
        agent: row.get("agent")?,
        checkpoint_id: row.get("checkpoint_id")?,
        skipped_check: row.get("skipped_check")?,
        report: Vec::new(),
        created_at: row.parsed("created_at")?,
    })
}
