//! Checkpoint rows. Their trees are in a vault: `git::Vault`.

use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::Db;
use super::columns::{Columns, Json, stamp};
use crate::error::Result;
use crate::model::spelling::unspelt;
use crate::model::{Capture, Checkpoint, CheckpointId, CheckpointKind, Manifest, Status, TicketId};

/// A ticket that shares a worktree with some checkpoint.
pub struct OtherTicket {
    /// Its short id, or the id that its Overlord server gave it.
    pub name: String,
    /// `None` for an Overlord ticket.
    pub status: Option<Status>,
    /// Its newest checkpoint there, and whether that came after the one asked about.
    pub last: Capture,
    pub is_later: bool,
    /// The newest delivery that the checkpoint's own ticket had made when this one began.
    pub delivered_before: Option<Capture>,
}

impl Db<'_> {
    pub fn add_checkpoint(&self, ticket_id: &TicketId, checkpoint: &Checkpoint) -> Result<()> {
        let Checkpoint { id, objective_id, kind, summary, capture, reported, created_at } = checkpoint;
        let (kind, time) = (kind.word(), stamp(*created_at));
        let (worktree, reported) = (capture.worktree.to_string_lossy(), reported.as_ref().map(Json));
        self.run(
            "INSERT INTO checkpoints
             (id, ticket_id, objective_id, kind, summary, worktree, capture, reported, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![id, ticket_id, objective_id, kind, summary, worktree, Json(capture), reported, time],
        )
        .map(drop)
    }

    /// Oldest first.
    pub fn checkpoints(&self, ticket_id: &TicketId) -> Result<Vec<Checkpoint>> {
        self.rows("SELECT * FROM checkpoints WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], checkpoint)
    }

    /// Of one kind, or else of any but `safety`.
    pub fn newest_checkpoint(
        &self,
        ticket_id: &TicketId,
        kind: Option<CheckpointKind>,
    ) -> Result<Option<Checkpoint>> {
        let sql = "SELECT * FROM checkpoints WHERE ticket_id = ?1 AND coalesce(kind = ?2, kind != 'safety')
                   ORDER BY rowid DESC LIMIT 1";
        self.row(sql, params![ticket_id, kind.map(CheckpointKind::word)], checkpoint)
    }

    /// The other worktrees that hooks have seen a ticket's agent use, in the order in which it began to.
    pub fn side_worktrees(&self, ticket_id: &TicketId) -> Result<Vec<PathBuf>> {
        Ok(self.listed_in_captures(ticket_id, "$.side_worktrees")?.into_iter().map(unspelt).collect())
    }

    pub fn side_branches(&self, ticket_id: &TicketId) -> Result<Vec<String>> {
        self.listed_in_captures(ticket_id, "$.side_branches")
    }

    fn listed_in_captures(&self, ticket_id: &TicketId, list: &str) -> Result<Vec<String>> {
        let sql = "SELECT value FROM checkpoints, json_each(capture, ?2) WHERE ticket_id = ?1 ORDER BY checkpoints.rowid, key";
        self.rows(sql, params![ticket_id, list], |row| row.get(0))
    }

    pub fn first_checkpoint(&self, ticket_id: &TicketId) -> Result<Option<Checkpoint>> {
        self.row(
            "SELECT * FROM checkpoints WHERE ticket_id = ?1 ORDER BY rowid LIMIT 1",
            [ticket_id],
            checkpoint,
        )
    }

    /// The other tickets, not cancelled, that have checkpoints in the worktree of this one.
    pub fn others_in_worktree(&self, checkpoint_id: &CheckpointId) -> Result<Vec<OtherTicket>> {
        // With `max`, SQLite takes the other columns from the row that has the greatest value.
        let sql = "SELECT max(other.rowid) > own.rowid, coalesce('1:' || sequence, other.ticket_id), status, other.capture,
                       (SELECT capture FROM checkpoints WHERE ticket_id = own.ticket_id AND kind = 'delivery'
                        AND rowid < (SELECT min(rowid) FROM checkpoints WHERE ticket_id = other.ticket_id)
                        ORDER BY rowid DESC LIMIT 1)
                   FROM checkpoints AS own
                   JOIN checkpoints AS other ON other.worktree = own.worktree AND other.ticket_id != own.ticket_id
                   LEFT JOIN tickets ON tickets.id = other.ticket_id
                   WHERE own.id = ?1 AND status IS NOT 'cancelled' AND other.kind != 'safety'
                     AND other.ticket_id NOT IN (SELECT next_ticket_id FROM conversations)
                   GROUP BY other.ticket_id ORDER BY sequence";
        self.rows(sql, [checkpoint_id], |row| {
            Ok(OtherTicket {
                is_later: row.get(0)?,
                name: row.get(1)?,
                status: row.parsed_or_null(2)?,
                last: row.json(3)?,
                delivered_before: row.json_or_null(4)?,
            })
        })
    }

    /// Whether any other ticket has taken a checkpoint in the same worktree since this one.
    pub fn another_ticket_followed(&self, checkpoint_id: &CheckpointId) -> Result<bool> {
        let sql = "SELECT 1 FROM checkpoints AS own
                   JOIN checkpoints AS other ON other.worktree = own.worktree AND other.rowid > own.rowid
                   WHERE own.id = ?1 AND other.ticket_id != own.ticket_id
                     AND other.ticket_id NOT IN (SELECT next_ticket_id FROM conversations)";
        Ok(self.row(sql, [checkpoint_id], |_| Ok(()))?.is_some())
    }

    /// The manifest of the last checkpoint in `worktree` before this one. If that is not stored, of the last of all.
    pub fn manifest_before(&self, worktree: &Path, id: Option<&CheckpointId>) -> Result<Option<Manifest>> {
        let sql = "SELECT capture -> 'manifest' FROM checkpoints AS earlier WHERE worktree = ?1
                     AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE id = ?2 AND rowid <= earlier.rowid)
                   ORDER BY rowid DESC LIMIT 1";
        Ok(self.row(sql, params![worktree.to_string_lossy(), id], |row| row.json_or_null(0))?.flatten())
    }
}

pub(super) fn checkpoint(row: &Row<'_>) -> rusqlite::Result<Checkpoint> {
    Ok(Checkpoint {
        id: row.get("id")?,
        objective_id: row.get("objective_id")?,
        kind: row.parsed("kind")?,
        summary: row.get("summary")?,
        capture: row.json("capture")?,
        reported: row.json_or_null("reported")?,
        created_at: row.parsed("created_at")?,
    })
}
