//! A ticket in a few lines, for the top of its review and for the inbox's preview.

use ratatui::text::{Line, Span};

use super::theme::Theme;
use super::ticket::TestResults;
use super::widgets::{markdown, wrap};
use crate::model::{Ticket, TicketDetail};
use crate::text;

const LABEL_WIDTH: usize = 10;
/// No brief has room for more bytes of one text than this.
const MOST_BYTES: usize = 1500;

pub struct Brief<'a> {
    pub ticket: &'a Ticket,
    /// `None` while it loads.
    pub detail: Option<&'a TicketDetail>,
    /// The size of the changes, their gaps and their flags.
    pub counts: Vec<Span<'static>>,
    /// The most that the summary may take. With 1, every other part has one row too.
    pub summary_rows: usize,
}

impl Brief<'_> {
    pub fn lines(self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let Self { ticket, detail, counts, summary_rows } = self;
        let mut lines = Vec::new();
        let mut add = |label: &str, words: Vec<Span<'static>>, most_rows: usize| {
            let most_rows = most_rows.min(summary_rows);
            let mut rows = wrap::spans(&words, width.saturating_sub(LABEL_WIDTH + 2));
            if rows.len() > most_rows {
                rows.truncate(most_rows);
                rows.last_mut().into_iter().for_each(|last| last.spans.push(Span::styled(" …", theme.dim)));
            }
            let label = Span::styled(format!("{label:LABEL_WIDTH$}"), theme.card_label);
            if !words.is_empty() {
                lines.extend(wrap::hang(rows, &[label], &[" ".repeat(LABEL_WIDTH).into()]));
            }
        };
        let objectives = detail.map_or(&[][..], |detail| &detail.objectives);
        let delivery = detail.and_then(|detail| detail.deliveries.last());
        let objective = objectives.first().map_or(&*ticket.title, |first| first.objective.trim());
        // The title is on screen already.
        let below_title = objective.strip_prefix(&ticket.title).filter(|rest| rest.starts_with(['\r', '\n']));
        add("Objective", run_on(below_title.unwrap_or(objective), theme), 2);
        let answered = delivery.and_then(|delivery| delivery.objective_id.as_ref());
        if let Some(later) = objectives.iter().skip(1).find(|each| Some(&each.id) == answered) {
            let mut verdicts = detail.iter().flat_map(|detail| &detail.verdicts);
            let send_back = verdicts.find(|verdict| verdict.objective_id.as_ref() == answered);
            let start = later.objective.trim().split("\n\n").next().unwrap_or_default();
            // Without a message it starts with a heading, and its comments say what was asked.
            let comments =
                detail.iter().flat_map(|detail| &detail.comments).map(|comment| comment.body.trim());
            let has_message = send_back.is_none_or(|verdict| verdict.message.is_some());
            let comments =
                Vec::from_iter(comments.filter(|body| !has_message && later.objective.contains(body)));
            let asked = if comments.is_empty() { start.to_owned() } else { comments.join("\n\n") };
            add(if send_back.is_some() { "Sent back" } else { "Then" }, run_on(&asked, theme), 1);
        }
        let summary = delivery.map(|delivery| &delivery.summary).or(ticket.summary.as_ref());
        add("Summary", run_on(summary.map_or("", String::as_str), theme), summary_rows);
        if let Some((detail, delivery)) = detail.zip(delivery) {
            let mut tests = Vec::from_iter(TestResults::of_newest_delivery(detail).map(|it| it.span(theme)));
            tests.extend(
                delivery.reported("Verification").map(|words| Span::styled(words.to_owned(), theme.dim)),
            );
            tests.extend(tests.is_empty().then(|| Span::styled("the agent reported none", theme.dim)));
            add("Tests", dotted(tests, theme), 1);
            let risks = delivery.risks().into_iter().map(|risk| run_on(risk, theme));
            let risks = Vec::from_iter(risks).join(&Span::raw(" · ")).into_iter();
            add("Risks", risks.map(|span| span.patch_style(theme.warning)).collect(), 2);
        }
        let branch = detail.and_then(|detail| detail.branch.clone());
        add("Branch", Vec::from_iter(branch.map(|name| Span::styled(name, theme.text))), 1);
        add("Changes", dotted(counts, theme), 2);
        lines
    }
}

/// `3 files +8 -2`
pub fn size(files: usize, added: usize, removed: usize, theme: &Theme) -> Span<'static> {
    Span::styled(format!("{} +{added} -{removed}", text::count(files, "file")), theme.text)
}

fn dotted(facts: Vec<Span<'static>>, theme: &Theme) -> Vec<Span<'static>> {
    facts.into_iter().flat_map(|fact| [Span::styled(" · ", theme.dim), fact]).skip(1).collect()
}

/// The start of some Markdown, as one paragraph.
fn run_on(words: &str, theme: &Theme) -> Vec<Span<'static>> {
    let start = &words[..words.floor_char_boundary(MOST_BYTES)];
    let (mut spans, mut joint) = (Vec::new(), "");
    for row in markdown::render(start, MOST_BYTES, theme) {
        let words = row.to_string();
        if words.chars().any(|c| !c.is_whitespace() && c != '─') {
            let joint = if words.trim_start().starts_with('•') && !spans.is_empty() { " " } else { joint };
            spans.extend([Span::styled(joint, theme.dim)].into_iter().chain(row.spans));
        }
        // Only a blank row ends a paragraph, and one without a full stop would run into the next.
        joint = match spans.last().map(|last| last.content.ends_with(['.', ':', '!', '?'])) {
            None => "",
            Some(false) if words.trim().is_empty() => " · ",
            Some(_) => " ",
        };
    }
    spans.extend((start.len() < words.len()).then(|| Span::styled(" …", theme.dim)));
    spans
}
