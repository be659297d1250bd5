//! What agents said about their changes, each row pinned to a checkpoint.

use rusqlite::{Row, params};

use super::Db;
use super::columns::{Columns, Json, stamp};
use crate::error::Result;
use crate::model::{Rationale, RecordedRationale};

impl Db<'_> {
    /// Oldest first.
    pub fn rationales(&self, ticket_id: &str) -> Result<Vec<RecordedRationale>> {
        self.rows("SELECT id, label, file_path, summary, why, impact, hunks, folder, objective_id, checkpoint_id, created_at
             FROM rationales WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], recorded)
    }

    /// Adds a rationale. One whose id is known gets its hunks anew, and keeps its checkpoint if it has one.
    pub fn save_rationale(&self, ticket_id: &str, recorded: &RecordedRationale) -> Result<()> {
        let Rationale { label, file_path, summary, why, impact, hunks } = &recorded.rationale;
        self.run(
            "INSERT INTO rationales (id, ticket_id, objective_id, checkpoint_id, label, file_path, folder,
                                     summary, why, impact, hunks, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
             ON CONFLICT (id) DO UPDATE SET hunks = ?11, checkpoint_id = coalesce(checkpoint_id, ?4)",
            params![
                recorded.id,
                ticket_id,
                recorded.objective_id,
                recorded.checkpoint_id,
                label,
                file_path,
                recorded.folder,
                summary,
                why,
                impact,
                Json(hunks),
                stamp(recorded.created_at)
            ],
        )?;
        Ok(())
    }
}

/// By position: a review can have thousands, and a column named is searched for in every row.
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
    })
}
