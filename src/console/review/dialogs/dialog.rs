//! What a dialog must provide to the review screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::console::keys::{Action, Context};
use crate::console::review::content::Content;
use crate::console::review::search::Pattern;
use crate::console::view::{Cx, Hint, Input};

pub trait Dialog {
    /// Most dialogs are a text box.
    fn contexts(&self) -> &'static [Context] {
        &[Context::Text]
    }

    fn hints(&self) -> Vec<Hint>;

    fn act(&mut self, action: Action, content: &mut Content, cx: &mut Cx) -> Outcome;

    fn input(&mut self, _input: &Input, _dossier: &mut Content) {}

    /// Takes in the answers of its jobs.
    fn update(&mut self, _dossier: &mut Content, _cx: &mut Cx) -> Outcome {
        Outcome::Open
    }

    /// Its height when docked below a stream of this width. With 0, it floats over the screen.
    fn docked_rows(&self, _width: usize) -> usize {
        0
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, content: &Content, cx: &Cx);

    /// Text to highlight in the stream while the dialog is open.
    fn pattern(&self) -> Option<Pattern> {
        None
    }

    /// What filters the list of files while the dialog is open.
    fn filter(&self) -> Option<String> {
        None
    }
}

pub enum Outcome {
    Open,
    Closed,
    Filter(String),
    Search(Option<Pattern>),
}
