//! The real binary in a pseudo-terminal, read through an emulator.

use std::io::{Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios;

use super::{Sandbox, binary};

pub const SIZES: [(u16, u16); 3] = [(80, 24), (100, 30), (160, 48)];

pub const ENTER: &str = "\r";
/// Escape as kitty encodes it, so that the next key cannot turn it into Alt.
pub const ESC: &str = "\x1b[27u";
pub const DOWN: &str = "\x1b[B";

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const FRAME_START: &[u8] = b"\x1b[?2026h";
const FRAME_END: &[u8] = b"\x1b[?2026l";
const ASKS_ATTRIBUTES: &[u8] = b"\x1b[c";

pub struct Pty {
    child: Box<dyn Child + Send + Sync>,
    /// `None` after a hang-up.
    line: Option<Line>,
    emulator: vt100::Parser,
    /// Everything that the program has written so far.
    pub output: Vec<u8>,
    /// How much of `output` the emulator has had. It is never shown half a frame.
    fed: usize,
    /// Whether to answer the question about the terminal's attributes, as real terminals do.
    pub answers: bool,
    root: String,
}

struct Line {
    master: Box<dyn MasterPty + Send>,
    writer: Box<dyn Write + Send>,
    chunks: mpsc::Receiver<Vec<u8>>,
}

impl Sandbox {
    /// Runs `ovr` in a true-colour terminal of `(columns, rows)`.
    pub fn console(&self, args: &[&str], size: (u16, u16)) -> Pty {
        self.console_with(args, size, &[])
    }

    /// As `console`, with more environment variables.
    pub fn console_with(&self, args: &[&str], size: (u16, u16), variables: &[(&str, &str)]) -> Pty {
        let mut command = CommandBuilder::new(binary());
        command.args(args);
        Pty::spawn(self, command, size, variables)
    }

    /// Runs a bash script in a terminal. `$OVR` is the binary.
    pub fn script(&self, script: &str, size: (u16, u16)) -> Pty {
        let mut command = CommandBuilder::new("bash");
        command.args(["-c", script]);
        Pty::spawn(self, command, size, &[("OVR", binary().to_str().unwrap())])
    }
}

impl Pty {
    fn spawn(
        sandbox: &Sandbox,
        mut command: CommandBuilder,
        (cols, rows): (u16, u16),
        variables: &[(&str, &str)],
    ) -> Self {
        command.cwd(&sandbox.repo);
        command.env_clear();
        sandbox.environment().iter().for_each(|(name, value)| command.env(name, value));
        let terminal = [("TERM", "xterm-256color"), ("COLORTERM", "truecolor")];
        terminal.iter().chain(variables).for_each(|(name, value)| command.env(name, value));
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, chunks) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..length].to_vec()).is_ok()
            {}
        });
        let line = Some(Line { writer: pair.master.take_writer().unwrap(), master: pair.master, chunks });
        let (emulator, root) =
            (vt100::Parser::new(side(rows), side(cols), 0), sandbox.root.display().to_string());
        Self { child, line, emulator, output: Vec::new(), fed: 0, answers: true, root }
    }

    /// Types. Wait for the first screen before the first key, or the terminal echoes it.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.line.as_mut().unwrap().writer.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.keys(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Clicks on the first place where `text` shows.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let (column, row) = self.wait(text).find(text);
        self.keys(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1))
    }

    /// Waits until `text` is on the screen.
    #[track_caller]
    pub fn wait(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |pty| pty.text().contains(text))
    }

    #[track_caller]
    pub fn wait_gone(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("the end of {text}"), |pty| !pty.text().contains(text))
    }

    /// Waits until the program has written these bytes, whether or not they show.
    #[track_caller]
    pub fn wait_output(&mut self, bytes: &str) -> &mut Self {
        self.wait_until(bytes, |pty| memchr::memmem::find(&pty.output, bytes.as_bytes()).is_some())
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            if let Err(reason) = self.receive(deadline) {
                panic!("{reason} while waiting for {what:?}:\n{}", self.text());
            }
        }
        self
    }

    fn receive(&mut self, deadline: Instant) -> Result<(), RecvTimeoutError> {
        let line = self.line.as_mut().ok_or(RecvTimeoutError::Disconnected)?;
        let chunk = line.chunks.recv_timeout(deadline.saturating_duration_since(Instant::now()))?;
        if self.answers && memchr::memmem::find(&chunk, ASKS_ATTRIBUTES).is_some() {
            _ = line.writer.write_all(b"\x1b[?62;22c");
        }
        self.output.extend(chunk);
        let unfed = &self.output[self.fed..];
        let is_open = |start: &usize| memchr::memmem::find(&unfed[*start..], FRAME_END).is_none();
        let whole = memchr::memmem::rfind(unfed, FRAME_START).filter(is_open).unwrap_or(unfed.len());
        self.emulator.process(&unfed[..whole]);
        self.fed += whole;
        Ok(())
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    /// The screen as of the last wait, a line a row.
    pub fn text(&self) -> String {
        let rows: Vec<String> =
            self.screen().rows(0, u16::MAX).map(|row| row.trim_end().to_owned()).collect();
        rows.join("\n")
    }

    /// The column and row of the first `text`.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.text();
        let place = |(row, line): (usize, &str)| {
            Some((unicode_width::UnicodeWidthStr::width(&line[..line.find(text)?]) as u16, row as u16))
        };
        screen.lines().enumerate().find_map(place).unwrap_or_else(|| panic!("no {text:?} in:\n{screen}"))
    }

    /// The cell where `text` starts, for its colours.
    #[track_caller]
    pub fn cell(&self, text: &str) -> &vt100::Cell {
        let (column, row) = self.find(text);
        self.screen().cell(row, column).unwrap()
    }

    /// Compares the screen with `tests/ovr/snapshots/NAME_COLUMNSxROWS.snap`, without ids, times and the spinner.
    #[track_caller]
    pub fn snapshot(&self, name: &str) {
        let (rows, columns) = self.screen().size();
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path("../snapshots");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.add_filter(r"[A-Z][a-z]{2} \d\d \d\d:\d\d", "Mon DD hh:mm");
        settings.add_filter(r"\b[0-9a-f]{40}\b", "#".repeat(40));
        settings.add_filter(r"\b[0-9a-f]{8}\b", "#".repeat(8));
        settings.add_filter(r"  1m\b", " now");
        settings.add_filter(r" +[⠋⠙⠹⠸⠼⠴⠦⠧] .*", "");
        // The temporary folder's length differs between machines, and so does the padding after it.
        settings.add_filter(r"(?:<root>|…\S*/\.tmp\w+)(\S*) +", "<root>$1 ");
        let text = self.text().replace(&self.root, "<root>");
        settings.bind(|| insta::assert_snapshot!(format!("{name}_{columns}x{rows}"), text));
    }

    pub fn resize(&mut self, (cols, rows): (u16, u16)) -> &mut Self {
        self.emulator.screen_mut().set_size(side(rows), side(cols));
        self.line.as_ref().unwrap().master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Closes the terminal's end, as a dropped connection does.
    pub fn hang_up(&mut self) -> &mut Self {
        let Line { master, writer, chunks } = self.line.take().unwrap();
        drop(chunks);
        // Dropping the writer would type the end-of-file character, if there were one.
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY;
        let device = rustix::fs::open(master.tty_name().unwrap(), flags, rustix::fs::Mode::empty()).unwrap();
        let mut modes = termios::tcgetattr(&device).unwrap();
        modes.special_codes[termios::SpecialCodeIndex::VEOF] = 0;
        termios::tcsetattr(&device, termios::OptionalActions::Now, &modes).unwrap();
        // The reading thread holds the line open until it next hears something; a resize makes the console speak.
        let size = master.get_size().unwrap();
        master.resize(PtySize { cols: size.cols + 1, ..size }).unwrap();
        drop((master, writer));
        self
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn exit(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while self.receive(deadline).is_ok() {}
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.exit_code();
            }
            assert!(Instant::now() < deadline, "it did not exit:\n{}", self.text());
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Quits by Ctrl-C, which must succeed.
    #[track_caller]
    pub fn quit(&mut self) {
        assert_eq!(self.keys("\x03").exit(), 0, "{}", self.text());
    }
}

/// The emulator cannot be as small as a terminal can.
fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.max(2).try_into().unwrap()
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::KILL);
            _ = self.child.wait();
        }
    }
}
