//! Approvals and send-backs.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Db;
use super::columns::{Columns, Json, now, stamp};
use crate::error::Result;
use crate::model::{CheckpointId, Verdict, VerdictId};

impl Db<'_> {
    /// `undo` is what the verdict's source needs to take it back.
    pub fn add_verdict(&self, review: &str, verdict: &Verdict, undo: &impl Serialize) -> Result<()> {
        let Verdict { id, reviewer, delivery_id, tree, message, objective_id, agent_shell: shell, .. } =
            verdict;
        let (kind, gaps, time) =
            (verdict.kind.word(), Json(&verdict.accepted_gaps), stamp(verdict.created_at));
        let (places, flags) = (Json(&verdict.places), Json(&verdict.flags));
        self.run(
            "INSERT INTO verdicts
             (id, review, kind, reviewer, delivery_id, tree, message, accepted_gaps, objective_id, undo, created_at,
              agent_shell, places, flags)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
            params![id, review, kind, reviewer, delivery_id, tree, message, gaps, objective_id, Json(undo), time, shell, places, flags],
        )
        .map(drop)
    }

    pub fn verdicts(&self, review: &str) -> Result<Vec<Verdict>> {
        self.rows("SELECT * FROM verdicts WHERE review = ?1 ORDER BY rowid", [review], |row| {
            Ok(Verdict {
                id: row.get("id")?,
                kind: row.parsed("kind")?,
                reviewer: row.get("reviewer")?,
                agent_shell: row.get("agent_shell")?,
                delivery_id: row.get("delivery_id")?,
                tree: row.get("tree")?,
                places: row.json("places")?,
                message: row.get("message")?,
                accepted_gaps: row.json("accepted_gaps")?,
                flags: row.json("flags")?,
                objective_id: row.get("objective_id")?,
                undone_at: row.parsed_or_null("undone_at")?,
                created_at: row.parsed("created_at")?,
            })
        })
    }

    /// The verdicts on the tickets that have these checkpoints.
    pub fn verdicts_near(&self, checkpoints: &[&CheckpointId]) -> Result<Vec<Verdict>> {
        let sql = "SELECT DISTINCT ticket_id FROM checkpoints WHERE id IN (SELECT value FROM json_each(?1))";
        let reviews: Vec<String> = self.rows(sql, [Json(checkpoints)], |row| row.get(0))?;
        Ok(reviews.iter().map(|review| self.verdicts(review)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// What `add_verdict` was given as `undo`, if the verdict still stands.
    pub fn verdict_undo<T: DeserializeOwned>(&self, id: &VerdictId) -> Result<Option<T>> {
        self.row("SELECT undo FROM verdicts WHERE id = ?1 AND undone_at IS NULL", [id], |row| {
            row.json("undo")
        })
    }

    pub fn mark_undone(&self, id: &VerdictId) -> Result<()> {
        self.run("UPDATE verdicts SET undone_at = ?2 WHERE id = ?1", params![id, stamp(now())]).map(drop)
    }
}
