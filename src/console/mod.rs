//! The terminal console: one event loop, and screens that each own their state.

mod brief;
mod check_runs;
mod check_status;
mod choices;
mod commits_pane;
mod conversation;
mod diff_screen;
mod drafts;
mod event_loop;
mod features;
mod frame;
mod handovers;
mod help;
pub mod highlight;
mod inbox;
mod jobs;
mod keys;
mod navigator;
mod notifier;
mod paint;
mod prompt;
mod purpose;
pub mod review;
mod status;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod ticket;
mod ticket_editor;
mod tmux;
mod view;
mod widgets;
mod work_states;
mod workflow;

use std::io::Write;

pub use features::{Feature, check_settings, features};
pub use review::{Compare, DiffStart};

use crate::config::{Config, Folders};
use crate::error::Result;
use crate::review::Reviewer;
use crate::text;
use check_runs::CheckRuns;
use diff_screen::DiffScreen;
use event_loop::EventLoop;
use frame::{Frame, Screen};
use jobs::Runner;
use keys::Keymap;
use navigator::{Navigator, open_early};
use terminal::{Terminal, Tty};
use theme::ThemeChoice;
use view::Cx;

/// The screen that the console opens on.
pub enum Start {
    Inbox,
    /// By UUID or short id. If there is no such ticket, `run` fails.
    Ticket(String),
    Diff(DiffStart),
}

/// Runs the console until the user closes it. A signal or a hang-up closes it with an error.
pub fn run(reviewer: Reviewer, config: &Config, folders: &Folders, start: Start) -> Result<()> {
    let printed = run_on(|| Tty::open(config.mouse.unwrap_or(true)), reviewer, config, folders, start)?;
    if let Some(lines) = printed.filter(|text| !text.is_empty()) {
        writeln!(std::io::stdout().lock(), "{}", text::safe_lines(&lines))?;
    }
    Ok(())
}

/// Returns the text to print once the terminal is restored.
fn run_on<T: Terminal>(
    open_terminal: impl FnOnce() -> Result<T>,
    reviewer: Reviewer,
    config: &Config,
    folders: &Folders,
    start: Start,
) -> Result<Option<String>> {
    let opening =
        if let Start::Ticket(name) = &start { Some(open_early(&reviewer, name.clone())) } else { None };
    // A fault in these is reported before the screen is touched.
    let keys = Keymap::load(config, folders)?;
    let theme_choice = ThemeChoice::new(config, folders);
    let theme = theme_choice.theme()?;

    let terminal = open_terminal()?;
    let checks = CheckRuns::new(config, folders);
    let mut cx = Cx::new(reviewer, theme, keys, Runner::new(terminal.waker()), checks);
    let screen: Box<dyn Screen> = match start {
        Start::Inbox | Start::Ticket(_) => Box::new(Navigator::new(opening, config.notify, &mut cx)),
        Start::Diff(diff) => Box::new(DiffScreen::new(diff, &mut cx)),
    };
    EventLoop::new(terminal, theme_choice, Frame::new(screen), cx).run()
}
