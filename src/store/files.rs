//! Uploaded files, under `uploads/` by the SHA-256 of their content. No name from outside reaches the disk.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Store;
use crate::config::make_private_folder;
use crate::error::{Context, Error, Result};

const CHUNK: usize = 256 << 10;
/// A partial file that has not grown for this long belongs to a process that died.
const ABANDONED: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFile {
    pub hash: String,
    pub size: u64,
}

impl Store {
    /// Streams `content` to disk. It gets its name only when it is whole, synced and accepted by `check`,
    /// which is given its size.
    pub fn save_file(
        &self,
        content: &mut dyn Read,
        check: impl FnOnce(u64) -> Result<()>,
    ) -> Result<StoredFile> {
        let folder = self.folder.join("uploads");
        let partial = folder.join("partial");
        make_private_folder(&partial)?;
        drop_abandoned(&partial);
        let writing = || format!("cannot write in {}", folder.display());
        let mut draft = tempfile::NamedTempFile::new_in(&partial).context(writing)?;
        let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, vec![0; CHUNK]);
        loop {
            let chunk = match content.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => &buffer[..length],
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => {
                    return Err(Error::invalid(format!("the upload broke off after {size} bytes: {error}")));
                }
            };
            hasher.update(chunk);
            draft.as_file_mut().write_all(chunk).context(writing)?;
            size += chunk.len() as u64;
        }
        check(size)?;
        let hash = hex::encode(hasher.finalize());
        draft.as_file().sync_all().context(writing)?;
        draft.persist(folder.join(&hash)).map_err(|failure| failure.error).context(writing)?;
        File::open(&folder)?.sync_all().context(writing)?;
        Ok(StoredFile { hash, size })
    }

    /// Whether the file is there, and its content still has that `hash`.
    pub(super) fn holds_file(&self, hash: &str) -> bool {
        let Ok(mut file) = self.open_file(hash) else { return false };
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; CHUNK]);
        while let Ok(length @ 1..) = file.read(&mut buffer) {
            hasher.update(&buffer[..length]);
        }
        hex::encode(hasher.finalize()) == hash
    }

    /// Opens an uploaded file. `hash` is an `ArtifactFile`'s location.
    pub fn open_file(&self, hash: &str) -> Result<File> {
        if hash.is_empty() || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid(format!("`{hash}` is not the hash of an uploaded file")));
        }
        let path = self.folder.join("uploads").join(hash);
        File::open(&path).context(|| format!("cannot open {}", path.display()))
    }
}

fn drop_abandoned(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > ABANDONED)) {
            _ = std::fs::remove_file(entry.path());
        }
    }
}
