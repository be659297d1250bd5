//! What agents said about their changes, each row pinned to a checkpoint.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::{Row, params};

use super::Db;
use super::columns::{Columns, Json, stamp};
use crate::error::Result;
use crate::model::{Capture, CheckpointId, Hunk, Rationale, RationaleId, RecordedRationale, TicketId};

const SELECT: &str =
    "SELECT id, label, file_path, summary, why, impact, hunks, folder, objective_id, checkpoint_id,
                      created_at, repeated_at FROM rationales";

/// The hunks that rationales had at some checkpoint, by id, for those that have other hunks now.
pub struct EarlierClaims(HashMap<RationaleId, Vec<Hunk>>);

impl EarlierClaims {
    pub fn differ_for(&self, recorded: &RecordedRationale) -> bool {
        self.0.contains_key(&recorded.id)
    }

    pub fn restore(&self, mut recorded: RecordedRationale) -> RecordedRationale {
        if let Some(hunks) = self.0.get(&recorded.id) {
            recorded.rationale.hunks.clone_from(hunks);
        }
        recorded
    }
}

/// The rationales that another ticket recorded at one checkpoint.
pub struct OthersRationales {
    pub short_id: String,
    pub capture: Capture,
    pub captured_at: Timestamp,
    pub rationales: Vec<RecordedRationale>,
}

impl Db<'_> {
    /// Oldest first.
    pub fn rationales(&self, ticket_id: &TicketId) -> Result<Vec<RecordedRationale>> {
        self.rows(&format!("{SELECT} WHERE ticket_id = ?1 ORDER BY rowid"), [ticket_id], recorded)
    }

    /// Empty without a checkpoint, or for one that is not stored yet.
    pub fn claims_at(&self, checkpoint_id: Option<&CheckpointId>) -> Result<EarlierClaims> {
        // Newest first, so that the first replacement after the checkpoint is the one left in the map.
        let sql = "SELECT rationale_id, hunks FROM replaced_claims JOIN checkpoints ON id = replaced_at
                   WHERE checkpoints.rowid > (SELECT rowid FROM checkpoints WHERE id = ?1)
                   ORDER BY replaced_claims.rowid DESC";
        let rows = self.rows(sql, [checkpoint_id], |row| Ok((row.get(0)?, row.json(1)?)))?;
        Ok(EarlierClaims(rows.into_iter().collect()))
    }

    /// What other tickets, not cancelled, recorded in the same worktree after the checkpoint `start`, oldest
    /// first. If the checkpoint `end` is stored, it is as things stood there.
    pub fn others_rationales(
        &self,
        start: Option<&CheckpointId>,
        end: Option<&CheckpointId>,
    ) -> Result<Vec<OthersRationales>> {
        let sql = "SELECT other.id, '1:' || sequence, other.capture, other.created_at FROM checkpoints AS own
                   JOIN checkpoints AS other ON other.worktree = own.worktree AND other.rowid > own.rowid
                   JOIN tickets ON tickets.id = other.ticket_id
                   WHERE own.id = ?1 AND other.ticket_id != own.ticket_id AND status != 'cancelled'
                     AND other.rowid <= coalesce((SELECT rowid FROM checkpoints WHERE id = ?2), other.rowid)
                     AND EXISTS (SELECT 1 FROM rationales WHERE checkpoint_id = other.id)
                   ORDER BY other.rowid";
        let rows = self.rows(sql, [start, end], |row| {
            Ok((row.get(0)?, row.get(1)?, row.json(2)?, row.parsed("created_at")?))
        })?;
        let claims = self.claims_at(end)?;
        let with_rationales = |(id, short_id, capture, captured_at): (CheckpointId, _, _, _)| {
            let sql = format!("{SELECT} WHERE checkpoint_id = ?1 ORDER BY rowid");
            let rationales = self.rows(&sql, [id], |row| Ok(claims.restore(recorded(row)?)))?;
            Ok(OthersRationales { short_id, capture, captured_at, rationales })
        };
        rows.into_iter().map(with_rationales).collect()
    }

    /// Adds a rationale. One whose id is known gets its hunks anew, and keeps its checkpoint if it has one.
    /// Store the call's checkpoint first: the old hunks are kept as replaced at the ticket's newest.
    pub fn save_rationale(&self, ticket_id: &TicketId, recorded: &RecordedRationale) -> Result<()> {
        let RecordedRationale { id, folder, objective_id: objective, checkpoint_id: checkpoint, .. } =
            recorded;
        let Rationale { label, file_path, summary, why, impact, hunks } = &recorded.rationale;
        let (hunks, time) = (Json(hunks), stamp(recorded.created_at));
        self.run(
            "INSERT INTO replaced_claims (rationale_id, replaced_at, hunks)
             SELECT rationales.id, checkpoints.id, hunks FROM rationales JOIN checkpoints USING (ticket_id)
             WHERE rationales.id = ?1 AND hunks != ?2 ORDER BY checkpoints.rowid DESC LIMIT 1",
            params![id, hunks],
        )?;
        self.run(
            "INSERT INTO rationales (id, ticket_id, objective_id, checkpoint_id, label, file_path, folder,
                                     summary, why, impact, hunks, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
             ON CONFLICT (id) DO UPDATE SET hunks = ?11, checkpoint_id = coalesce(checkpoint_id, ?4), repeated_at = ?13",
            params![
                id, ticket_id, objective, checkpoint, label, file_path, folder, summary, why, impact, hunks,
                time, recorded.repeated_at
            ],
        )?;
        Ok(())
    }
}

/// Reads columns by position: looking them up by name in each of thousands of rows is slow.
fn recorded(row: &Row<'_>) -> rusqlite::Result<RecordedRationale> {
    Ok(RecordedRationale {
        id: row.get(0)?,
        rationale: Rationale {
            label: row.get(1)?,
            file_path: row.get(2)?,
            summary: row.get(3)?,
            why: row.get(4)?,
            impact: row.get(5)?,
            hunks: row.json(6)?,
        },
        folder: row.get(7)?,
        objective_id: row.get(8)?,
        checkpoint_id: row.get(9)?,
        created_at: row.parsed(10)?,
        repeated_at: row.get(11)?,
    })
}
