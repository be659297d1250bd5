//! How SQLite makes writes safe: a write-ahead log (WAL) on a local disk, a rollback journal on a network one.
//!
//! WAL keeps its index in shared memory, which processes on different machines cannot share.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::BUSY_TIMEOUT;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disk {
    Local,
    Network,
}

/// Linux's numbers for file systems that other machines may share.
const NETWORK_TYPES: [u32; 16] = [
    0x0000_6969, // NFS
    0x0000_517b, // SMB
    0xff53_4d42, // CIFS
    0xfe53_4d42, // SMB2
    0x5346_414f, // OpenAFS
    0x6b41_4653, // kAFS
    0x00c3_6400, // Ceph
    0x7375_7245, // Coda
    0x0102_1997, // 9p
    0x0bd0_0bd0, // Lustre
    0x4750_4653, // GPFS
    0x1983_0326, // BeeGFS
    0x0116_1970, // GFS2
    0x7461_636f, // OCFS2
    0x786f_4256, // VirtualBox's shared folders
    0x6573_5546, // FUSE, which sshfs, GlusterFS and virtiofs all report
];
/// macOS and FreeBSD set this flag on every file system that is not a network one.
const MNT_LOCAL: u64 = 0x1000;

impl Disk {
    pub fn of(folder: &Path) -> Result<Self> {
        let found = rustix::fs::statfs(folder).map_err(std::io::Error::from)?;
        Ok(Self::from_statfs(cfg!(target_os = "linux"), found.f_type as u32, found.f_flags as u64))
    }

    fn from_statfs(is_linux: bool, file_system: u32, flags: u64) -> Self {
        let is_network = if is_linux { NETWORK_TYPES.contains(&file_system) } else { flags & MNT_LOCAL == 0 };
        if is_network { Self::Network } else { Self::Local }
    }
}

/// SQLite does not wait for other processes while it changes the journal mode, so they queue on this lock.
pub(super) fn lock_folder(store_file: &Path) -> Result<File> {
    let folder = File::open(store_file.parent().unwrap_or(store_file))?;
    folder.lock()?;
    Ok(folder)
}

/// For a new store only. A store that has left WAL never returns: its disk may be shared, yet look local here.
pub(super) fn enter_wal(connection: &Connection) -> Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            // Another process is reading the format's version, which takes a moment.
            Err(error) if is_busy(&error) && started.elapsed() < BUSY_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(5));
            }
            switched => return Ok(switched?),
        }
    }
}

/// Moves the log's writes into the database, and changes to a rollback journal. That is impossible while
/// another process has the store open in WAL mode: it is then left to a later call, and `doctor` warns.
pub(super) fn leave_wal(connection: &Connection) -> Result<()> {
    match connection.pragma_update(None, "journal_mode", "DELETE") {
        Err(error) if is_busy(&error) => Ok(()),
        switched => Ok(switched?),
    }
}

pub(super) fn is_wal(connection: &Connection) -> Result<bool> {
    Ok(connection.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0))? == "wal")
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_disk_is_known_by_its_type_on_linux_and_by_a_flag_on_macos() {
        let (nfs, ext4) = (0x6969, 0xef53);
        assert_eq!(Disk::from_statfs(true, nfs, 0x1000), Disk::Network);
        assert_eq!(Disk::from_statfs(true, ext4, 0), Disk::Local);
        assert_eq!(Disk::from_statfs(false, 2, 0x18), Disk::Network);
        assert_eq!(Disk::from_statfs(false, 26, 0x1018), Disk::Local);
    }
}
