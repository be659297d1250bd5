//! Which checkpoints there are, and which may go.

use jiff::Timestamp;

use super::Db;
use super::columns::{Columns, stamp};
use crate::error::Result;
use crate::model::{Capture, CheckpointId, TicketId};

/// A complete or cancelled ticket that has checkpoints.
#[derive(Debug, PartialEq, Eq)]
pub struct FinishedTicket {
    pub ticket_id: TicketId,
    pub checkpoints: usize,
    /// An unfinished ticket that began earlier in the same worktree. Its review needs these checkpoints
    /// to mark this ticket's changes as `other-ticket`.
    pub held_by: Option<TicketId>,
}

impl Db<'_> {
    pub fn has_checkpoints(&self, ticket_id: &TicketId) -> Result<bool> {
        Ok(self.row("SELECT 1 FROM checkpoints WHERE ticket_id = ?1", [ticket_id], |_| Ok(()))?.is_some())
    }

    pub fn began_in_plain_folder(&self, ticket_id: &TicketId) -> Result<bool> {
        let sql =
            "SELECT capture ->> 'plain' IS 1 FROM checkpoints WHERE ticket_id = ?1 ORDER BY rowid LIMIT 1";
        Ok(self.row(sql, [ticket_id], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn ticket_of_checkpoint(&self, id: &CheckpointId) -> Result<Option<TicketId>> {
        self.row("SELECT ticket_id FROM checkpoints WHERE id = ?1", [id], |row| row.get(0))
    }

    /// The tickets that were finished by `time` and still have checkpoints.
    pub fn finished_tickets(&self, time: Timestamp) -> Result<Vec<FinishedTicket>> {
        let sql = "WITH unfinished AS MATERIALIZED (
                       SELECT worktree, ticket_id, min(checkpoints.rowid) AS first
                       FROM checkpoints JOIN tickets ON tickets.id = ticket_id
                       WHERE status NOT IN ('complete', 'cancelled') GROUP BY worktree, ticket_id)
                   SELECT ticket_id, count(*), max((
                       SELECT ticket_id FROM unfinished
                       WHERE worktree = old.worktree AND first < old.rowid ORDER BY first LIMIT 1))
                   FROM checkpoints AS old JOIN tickets ON tickets.id = ticket_id
                   WHERE status IN ('complete', 'cancelled') AND updated_at <= ?1
                   GROUP BY ticket_id ORDER BY min(old.rowid)";
        self.rows(sql, [stamp(time)], |row| {
            Ok(FinishedTicket { ticket_id: row.get(0)?, checkpoints: row.count(1)?, held_by: row.get(2)? })
        })
    }

    /// The ticket keeps its rationales, deliveries and verdicts.
    pub fn drop_checkpoints(&self, ticket_id: &TicketId) -> Result<Vec<Capture>> {
        self.rows("DELETE FROM checkpoints WHERE ticket_id = ?1 RETURNING capture", [ticket_id], |row| {
            row.json(0)
        })
    }

    /// Every checkpoint's ticket id and capture.
    pub fn captures(&self) -> Result<Vec<(TicketId, Capture)>> {
        self.rows("SELECT ticket_id, capture FROM checkpoints", [], |row| Ok((row.get(0)?, row.json(1)?)))
    }
}
