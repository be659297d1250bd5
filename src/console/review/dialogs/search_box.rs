//! The line in which a search is typed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Dialog, Outcome};
use crate::console::keys::Action;
use crate::console::review::content::Content;
use crate::console::review::search::Pattern;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, draw};

pub struct SearchBox(TextBox);

impl SearchBox {
    pub fn new() -> Self {
        Self(TextBox::one_line("", "Search code, paths, cards and comments, by text or regular expression"))
    }
}

impl Dialog for SearchBox {
    fn hints(&self) -> Vec<Hint> {
        vec![Hint(Action::Submit, "search"), Hint(Action::LeaveText, "cancel")]
    }

    fn act(&mut self, action: Action, _: &mut Content, _: &mut Cx) -> Outcome {
        match action {
            Action::Submit => Outcome::Search(self.pattern()),
            Action::LeaveText => Outcome::Closed,
            _ => Outcome::Open,
        }
    }

    fn input(&mut self, input: &Input, _: &mut Content) {
        self.0.input(input);
    }

    fn docked_rows(&self, _: usize) -> usize {
        1
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
        let rest = draw::put(buffer, area, " /", cx.theme.key);
        self.0.draw(rest, buffer, &cx.theme);
    }

    fn pattern(&self) -> Option<Pattern> {
        Pattern::plain(&self.0.text())
    }
}
