//! A tab that is one scrolling text about the ticket.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, View};
use crate::console::widgets::{Pager, draw};
use crate::model::TicketDetail;

/// Longer lines of prose are hard to follow.
const WIDEST_TEXT: usize = 116;

type LayOut = fn(&TicketDetail, usize, &Cx) -> Vec<Line<'static>>;

pub struct TextTab {
    detail: Arc<TicketDetail>,
    lay_out: LayOut,
    pager: Pager,
}

impl TextTab {
    pub fn new(detail: Arc<TicketDetail>, lay_out: LayOut) -> Self {
        Self { detail, lay_out, pager: Pager::default() }
    }
}

/// A blank row, then a title and a note on a rule.
pub fn heading(title: &str, note: &str, width: usize, theme: &Theme) -> [Line<'static>; 2] {
    let note = if note.is_empty() { " ".into() } else { format!("  {note} ") };
    let mut spans = vec![Span::styled(title.to_owned(), theme.title), Span::styled(note, theme.dim)];
    spans.push(Span::styled("─".repeat(width.saturating_sub(draw::width(&spans))), theme.border));
    [Line::default(), spans.into()]
}

impl View for TextTab {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        if self.pager.overflows() { vec![Action::PageDown.into()] } else { Vec::new() }
    }

    fn act(&mut self, action: Action, _: &mut Cx) -> bool {
        self.pager.act(action)
    }

    fn input(&mut self, input: &Input, _: &mut Cx) {
        self.pager.input(input);
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let lay_out = |width: usize| (self.lay_out)(&self.detail, width.min(WIDEST_TEXT), cx);
        self.pager.draw(draw::split_left(area, 1).1, buffer, &cx.theme, lay_out);
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, _: &mut Cx) {
        self.detail = Arc::clone(detail);
        self.pager.invalidate();
    }
}
