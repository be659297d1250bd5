//! The line in which a search, or the filter of the list of files, is typed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Dialog, Outcome};
use crate::console::keys::Action;
use crate::console::review::content::Content;
use crate::console::review::search::Pattern;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, draw};

pub struct SearchBox {
    typed: TextBox,
    is_filter: bool,
}

impl SearchBox {
    pub fn new() -> Self {
        let hint = "Search code, paths, cards and comments, by text or regular expression";
        Self { typed: TextBox::one_line("", hint), is_filter: false }
    }

    pub fn for_filter(filter: &str) -> Self {
        Self { typed: TextBox::one_line(filter, "Part of a path, or of a reason's label"), is_filter: true }
    }
}

impl Dialog for SearchBox {
    fn hints(&self) -> Vec<Hint> {
        vec![
            Hint(Action::Submit, if self.is_filter { "filter" } else { "search" }),
            Hint(Action::LeaveText, "cancel"),
        ]
    }

    fn act(&mut self, action: Action, _: &mut Content, _: &mut Cx) -> Outcome {
        match action {
            Action::Submit if self.is_filter => Outcome::Filter(self.typed.text()),
            Action::Submit => Outcome::Search(self.pattern()),
            Action::LeaveText => Outcome::Closed,
            _ => Outcome::Open,
        }
    }

    fn input(&mut self, input: &Input, _: &mut Content) {
        self.typed.input(input);
    }

    fn docked_rows(&self, _: usize) -> usize {
        1
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
        let rest = draw::put(buffer, area, if self.is_filter { " Filter " } else { " /" }, cx.theme.key);
        self.typed.draw(rest, buffer, &cx.theme);
    }

    fn pattern(&self) -> Option<Pattern> {
        Pattern::plain(&self.typed.text()).filter(|_| !self.is_filter)
    }

    fn filter(&self) -> Option<String> {
        self.is_filter.then(|| self.typed.text())
    }
}
