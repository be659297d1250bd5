//! Looks for damage without changing anything.

use std::collections::BTreeSet;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Store, migrate};
use crate::error::{Error, Result};
use crate::model::TicketId;

impl Store {
    /// Reads every page. It does not migrate a store of an older format.
    pub fn check(&self) -> Result<()> {
        let damaged = |what: String| {
            Error::failed(format!("{} is damaged: {what}", self.file().display())).hint(
                "Restore a backup, or move the data folder aside to start afresh. `sqlite3 FILE .recover` may save most of it.",
            )
        };
        if self.was_emptied() {
            return Err(damaged("it is empty, though there are checkpoints or uploads beside it".into()));
        }
        // Opened for writing, because a read-only connection leaves its `-wal` and `-shm` files behind.
        let connection = Connection::open_with_flags(self.file(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(super::BUSY_TIMEOUT)?;
        match connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0)) {
            Ok(answer) if answer == "ok" => {}
            Ok(answer) => return Err(damaged(answer.lines().last().unwrap_or_default().to_owned())),
            Err(error)
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                ) =>
            {
                return Err(damaged(error.to_string()));
            }
            Err(error) => return Err(error.into()),
        }
        migrate::check_version(&connection)?;
        match connection.prepare("PRAGMA foreign_key_check")?.query([])?.next()? {
            Some(row) => {
                Err(damaged(format!("a row of `{}` names one that is missing", row.get::<_, String>(0)?)))
            }
            None => Ok(()),
        }
    }

    /// The tickets with an uploaded file that is gone or is no longer what was uploaded.
    pub fn tickets_with_damaged_uploads(&self) -> Result<BTreeSet<TicketId>> {
        let sql = "SELECT ticket_id, file_hash FROM artifacts WHERE file_hash IS NOT NULL";
        let uploads: Vec<(TicketId, String)> =
            self.read(|db| db.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?;
        Ok(uploads.into_iter().filter(|(_, hash)| !self.holds_file(hash)).map(|(ticket, _)| ticket).collect())
    }
}
