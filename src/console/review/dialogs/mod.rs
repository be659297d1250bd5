//! What takes the keyboard away from the stream for a while. Each owns its state and its jobs.

mod approval;
mod checkout;
mod composer;

mod search_box;
mod send_back;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use approval::Approval;
pub use checkout::Checkout;
pub use composer::Composer;
pub use search_box::SearchBox;
pub use send_back::{SendBack, compose, copy};

use super::dossier::Dossier;
use super::search::Pattern;
use crate::console::keys::{Action, Context};
use crate::console::view::{Cx, Hint, Input};

pub trait Dialog {
    fn contexts(&self) -> &'static [Context];

    fn hints(&self) -> Vec<Hint>;

    fn act(&mut self, action: Action, dossier: &mut Dossier, cx: &mut Cx) -> Outcome;

    fn input(&mut self, _input: &Input, _dossier: &mut Dossier) {}

    /// Takes in the answers of its jobs.
    fn update(&mut self, _dossier: &mut Dossier, _cx: &mut Cx) -> Outcome {
        Outcome::Open
    }

    /// The rows that it takes from the bottom of a stream this wide. With none, it floats over the screen.
    fn docked_rows(&self, _width: usize) -> usize {
        0
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, dossier: &Dossier, cx: &Cx);

    /// Text to mark in the stream meanwhile.
    fn pattern(&self) -> Option<Pattern> {
        None
    }
}

pub enum Outcome {
    Open,
    Closed,
    Search(Option<Pattern>),
}
