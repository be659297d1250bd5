//! The working directories that `ovr` knows.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::columns::{Columns, stamp};
use super::{Db, now};
use crate::error::{Error, Result};
use crate::model::spelling::{spelt, unspelt};
use crate::model::{ProjectId, words};

words!(VersionControl, "version control" {
    Git = "git",
    /// A plain folder that opted in with `ovr init`.
    Folder = "folder",
    Off = "off",
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The repository's common git directory, or the plain folder.
    pub identity: PathBuf,
    /// The folder in which it was first seen.
    pub root: PathBuf,
    pub version_control: VersionControl,
    /// Of `identity`, when it was last registered.
    pub folder_id: Option<String>,
}

/// What tells a folder from all others, even once it is moved. The birth time is in it because inodes are reused.
pub fn folder_id(folder: &Path) -> Option<String> {
    let found = folder.metadata().ok()?;
    let born = found.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {}", found.ino(), born.as_nanos()))
}

impl Db<'_> {
    /// Oldest first.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.rows("SELECT * FROM projects ORDER BY rowid", [], project)
    }

    pub fn project(&self, id: &ProjectId) -> Result<Project> {
        self.row("SELECT * FROM projects WHERE id = ?1", [id], project)?.ok_or_else(|| {
            Error::not_found(format!("there is no project `{id}`"))
                .hint("Leave the project out, and the current folder's is used.")
        })
    }

    pub fn project_by_identity(&self, identity: &Path) -> Result<Option<Project>> {
        self.row("SELECT * FROM projects WHERE identity = ?1", [spelt(identity)], project)
    }

    /// The innermost project that is no repository and holds `folder`. One that opted in goes first.
    pub fn plain_project_around(&self, folder: &Path) -> Result<Option<Project>> {
        let plain = self.rows("SELECT * FROM projects WHERE version_control != 'git'", [], project)?;
        Ok(plain.into_iter().filter(|project| folder.starts_with(&project.root)).max_by_key(|project| {
            (project.version_control == VersionControl::Folder, project.root.as_os_str().len())
        }))
    }

    /// Finds or adds the project. Version control, once on, stays on.
    pub fn register_project(&self, identity: &Path, root: &Path, control: VersionControl) -> Result<Project> {
        // A plain folder keeps its tickets when it becomes a repository.
        if control == VersionControl::Git && self.project_by_identity(identity)?.is_none() {
            let sql = "UPDATE projects SET identity = ?1 WHERE identity = ?2 AND version_control != 'git'";
            self.run(sql, [spelt(identity), spelt(root)])?;
        }
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();
        self.run(
            "INSERT INTO projects (id, name, identity, root, version_control, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (identity) DO UPDATE SET version_control = ?5 WHERE ?5 != 'off'",
            params![ProjectId::fresh(), name, spelt(identity), spelt(root), control.word(), stamp(now())],
        )?;
        let sql = "UPDATE projects SET folder_id = ?2 WHERE identity = ?1 AND folder_id IS NOT ?2";
        self.run(sql, params![spelt(identity), folder_id(identity)])?;
        self.project_by_identity(identity)?.ok_or_else(|| Error::failed("the store lost a project"))
    }
}

fn project(row: &Row<'_>) -> rusqlite::Result<Project> {
    Ok(Project {
        id: row.get("id")?,
        name: row.get("name")?,
        identity: unspelt(row.get("identity")?),
        root: unspelt(row.get("root")?),
        version_control: row.parsed("version_control")?,
        folder_id: row.get("folder_id")?,
    })
}
