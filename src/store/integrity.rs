//! Looks for damage without changing anything.

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Store, migrate};
use crate::error::{Error, Result};

impl Store {
    /// Reads every page. A store of an older format is left at it.
    pub fn check(&self) -> Result<()> {
        let damaged = |what: String| {
            Error::failed(format!("{} is damaged: {what}", self.file().display())).hint(
                "Restore a backup, or move the data folder aside to start afresh. `sqlite3 FILE .recover` may save most of it.",
            )
        };
        // Read-only, SQLite would leave its side files behind.
        let connection = Connection::open_with_flags(self.file(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(super::PATIENCE)?;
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
}
