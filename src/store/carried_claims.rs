//! What the rationales of a file with a long history claim, as of one checkpoint.

use rusqlite::params;

use super::Db;
use super::columns::{Columns, Json};
use crate::coverage::CarriedFile;
use crate::error::Result;
use crate::model::CheckpointId;

impl Db<'_> {
    pub fn add_carried_file(&self, checkpoint_id: &CheckpointId, file: &CarriedFile) -> Result<()> {
        let sql = "INSERT INTO carried_claims (checkpoint_id, path, claims) VALUES (?1, ?2, ?3)";
        self.run(sql, params![checkpoint_id, file.path.to_string(), Json(file)]).map(drop)
    }

    /// For each file, the newest that the ticket had at the checkpoint `last`, with the checkpoint that has it.
    pub fn newest_carried_files(&self, last: &CheckpointId) -> Result<Vec<(CheckpointId, CarriedFile)>> {
        let sql = "SELECT checkpoint_id, claims FROM carried_claims WHERE rowid IN (
                       SELECT max(carried.rowid) FROM checkpoints AS given
                       JOIN checkpoints AS earlier ON earlier.ticket_id = given.ticket_id AND earlier.rowid <= given.rowid
                       JOIN carried_claims AS carried ON carried.checkpoint_id = earlier.id
                       WHERE given.id = ?1 GROUP BY path)
                   ORDER BY rowid";
        self.rows(sql, [last], |row| Ok((row.get(0)?, row.json(1)?)))
    }
}
