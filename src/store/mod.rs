//! The SQLite store and uploaded files.

mod approvals;
mod artifacts;
mod carried_claims;
mod checkpoints;
mod checks;
mod columns;
mod commits;
mod context;
mod conversations;
mod database;
mod deliveries;
mod events;
mod files;
mod inbox;
mod integrity;
mod journal;
mod messages;
mod migrate;
mod missions;
mod moves;
mod notes;
mod objectives;
mod projects;
mod rationales;
mod retention;
mod search;
mod sessions;
mod tickets;
mod verdicts;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use approvals::{Approval, ApprovedFile, ApprovedLines, ApprovedRationale, ApprovedSpan, key_of_path};
pub use artifacts::{NewArtifact, Upload};
pub use columns::now;
pub use conversations::{ConversationRecord, Turn};
pub use deliveries::NewDelivery;
pub use events::NewEvent;
pub use files::StoredFile;
pub use journal::Disk;
pub use moves::Move;
pub use objectives::{NewObjective, ObjectiveRecord};
pub use projects::{Project, VersionControl, folder_id};
pub use retention::FinishedTicket;
pub use sessions::Session;
pub use tickets::NewTicket;

use crate::config::make_private_folder;
use crate::error::{Context, Error, Result};
use database::{Database, KEEP_LOG, log_size};

/// Writers queue behind each other for this long before one gives up.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

const SHORT_LOG: u64 = 512 << 10;

/// A data folder. It can be shared between threads, and opens its database on first use.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    database: Mutex<Option<Database>>,
    busy_timeout: Duration,
}

/// One transaction. The queries are its methods, a file per subject.
pub struct Db<'a>(&'a Connection);

impl Store {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), database: Mutex::new(None), busy_timeout: BUSY_TIMEOUT }
    }

    /// For a caller that must not wait long for another writer.
    pub fn with_timeout(self, busy_timeout: Duration) -> Self {
        Self { busy_timeout, ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join("ovr.sqlite")
    }

    /// Runs queries on one consistent view.
    pub fn read<T>(&self, queries: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, queries)
    }

    /// Stores all of it or none. It holds the one write lock, so slow work belongs before it.
    pub fn write<T>(&self, changes: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
        self.write_keeping(0, changes)
    }

    /// As `write`, and as durable, for small calls that come often. Folding the log into the database
    /// at exit takes two more syncs, so it is left to a later call while the log is short.
    pub fn write_often<T>(&self, changes: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
        self.write_keeping(SHORT_LOG, changes)
    }

    fn write_keeping<T>(&self, log_bytes: u64, changes: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
        // Taking the lock up front lets SQLite wait for it; upgrading a reader fails at once.
        self.transaction(TransactionBehavior::Immediate, |db| {
            let result = changes(db)?;
            db.0.set_db_config(KEEP_LOG, log_size(&self.file()) < log_bytes)?;
            Ok(result)
        })
    }

    pub fn uses_wal(&self) -> Result<bool> {
        self.read(|db| journal::is_wal(db.0))
    }

    /// A number that differs after any write, by this process or another. It reads no table.
    pub fn data_version(&self) -> Result<u64> {
        self.read(|db| {
            let by_others = db.row("PRAGMA data_version", [], |row| row.get::<_, u32>(0))?;
            Ok((u64::from(by_others.unwrap_or_default()) << 32).wrapping_add(db.0.total_changes()))
        })
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Db<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut slot = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let Database { connection, files } = match &mut *slot {
            Some(database) => database,
            None => slot.insert(self.connect().context(|| format!("cannot open {}", self.file().display()))?),
        };
        files.check_in_place()?;
        let transaction = connection.transaction_with_behavior(behavior)?;
        let result = work(&Db(&transaction))?;
        transaction.commit()?;
        // Waiting for the write lock may have taken a minute.
        files.check_in_place()?;
        Ok(result)
    }

    /// SQLite takes an empty file for a new database, but a store that has checkpoints or uploads was never empty.
    fn was_emptied(&self) -> bool {
        let is_empty = || self.file().metadata().is_ok_and(|file| file.len() == 0);
        let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
        let was_used = || {
            entries(self.folder.join("uploads")).any(|entry| entry.path().is_file())
                || entries(self.folder.join("checkpoints"))
                    .any(|vault| entries(vault.path().join("objects")).next().is_some())
        };
        // Another process may have filled both in the meantime.
        is_empty() && was_used() && is_empty()
    }

    fn connect(&self) -> Result<Database> {
        make_private_folder(&self.folder)?;
        if self.was_emptied() {
            return Err(damaged());
        }
        Database::open(&self.file(), Disk::of(&self.folder)?, self.busy_timeout)
    }
}

fn damaged() -> Error {
    Error::failed("the store is damaged")
        .hint("It was left as it is. Run `ovr doctor`, then restore a backup or move the data folder aside.")
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let (cause, hint) = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => {
                ("the disk is full", "Nothing was stored. Free some space and try again.")
            }
            Some(ErrorCode::SystemIoFailure) => (
                "the store's disk failed or is full",
                "Nothing was stored. Check its free space and try again.",
            ),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                ("the data folder is not writable", "Make it writable, or set OVR_HOME to a folder that is.")
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => return damaged(),
            Some(ErrorCode::DatabaseBusy) => {
                ("another process has held the store for too long", "Stop that process and try again.")
            }
            _ => return Self::failed(format!("the store failed: {error}")),
        };
        Self::failed(cause).hint(hint)
    }
}
