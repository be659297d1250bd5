//! Makes all that is stored about a project follow it to another folder.

use std::path::{Path, PathBuf};

use rusqlite::params;

use super::{Db, Project};
use crate::error::Result;
use crate::model::spelling::{spelt, unspelt};

/// A project, and the identity and root that it has now.
pub struct Move {
    pub project: Project,
    pub identity: PathBuf,
    pub root: PathBuf,
}

impl Move {
    /// Where `path` is now; `None` if it has not moved.
    fn follow(&self, path: &Path) -> Option<PathBuf> {
        let main_worktrees = self.project.identity.parent().zip(self.identity.parent());
        let main_worktrees = main_worktrees
            .filter(|_| self.project.identity.ends_with(".git") && self.identity.ends_with(".git"));
        let roots = (self.project.root.as_path(), self.root.as_path());
        main_worktrees.into_iter().chain([roots]).find_map(|folders| Self::follow_folder(path, folders))
    }

    fn follow_folder(path: &Path, (mut from, mut to): (&Path, &Path)) -> Option<PathBuf> {
        let is_inside = path.starts_with(from);
        // A worktree beside the project has moved too if a folder above both did.
        while !path.starts_with(from) && from.file_name() == to.file_name() {
            (from, to) = (from.parent()?, to.parent()?);
        }
        let now: PathBuf = to.join(path.strip_prefix(from).ok()?).components().collect();
        (is_inside || !path.exists() && now.exists()).then_some(now)
    }
}

/// The tickets of the project `?1`, with those that its conversations are yet to make.
const TICKETS: &str = "(SELECT id FROM tickets WHERE project_id = ?1
                        UNION SELECT next_ticket_id FROM conversations WHERE record ->> 'project_id' = ?1)";

/// Each stored path: its table, its column, and its place if the column holds JSON.
const PATHS: &[(&str, &str, Option<&str>)] = &[
    ("tickets", "folder", None),
    ("tickets", "conversation", Some("$.folder")),
    ("sessions", "folder", None),
    ("rationales", "file_path", None),
    ("checkpoints", "worktree", None),
    ("checkpoints", "capture", Some("$.worktree")),
    ("checkpoints", "capture", Some("$.side_worktrees")),
    ("conversations", "worktree", None),
    ("conversations", "record", Some("$.worktree")),
    ("conversations", "record", Some("$.shown.folder")),
    ("conversations", "record", Some("$.turn.start.worktree")),
    ("conversations", "record", Some("$.turn.start.side_worktrees")),
];

impl Db<'_> {
    /// The commits that were checked out at the project's newest checkpoints.
    pub fn heads_of(&self, project: &Project) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT capture ->> 'head_sha' AS head FROM checkpoints
             WHERE ticket_id IN {TICKETS} AND head IS NOT NULL ORDER BY rowid DESC LIMIT 100"
        );
        self.rows(&sql, [&project.id], |row| row.get(0))
    }

    /// A project that is already registered at the new place is merged into the one that moved.
    pub fn move_project(&self, moved: &Move) -> Result<()> {
        let Move { project: Project { id, .. }, identity, root } = moved;
        // Another process may have been quicker.
        if self.project_by_identity(&moved.project.identity)?.is_none() {
            return Ok(());
        }
        PATHS.iter().try_for_each(|&(table, column, place)| self.move_paths(moved, table, column, place))?;
        let mut control = moved.project.version_control;
        if let Some(second) = self.project_by_identity(identity)? {
            let both = params![id, second.id];
            self.run("UPDATE tickets SET project_id = ?1 WHERE project_id = ?2", both)?;
            self.run(
                "UPDATE conversations SET record = json_set(record, '$.project_id', ?1) WHERE record ->> 'project_id' = ?2",
                both,
            )?;
            self.run("DELETE FROM projects WHERE id = ?1", [&second.id])?;
            control = control.min(second.version_control);
        }
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();
        let sql = "UPDATE projects SET identity = ?2, root = ?3, name = ?4 WHERE id = ?1";
        self.run(sql, params![id, spelt(identity), spelt(root), name])?;
        self.register_project(identity, root, control).map(drop)
    }

    fn move_paths(&self, moved: &Move, table: &str, column: &str, place: Option<&str>) -> Result<()> {
        let rows = match table {
            "tickets" => "project_id = ?1".into(),
            "conversations" => "record ->> 'project_id' = ?1".into(),
            _ => format!("ticket_id IN {TICKETS}"),
        };
        let (found, new) = match place {
            None => (format!("{column} AS path, NULL FROM {table}"), "coalesce(?2, ?3)".into()),
            // For a text, `json_each` gives that one value.
            Some(place) => (
                format!("atom AS path, fullkey FROM {table}, json_each({column}, '{place}')"),
                format!("json_set({column}, ?3, ?2)"),
            ),
        };
        let sql = format!("SELECT {table}.rowid, {found} WHERE {rows}");
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let paths: Vec<(i64, Option<String>, Option<String>)> = self.rows(&sql, [&moved.project.id], read)?;
        for (row, path, key) in paths {
            if let Some(now) = path.and_then(|path| moved.follow(&unspelt(path))) {
                let sql = format!("UPDATE {table} SET {column} = {new} WHERE rowid = ?1");
                self.run(&sql, params![row, spelt(&now), key])?;
            }
        }
        Ok(())
    }
}
