//! The row under the tabs, for what the reviewer must know on every tab.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::console::keys::Action;
use crate::console::view::Cx;
use crate::console::widgets::draw;
use crate::console::work_states::WorkState;
use crate::model::TicketDetail;
use crate::review::Overlap;

/// Returns the rest of `area`, which is all of it if there is nothing to say.
pub fn draw(
    detail: &TicketDetail,
    work: Option<&WorkState>,
    area: Rect,
    buffer: &mut Buffer,
    cx: &Cx,
) -> Rect {
    let (ticket, theme) = (&detail.ticket, &cx.theme);
    let (sign, text, action) = match (&ticket.question, ticket.conversation_note()) {
        (Some(question), _) => ("?", question.clone(), Some(Action::Answer)),
        (_, Some(note)) if ticket.message_is_waiting() => ("↩", note, Some(Action::Resume)),
        (_, Some(note)) if ticket.is_worked_on_in_review() => ("▸", note, None),
        _ => match work.and_then(|work| Overlap::describe(&work.overlaps)) {
            Some(warning) => ("!", warning, None),
            None => return area,
        },
    };
    let (row, below) = draw::split_top(area, 1);
    let key = |action: Action| {
        let hint = Span::styled(format!(" {}", action.entry().hint), theme.dim);
        [Span::styled(format!("  {}", cx.keys.name(action)), theme.key), hint]
    };
    let rest =
        draw::spans_right(buffer, draw::padded(row), &Vec::from_iter(action.into_iter().flat_map(key)));
    let words: Vec<_> = text.split_whitespace().take(rest.width.into()).collect();
    draw::spans(buffer, rest, &[Span::styled(format!("{sign} {}", words.join(" ")), theme.warning)]);
    below
}
