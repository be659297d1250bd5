//! Waiting for the terminal. It uses `select`, because on macOS `poll` does not work on `/dev/tty`.

use std::os::fd::BorrowedFd;
use std::time::Instant;

use nix::sys::select::{FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};

/// Waits until one of `files` can be read, or until `deadline`, and says which can. `None` if a signal came first.
pub fn readable<const N: usize>(files: [BorrowedFd<'_>; N], deadline: Option<Instant>) -> Option<[bool; N]> {
    let mut set = FdSet::new();
    files.iter().for_each(|file| set.insert(*file));
    let time_left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let mut timeout = time_left.map(|left| TimeVal::microseconds(left.as_micros() as i64 + 1));
    select(None, &mut set, None, None, timeout.as_mut()).ok()?;
    Some(files.map(|file| set.contains(file)))
}

/// Waits until `file` can be written, or a signal comes.
pub fn writable(file: BorrowedFd<'_>) {
    let mut set = FdSet::new();
    set.insert(file);
    _ = select(None, None, &mut set, None, None);
}
