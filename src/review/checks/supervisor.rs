//! The process between `ovr` and a check's shell, which is `ovr` itself with a special first argument.
//!
//! It starts a new session, so the check cannot open the terminal. It ends the check's process group when its
//! standard input closes, and that happens however `ovr` ends, even by SIGKILL.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, setsid, test_kill_process_group};

pub(super) const ARGUMENT: &str = "--supervise-check";
/// How long a process has to clean up, between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);

/// Becomes the supervisor, if this process was started as one.
pub fn supervise_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let command = arguments.next().filter(|first| first == ARGUMENT).and(arguments.next())?;
    Some(match supervise(&command) {
        Ok(status) => ExitCode::from(shell_code(status) as u8),
        Err(error) => {
            eprintln!("ovr cannot start /bin/sh: {error}");
            ExitCode::from(126)
        }
    })
}

/// The exit code, or 128 and the number of the signal.
pub(super) fn shell_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

fn supervise(command: &OsStr) -> io::Result<ExitStatus> {
    setsid()?;
    let mut shell =
        Command::new("/bin/sh").arg("-c").arg(command).stdin(Stdio::null()).process_group(0).spawn()?;
    let group = Pid::from_child(&shell);
    std::thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        end_group(group);
    });
    let status = shell.wait();
    // What the shell left running could change the folder after it was compared.
    end_group(group);
    status
}

fn end_group(group: Pid) {
    let deadline = Instant::now() + GRACE;
    _ = kill_process_group(group, Signal::TERM);
    while test_kill_process_group(group).is_ok() {
        if Instant::now() >= deadline {
            _ = kill_process_group(group, Signal::KILL);
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
