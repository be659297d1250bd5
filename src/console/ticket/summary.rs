//! The Summary tab: what was asked, what the agent says it did, its tests and next steps.

use ratatui::text::{Line, Span};

use super::artifacts;
use super::text_tab::heading;
use crate::console::view::Cx;
use crate::console::widgets::{markdown, time, wrap};
use crate::console::{choices, conversation};
use crate::model::{Artifact, ArtifactKind, Delivery, TicketDetail, Verdict, Word};

/// The artifacts of one type that came with the newest delivery, or with none.
pub fn current_artifacts(detail: &TicketDetail, kind: ArtifactKind) -> impl Iterator<Item = &Artifact> {
    let newest = detail.deliveries.last();
    let before = detail.deliveries.iter().nth_back(1).map(|delivery| delivery.created_at);
    detail.artifacts.iter().filter(move |artifact| {
        artifact.kind == Word::Known(kind)
            && match &artifact.delivery_id {
                Some(id) => newest.is_some_and(|delivery| delivery.id == *id),
                None => before.is_none_or(|before| artifact.created_at > before),
            }
    })
}

pub fn lay_out(detail: &TicketDetail, width: usize, cx: &Cx) -> Vec<Line<'static>> {
    let theme = &cx.theme;
    let warning = |text: &str| wrap::labelled(Span::styled("! ", theme.warning), text, theme.warning, width);
    let mut lines: Vec<_> = detail.notices.iter().flat_map(|notice| warning(notice)).collect();
    let shell_warning = detail.standing_verdict().and_then(Verdict::shell_warning);
    lines.extend(shell_warning.iter().flat_map(|text| warning(text)));
    let mut section = |title: &str, note: &str, body: Vec<Line<'static>>| {
        lines.extend(heading(title, note, width, theme).into_iter().chain(body));
    };
    let byline = |delivery: &Delivery| {
        let agent = delivery.agent.as_ref().map(|agent| format!(" · {agent}")).unwrap_or_default();
        format!("round {}{agent} · {}", delivery.round, time::clock(delivery.created_at))
    };

    if let Some(question) = &detail.ticket.question {
        let mut body = markdown::render(question, width, theme);
        body.extend(detail.ticket.choices.iter().flat_map(|offered| choices::lines(offered, width, theme)));
        section("Open question", "", body);
    }
    if detail.ticket.conversation.is_some() {
        let mut body = conversation::facts(&detail.ticket, width, theme);
        // Otherwise the banner has the note.
        if detail.ticket.question.is_some() || !conversation::needs_attention(&detail.ticket) {
            body.extend(conversation::note(&detail.ticket, width, theme));
        }
        section("Conversation", "", body);
    }
    if let Some(delivery) = detail.deliveries.last() {
        let mut body = markdown::render(&delivery.summary, width, theme);
        if delivery.skipped_check {
            body.extend(warning("The agent delivered with --skip-file-change-check."));
        }
        section("Summary", &byline(delivery), body);
        for part in &delivery.report {
            let bullet = |item: &String| {
                let rows = markdown::render(item, width.saturating_sub(2), theme);
                wrap::hang(rows, &[Span::styled("• ", theme.accent)], &["  ".into()])
            };
            section(&part.title, "", part.items.iter().flat_map(bullet).collect());
        }
    } else if detail.ticket.conversation.is_some() {
        section("Summary", "", wrap::text("Nothing is delivered yet.", theme.dim, width));
    } else {
        let next = format!(
            "Nothing is delivered yet. An agent takes this ticket with `ovr protocol attach --ticket-id {}`, and its summary appears here when it delivers.",
            detail.ticket.short_id
        );
        section("Summary", "", wrap::text(&next, theme.dim, width));
    }
    let sections = [(ArtifactKind::TestResults, "Test results"), (ArtifactKind::NextSteps, "Next steps")];
    for (kind, title) in sections {
        for artifact in current_artifacts(detail, kind) {
            let note = if artifact.label.eq_ignore_ascii_case(title) { "" } else { &artifact.label };
            section(title, note, artifacts::content(artifact, width, theme));
        }
    }
    for (index, objective) in detail.objectives.iter().enumerate() {
        let title =
            if detail.objectives.len() > 1 { format!("Objective {}", index + 1) } else { "Objective".into() };
        section(&title, &objective.state.to_string(), markdown::render(&objective.objective, width, theme));
    }
    for delivery in detail.deliveries.iter().rev().skip(1) {
        section("Earlier summary", &byline(delivery), markdown::render(&delivery.summary, width, theme));
    }
    lines
}
