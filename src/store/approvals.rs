//! What each approval covered, by content.

use std::ops::Range;

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::{Columns, Json};
use crate::coverage::State;
use crate::diff::Run;
use crate::error::Result;
use crate::model::{RepoPath, TicketId, VerdictId};
use crate::patch::{FileVersion, LineHash, Patch, hash};

/// The verdict `v` was not undone, and its delivery was not sent back afterwards.
const STANDS: &str = "v.undone_at IS NULL AND NOT EXISTS (
    SELECT 1 FROM verdicts later WHERE later.review = v.review AND later.rowid > v.rowid
    AND later.delivery_id = v.delivery_id AND later.kind = 'send-back' AND later.undone_at IS NULL)";

/// The ticket as it was approved. A server's ticket is in no other table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    pub verdict_id: VerdictId,
    pub ticket_id: TicketId,
    pub short_id: String,
    pub title: String,
    pub round: usize,
    /// The roots of its working trees, and where their repositories keep their main ones.
    pub folders: Vec<RepoPath>,
    /// The commits of the work itself, by `Objects::commit_key`.
    pub own_commits: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ApprovedFile {
    pub verdict_id: VerdictId,
    pub project: String,
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    /// The commit that was checked out when the work began.
    pub start: Option<String>,
    /// Its old side is the file as an earlier round was approved. The whole change has a row too.
    pub follows_round: bool,
    pub spans: Vec<ApprovedSpan>,
    #[serde(skip)]
    pub patch: Patch,
}

/// Added lines, and what was said of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovedSpan {
    pub lines: Range<usize>,
    pub state: State,
    /// Indexes into the approval's rationales, newest first.
    pub rationales: Vec<usize>,
}

/// Enough of an approved file to tell whether it is worth loading.
#[derive(Clone)]
pub struct ApprovedLines {
    pub file_id: i64,
    pub removed: Vec<LineHash>,
    pub added: Vec<LineHash>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovedRationale {
    pub label: String,
    pub summary: String,
    pub why: String,
    pub impact: String,
}

/// The JSON of a file: itself, its two sides without lines, and each run's old and new lines.
type FileRecord<File, Version> = (File, [Version; 2], Vec<[Range<usize>; 2]>);

impl ApprovedFile {
    /// The old one first, if it was renamed.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &RepoPath> {
        self.old_path.iter().chain([&self.path])
    }
}

pub fn key_of_path(path: &RepoPath) -> LineHash {
    hash(&[b"\n/", path.as_bytes()].concat())
}

