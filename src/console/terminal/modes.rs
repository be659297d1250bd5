//! Setting the terminal's modes for the console, and restoring them.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

use crate::error::{Context, Error, Result};

const ALTERNATE_SCREEN: &[u8] = b"\x1b[?1049h";
/// No cursor, no line wrap, and pastes that are marked as such.
const MODES_ON: &[u8] = b"\x1b[?25l\x1b[?7l\x1b[?2004h";
/// Undoes the two above, and any colour.
const MODES_OFF: &[u8] = b"\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h";
/// Buttons, drags and the wheel. Asking for every movement too would flood a slow link.
pub const MOUSE_ON: &[u8] = b"\x1b[?1000h\x1b[?1002h\x1b[?1006h";
pub const MOUSE_OFF: &[u8] = b"\x1b[?1006l\x1b[?1002l\x1b[?1000l";

pub struct Device {
    pub input: File,
    pub output: File,
    original: Termios,
    is_set_up: AtomicBool,
}

impl Device {
    /// The terminal on standard input or output. The other of the two may be redirected.
    pub fn open() -> Result<Arc<Self>> {
        let (stdin, stdout) = (io::stdin(), io::stdout());
        if !stdin.is_terminal() && !stdout.is_terminal() {
            return Err(Error::invalid("the console needs a terminal").hint(
                "Over SSH, use `ssh -t`. In a script, use `ovr tickets`, `ovr show` or `ovr coverage`.",
            ));
        }
        if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
            return Err(Error::invalid("the console needs a terminal that can draw, and TERM is `dumb`")
                .hint(
                    "Set TERM to your terminal's type, or use `ovr tickets`, `ovr show` or `ovr coverage`.",
                ));
        }
        let file = |stream: &dyn AsFd| match stream.as_fd() {
            stream if stream.is_terminal() => stream.try_clone_to_owned().map(File::from),
            _ => File::options().read(true).write(true).open("/dev/tty"),
        };
        let open = || -> io::Result<Self> {
            let input = file(&stdin)?;
            Ok(Self { original: tcgetattr(&input)?, input, output: file(&stdout)?, is_set_up: false.into() })
        };
        let device = Arc::new(open().context(|| "cannot open the terminal")?);
        restore_on_panic(Arc::downgrade(&device));
        Ok(device)
    }

    pub fn set_up(&self, mouse: bool) -> io::Result<()> {
        let mut raw = self.original.clone();
        raw.make_raw();
        tcsetattr(&self.input, OptionalActions::Now, &raw)?;
        let screen = if self.is_set_up.swap(true, Ordering::SeqCst) { b"" } else { ALTERNATE_SCREEN };
        (&self.output).write_all(&[screen, MODES_ON, if mouse { MOUSE_ON } else { b"" }].concat())
    }

    /// Failures are ignored: they mean that the terminal is gone.
    pub fn restore(&self) {
        if self.is_set_up.swap(false, Ordering::SeqCst) {
            _ = (&self.output).write_all(&[MOUSE_OFF, MODES_OFF].concat());
            _ = tcsetattr(&self.input, OptionalActions::Now, &self.original);
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.restore();
    }
}

/// A panic on this thread restores the terminal before it is reported. One on another thread
/// prints nothing over the screen: its job reports it in the status line.
fn restore_on_panic(device: Weak<Device>) {
    let ui_thread = std::thread::current().id();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match device.upgrade() {
        Some(_) if std::thread::current().id() != ui_thread => {}
        Some(device) => {
            device.restore();
            report(panic);
        }
        None => report(panic),
    }));
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// Runs itself again in a pseudo-terminal, and panics there.
    #[test]
    fn only_a_panic_of_the_ui_thread_is_printed_and_on_a_restored_terminal() {
        if std::env::var_os("OVR_TEST_IN_PTY").is_some() {
            let device = Device::open().unwrap();
            device.set_up(true).unwrap();
            std::thread::spawn(|| panic!("in a worker")).join().unwrap_err();
            (&device.output).write_all(b"still drawing").unwrap();
            panic!("in the loop");
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let before = pty.master.get_termios();
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "only_a_panic_of_the_ui_thread"]);
        [("OVR_TEST_IN_PTY", "1"), ("TERM", "xterm")]
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut output = String::new();
        pty.master.try_clone_reader().unwrap().read_to_string(&mut output).unwrap();
        assert!(!child.wait().unwrap().success());
        let (on_screen, afterwards) = output.split_once("\x1b[?1049l").unwrap();
        assert!(on_screen.contains("still drawing") && afterwards.contains("in the loop"), "{output:?}");
        assert!(!output.contains("in a worker"), "{output:?}");
        assert_eq!(pty.master.get_termios(), before);
    }
}
