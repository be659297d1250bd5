//! Reading the start of an uploaded file, and saving an artifact. Both block.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Context, Error, Result};
use crate::model::{Artifact, ArtifactFile};
use crate::review::Source;
use crate::text;

/// A preview holds at most this many bytes.
pub const PREVIEW_BYTES: u64 = 256 << 10;

/// The start of a file, if it is text.
pub fn preview(source: &dyn Source, file: &ArtifactFile) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.read_file(file)?.take(PREVIEW_BYTES).read_to_end(&mut bytes)?;
    let bytes = text::decode(&bytes).map_or(bytes, String::into_bytes);
    Ok(Some(bytes).filter(|bytes| !bytes.contains(&0) && !bytes.starts_with(b"%PDF-")))
}

/// A file name to offer. The agent chose the original, so folders and leading dots are removed.
pub fn suggested_name(artifact: &Artifact) -> String {
    let name = artifact
        .file
        .as_ref()
        .map_or_else(|| format!("{}.md", artifact.label.replace('/', " ")), |file| file.name.clone());
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        base.chars().map(|c| if c.is_alphanumeric() || "._".contains(c) { c } else { '-' }).collect();
    Some(plain.trim_start_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("artifact").into()
}

/// Writes the whole artifact or nothing, and never over another file. Returns where.
pub fn save(source: &dyn Source, artifact: &Artifact, typed: &str) -> Result<PathBuf> {
    let home = typed.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let mut path = std::path::absolute(home.unwrap_or_else(|| typed.into()))?;
    if path.is_dir() {
        path.push(suggested_name(artifact));
    }
    let write = || -> Result<()> {
        let mut bytes: Box<dyn Read> = match &artifact.file {
            Some(file) => source.read_file(file)?,
            None => Box::new(
                artifact.content.as_deref().or(artifact.uri.as_deref()).unwrap_or_default().as_bytes(),
            ),
        };
        let mut partial =
            tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).map_err(|error| {
                Error::failed(error.kind().to_string()).hint("Choose a folder that you can write in.")
            })?;
        std::io::copy(&mut bytes, &mut partial)?;
        partial.persist_noclobber(&path).map(drop).map_err(|failed| match failed.error.kind() {
            std::io::ErrorKind::AlreadyExists => Error::refused("it exists").hint("Choose another name."),
            _ => failed.error.into(),
        })
    };
    write().context(|| format!("cannot save {}", path.display()))?;
    Ok(path)
}
