//! Object folders, read through libgit2.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use git2::{ObjectFormat, ObjectType, Odb, Oid};

/// libgit2 keeps up to 16 MiB of delta bases for each open pack, and has no setting for less.
/// A review reads each file once, so the packs are closed again after this many bytes.
const BYTES_PER_OPENING: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Database {
    folders: Mutex<Vec<PathBuf>>,
    sha256: bool,
    /// With the bytes that were read through it.
    opened: Mutex<Option<(Arc<Odb<'static>>, usize)>>,
}

impl Database {
    pub fn new(folders: Vec<PathBuf>, format: Option<ObjectFormat>) -> Self {
        // zlib's checksum already catches damage, and hashing each object again doubles the cost of reading.
        git2::opts::strict_hash_verification(false);
        Self {
            folders: folders.into(),
            sha256: format == Some(ObjectFormat::Sha256),
            opened: Mutex::default(),
        }
    }

    pub fn add_folder(&self, folder: PathBuf) {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        *self.opened.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn format(&self) -> ObjectFormat {
        if self.sha256 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 }
    }

    /// `None` if it is not there, or libgit2 cannot read it.
    pub fn read(&self, id: Oid, kind: ObjectType) -> Option<Vec<u8>> {
        let opened = || self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let database = match &mut *opened() {
            Some((database, _)) => database.clone(),
            closed => closed.insert((Arc::new(self.open()?), 0)).0.clone(),
        };
        let bytes = database.read(id).ok().filter(|object| object.kind() == kind)?.data().to_vec();
        opened().take_if(|(_, read)| {
            *read += bytes.len();
            *read > BYTES_PER_OPENING
        });
        Some(bytes)
    }

    fn open(&self) -> Option<Odb<'static>> {
        let database = Odb::new_ext(self.format()).ok()?;
        let folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        folders
            .iter()
            .filter_map(|folder| folder.to_str())
            .for_each(|folder| _ = database.add_disk_alternate(folder));
        Some(database)
    }
}
