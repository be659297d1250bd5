//! The newest result of the reviewer's checks on each delivery.

use std::sync::Arc;

use rusqlite::params;

use super::Db;
use super::columns::{Columns, Json};
use crate::error::Result;
use crate::model::CheckRun;

impl Db<'_> {
    /// It replaces an earlier run on the same delivery.
    pub fn set_check_run(&self, review: &str, run: &CheckRun) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO check_runs (review, delivery_id, run) VALUES (?1, ?2, ?3)";
        self.run(sql, params![review, run.delivery_id, Json(run)]).map(drop)
    }

    pub fn check_runs(&self, review: &str) -> Result<Vec<Arc<CheckRun>>> {
        self.rows("SELECT run FROM check_runs WHERE review = ?1 ORDER BY rowid", [review], |row| row.json(0))
    }
}
