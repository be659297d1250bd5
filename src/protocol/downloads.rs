//! Listing a ticket's uploaded files, and signing the URL of one.

use serde::Serialize;
use serde_json::{Value, json};

use super::Handler;
use super::fields::{Fields, Request};
use super::files::{admit, expires_in};
use super::limits::SHORT_TEXT;
use super::rows::{self, AttachmentRow};
use super::secrets::{Access, Signer};
use super::session::Credentials;
use crate::error::{Error, Result};

pub(super) struct DownloadUrl {
    credentials: Credentials,
    /// An artifact's id, or its storage path.
    file: String,
    expires_in: u64,
}

impl Request for DownloadUrl {
    fn read(fields: &Fields<'_>) -> Self {
        let names = ["artifactId", "attachmentId", "storagePath"];
        let file = names.iter().find_map(|name| fields.optional_text(name, SHORT_TEXT));
        let file = file
            .or_else(|| fields.fault("artifactId", "is missing: give it, `attachmentId` or `storagePath`"));
        Self {
            credentials: Credentials::of_key(fields),
            file: file.unwrap_or_default(),
            expires_in: expires_in(fields),
        }
    }
}

pub(super) struct ListAttachments(Credentials, Option<String>);

impl Request for ListAttachments {
    fn read(fields: &Fields<'_>) -> Self {
        Self(Credentials::of_key(fields), fields.optional_text("objectiveId", SHORT_TEXT))
    }
}

#[derive(Serialize)]
pub(super) struct Attachments {
    ok: bool,
    attachments: Vec<AttachmentRow>,
}

impl Handler {
    pub(super) fn download_url(
        &self,
        DownloadUrl { credentials, file, expires_in }: DownloadUrl,
    ) -> Result<Value> {
        let storage_path = self.store.read(|db| {
            let ticket = admit(db, &credentials)?.ticket;
            let mut artifacts = db.artifacts_with_paths(&ticket.id)?.into_iter();
            match artifacts.find(|(artifact, path)| artifact.id == file || path.as_ref() == Some(&file)) {
                Some((_, Some(path))) => Ok(path),
                Some((artifact, None)) => {
                    Err(Error::invalid(format!("the artifact `{}` is not an uploaded file", artifact.label))
                        .hint("`load-context` prints its content."))
                }
                None => {
                    Err(Error::not_found(format!("artifact `{file}` was not found on {}", ticket.short_id))
                        .hint("`ovr protocol attachment-list` lists the ticket's files."))
                }
            }
        })?;
        let origin = self.origin()?;
        let signed = Signer::of(self.store.folder())?.url(&origin, Access::Get, &storage_path, expires_in)?;
        Ok(json!({"ok": true, "signedUrl": signed.url, "storagePath": storage_path, "expiresIn": expires_in}))
    }

    pub(super) fn list_attachments(
        &self,
        ListAttachments(credentials, objective_id): ListAttachments,
    ) -> Result<Attachments> {
        self.store.read(|db| {
            let ticket_id = admit(db, &credentials)?.ticket.id;
            let artifacts = db.artifacts_with_paths(&ticket_id)?;
            let wanted = artifacts
                .iter()
                .rev()
                .filter(|(artifact, _)| objective_id.is_none() || artifact.objective_id == objective_id);
            Ok(Attachments {
                ok: true,
                attachments: wanted.filter_map(|file| rows::attachment(&ticket_id, file)).collect(),
            })
        })
    }
}
