//! Writing objects into a vault, so that they are on the disk before the store points at them.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use git2::{ObjectFormat, ObjectType, Odb, Oid};

use crate::error::Result;

/// Concurrent syncs share the file system's flushes, so many threads are faster even on few cores.
const SYNCING_THREADS: usize = 16;

pub(super) struct LooseWriter<'a> {
    database: Odb<'a>,
    folder: PathBuf,
    format: ObjectFormat,
    written: Mutex<Vec<PathBuf>>,
}

impl<'a> LooseWriter<'a> {
    /// `database` is the one of the object `folder`.
    pub fn new(database: Odb<'a>, folder: PathBuf, format: ObjectFormat) -> Self {
        Self { database, folder, format, written: Mutex::default() }
    }

    fn file(&self, id: Oid) -> PathBuf {
        let name = id.to_string();
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// A power cut before the sync can leave an empty file. It is removed, so that the object is written again.
    pub fn has(&self, id: Oid) -> bool {
        let file = self.file(id);
        file.metadata().is_ok_and(|found| found.len() > 0 || std::fs::remove_file(&file).is_err())
    }

    pub fn write(&self, kind: ObjectType, bytes: &[u8]) -> Result<Oid> {
        let id = Oid::hash_object_ext(kind, bytes, self.format)?;
        if !self.has(id) {
            self.database.write(kind, bytes)?;
            self.written.lock().unwrap_or_else(PoisonError::into_inner).push(self.file(id));
        }
        Ok(id)
    }

    /// As `write` for a file of any size, which is never in memory as a whole.
    pub fn write_file(&self, file: &Path) -> Result<Oid> {
        let id = Oid::hash_file_ext(ObjectType::Blob, file, self.format)?;
        if self.has(id) {
            return Ok(id);
        }
        let mut file = File::open(file)?;
        let mut blob = self.database.writer(file.metadata()?.len() as usize, ObjectType::Blob)?;
        std::io::copy(&mut file, &mut blob)?;
        let id = blob.finalize()?;
        self.written.lock().unwrap_or_else(PoisonError::into_inner).push(self.file(id));
        Ok(id)
    }

    /// Syncs all that was written, and the folders that name it.
    pub fn finish(self) -> Result<()> {
        let files = self.written.into_inner().unwrap_or_else(PoisonError::into_inner);
        let paths: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().take(3)).collect();
        let paths = Vec::from_iter(paths);
        crate::parallel::map(paths.len(), SYNCING_THREADS.min(paths.len() / 2), |index| {
            match File::open(paths[index]) {
                Ok(file) => Ok(file.sync_all()?),
                // libgit2 knows the empty tree without a file.
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
                Err(error) => Err(error.into()),
            }
        })?;
        Ok(())
    }
}
