//! The Timeline tab: updates, questions, deliveries and verdicts, newest first.

use jiff::Timestamp;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::console::theme::Theme;
use crate::console::view::Cx;
use crate::console::widgets::{markdown, time, wrap};
use crate::model::{Event, EventKind, TicketDetail, Verdict, VerdictKind, Word};
use crate::text;

struct Entry {
    at: Timestamp,
    glyph: &'static str,
    title: String,
    style: Style,
    note: Vec<String>,
    warning: Option<String>,
    body: String,
}

pub fn lay_out(detail: &TicketDetail, width: usize, cx: &Cx) -> Vec<Line<'static>> {
    let theme = &cx.theme;
    let mut entries: Vec<Entry> = detail.events.iter().map(|event| of_event(event, theme)).collect();
    entries.extend(detail.verdicts.iter().map(|verdict| of_verdict(verdict, detail, theme)));
    entries.sort_by_key(|entry| entry.at);
    let mut lines = vec![Line::default()];
    if entries.is_empty() {
        let next =
            "Nothing has happened yet. Updates, questions, deliveries and verdicts appear here as they come.";
        lines.extend(wrap::text(next, theme.dim, width));
    }
    for entry in entries.into_iter().rev() {
        let time = time::clock(entry.at);
        let rail = [Span::styled(format!("{:1$} │ ", "", time.len()), theme.border)];
        let room = width.saturating_sub(time.len() + 3);
        let warning =
            |text: &String| wrap::labelled(Span::styled("! ", theme.warning), text, theme.warning, room);
        let mut body = Vec::from_iter(entry.warning.iter().flat_map(warning));
        body.extend(markdown::render(&entry.body, room, theme));
        lines.push(Line::from(vec![
            Span::styled(time, theme.dim),
            Span::styled(format!(" {} {}", entry.glyph, entry.title), entry.style),
            Span::styled(format!("  {}", entry.note.join(" · ")), theme.line_number),
        ]));
        lines.extend(wrap::hang(body, &rail, &rail));
    }
    lines
}

fn of_event(event: &Event, theme: &Theme) -> Entry {
    let kind = event.kind.to_string();
    let (glyph, title, style) = match event.kind {
        Word::Known(EventKind::Question) => ("?", "Question".into(), theme.warning.bold()),
        Word::Known(EventKind::Answer) => ("↳", "Answer".into(), theme.strong),
        Word::Known(EventKind::Deliver) => ("●", "Delivery".into(), theme.title),
        Word::Known(EventKind::Update) => ("▸", "Update".into(), theme.strong),
        Word::Known(EventKind::Alert) => ("!", "Alert".into(), theme.error),
        // A short event of any other kind takes one line.
        _ if event.summary.len() < 60 && !event.summary.contains('\n') && !event.summary.is_empty() => {
            let (title, note) = (event.summary.clone(), event.actor.iter().cloned().collect());
            let (at, body) = (event.created_at, String::new());
            return Entry { at, glyph: "·", title, style: theme.dim, note, warning: None, body };
        }
        _ => ("·", kind.replace('_', " "), theme.dim),
    };
    let note =
        event.actor.iter().chain(event.phase.iter().filter(|phase| **phase != kind)).cloned().collect();
    Entry { at: event.created_at, glyph, title, style, note, warning: None, body: event.summary.clone() }
}

fn of_verdict(verdict: &Verdict, detail: &TicketDetail, theme: &Theme) -> Entry {
    let (glyph, title, style) = match verdict.kind {
        VerdictKind::Approve => ("✓", "Approved", theme.good.bold()),
        VerdictKind::SendBack if detail.waiting_send_back() == Some(verdict) => {
            ("↩", "Send-back waiting", theme.warning.bold())
        }
        VerdictKind::SendBack => ("↩", "Sent back", theme.warning.bold()),
    };
    let delivery = detail.deliveries.iter().find(|delivery| delivery.id == verdict.delivery_id);
    let mut note = vec![verdict.reviewer.clone()];
    note.extend(delivery.map(|delivery| format!("round {}", delivery.round)));
    note.extend(verdict.undone_at.map(|at| format!("undone {}", time::clock(at))));
    let mut body = verdict.message.clone().unwrap_or_default();
    if !verdict.accepted_gaps.is_empty() {
        body += &format!("\n\nAccepted {}:\n", text::count(verdict.accepted_gaps.len(), "gap"));
    }
    for gap in &verdict.accepted_gaps {
        let line = gap.line.map(|line| format!(":{line}")).unwrap_or_default();
        body += &format!("- {}{line} {}\n", markdown::escape(&gap.path), gap.kind);
    }
    if let Some(flags) = verdict.flags.as_ref().filter(|flags| !flags.is_empty()) {
        body += &format!("\n\n{}:\n", text::count(flags.len(), "flag"));
        body.extend(
            flags.iter().map(|flag| format!("- {}\n", markdown::escape(&text::safe(flag.describe())))),
        );
    }
    let style = if verdict.undone_at.is_some() { theme.dim } else { style };
    Entry {
        at: verdict.created_at,
        glyph,
        title: title.into(),
        style,
        note,
        warning: verdict.shell_warning(),
        body,
    }
}
