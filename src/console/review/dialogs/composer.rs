//! The box in which a comment is written. Every key is saved.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Dialog, Outcome};
use crate::assess::Comparison;
use crate::console::keys::{Action, Context};
use crate::console::review::dossier::Dossier;
use crate::console::review::layout::comment_subject;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, draw};
use crate::model::Comment;

pub struct Composer {
    comment: Comment,
    /// What its line numbers count in, even if a new delivery arrives meanwhile.
    written_on: Arc<Comparison>,
    /// It was stored before this box opened.
    existed: bool,
    title: String,
    text: TextBox,
}

impl Composer {
    pub fn new(comment: Comment, dossier: &Dossier) -> Self {
        let lines = dossier.notebook.comment(&comment.id).map_or(comment.anchor.lines, |(_, at)| at.lines);
        let name = String::from_utf8_lossy(comment.anchor.path.base_name());
        Self {
            title: format!("Comment on {} · {name}", comment_subject(comment.anchor.card.as_deref(), lines)),
            text: TextBox::new(&comment.body, "Saved as you type"),
            written_on: Arc::clone(&dossier.shown().comparison),
            existed: dossier.notebook.comment(&comment.id).is_some(),
            comment,
        }
    }

    fn is_empty(&self) -> bool {
        self.text.text().trim().is_empty()
    }

    /// A comment that is cleared to be written afresh keeps its place and its replies.
    fn edited(&mut self, dossier: &mut Dossier) {
        if !(self.existed && self.is_empty()) {
            self.save(dossier);
        }
    }

    fn save(&mut self, dossier: &mut Dossier) {
        // New words reopen a comment, or they would never be sent.
        (self.comment.body, self.comment.resolved) = (self.text.text(), false);
        dossier.notebook.save(self.comment.clone(), &self.written_on);
    }
}

impl Dialog for Composer {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Text]
    }

    fn hints(&self) -> Vec<Hint> {
        vec![Action::Submit.into(), Action::NewLine.into(), Hint(Action::LeaveText, "keep and close")]
    }

    fn act(&mut self, action: Action, dossier: &mut Dossier, _: &mut Cx) -> Outcome {
        if matches!(action, Action::Submit | Action::LeaveText) {
            if self.existed && self.is_empty() {
                self.save(dossier);
            }
            dossier.notebook.reload();
            return Outcome::Closed;
        }
        if self.text.act(action) {
            self.edited(dossier);
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, dossier: &mut Dossier) {
        if self.text.input(input) {
            self.edited(dossier);
        }
    }

    fn docked_rows(&self, width: usize) -> usize {
        self.text.height(width.saturating_sub(4)).clamp(2, 8) + 2
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Dossier, cx: &Cx) {
        let inside = draw::panel(
            buffer,
            area,
            &[Span::styled(&self.title, cx.theme.comment.bold())],
            cx.theme.comment,
        );
        self.text.draw(draw::padded(inside), buffer, &cx.theme);
    }
}
