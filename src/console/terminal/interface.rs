//! What the event loop needs of a terminal. Tests pass in a scripted one.

use std::path::Path;
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::decode::Decoded;
use crate::error::Result;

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
    /// Puts `text` on the clipboard.
    fn copy(&mut self, text: &str);
    /// Stops the process until the shell continues it.
    fn suspend(&mut self);
    /// Runs the user's editor. Nothing else reads the terminal meanwhile, so the editor gets every key.
    fn edit(&mut self, path: &Path, line: Option<usize>) -> Result<()>;
}
