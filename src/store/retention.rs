//! Which checkpoints there are, and which may go.

use jiff::Timestamp;

use super::Db;
use super::columns::{Columns, stamp};
use crate::error::Result;
use crate::model::Capture;

const FINISHED: &str =
    "SELECT id FROM tickets WHERE status IN ('complete', 'cancelled') AND updated_at <= ?1";

impl Db<'_> {
    pub fn has_checkpoints(&self, ticket_id: &str) -> Result<bool> {
        Ok(self.row("SELECT 1 FROM checkpoints WHERE ticket_id = ?1", [ticket_id], |_| Ok(()))?.is_some())
    }

    pub fn began_in_plain_folder(&self, ticket_id: &str) -> Result<bool> {
        let sql =
            "SELECT capture ->> 'plain' IS 1 FROM checkpoints WHERE ticket_id = ?1 ORDER BY rowid LIMIT 1";
        Ok(self.row(sql, [ticket_id], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn ticket_of_checkpoint(&self, id: &str) -> Result<Option<String>> {
        self.row("SELECT ticket_id FROM checkpoints WHERE id = ?1", [id], |row| row.get(0))
    }

    /// The tickets that were finished by `time` and still have checkpoints, each with how many.
    ///
    /// A ticket is left out while an unfinished one shared its worktree, whose review counts
    /// this one's rationales as `other-ticket`.
    pub fn prunable(&self, time: Timestamp) -> Result<Vec<(String, usize)>> {
        let sql = format!(
            "SELECT ticket_id, count(*) FROM checkpoints AS old WHERE ticket_id IN ({FINISHED})
             GROUP BY ticket_id
             HAVING NOT max(EXISTS (
                 SELECT 1 FROM checkpoints AS earlier JOIN tickets ON tickets.id = earlier.ticket_id
                 WHERE earlier.worktree = old.worktree AND earlier.rowid < old.rowid
                   AND tickets.status NOT IN ('complete', 'cancelled')))
             ORDER BY min(old.rowid)"
        );
        self.rows(&sql, [stamp(time)], |row| Ok((row.get(0)?, row.count(1)?)))
    }

    /// The ticket keeps its rationales, deliveries and verdicts.
    pub fn drop_checkpoints(&self, ticket_id: &str) -> Result<Vec<Capture>> {
        self.rows("DELETE FROM checkpoints WHERE ticket_id = ?1 RETURNING capture", [ticket_id], |row| {
            row.json(0)
        })
    }

    /// What every checkpoint holds, after the id of its ticket.
    pub fn captures(&self) -> Result<Vec<(String, Capture)>> {
        self.rows("SELECT ticket_id, capture FROM checkpoints", [], |row| Ok((row.get(0)?, row.json(1)?)))
    }
}
