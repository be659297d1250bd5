//! A running check, as `ovr` sees it: one stream of output, and a way to stop it.

use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::supervisor::{ARGUMENT, shell_code};
use crate::config::own_program;

pub(super) const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// A daemon that left the process group may write for ever, so only a pipe's worth is read after the check's end.
const READS_AFTER_END: usize = 16;

/// Dropping it stops the check, and waits for that.
pub(super) struct Process {
    supervisor: Child,
    /// Standard output and standard error, in the order in which they were written.
    pipe: PipeReader,
    buffer: Vec<u8>,
    reads_after_end: usize,
}

impl Process {
    pub fn start(command: &str, folder: &Path) -> io::Result<Self> {
        let (pipe, writer) = io::pipe()?;
        let supervisor = own_program()?
            .args([ARGUMENT, command])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        Ok(Self { supervisor, pipe, buffer: vec![0; 64 << 10], reads_after_end: 0 })
    }

    pub fn stop(&mut self) {
        self.supervisor.stdin = None;
    }

    /// What it has written, which after `LONGEST_WAIT` may be nothing. `None` at its end.
    pub fn read(&mut self) -> io::Result<Option<&[u8]>> {
        let has_ended = self.supervisor.try_wait()?.is_some();
        self.reads_after_end += usize::from(has_ended);
        let timeout = Timespec::try_from(LONGEST_WAIT).unwrap_or_default();
        let mut watched = [PollFd::new(&self.pipe, PollFlags::IN)];
        if rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))? == 0 {
            return Ok((!has_ended).then_some(&[]));
        }
        let length = self.pipe.read(&mut self.buffer)?;
        Ok((length > 0 && self.reads_after_end <= READS_AFTER_END).then(|| &self.buffer[..length]))
    }

    /// `None` if it was stopped, since a runner may exit with 0 when it is told to end.
    pub fn exit_code(&mut self) -> io::Result<Option<i32>> {
        let was_stopped = self.supervisor.stdin.is_none();
        let status = self.supervisor.wait()?;
        Ok((!was_stopped).then(|| shell_code(status)))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the supervisor's standard input first.
        _ = self.supervisor.wait();
    }
}
