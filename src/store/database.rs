//! The open SQLite file.

use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::journal::{self, Disk};
use super::migrate;
use crate::error::{Error, Result};

/// While this is set, closing the connection does not move the log's writes into the database.
pub(super) const KEEP_LOG: DbConfig = DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;

#[derive(Debug)]
pub(super) struct Database {
    pub connection: Connection,
    pub files: OpenFiles,
}

/// The database and its log, each with the device and inode that its path had when it was opened.
#[derive(Debug)]
pub(super) struct OpenFiles(Vec<(PathBuf, Option<(u64, u64)>)>);

impl Database {
    /// Creates the file if there is none, and brings it to the current format.
    pub fn open(file: &Path, disk: Disk, busy_timeout: Duration) -> Result<Self> {
        if !file.exists() {
            // SQLite gives its side files the mode of this one.
            std::fs::OpenOptions::new().append(true).create(true).mode(0o600).open(file)?;
        }
        let mut files = vec![(file.to_owned(), inode(file))];
        let mut connection = Connection::open(file)?;
        connection.busy_timeout(busy_timeout)?;
        // The database may be damaged, so the log is not moved into it until a write has succeeded.
        // An empty log is kept too, which spares the next reader making it.
        connection.set_db_config(KEEP_LOG, true)?;
        // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
        connection.execute_batch("PRAGMA fullfsync = ON")?;
        if disk == Disk::Network {
            let _lock = journal::lock_folder(file)?;
            migrate::check_version(&connection)?;
            journal::leave_wal(&connection)?;
        }
        migrate::to_current(&mut connection, file, disk)?;
        // EXTRA is FULL, and also syncs the folder once a rollback journal is deleted.
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA;")?;
        // The system has the file cached already, and a short call takes longer to fill new memory than to read again.
        connection.execute_batch("PRAGMA cache_size = 64")?;
        if journal::is_wal(&connection)? {
            files.push((log_file(file), inode(&log_file(file))));
        }
        Ok(Self { connection, files: OpenFiles(files) })
    }
}

impl OpenFiles {
    /// Fails if a file was deleted or replaced. SQLite would go on writing to it, and every write would be lost.
    pub fn check_in_place(&self) -> Result<()> {
        let Some((path, _)) = self.0.iter().find(|(path, opened)| inode(path) != *opened) else {
            return Ok(());
        };
        Err(Error::failed(format!(
            "the store was deleted or replaced while ovr had it open: {}",
            path.display()
        ))
        .hint("Nothing more is stored. Put it back if you can, and start ovr again."))
    }
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

fn log_file(file: &Path) -> PathBuf {
    file.with_extension("sqlite-wal")
}

pub(super) fn log_size(file: &Path) -> u64 {
    log_file(file).metadata().map_or(0, |log| log.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(database: &Database, query: &str) -> i64 {
        database.connection.query_row(query, [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_new_store_on_a_network_disk_never_uses_wal_and_syncs_fully() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ovr.sqlite");
        for disk in [Disk::Network, Disk::Local] {
            let database = Database::open(&file, disk, Duration::ZERO).unwrap();
            assert!(!journal::is_wal(&database.connection).unwrap() && !log_file(&file).exists());
            assert_eq!(
                ["PRAGMA fullfsync", "PRAGMA synchronous"].map(|query| number(&database, query)),
                [1, 3]
            );
        }
    }

    #[test]
    fn a_wal_store_on_a_network_disk_leaves_wal_with_all_its_writes_once_nobody_has_it_open() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ovr.sqlite");
        let earlier = Database::open(&file, Disk::Local, Duration::ZERO).unwrap();
        earlier.connection.set_db_config(KEEP_LOG, true).unwrap();
        earlier.connection.execute_batch("CREATE TABLE t (a); INSERT INTO t VALUES (7)").unwrap();
        assert!(
            journal::is_wal(&Database::open(&file, Disk::Network, Duration::ZERO).unwrap().connection)
                .unwrap()
        );
        drop(earlier);
        assert!(log_size(&file) > 0);

        let database = Database::open(&file, Disk::Network, Duration::ZERO).unwrap();
        assert!(!journal::is_wal(&database.connection).unwrap() && !log_file(&file).exists());
        assert_eq!(number(&database, "SELECT a FROM t"), 7);
    }
}
