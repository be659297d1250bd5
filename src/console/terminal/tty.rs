//! The real terminal: the one place where the console waits, reads and writes.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use rustix::process::{Pid, Signal, kill_current_process_group, kill_process};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use termina::escape::osc::{Osc, Selection};

use super::decode::{Decoded, Decoder};
use super::interface::Terminal;
use super::modes::{Device, MOUSE_OFF, MOUSE_ON};
use super::select;
use super::signals::Signals;
use crate::config::{Notify, is_in_tmux};
use crate::console::paint::Painter;
use crate::error::{Error, Result};
use crate::text;

/// Asks for the background colour, then for the device attributes. Every terminal answers the second,
/// so that reply means that no other will come.
const QUERIES: &[u8] = b"\x1b]11;?\x1b\\\x1b[c";
/// For this long after asking, the console waits for the replies before it lets a shell or an editor read them.
const REPLY_TIME: Duration = Duration::from_millis(700);
/// Only a broken terminal reports more rows or columns, and drawing them would fill the memory.
const LARGEST_SIDE: u16 = 1500;

pub struct Tty {
    device: Arc<Device>,
    signals: Signals,
    decoder: Decoder,
    painter: Painter,
    mouse: bool,
    last_read: Instant,
    reply_deadline: Option<Instant>,
    close_reason: Option<&'static str>,
}

impl Tty {
    pub fn open(mouse: bool) -> Result<Self> {
        let device = Device::open()?;
        let signals = Signals::listen()?;
        device.set_up(mouse)?;
        let term = std::env::var("TERM").unwrap_or_default();
        let painter = Painter::new(!term.starts_with("screen") || is_in_tmux());
        let (decoder, last_read) = (Decoder::default(), Instant::now());
        let mut terminal = Self {
            device,
            signals,
            decoder,
            painter,
            mouse,
            last_read,
            reply_deadline: None,
            close_reason: None,
        };
        if term != "linux" && !term.starts_with("vt") {
            terminal.send(QUERIES);
            terminal.reply_deadline = Some(last_read + REPLY_TIME);
        }
        Ok(terminal)
    }

    fn read(&mut self, deadline: Option<Instant>) -> Vec<Decoded> {
        let expects_reply = self.reply_deadline.is_some_and(|due| self.last_read < due);
        let flush_at = self.decoder.timeout(expects_reply).map(|timeout| self.last_read + timeout);
        let files = [self.device.input.as_fd(), self.signals.wake_reader.as_fd()];
        let ready = select::readable(files, deadline.into_iter().chain(flush_at).min());
        let [typed, woken] = ready.unwrap_or_default();
        if woken {
            self.signals.clear_wakes();
        }
        if !typed {
            let is_late = ready.is_some() && flush_at.is_some_and(|time| time <= Instant::now());
            return if is_late { self.decoder.flush() } else { Vec::new() };
        }
        let mut bytes = [0; 4096];
        self.last_read = Instant::now();
        let decoded = match (&self.device.input).read(&mut bytes) {
            Ok(length @ 1..) => self.decoder.feed(&bytes[..length]),
            Err(error) if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) => {
                Vec::new()
            }
            _ => {
                self.close_reason = Some("the terminal is gone");
                Vec::new()
            }
        };
        self.reply_deadline.take_if(|_| decoded.contains(&Decoded::Attributes));
        decoded
    }

    fn wait_for_program(&mut self, mut program: Child) -> io::Result<()> {
        loop {
            if let Some(status) = program.try_wait()? {
                return if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) };
            }
            std::thread::sleep(Duration::from_millis(25));
            let is_gone = !rustix::termios::isatty(&self.device.input);
            if is_gone || self.signals.take(&[SIGTERM, SIGHUP]) {
                self.close_reason = Some("the console was closed while another program had the terminal");
                // On SIGHUP, editors save a recovery file.
                return Ok(kill_process(Pid::from_child(&program), Signal::HUP)?);
            }
        }
    }

    fn send(&mut self, bytes: &[u8]) {
        let mut rest = bytes;
        while !rest.is_empty() && self.close_reason.is_none() {
            match (&self.device.output).write(rest) {
                Ok(length @ 1..) => rest = &rest[length..],
                // Another program can leave the terminal non-blocking.
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) =>
                {
                    select::writable(self.device.output.as_fd());
                }
                _ => self.close_reason = Some("the terminal is gone"),
            }
        }
    }

    fn restore(&mut self) {
        while let Some(due) =
            self.reply_deadline.filter(|due| self.close_reason.is_none() && Instant::now() < *due)
        {
            self.read(Some(due));
        }
        self.device.restore();
    }

    fn resume(&mut self) {
        self.signals.take(&[SIGCONT]);
        if self.close_reason.is_none() && self.device.set_up(self.mouse).is_err() {
            self.close_reason = Some("the terminal is gone");
        }
        self.painter.invalidate();
    }
}

