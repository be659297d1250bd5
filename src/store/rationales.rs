//! What agents said about their changes, each row pinned to a checkpoint.

use rusqlite::{Row, params};

use super::Db;
use super::columns::{Columns, Json, stamp};
use crate::error::Result;
use crate::model::{Rationale, RecordedRationale};

impl Db<'_> {
    /// Oldest first.
    pub fn rationales(&self, ticket_id: &str) -> Result<Vec<RecordedRationale>> {
        self.rows("SELECT * FROM rationales WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], recorded)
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

fn recorded(row: &Row<'_>) -> rusqlite::Result<RecordedRationale> {
    Ok(RecordedRationale {
        id: row.get("id")?,
        rationale: Rationale {
            label: row.get("label")?,
            file_path: row.get("file_path")?,
            summary: row.get("summary")?,
            why: row.get("why")?,
            impact: row.get("impact")?,
            hunks: row.json("hunks")?,
        },
        folder: row.get("folder")?,
        objective_id: row.get("objective_id")?,
        checkpoint_id: row.get("checkpoint_id")?,
        created_at: row.parsed("created_at")?,
    })
}
