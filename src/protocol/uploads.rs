//! Uploads. `artifact-*` and `attachment-*` are two names for the same files.

use std::io::Read;

use serde_json::json;

use super::limits::{FILE_BYTES, file_too_large};
use super::rows::{self, ArtifactRow, AttachmentRow, DraftRow, ORGANIZATION};
use super::schema::{Answer, Raw, Rule, Success, number, or_empty, requests, responses};
use super::secrets::{Access, SignedUrl, Signer};
use super::session::{Attached, Credentials};
use super::{Caller, Handler, servers};
use crate::error::{Error, Result};
use crate::model::{ArtifactFile, EventKind, ObjectiveId};
use crate::store::{Db, NewArtifact, NewEvent, Upload, now};

const NAME_LENGTH: usize = 180;
const DEFAULT_TYPE: &str = "application/octet-stream";

requests!(
    pub struct PrepareUpload {
        /// The name to download it under.
        pub file_name: String,
        #[serde(flatten)]
        pub lifetime: UrlLifetime,
        #[serde(flatten)]
        pub file: FileDescription,
    }

    pub struct FinalizeUpload {
        /// The `draft.storagePath` of a prepared upload.
        pub storage_path: String,
        #[serde(flatten)]
        pub file: FileDescription,
    }

    pub struct UrlLifetime {
        /// Seconds for which the URL works.
        #[serde(default = "number::<3600>")]
        #[schemars(range(min = 1, max = 86_400))]
        pub expires_in: usize,
    }

    pub struct FileDescription {
        /// An objective's UUID.
        pub objective_id: Option<ObjectiveId>,
        /// What to call it, if not by its name.
        pub label: Option<String>,
        /// Any word, document unless given.
        #[schemars(extend("x-rule" = Rule::ArtifactType))]
        pub artifact_type: Option<String>,
        /// Its media type.
        #[schemars(extend("x-rule" = Rule::MediaType))]
        pub content_type: Option<String>,
        /// Its size in bytes, which is then checked.
        #[schemars(extend("x-rule" = Rule::FileSize))]
        pub file_size: Option<u64>,
        /// An object to keep with it.
        pub metadata: Option<Raw>,
    }
);

responses!(
    pub struct Prepared {
        pub upload: SignedUrl,
        pub draft: DraftRow,
    }

    pub struct Finalized {
        pub artifact: ArtifactRow,
        pub attachment: Option<AttachmentRow>,
    }
);

impl FileDescription {
    /// The session, and the objective that the file goes under.
    fn check(&self, db: &Db<'_>, credentials: &Credentials) -> Result<(Attached, ObjectiveId)> {
        let attached = credentials.check_file_access(db)?;
        let objective =
            db.objective_record(self.objective_id.as_ref().unwrap_or(&attached.session.objective_id))?;
        if objective.ticket_id != attached.ticket.id {
            return Err(Error::invalid(format!("that objective is not on {}", attached.ticket.short_id)));
        }
        Ok((attached, objective.objective.id))
    }
}

/// A name that is safe to save a download under: no folders, no control characters, not `..`.
fn plain_name(name: &str) -> String {
    let name = name.replace(['/', '\\'], "-").replace(char::is_control, " ");
    let mut name: String =
        Vec::from_iter(name.split_whitespace()).join(" ").chars().take(NAME_LENGTH).collect();
    while name.contains("..") {
        name = name.replace("..", ".");
    }
    if matches!(name.as_str(), "" | ".") { "file".into() } else { name }
}

impl Handler {
    pub fn prepare_upload(&self, credentials: &Credentials, request: PrepareUpload) -> Answer<Prepared> {
        self.store.read(|db| request.file.check(db, credentials))?;
        let (origin, signer) = (self.origin()?, Signer::of(self.store.folder())?);
        let (upload, objective_id) = self.reserve(credentials, &request)?;
        let url = signer.url(&origin, Access::Put, &upload.storage_path, request.lifetime.expires_in)?;
        let draft =
            DraftRow::new(upload, objective_id, request.file.label, or_empty(request.file.metadata.as_ref()));
        Ok(Success::new(Prepared { upload: url, draft }))
    }

    /// Gives a file its storage path. Also returns its objective.
    pub fn reserve(
        &self,
        credentials: &Credentials,
        request: &PrepareUpload,
    ) -> Result<(Upload, ObjectiveId)> {
        let (description, name) = (&request.file, plain_name(&request.file_name));
        self.store.write(|db| {
            let (Attached { ticket, .. }, objective_id) = description.check(db, credentials)?;
            let project = ticket.project_id.as_deref().unwrap_or("personal");
            let folder = format!("{ORGANIZATION}/{project}/{}/{objective_id}", ticket.id);
            let mut time = now().as_millisecond();
            loop {
                let upload = Upload {
                    storage_path: format!("{folder}/{time}-{name}"),
                    ticket_id: ticket.id.clone(),
                    kind: description.artifact_type.as_deref().unwrap_or("document").into(),
                    file_name: name.clone(),
                    content_type: description.content_type.as_deref().unwrap_or(DEFAULT_TYPE).into(),
                    size: description.file_size,
                    hash: None,
                };
                if db.add_upload(&upload)? {
                    return Ok((upload, objective_id));
                }
                time += 1;
            }
        })
    }

