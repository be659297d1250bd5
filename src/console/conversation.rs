//! How a ticket's conversation looks, in the inbox, on the ticket and in the offer to resume it.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme::Theme;
use super::widgets::wrap;
use crate::config::is_in_tmux;
use crate::model::{ConversationState, Ticket};
use crate::review::Resume;
use crate::text;

/// Things are not as the ticket's status suggests.
pub fn needs_attention(ticket: &Ticket) -> bool {
    ticket.message_is_waiting() || ticket.is_worked_on_in_review()
}

/// For `Ticket::activity` and `Ticket::conversation_note`.
pub fn style(ticket: &Ticket, theme: &Theme) -> Style {
    match ticket.conversation_state() {
        _ if needs_attention(ticket) => theme.warning,
        Some(ConversationState::Working) => theme.accent,
        _ if ticket.message.is_some() => theme.accent,
        _ => theme.dim,
    }
}

/// Its state, agent, model, branch and folder. No lines for a ticket without a conversation.
pub fn facts(ticket: &Ticket, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let Some(facts) = ticket.conversation_facts() else { return Vec::new() };
    let mut spans = Vec::new();
    if let Some(state) = ticket.conversation_state() {
        let style = if state == ConversationState::Working { theme.accent } else { theme.text };
        spans.extend([Span::styled(state.word(), style), Span::styled(" · ", theme.dim)]);
    }
    spans.push(Span::styled(facts, theme.dim));
    wrap::spans(&spans, width)
}

pub fn note(ticket: &Ticket, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    wrap::text(&ticket.conversation_note().unwrap_or_default(), style(ticket, theme), width)
}

/// What resuming would run, and where.
pub fn resume_lines(ticket: &Ticket, resume: &Resume, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let place = if is_in_tmux() {
        "in a new tmux window?"
    } else {
        "in this terminal? ovr comes back when it exits."
    };
    let mut lines = wrap::text(&format!("Resume {} {place}", ticket.agent_name()), theme.text, width);
    lines.extend(wrap::labelled(
        Span::styled("$ ", theme.dim),
        &text::safe(resume.shell_line()),
        theme.accent,
        width,
    ));
    let state = ticket.conversation.as_ref().map(|conversation| conversation.state);
    if state != Some(ConversationState::Closed) {
        let caution =
            "It may still be open elsewhere. If so, go on there, or two agents will work in one folder.";
        lines.push(Line::default());
        lines.extend(wrap::labelled(Span::styled("! ", theme.warning), caution, theme.text, width));
    }
    lines
}
