//! The review screen.

mod code;

use super::keys::{Action, Context};
use super::view::{Cx, Hint, View};

pub struct DiffStart {
    pub compare: std::sync::Arc<dyn Fn() -> crate::error::Result<crate::assess::Comparison> + Send + Sync>,
    pub review: String,
    pub title: String,
    pub print_comments: bool,
}

/// Holds the place of the review.
pub struct Review;

impl Review {
    pub fn of_ticket(_: std::sync::Arc<crate::model::TicketDetail>, _: &mut Cx) -> Self {
        Self
    }

    pub fn of_diff(_: DiffStart, _: &mut Cx) -> Self {
        Self
    }

    pub fn show(&mut self, _: crate::assess::Scope, _: &mut Cx) {}
}

impl View for Review {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Review, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        Vec::new()
    }

    fn act(&mut self, _: Action, _: &mut Cx) -> bool {
        false
    }

    fn draw(&mut self, _: ratatui::layout::Rect, _: &mut ratatui::buffer::Buffer, _: &Cx) {}
}