impl Terminal for Tty {
    fn waker(&self) -> impl Fn() + Send + Sync + 'static {
        self.signals.waker()
    }

    fn wait(&mut self, deadline: Option<Instant>) -> Result<Vec<Decoded>> {
        let decoded = if self.close_reason.is_none() { self.read(deadline) } else { Vec::new() };
        if self.signals.take(&[SIGTERM, SIGHUP, SIGINT, SIGQUIT]) {
            self.close_reason = Some("a signal closed the console");
        }
        if let Some(cause) = self.close_reason.filter(|_| decoded.is_empty()) {
            return Err(Error::failed(cause));
        }
        if self.signals.take(&[SIGCONT]) {
            self.resume();
        }
        if self.signals.take(&[SIGWINCH]) {
            self.painter.invalidate();
        }
        Ok(decoded)
    }

    fn area(&self) -> Rect {
        match rustix::termios::tcgetwinsize(&self.device.output) {
            Ok(size) if size.ws_col > 0 || size.ws_row > 0 => {
                Rect::new(0, 0, size.ws_col.min(LARGEST_SIDE), size.ws_row.min(LARGEST_SIDE))
            }
            // A serial line, or a pseudo-terminal that nobody gave a size.
            _ => Rect::new(0, 0, 80, 24),
        }
    }

    fn show(&mut self, frame: &Buffer) {
        let bytes = self.painter.paint(frame);
        self.send(&bytes);
    }

    fn repaint(&mut self) {
        self.painter.invalidate();
    }

    fn toggle_mouse(&mut self) -> bool {
        self.mouse = !self.mouse;
        self.send(if self.mouse { MOUSE_ON } else { MOUSE_OFF });
        self.mouse
    }

    fn is_in_tmux(&self) -> bool {
        crate::console::tmux::is_inside()
    }

    fn copy(&mut self, text: &str) {
        self.send(Osc::SetSelection(Selection::CLIPBOARD, text).to_string().as_bytes());
    }

    fn suspend(&mut self) {
        self.restore();
        // With no shell to continue it, the system ignores this.
        _ = kill_current_process_group(Signal::TSTP);
        self.resume();
    }

    fn notify(&mut self, how: Notify, text: &str) {
        let notification = format!("\x1b]9;ovr: {}\x07", text::cut(&text::safe(text), 200));
        match how {
            Notify::Off => {}
            Notify::Bell => self.send(b"\x07"),
            // tmux passes on what is wrapped like this, with each Escape doubled.
            Notify::Terminal if is_in_tmux() => {
                self.send(format!("\x1bPtmux;\x1b{notification}\x1b\\").as_bytes())
            }
            Notify::Terminal => self.send(notification.as_bytes()),
        }
    }

    fn run(&mut self, mut command: Command) -> io::Result<()> {
        command.stdin(self.device.input.try_clone()?).stdout(self.device.output.try_clone()?);
        self.restore();
        let outcome = command.spawn().and_then(|child| self.wait_for_program(child));
        // Ctrl-C and Ctrl-\ were meant for the program.
        self.signals.take(&[SIGINT, SIGQUIT]);
        self.resume();
        outcome
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.restore();
        }
        self.signals.stop_catching();
    }
}