impl Db<'_> {
    /// Those with a checkpoint in one of `vaults`, each with its ticket, oldest first.
    pub fn approvals_to_record(&self, vaults: &[String]) -> Result<Vec<(TicketId, VerdictId)>> {
        let sql = format!(
            "SELECT v.review, v.id FROM approvals_to_record CROSS JOIN verdicts v ON v.id = verdict_id
             WHERE {STANDS} AND EXISTS (SELECT 1 FROM checkpoints WHERE ticket_id = v.review
                 AND replace(capture ->> 'vault', '-sha256', '') IN (SELECT value FROM json_each(?1)))
             ORDER BY v.rowid"
        );
        self.rows(&sql, [Json(vaults)], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The `most` newest that have this name in one of `vaults`, newest first.
    pub fn approved_files_named(
        &self,
        vaults: &[String],
        name: &RepoPath,
        most: usize,
    ) -> Result<Vec<ApprovedFile>> {
        let rows = self.approved_lines(vaults, &[key_of_path(name)])?;
        rows.iter().rev().take(most).filter_map(|row| self.approved_file(row.file_id).transpose()).collect()
    }

    pub fn approvals_to_record_of(&self, review: &TicketId) -> Result<Vec<VerdictId>> {
        let sql = format!(
            "SELECT v.id FROM verdicts v JOIN approvals_to_record ON verdict_id = v.id
             WHERE v.review = ?1 AND {STANDS} ORDER BY v.rowid"
        );
        self.rows(&sql, [review], |row| row.get(0))
    }

    /// Each file comes with the hashes of some of its lines. It does nothing the second time.
    pub fn add_approval(
        &self,
        approval: &Approval,
        rationales: &[ApprovedRationale],
        files: &[(ApprovedFile, Vec<LineHash>)],
    ) -> Result<()> {
        let id = &approval.verdict_id;
        if self.run("DELETE FROM approvals_to_record WHERE verdict_id = ?1", [id])? == 0 {
            return Ok(());
        }
        self.run("INSERT INTO approvals VALUES (?1, ?2, ?3)", params![id, Json(approval), Json(rationales)])?;
        for (file, lines) in files {
            let Patch { old, new, runs } = &file.patch;
            let runs = runs.iter().map(|run| [run.old.clone(), run.new.clone()]).collect();
            let record: FileRecord<_, _> = (file, [old, new], runs);
            let [removed, added, old] =
                [&file.patch.removed(), &file.patch.added(), &old.lines].map(|it| pack(it));
            self.run(
                "INSERT INTO approved_files VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)",
                params![id, file.project, removed, added, Json(record), old],
            )?;
            let file_id = self.0.last_insert_rowid();
            for key in file.names().map(key_of_path).chain(lines.iter().copied()) {
                self.run(
                    "INSERT OR IGNORE INTO approved_keys VALUES (?1, ?2)",
                    [key.cast_signed(), file_id],
                )?;
            }
        }
        Ok(())
    }

    /// The files of these projects that have any of `keys`, oldest first. Their approvals may no longer stand.
    pub fn approved_lines(&self, projects: &[String], keys: &[LineHash]) -> Result<Vec<ApprovedLines>> {
        let keys = Vec::from_iter(keys.iter().map(|key| key.cast_signed()));
        let sql = "SELECT id, removed, added FROM approved_files
                   WHERE id IN (SELECT file_id FROM json_each(?2) CROSS JOIN approved_keys k ON k.key = value)
                   AND project IN (SELECT value FROM json_each(?1)) ORDER BY id";
        self.rows(sql, params![Json(projects), Json(keys)], |row| {
            Ok(ApprovedLines {
                file_id: row.get(0)?,
                removed: unpack(row, "removed")?,
                added: unpack(row, "added")?,
            })
        })
    }

    /// `None` if its approval no longer stands.
    pub fn approved_file(&self, id: i64) -> Result<Option<ApprovedFile>> {
        let sql = format!(
            "SELECT f.* FROM approved_files f JOIN verdicts v ON v.id = verdict_id WHERE f.id = ?1 AND {STANDS}"
        );
        self.row(&sql, [id], file)
    }

    /// The first `most` of them.
    pub fn files_of_approval(&self, id: &VerdictId, most: u32) -> Result<Vec<ApprovedFile>> {
        self.rows(
            "SELECT * FROM approved_files WHERE verdict_id = ?1 ORDER BY id LIMIT ?2",
            params![id, most],
            file,
        )
    }

    pub fn approval(&self, id: &VerdictId) -> Result<Approval> {
        Ok(self
            .row("SELECT record FROM approvals WHERE verdict_id = ?1", [id], |row| row.json(0))?
            .unwrap_or_default())
    }

    pub fn approved_rationale(&self, id: &VerdictId, index: usize) -> Result<Option<ApprovedRationale>> {
        let sql = "SELECT rationales -> ?2 FROM approvals WHERE verdict_id = ?1";
        Ok(self.row(sql, params![id, index as i64], |row| row.json_or_null(0))?.flatten())
    }

    /// The newest of a ticket's approvals that stands and is recorded.
    pub fn newest_approval(&self, review: &TicketId) -> Result<Option<Approval>> {
        let sql = format!(
            "SELECT record FROM verdicts v JOIN approvals ON verdict_id = v.id
             WHERE v.review = ?1 AND {STANDS} ORDER BY v.rowid DESC"
        );
        self.row(&sql, [review], |row| row.json(0))
    }
}

fn pack(lines: &[LineHash]) -> Vec<u8> {
    lines.iter().flat_map(|line| line.to_be_bytes()).collect()
}

fn unpack(row: &Row<'_>, column: &str) -> rusqlite::Result<Vec<LineHash>> {
    Ok(row.get_ref(column)?.as_blob()?.as_chunks().0.iter().copied().map(u64::from_be_bytes).collect())
}

fn file(row: &Row<'_>) -> rusqlite::Result<ApprovedFile> {
    let (file, [old, new], runs): FileRecord<ApprovedFile, FileVersion> = row.json("record")?;
    let old = FileVersion { lines: unpack(row, "old_lines")?, ..old };
    let runs = runs.into_iter().map(|[old, new]| Run { old, new }).collect();
    Ok(ApprovedFile { patch: Patch::of_runs(old, new, runs, &unpack(row, "added")?), ..file })
}
