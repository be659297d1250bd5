//! Uploads. `artifact-*` and `attachment-*` are two names for the same files.

use std::io::Read;

use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{Fields, Request};
use super::limits::{FILE_BYTES, SHORT_TEXT, file_too_large};
use super::rows::{self, ArtifactRow, AttachmentRow, ORGANIZATION};
use super::secrets::{Access, Signer};
use super::session::{Attached, Credentials};
use super::{Caller, Handler, presence};
use crate::error::{Error, Kind, Result};
use crate::model::{ArtifactFile, Json};
use crate::store::{Db, NewArtifact, NewEvent, Upload, now};

const NAME_LENGTH: usize = 180;
const DEFAULT_TYPE: &str = "application/octet-stream";

/// What the prepare and finalize requests share.
struct Description {
    credentials: Credentials,
    objective_id: Option<String>,
    label: Option<String>,
    kind: Option<String>,
    content_type: Option<String>,
    size: Option<u64>,
    metadata: Json,
}

impl Request for Description {
    fn read(fields: &Fields<'_>) -> Self {
        let kind = fields.optional_text("artifactType", SHORT_TEXT);
        super::deliver::refuse_file_changes(fields, kind.as_deref());
        let size = fields.number("fileSize", 0..=u64::MAX);
        if size.is_some_and(|size| size > FILE_BYTES) {
            fields.report(file_too_large());
        }
        let content_type = fields.optional_text("contentType", SHORT_TEXT);
        if content_type.as_deref().is_some_and(|media| !crate::text::is_plain(media.as_bytes())) {
            fields.fault::<()>("contentType", "must be a media type, such as application/pdf");
        }
        Self {
            credentials: Credentials::of_key(fields),
            objective_id: fields.optional_text("objectiveId", SHORT_TEXT),
            label: fields.optional_text("label", SHORT_TEXT),
            kind,
            content_type,
            size,
            metadata: fields.object("metadata").unwrap_or_default(),
        }
    }
}

impl Description {
    /// The session, and the objective that the file goes under.
    fn check(&self, db: &Db<'_>) -> Result<(Attached, String)> {
        let attached = admit(db, &self.credentials)?;
        let objective =
            db.objective_record(self.objective_id.as_ref().unwrap_or(&attached.session.objective_id))?;
        if objective.ticket_id != attached.ticket.id {
            return Err(Error::invalid(format!("that objective is not on {}", attached.ticket.short_id)));
        }
        Ok((attached, objective.objective.id))
    }
}

/// On these routes the protocol answers a bad session with 403.
pub(super) fn admit(db: &Db<'_>, credentials: &Credentials) -> Result<Attached> {
    credentials.check(db).map_err(|error| match error.kind {
        Kind::NotFound => Error { kind: Kind::Denied, ..error },
        _ => error,
    })
}

pub(super) struct Prepare {
    description: Description,
    name: String,
    expires_in: u64,
}

impl Request for Prepare {
    fn read(fields: &Fields<'_>) -> Self {
        let name = plain_name(&fields.text("fileName", SHORT_TEXT));
        Self { description: Description::read(fields), name, expires_in: expires_in(fields) }
    }
}

