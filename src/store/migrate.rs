//! The store's format versions. `user_version` is the number of migrations applied.

use std::path::Path;

use rusqlite::Connection;

use super::journal::{self, Disk};
use crate::error::{Error, Result};

/// A released migration never changes: add the next one, and a folder in its format to `tests/fixtures`.
const MIGRATIONS: &[&str] = &[include_str!("migrations/001.sql"), include_str!("migrations/002.sql")];

pub(super) fn to_current(connection: &mut Connection, file: &Path, disk: Disk) -> Result<()> {
    apply(connection, file, disk, MIGRATIONS)
}

/// Fails on a format that is newer than this `ovr`.
pub(super) fn check_version(connection: &Connection) -> Result<()> {
    version(connection, MIGRATIONS.len()).map(drop)
}

fn apply(connection: &mut Connection, file: &Path, disk: Disk, migrations: &[&str]) -> Result<()> {
    if version(connection, migrations.len())? == migrations.len() {
        return Ok(());
    }
    let _lock = journal::lock_folder(file)?;
    let found = version(connection, migrations.len())?;
    if found == migrations.len() {
        return Ok(());
    }
    if found == 0 && connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
        return Err(super::damaged());
    }
    if found > 0 {
        back_up(connection, &file.with_extension(format!("sqlite.v{found}.backup")))?;
    } else if disk == Disk::Local {
        journal::enter_wal(connection)?;
    }
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    for migration in &migrations[found..] {
        transaction.execute_batch(migration)?;
    }
    transaction.execute_batch(&format!("PRAGMA user_version = {}", migrations.len()))?;
    Ok(transaction.commit()?)
}

fn version(connection: &Connection, known: usize) -> Result<usize> {
    let found = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if found > known {
        return Err(Error::failed(format!(
            "the store has format {found}, newer than format {known}, which this ovr knows"
        ))
        .hint("It was left as it is. Upgrade ovr to open it."));
    }
    Ok(found)
}

fn back_up(connection: &Connection, backup: &Path) -> Result<()> {
    let draft = tempfile::NamedTempFile::new_in(backup.parent().unwrap_or(backup))?;
    connection.execute("VACUUM INTO ?1", [draft.path().to_string_lossy()])?;
    draft.persist(backup).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE t (a); INSERT INTO t VALUES (7);";

    fn opened() -> (tempfile::TempDir, std::path::PathBuf, Connection) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ovr.sqlite");
        let mut connection = Connection::open(&file).unwrap();
        apply(&mut connection, &file, Disk::Local, &[FIRST]).unwrap();
        (folder, file, connection)
    }

    fn value(connection: &Connection) -> i64 {
        connection.query_row("SELECT a FROM t", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_backs_the_store_up_first() {
        let (folder, file, mut connection) = opened();
        apply(&mut connection, &file, Disk::Local, &[FIRST, "UPDATE t SET a = 8"]).unwrap();
        assert_eq!(value(&connection), 8);
        assert_eq!(value(&Connection::open(folder.path().join("ovr.sqlite.v1.backup")).unwrap()), 7);
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let (_folder, file, mut connection) = opened();
        assert!(
            apply(&mut connection, &file, Disk::Local, &[FIRST, "UPDATE t SET a = 8; nonsense"]).is_err()
        );
        assert_eq!((value(&connection), version(&connection, 2).unwrap()), (7, 1));
    }

    #[test]
    fn a_newer_format_is_refused() {
        let (_folder, file, mut connection) = opened();
        assert!(
            apply(&mut connection, &file, Disk::Local, &[])
                .unwrap_err()
                .cause
                .contains("format 1, newer than format 0")
        );
    }
}
