//! The `View` trait of screens and tabs, and the services that the frame gives them.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use termina::event::{MouseButton, MouseEvent, MouseEventKind};

use super::check_runs::CheckRuns;
use super::highlight::Highlighter;
use super::jobs::{Jobs, Runner};
use super::keys::{Action, Context, Key, Keymap};
use super::theme::Theme;
use crate::config::Notify;
use crate::error::Error;
use crate::history::Scope;
use crate::model::{Ticket, TicketDetail, TicketId, Verdict};
use crate::review::{Overlaps, Resume, Reviewer};

/// Each turn of the loop gives a view its input, calls `update`, and then `draw` if it is showing.
/// None of these may wait for git, the store or the network.
pub trait View {
    /// The groups of keys that apply now; the first that binds a key wins. The frame adds
    /// `Ticket` and `Global`, unless one of these is modal.
    fn contexts(&self) -> &'static [Context];

    /// What the footer offers now, most useful first. The frame adds help.
    fn hints(&self) -> Vec<Hint>;

    /// While true, keys are queued, so that typing ahead works. Keys that quit or go back are not.
    fn is_loading(&self) -> bool {
        false
    }

    /// Returns false to leave the action to the frame, as `Back` with nothing to clear.
    fn act(&mut self, action: Action, cx: &mut Cx) -> bool;

    /// A key that no active context binds, pasted text, or the mouse.
    fn input(&mut self, _input: &Input, _cx: &mut Cx) {}

    /// Takes in the answers of its jobs. It is called whether or not the view is showing.
    fn update(&mut self, _cx: &mut Cx) {}

    /// `area` lies within `buffer`, is blank, and may be empty.
    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx);

    /// Facts for the right of the header, such as `3 of 9 read`. The first is dropped first.
    fn headline(&self, _theme: &Theme) -> Vec<Span<'static>> {
        Vec::new()
    }

    /// The open ticket was loaded again, and differs.
    fn ticket_changed(&mut self, _ticket: &Arc<TicketDetail>, _cx: &mut Cx) {}

    /// The view is closing, perhaps because the terminal is gone. Writes queued here still run.
    fn leave(&mut self, _cx: &mut Cx) {}
}

/// An action in the footer, and its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint(pub Action, pub &'static str);

impl From<Action> for Hint {
    fn from(action: Action) -> Self {
        Self(action, action.entry().hint)
    }
}

/// Hints with the default labels from the action table.
pub fn hints(actions: &[Action]) -> Vec<Hint> {
    actions.iter().copied().map(Hint::from).collect()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    /// Only a text box takes it.
    Paste(String),
    /// In screen coordinates.
    Mouse(MouseEvent),
}

impl Input {
    /// Where the left button went down.
    pub fn click(&self) -> Option<Position> {
        match self {
            Self::Mouse(MouseEvent {
                kind: MouseEventKind::Down(MouseButton::Left), column, row, ..
            }) => Some(Position::new(*column, *row)),
            _ => None,
        }
    }

    /// Where the wheel turned, and by how many rows; down is positive.
    pub fn wheel(&self) -> Option<(Position, isize)> {
        let Self::Mouse(mouse) = self else { return None };
        let rows = match mouse.kind {
            MouseEventKind::ScrollDown => 3,
            MouseEventKind::ScrollUp => -3,
            _ => return None,
        };
        Some((Position::new(mouse.column, mouse.row), rows))
    }
}

/// What a view asks the frame to do once the view's method has returned.
#[derive(Debug)]
pub enum Request {
    /// Text for the status line, until the next key.
    Say(String),
    /// An error for the status line. It ends nothing.
    ShowError(Error),
    /// Puts text on the clipboard, by OSC 52.
    Copy(String),
    /// Hands the terminal to `$VISUAL` or `$EDITOR`. `update` follows when it returns.
    Edit { path: PathBuf, line: Option<usize> },
    /// Hands the terminal to an agent, until it exits.
    Resume(Resume),
    /// Hands the terminal to `ovr commit`, whose hooks and signing may ask for something.
    Commit(Box<Ticket>),
    /// Gets the attention of a user who is looking elsewhere.
    Notify(Notify, String),
    /// Lines for standard output once the screen is restored. They replace any earlier ones.
    PrintOnExit(String),
    /// Opens a ticket, by UUID or short id.
    OpenTicket(TicketId),
    /// Shows these changes on the Review tab.
    ShowChanges(Scope),
    /// A verdict on the open ticket was stored: the frame offers undo and opens the next ticket.
    VerdictGiven(Box<Verdict>),
    /// Loads the inbox and the open ticket again.
    Reload,
    /// Closes the console, and the command fails with this error.
    Fail(Error),
}

/// What every view is handed.
pub struct Cx {
    pub reviewer: Reviewer,
    pub theme: Arc<Theme>,
    pub keys: Keymap,
    pub runner: Runner,
    pub highlighter: Highlighter,
    pub checks: CheckRuns,
    pub overlaps: Arc<Overlaps>,
    pub(super) requests: Vec<Request>,
    /// The view has changed. It must be drawn, to learn its size, before it gets the next queued key.
    pub(super) needs_layout: bool,
}

impl Cx {
    pub fn new(reviewer: Reviewer, theme: Theme, keys: Keymap, runner: Runner, checks: CheckRuns) -> Self {
        let waker = runner.clone();
        let highlighter = Highlighter::start(move || waker.wake());
        Self {
            reviewer,
            theme: Arc::new(theme),
            keys,
            runner,
            highlighter,
            checks,
            overlaps: Arc::default(),
            requests: Vec::new(),
            needs_layout: true,
        }
    }

    pub fn jobs<M: Send + 'static>(&self) -> Jobs<M> {
        Jobs::new(&self.runner)
    }

    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.request(Request::Say(text.into()));
    }

    /// Says "`fact` Press KEY `purpose`.", with the user's key for `action`.
    pub fn say_press(&mut self, fact: &str, action: Action, purpose: &str) {
        self.say(format!("{fact} Press {} {purpose}.", self.keys.name(action)));
    }

    pub fn show_error(&mut self, error: Error) {
        self.request(Request::ShowError(error));
    }

    /// Copies `text`, and says that `what` was copied.
    pub fn copy(&mut self, what: &str, text: &str) {
        self.request(Request::Copy(text.into()));
        self.say(format!("Copied {what}."));
    }
}