pub(super) fn expires_in(fields: &Fields<'_>) -> u64 {
    fields.number("expiresIn", 1..=86_400).unwrap_or(3600)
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

pub(super) struct Finalize {
    description: Description,
    storage_path: String,
}

impl Request for Finalize {
    fn read(fields: &Fields<'_>) -> Self {
        Self { description: Description::read(fields), storage_path: fields.text("storagePath", SHORT_TEXT) }
    }
}

#[derive(Serialize)]
pub(super) struct Prepared {
    ok: bool,
    upload: Value,
    draft: Draft,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Draft {
    storage_path: String,
    label: String,
    artifact_type: String,
    content_type: String,
    file_size: Option<u64>,
    metadata: Json,
    ticket_id: String,
    objective_id: String,
}

#[derive(Serialize)]
pub(super) struct Finalized {
    ok: bool,
    artifact: ArtifactRow,
    attachment: Option<AttachmentRow>,
}

impl Handler {
    pub(super) fn prepare_upload(&self, request: Prepare) -> Result<Prepared> {
        let Description { label, metadata, .. } = &request.description;
        self.store.read(|db| request.description.check(db))?;
        let origin = self.origin()?;
        let (upload, objective_id) = self.reserve(&request)?;
        let signed = Signer::of(self.store.folder())?.url(
            &origin,
            Access::Put,
            &upload.storage_path,
            request.expires_in,
        )?;
        Ok(Prepared {
            ok: true,
            upload: json!({"method": "PUT", "url": signed.url, "token": signed.token}),
            draft: Draft {
                storage_path: upload.storage_path,
                label: label.clone().unwrap_or(upload.file_name),
                artifact_type: upload.kind,
                content_type: upload.content_type,
                file_size: upload.size,
                metadata: metadata.clone(),
                ticket_id: upload.ticket_id,
                objective_id,
            },
        })
    }

    /// Gives a file its storage path. Also returns its objective.
    pub(super) fn reserve(&self, Prepare { description, name, .. }: &Prepare) -> Result<(Upload, String)> {
        self.store.write(|db| {
            let (Attached { ticket, .. }, objective_id) = description.check(db)?;
            let project = ticket.project_id.as_deref().unwrap_or("personal");
            let mut time = now().as_millisecond();
            loop {
                let upload = Upload {
                    storage_path: format!(
                        "{ORGANIZATION}/{project}/{}/{objective_id}/{time}-{name}",
                        ticket.id
                    ),
                    ticket_id: ticket.id.clone(),
                    kind: description.kind.as_deref().unwrap_or("document").into(),
                    file_name: name.clone(),
                    content_type: description.content_type.as_deref().unwrap_or(DEFAULT_TYPE).into(),
                    size: description.size,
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
        let upload = self
            .store
            .read(|db| db.upload(storage_path))?
            .ok_or_else(|| Error::not_found("no such upload was prepared"))?;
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

    pub(super) fn finalize_upload(
        &self,
        Finalize { description, storage_path }: Finalize,
    ) -> Result<Finalized> {
        self.store.write(|db| {
            let (attached, objective_id) = description.check(db)?;
            let ticket_id = &attached.ticket.id;
            let upload = db
                .upload(&storage_path)?
                .filter(|upload| upload.ticket_id == *ticket_id)
                .ok_or_else(|| {
                    Error::invalid(format!(
                        "no upload with that storage path was prepared on {}",
                        attached.ticket.short_id
                    ))
                    .hint("Give the `draft.storagePath` that `artifact-prepare-upload` printed.")
                })?;
            let (Some(location), Some(size)) = (upload.hash, upload.size) else {
                return Err(Error::invalid(
                    "the upload is missing or incomplete: its bytes have not all arrived",
                )
                .hint("PUT the whole file to the upload URL, then finalize again."));
            };
            if let Some(announced) = description.size.filter(|&announced| announced != size) {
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
                let metadata = description
                    .metadata
                    .with(json!({"fileName": upload.file_name, "size": size, "type": content_type}));
                let file = ArtifactFile { name: upload.file_name, content_type, size, location };
                let artifact = NewArtifact {
                    objective_id: Some(objective_id),
                    kind: description.kind.unwrap_or(upload.kind),
                    label: label.clone(),
                    metadata,
                    file: Some((storage_path.clone(), file)),
                    ..NewArtifact::default()
                };
                let payload = json!({"artifact_id": db.add_artifact(ticket_id, &artifact)?});
                attached.log(
                    db,
                    NewEvent { payload, ..attached.event("artifact", &format!("Uploaded {label}.")) },
                )?;
            }
            let stored = find()?.ok_or_else(|| Error::failed("the store lost an artifact"))?;
            Ok(Finalized {
                ok: true,
                attachment: rows::attachment(ticket_id, &stored),
                artifact: rows::artifact(ticket_id, stored),
            })
        })
    }

    /// Where signed URLs point.
    pub(super) fn origin(&self) -> Result<String> {
        match &self.caller {
            Caller::Http { origin } => Ok(origin.clone()),
            Caller::Direct => presence::running_server(self.store.folder()).ok_or_else(|| {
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
