//! Listing a ticket's uploaded files, and signing the URL of one.

use super::Handler;
use super::rows::{self, AttachmentRow};
use super::schema::{Answer, Success, requests, responses};
use super::secrets::{Access, Signer};
use super::session::Credentials;
use super::uploads::UrlLifetime;
use crate::error::Error;
use crate::model::ObjectiveId;

requests!(
    pub struct DownloadUrl {
        /// The file's id.
        #[schemars(extend("x-required-unless" = ["attachmentId", "storagePath"]))]
        pub artifact_id: Option<String>,
        /// The same as the artifact's id.
        pub attachment_id: Option<String>,
        /// The `draft.storagePath` of a prepared upload.
        pub storage_path: Option<String>,
        #[serde(flatten)]
        pub lifetime: UrlLifetime,
    }

    pub struct ListFiles {
        /// Only the files of the objective with this UUID.
        pub objective_id: Option<ObjectiveId>,
    }
);

responses!(
    pub struct Download {
        pub signed_url: String,
        pub storage_path: String,
        pub expires_in: usize,
    }

    pub struct Files {
        pub attachments: Vec<AttachmentRow>,
    }
);

impl Handler {
    pub fn download_url(&self, credentials: &Credentials, request: DownloadUrl) -> Answer<Download> {
        let file = request.artifact_id.or(request.attachment_id).or(request.storage_path).unwrap_or_default();
        let storage_path = self.store.read(|db| {
            let ticket = credentials.check_file_access(db)?.ticket;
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
        let (origin, expires_in) = (self.origin()?, request.lifetime.expires_in);
        let signed = Signer::of(self.store.folder())?.url(&origin, Access::Get, &storage_path, expires_in)?;
        Ok(Success::new(Download { signed_url: signed.url, storage_path, expires_in }))
    }

    pub fn list_attachments(&self, credentials: &Credentials, request: ListFiles) -> Answer<Files> {
        self.store.read(|db| {
            let ticket_id = credentials.check_file_access(db)?.ticket.id;
            let artifacts = db.artifacts_with_paths(&ticket_id)?;
            let files = artifacts.iter().rev().filter_map(|file| rows::attachment(&ticket_id, file));
            let wanted = files
                .filter(|file| request.objective_id.is_none() || file.objective_id == request.objective_id);
            Ok(Success::new(Files { attachments: wanted.collect() }))
        })
    }
}