    /// Takes the bytes of a reserved upload. `length` is what the sender says is coming.
    pub fn receive(&self, storage_path: &str, length: Option<u64>, content: &mut dyn Read) -> Result<()> {
        let upload = self.store.read(|db| db.upload(storage_path))?;
        let upload = upload.ok_or_else(|| Error::not_found("no such upload was prepared"))?;
        let replaced = || {
            Error::refused("this upload already has its content")
                .hint("Prepare another upload for other content.")
        };
        let check = |size: u64| match upload.size {
            _ if size > FILE_BYTES => Err(file_too_large()),
            Some(announced) if size != announced && upload.hash.is_some() => Err(replaced()),
            Some(announced) if size != announced => Err(wrong_size(announced, size)),
            _ => Ok(()),
        };
        length.map(check).transpose()?;
        let file = self.store.save_file(&mut content.take(upload.size.unwrap_or(FILE_BYTES) + 1), check)?;
        if self.store.write(|db| db.fill_upload(storage_path, &file))? { Ok(()) } else { Err(replaced()) }
    }

    pub fn finalize_upload(&self, credentials: &Credentials, request: FinalizeUpload) -> Answer<Finalized> {
        let FinalizeUpload { storage_path, file: description } = request;
        self.store.write(|db| {
            let (attached, objective_id) = description.check(db, credentials)?;
            let (ticket_id, name) = (&attached.ticket.id, &attached.ticket.short_id);
            let upload = db.upload(&storage_path)?.filter(|upload| upload.ticket_id == *ticket_id);
            let upload = upload.ok_or_else(|| {
                Error::invalid(format!("no upload with that storage path was prepared on {name}"))
                    .hint("Give the `draft.storagePath` that `artifact-prepare-upload` printed.")
            })?;
            let (location, size) = upload.hash.zip(upload.size).ok_or_else(|| {
                Error::invalid("the upload is missing or incomplete: its bytes have not all arrived")
                    .hint("PUT the whole file to the upload URL, then finalize again.")
            })?;
            if let Some(announced) = description.file_size.filter(|&announced| announced != size) {
                return Err(wrong_size(announced, size));
            }
            let label = description.label.unwrap_or_else(|| upload.file_name.clone());
            let find = || -> Result<_> {
                let mut artifacts = db.artifacts_with_paths(ticket_id)?.into_iter();
                Ok(artifacts
                    .find(|(artifact, path)| path.as_ref() == Some(&storage_path) && artifact.label == label))
            };
            // A call that is repeated after a lost answer must not add the file twice.
            if find()?.is_none() {
                let content_type = description.content_type.unwrap_or(upload.content_type);
                let metadata = or_empty(description.metadata.as_ref())
                    .with(json!({"fileName": upload.file_name, "size": size, "type": content_type}));
                let file = ArtifactFile { name: upload.file_name, content_type, size, location };
                let artifact = NewArtifact {
                    objective_id: Some(objective_id),
                    kind: description.artifact_type.unwrap_or(upload.kind),
                    label: label.clone(),
                    metadata,
                    file: Some((storage_path.clone(), file)),
                    ..NewArtifact::default()
                };
                let payload = json!({"artifact_id": db.add_artifact(ticket_id, &artifact)?});
                let summary = format!("Uploaded {label}.");
                attached.log(db, NewEvent { payload, ..attached.event(EventKind::Artifact, &summary) })?;
            }
            let stored = find()?.ok_or_else(|| Error::failed("the store lost an artifact"))?;
            let attachment = rows::attachment(ticket_id, &stored);
            let artifact = ArtifactRow::new(ticket_id, stored.0, stored.1);
            Ok(Success::new(Finalized { artifact, attachment }))
        })
    }

    /// Where signed URLs point.
    pub(super) fn origin(&self) -> Result<String> {
        match &self.caller {
            Caller::Http { origin } => Ok(origin.clone()),
            Caller::Direct => servers::running_server(self.store.folder()).ok_or_else(|| {
                Error::failed("this command returns a URL, but no server is running")
                    .hint("Start one with `ovr serve`. `artifact-upload-file` needs none.")
            }),
        }
    }
}

fn wrong_size(announced: u64, size: u64) -> Error {
    let found = if size > announced { "more".into() } else { size.to_string() };
    Error::invalid(format!(
        "the upload has the wrong size: {announced} bytes were announced, and it has {found}"
    ))
    .hint("Send the whole file, and give its true size as `fileSize`.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_holds_a_folder_or_a_control_character() {
        assert_eq!(plain_name("../../etc/passwd"), ".-.-etc-passwd");
        assert_eq!(plain_name("my \t spec.pdf"), "my spec.pdf");
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let pick = || random.choice(['.', '/', '\\', ' ', '\n', '\u{1b}', 'a', '界']);
            let name = plain_name(&std::iter::from_fn(pick).take(4).collect::<String>());
            assert!(std::path::Path::new(&name).file_name().is_some_and(|base| *base == *name), "{name:?}");
            assert!(!name.contains(['\\', '\n', '\u{1b}']), "{name:?}");
        }
    }
}
