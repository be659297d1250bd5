//! What is attached to a ticket: a delivery's notes, and uploaded files.

use rusqlite::{Row, params};

use super::columns::{Columns, stamp};
use super::{Db, StoredFile, now};
use crate::error::Result;
use crate::model::{Artifact, ArtifactFile, DeliveryId, Json, ObjectiveId, TicketId, new_id};

#[derive(Clone, Debug, Default)]
pub struct NewArtifact {
    pub objective_id: Option<ObjectiveId>,
    pub delivery_id: Option<DeliveryId>,
    pub kind: String,
    pub label: String,
    pub content: Option<String>,
    pub uri: Option<String>,
    pub metadata: Json,
    /// The protocol's name for an uploaded file, and the file.
    pub file: Option<(String, ArtifactFile)>,
}

/// A file between `prepare-upload` and `finalize-upload`.
#[derive(Clone, Debug)]
pub struct Upload {
    /// The protocol's name for it. It is never a path on disk.
    pub storage_path: String,
    pub ticket_id: TicketId,
    pub kind: String,
    pub file_name: String,
    pub content_type: String,
    /// What was announced, and later what arrived.
    pub size: Option<u64>,
    /// Set once every byte has arrived.
    pub hash: Option<String>,
}

impl Db<'_> {
    /// Oldest first.
    pub fn artifacts(&self, ticket_id: &TicketId) -> Result<Vec<Artifact>> {
        Ok(self.artifacts_with_paths(ticket_id)?.into_iter().map(|(artifact, _)| artifact).collect())
    }

    /// Oldest first, each file with its storage path.
    pub fn artifacts_with_paths(&self, ticket_id: &TicketId) -> Result<Vec<(Artifact, Option<String>)>> {
        self.rows("SELECT * FROM artifacts WHERE ticket_id = ?1 ORDER BY rowid", [ticket_id], |row| {
            Ok((artifact(row)?, row.get("storage_path")?))
        })
    }

    /// The finalized file with this storage path.
    pub fn file_at(&self, storage_path: &str) -> Result<Option<ArtifactFile>> {
        let found = self.row("SELECT * FROM artifacts WHERE storage_path = ?1", [storage_path], artifact)?;
        Ok(found.and_then(|artifact| artifact.file))
    }

    /// Returns its id.
    pub fn add_artifact(&self, ticket_id: &TicketId, new: &NewArtifact) -> Result<String> {
        let id = new_id();
        let file = new.file.as_ref().map(|(_, file)| file);
        self.run(
            "INSERT INTO artifacts (id, ticket_id, objective_id, delivery_id, kind, label, content, uri, metadata,
                                    storage_path, file_name, content_type, file_size, file_hash, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
            params![
                id, ticket_id, new.objective_id, new.delivery_id, new.kind, new.label, new.content, new.uri,
                new.metadata.text(), new.file.as_ref().map(|(path, _)| path), file.map(|file| &file.name),
                file.map(|file| &file.content_type), file.map(|file| file.size.cast_signed()),
                file.map(|file| &file.location), stamp(now())
            ],
        )?;
        Ok(id)
    }

    pub fn upload(&self, storage_path: &str) -> Result<Option<Upload>> {
        self.row("SELECT * FROM uploads WHERE storage_path = ?1", [storage_path], |row| {
            Ok(Upload {
                storage_path: row.get("storage_path")?,
                ticket_id: row.get("ticket_id")?,
                kind: row.get("kind")?,
                file_name: row.get("file_name")?,
                content_type: row.get("content_type")?,
                size: row.get::<_, Option<i64>>("file_size")?.map(i64::cast_unsigned),
                hash: row.get("file_hash")?,
            })
        })
    }

    /// False if the storage path is taken.
    pub fn add_upload(&self, upload: &Upload) -> Result<bool> {
        let added = self.run(
            "INSERT INTO uploads (storage_path, ticket_id, kind, file_name, content_type, file_size, file_hash, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO NOTHING",
            params![
                upload.storage_path, upload.ticket_id, upload.kind, upload.file_name, upload.content_type,
                upload.size.map(u64::cast_signed), upload.hash, stamp(now())
            ],
        )?;
        Ok(added == 1)
    }

    /// Notes that an upload's bytes have arrived. False if it already has other bytes.
    pub fn fill_upload(&self, storage_path: &str, file: &StoredFile) -> Result<bool> {
        let filled = self.run(
            "UPDATE uploads SET file_hash = ?2, file_size = ?3
             WHERE storage_path = ?1 AND coalesce(file_hash, ?2) = ?2",
            params![storage_path, file.hash, file.size.cast_signed()],
        )?;
        Ok(filled == 1)
    }
}

fn artifact(row: &Row<'_>) -> rusqlite::Result<Artifact> {
    let file = |location| -> rusqlite::Result<_> {
        Ok(ArtifactFile {
            name: row.get("file_name")?,
            content_type: row.get("content_type")?,
            size: row.get::<_, i64>("file_size")?.cast_unsigned(),
            location,
        })
    };
    Ok(Artifact {
        id: row.get("id")?,
        objective_id: row.get("objective_id")?,
        delivery_id: row.get("delivery_id")?,
        kind: row.get::<_, String>("kind")?.into(),
        label: row.get("label")?,
        content: row.get("content")?,
        uri: row.get("uri")?,
        metadata: row.json("metadata")?,
        file: row.get::<_, Option<String>>("file_hash")?.map(file).transpose()?,
        created_at: row.parsed("created_at")?,
    })
}
