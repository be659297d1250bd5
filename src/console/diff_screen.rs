//! The review on its own, under a header: `ovr diff`.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::frame::Screen;
use super::keys::{Action, Context};
use super::review::{DiffStart, Review, Subject};
use super::view::{Cx, Hint, Input, View};
use super::widgets::{bars, draw};

pub struct DiffScreen {
    title: String,
    review: Review,
}

impl DiffScreen {
    pub fn new(start: DiffStart, cx: &mut Cx) -> Self {
        Self { title: start.title.clone(), review: Review::open(Subject::Diff(start), cx) }
    }
}

impl Screen for DiffScreen {}

impl View for DiffScreen {
    fn is_loading(&self) -> bool {
        self.review.is_loading()
    }

    fn contexts(&self) -> &'static [Context] {
        self.review.contexts()
    }

    fn hints(&self) -> Vec<Hint> {
        self.review.hints()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        self.review.act(action, cx)
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        self.review.input(input, cx);
    }

    fn update(&mut self, cx: &mut Cx) {
        self.review.update(cx);
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (header, body) = draw::split_top(area, 1);
        self.review.draw(body, buffer, cx);
        let title = [Span::styled(&self.title, cx.theme.strong)];
        bars::header(buffer, header, &title, &self.review.headline(&cx.theme), &cx.theme);
    }

    fn leave(&mut self, cx: &mut Cx) {
        self.review.leave(cx);
    }
}
