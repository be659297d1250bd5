//! What the event loop needs of a terminal. Tests pass in a scripted one.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::decode::Decoded;
use super::editor;
use crate::config::Notify;
use crate::error::{Error, Result};

pub trait Terminal {
    /// A function with which any thread can end a `wait`.
    fn waker(&self) -> impl Fn() + Send + Sync + 'static;
    /// Sleeps until there is input, a signal or a wake-up, or until `deadline`, and returns all the
    /// input that has come. Fails once the terminal is gone or the process was told to end.
    fn wait(&mut self, deadline: Option<Instant>) -> Result<Vec<Decoded>>;
    fn area(&self) -> Rect;
    fn show(&mut self, frame: &Buffer);
    /// Has the next `show` send every cell, and not only those that changed.
    fn repaint(&mut self);
    /// Returns whether the mouse is on now.
    fn toggle_mouse(&mut self) -> bool;
    /// Whether tmux stands between the console and the terminal.
    fn is_in_tmux(&self) -> bool {
        false
    }

    /// Puts `text` on the clipboard.
    fn copy(&mut self, text: &str);
    /// Stops the process until the shell continues it.
    fn suspend(&mut self);
    /// Rings the bell, or has the terminal show `text` as a notification.
    fn notify(&mut self, how: Notify, text: &str);
    /// Runs a program. Nothing else reads the terminal meanwhile, so the program gets every key.
    fn run(&mut self, command: Command) -> std::io::Result<()>;

    /// Runs the user's editor.
    fn edit(&mut self, path: &Path, line: Option<usize>) -> Result<()> {
        let editor = editor::chosen();
        self.run(editor::command(&editor, path, line)?).map_err(|error| {
            Error::failed(format!("the editor `{editor}` failed: {error}"))
                .hint("Set $EDITOR to the one that you use.")
        })
    }
}
