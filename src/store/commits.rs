//! What other tickets' checkpoints say about whose a commit is.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::params;

use super::Db;
use super::checkpoints::checkpoint;
use super::columns::Columns;
use crate::error::Result;
use crate::model::{Capture, Checkpoint, CheckpointId};

/// Commits in older checkpoints are older than the baseline too, or else get reviewed twice.
const MOST_CHECKPOINTS: u32 = 500;

impl Db<'_> {
    /// The checkpoints outside `worktree` that name commits, newest first, of the tickets that are neither
    /// cancelled nor that of `own`.
    pub fn others_commits(&self, own: &CheckpointId, worktree: &Path) -> Result<Vec<(Capture, Timestamp)>> {
        let sql = "SELECT capture, checkpoints.created_at FROM checkpoints LEFT JOIN tickets ON tickets.id = ticket_id
                   WHERE ticket_id IS NOT (SELECT ticket_id FROM checkpoints WHERE id = ?1)
                     AND worktree != ?2 AND status IS NOT 'cancelled' AND kind != 'safety'
                     AND coalesce(capture -> 'own_commits', capture -> 'uncertain_commits') IS NOT NULL
                   ORDER BY checkpoints.rowid DESC LIMIT ?3";
        let asked = params![own, worktree.to_string_lossy(), MOST_CHECKPOINTS];
        self.rows(sql, asked, |row| Ok((row.json(0)?, row.parsed(1)?)))
    }

    /// For each other ticket of the project that is being worked on outside `worktree`, its first checkpoint there.
    pub fn others_at_work(&self, own: &CheckpointId, worktree: &Path) -> Result<Vec<Checkpoint>> {
        let sql = "SELECT first.* FROM tickets
                   JOIN checkpoints AS last ON last.rowid = (SELECT max(rowid) FROM checkpoints WHERE ticket_id = tickets.id)
                   JOIN checkpoints AS first ON first.rowid =
                       (SELECT min(rowid) FROM checkpoints WHERE ticket_id = tickets.id AND worktree = last.worktree)
                   JOIN checkpoints AS own ON own.id = ?1 AND own.ticket_id != tickets.id
                   WHERE status = 'execute' AND last.worktree != ?2 AND last.capture ->> 'vault' = own.capture ->> 'vault'";
        self.rows(sql, params![own, worktree.to_string_lossy()], checkpoint)
    }
}
