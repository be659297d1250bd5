//! The box in which a comment is written. Every key is saved.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Dialog, Outcome};
use crate::assess::Comparison;
use crate::console::keys::Action;
use crate::console::review::content::Content;
use crate::console::review::layout::comment_subject;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, draw};
use crate::model::Comment;

pub struct Composer {
    comment: Comment,
    /// The comparison that its line numbers refer to, even if a new delivery arrives meanwhile.
    written_on: Arc<Comparison>,
    /// It was stored before this box opened.
    existed: bool,
    title: String,
    text: TextBox,
}

impl Composer {
    pub fn new(comment: Comment, content: &Content) -> Self {
        let lines = content.notes.lines_of(&comment);
        let name = String::from_utf8_lossy(comment.anchor.path.base_name());
        Self {
            title: format!("Comment on {} · {name}", comment_subject(comment.anchor.card.as_deref(), lines)),
            text: TextBox::new(&comment.body, "Saved as you type"),
            written_on: Arc::clone(&content.shown().comparison),
            existed: content.notes.comment(&comment.id).is_some(),
            comment,
        }
    }

    fn is_empty(&self) -> bool {
        self.text.text().trim().is_empty()
    }

    /// An emptied comment is deleted only on closing, so rewriting it keeps its place and its replies.
    fn edited(&mut self, content: &mut Content) {
        if !(self.existed && self.is_empty()) {
            self.save(content);
        }
    }

    fn save(&mut self, content: &mut Content) {
        // New words reopen a comment, or they would never be sent.
        (self.comment.body, self.comment.resolved) = (self.text.text(), false);
        content.notes.save(self.comment.clone(), &self.written_on);
    }
}

impl Dialog for Composer {
    fn hints(&self) -> Vec<Hint> {
        vec![Action::Submit.into(), Action::NewLine.into(), Hint(Action::LeaveText, "keep and close")]
    }

    fn act(&mut self, action: Action, content: &mut Content, cx: &mut Cx) -> Outcome {
        if matches!(action, Action::Submit | Action::LeaveText) {
            if self.existed && self.is_empty() {
                content.notes.delete(&self.comment.id);
                cx.say_press("Deleted the comment.", Action::UndoDelete, "to undo");
            }
            content.notes.reload();
            return Outcome::Closed;
        }
        if self.text.act(action) {
            self.edited(content);
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, content: &mut Content) {
        if self.text.input(input) {
            self.edited(content);
        }
    }

    fn docked_rows(&self, width: usize) -> usize {
        self.text.height(width.saturating_sub(4)).clamp(2, 8) + 2
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
        let title = [Span::styled(&self.title, cx.theme.comment.bold())];
        let inside = draw::panel(buffer, area, &title, cx.theme.comment);
        self.text.draw(draw::padded(inside), buffer, &cx.theme);
    }
}
