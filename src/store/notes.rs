//! A reviewer's marks, comments and memos.

use std::collections::HashSet;

use rusqlite::params;

use super::Db;
use super::columns::{Columns, Json, now, stamp};
use crate::error::Result;
use crate::model::{Comment, CommentId, Mark, Reply, Verdict};

impl Db<'_> {
    pub fn marks(&self, review: &str, mark: Mark) -> Result<HashSet<String>> {
        let sql = "SELECT key FROM marks WHERE review = ?1 AND kind = ?2";
        Ok(self.rows(sql, [review, mark.word()], |row| row.get(0))?.into_iter().collect())
    }

    pub fn set_mark(&self, review: &str, mark: Mark, key: &str, on: bool) -> Result<()> {
        let sql = if on {
            "INSERT OR IGNORE INTO marks (review, kind, key) VALUES (?1, ?2, ?3)"
        } else {
            "DELETE FROM marks WHERE review = ?1 AND kind = ?2 AND key = ?3"
        };
        self.run(sql, [review, mark.word(), key]).map(drop)
    }

    pub fn memo(&self, review: &str, name: &str) -> Result<Option<String>> {
        self.row("SELECT value FROM memos WHERE review = ?1 AND name = ?2", [review, name], |row| row.get(0))
    }

    pub fn set_memo(&self, review: &str, name: &str, json: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO memos (review, name, value) VALUES (?1, ?2, ?3)";
        self.run(sql, [review, name, json]).map(drop)
    }

    pub fn comments(&self, review: &str) -> Result<Vec<Comment>> {
        let mut comments =
            self.rows("SELECT * FROM comments WHERE review = ?1 ORDER BY rowid", [review], |row| {
                Ok(Comment {
                    id: row.get("id")?,
                    anchor: row.json("anchor")?,
                    body: row.get("body")?,
                    round: row.count("round")?,
                    resolved: row.get("resolved")?,
                    sent_at: row.parsed_or_null("sent_at")?,
                    replies: Vec::new(),
                    created_at: row.parsed("created_at")?,
                })
            })?;
        for comment in &mut comments {
            let sql = "SELECT * FROM replies WHERE comment_id = ?1 ORDER BY rowid";
            comment.replies = self.rows(sql, [&comment.id], |row| {
                Ok(Reply {
                    author: row.get("author")?,
                    body: row.get("body")?,
                    created_at: row.parsed("created_at")?,
                })
            })?;
        }
        Ok(comments)
    }

    pub fn add_comment(&self, review: &str, comment: &Comment) -> Result<()> {
        let Comment { id, anchor, body, round, resolved, created_at, sent_at, replies } = comment;
        self.run(
            "INSERT INTO comments (id, review, anchor, body, round, resolved, created_at, sent_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            params![
                id,
                review,
                Json(anchor),
                body,
                *round as i64,
                resolved,
                stamp(*created_at),
                sent_at.map(stamp)
            ],
        )?;
        replies.iter().try_for_each(|reply| self.insert_reply(id, reply))
    }

    /// Whether there was such a comment. A changed text marks it as unsent again.
    pub fn update_comment(&self, comment: &Comment) -> Result<bool> {
        let sql = "UPDATE comments SET sent_at = iif(body = ?2, sent_at, NULL), body = ?2, resolved = ?3 WHERE id = ?1";
        Ok(self.run(sql, params![comment.id, comment.body, comment.resolved])? > 0)
    }

    pub fn delete_comment(&self, id: &CommentId) -> Result<()> {
        self.run("DELETE FROM comments WHERE id = ?1", [id])?;
        let unused =
            "DELETE FROM texts WHERE id NOT IN (SELECT coalesce(anchor ->> 'text_id', '') FROM comments
                      UNION SELECT coalesce(anchor ->> 'new_text_id', '') FROM comments)";
        self.run(unused, []).map(drop)
    }

    pub fn mark_sent(&self, comment_id: &CommentId, verdict: &Verdict) -> Result<()> {
        let sql = "UPDATE comments SET sent_at = ?2 WHERE id = ?1";
        self.run(sql, params![comment_id, stamp(verdict.created_at)]).map(drop)
    }

    pub fn mark_unsent(&self, review: &str, verdict: &Verdict) -> Result<()> {
        let sql = "UPDATE comments SET sent_at = NULL WHERE review = ?1 AND sent_at = ?2";
        self.run(sql, [review, &stamp(verdict.created_at)]).map(drop)
    }

    pub fn add_reply(&self, comment_id: &CommentId, author: &str, body: &str) -> Result<()> {
        self.insert_reply(comment_id, &Reply { author: author.into(), body: body.into(), created_at: now() })
    }

    fn insert_reply(&self, comment_id: &CommentId, Reply { author, body, created_at }: &Reply) -> Result<()> {
        let sql = "INSERT INTO replies (comment_id, author, body, created_at) VALUES (?1, ?2, ?3, ?4)";
        self.run(sql, params![comment_id, author, body, stamp(*created_at)]).map(drop)
    }

    pub fn keep_text(&self, id: &str, content: &[u8]) -> Result<()> {
        self.run("INSERT OR IGNORE INTO texts (id, content) VALUES (?1, ?2)", params![id, content]).map(drop)
    }

    pub fn text(&self, id: &str) -> Result<Option<Vec<u8>>> {
        self.row("SELECT content FROM texts WHERE id = ?1", [id], |row| row.get(0))
    }
}
