//! The selected ticket's question and summary, under the list.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::console::keys::Action;
use crate::console::view::Cx;
use crate::console::widgets::{draw, markdown, wrap};
use crate::console::{choices, conversation};
use crate::model::{Status, Ticket};
use crate::text;

/// No preview has room for more bytes than this.
const MOST: usize = 6000;

pub fn draw(ticket: &Ticket, area: Rect, buffer: &mut Buffer, cx: &Cx) {
    let theme = &cx.theme;
    let title = [
        Span::styled(&ticket.short_id, theme.accent),
        "  ".into(),
        Span::styled(&ticket.title, theme.strong),
    ];
    let inside = draw::padded(draw::panel(buffer, area, &title, theme.border));
    let width = usize::from(inside.width).min(110);
    let start = |text: &str| text[..text.floor_char_boundary(MOST)].to_owned();

    let mut facts = vec![ticket.project.clone(), format!("{} priority", ticket.priority)];
    facts.extend(ticket.agent.clone().filter(|_| ticket.conversation.is_none()));
    facts.extend((ticket.round > 0).then(|| format!("round {}", ticket.round)));
    if let Some(tally) = ticket.tally {
        facts.extend([text::count(tally.files, "file"), text::count(tally.gaps, "gap")]);
    }
    facts.extend(ticket.flags.filter(|flags| flags.all > 0).map(|flags| text::count(flags.all, "flag")));
    let status = Span::styled(ticket.status.word(), theme.status(ticket.status));
    let mut lines =
        vec![Line::from(vec![status, Span::styled(format!(" · {}", facts.join(" · ")), theme.dim)])];
    lines.extend(conversation::facts(ticket, width, theme));
    lines.extend(conversation::note(ticket, width, theme));
    if let Some(question) = &ticket.question {
        let sign = Span::styled("? ", theme.warning);
        lines.extend(wrap::labelled(sign, &start(question), theme.warning, width));
        lines.extend(ticket.choices.iter().flat_map(|offered| choices::lines(offered, width, theme)));
    }
    let advice = |text: String| Line::from(Span::styled(text, theme.dim));
    let (answer, open) = (cx.keys.name(Action::Answer), cx.keys.name(Action::Open));
    match (&ticket.summary, ticket.status) {
        (Some(summary), _) => lines.extend(markdown::render(&start(summary), width, theme)),
        (None, _) if ticket.question.is_some() => lines.push(advice(format!("Press {answer} to answer."))),
        (None, Status::Draft) => {
            let next =
                format!("An agent starts on it with: ovr protocol attach --ticket-id {}", ticket.short_id);
            lines.extend(wrap::text(&next, theme.dim, width));
        }
        (None, _) => lines.push(advice(format!("No summary here. Press {open} to open it."))),
    }
    draw::lines(buffer, inside, &lines);
    if lines.len() > inside.height.into() {
        let edge = draw::padded(draw::padded(draw::row(area, usize::from(area.height.saturating_sub(1)))));
        draw::spans_right(buffer, edge, &[Span::styled(" more in the ticket ", theme.dim)]);
    }
}
