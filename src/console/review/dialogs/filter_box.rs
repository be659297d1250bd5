//! The line in which the sidebar's filter is typed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Dialog, Outcome};
use crate::console::keys::Action;
use crate::console::review::content::Content;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, draw};

pub struct FilterBox(TextBox);

impl FilterBox {
    pub fn new(filter: &str) -> Self {
        Self(TextBox::one_line(filter, "Part of a path, or of a reason's label"))
    }
}

impl Dialog for FilterBox {
    fn hints(&self) -> Vec<Hint> {
        vec![Hint(Action::Submit, "filter"), Hint(Action::LeaveText, "cancel")]
    }

    fn act(&mut self, action: Action, _: &mut Content, _: &mut Cx) -> Outcome {
        match action {
            Action::Submit => Outcome::Filter(self.0.text()),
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
        let rest = draw::put(buffer, area, " Filter ", cx.theme.key);
        self.0.draw(rest, buffer, &cx.theme);
    }

    fn filter(&self) -> Option<String> {
        Some(self.0.text())
    }
}
