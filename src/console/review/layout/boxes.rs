//! Cards, comments and gaps, as lines of text.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Inputs;
use crate::assess::{Gap, ObjectiveSummary};
use crate::console::review::signs;
use crate::console::theme::Theme;
use crate::console::widgets::{draw, wrap};
use crate::coverage::Placed;
use crate::model::{AnchorLines, Comment, Rationale, Side};
use crate::review::Located;
use crate::text;

/// How many lines of a comment's quoted code are shown.
const QUOTED_LINES: usize = 4;
/// In less room, What, Why and Impact run into their text instead of standing in a column.
const LABEL_COLUMN_FROM: usize = 48;
const LABEL_WIDTH: usize = 7;
/// How many lines of an objective's summary, and of its trade-offs, a card shows.
const SUMMARY_LINES: usize = 6;

pub fn placement(placed: Placed) -> &'static str {
    match placed {
        Placed::Hunk => "hunk",
        Placed::File => "whole file",
        Placed::Folder => "whole folder",
        Placed::None => "not placed",
    }
}

/// `warning` says what is wrong with its place, if anything is. A card for a whole reason has no `placed`.
pub fn card(
    rationale: &Rationale,
    placed: impl Into<Option<Placed>>,
    warning: Option<&str>,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let (inside, placed) = (width.saturating_sub(4), placed.into());
    let mut body = words(rationale, inside, theme);
    body.extend(warning.into_iter().flat_map(|warning| wrap::text(warning, theme.warning, inside)));
    let style = if placed == Some(Placed::None) { theme.warning } else { theme.dim };
    let tag = Span::styled(placed.map_or("", placement), style);
    frame(Span::styled(rationale.label.clone(), theme.card_title), body, tag, width, theme.card_border)
}

/// What, Why and Impact. Short ones share a row.
pub fn words(rationale: &Rationale, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let parts = [("What", &rationale.summary), ("Why", &rationale.why), ("Impact", &rationale.impact)];
    let parts =
        parts.map(|(label, words)| (label, words.trim())).into_iter().filter(|(_, it)| !it.is_empty());
    let wrapped =
        |lines: &[Vec<Span<'_>>], width| Vec::from_iter(lines.iter().flat_map(|it| wrap::spans(it, width)));
    let (mut in_column, mut run_in) = (Vec::new(), Vec::<Line<'static>>::new());
    let mut last_is_short = false;
    for (label, words) in parts {
        let mut lines: Vec<Vec<Span<'_>>> = words.lines().map(|line| prose(line, theme)).collect();
        if width >= LABEL_COLUMN_FROM {
            let (label, blank) =
                (Span::styled(format!("{label:LABEL_WIDTH$}"), theme.card_label), " ".repeat(LABEL_WIDTH));
            in_column.extend(wrap::hang(wrapped(&lines, width - LABEL_WIDTH), &[label], &[blank.into()]));
        }
        // The summary needs no label, since it comes first.
        if label != "What" {
            lines[0].insert(0, Span::styled(format!("{label}: "), theme.card_label));
        }
        let rows = wrapped(&lines, width);
        let is_short = rows.len() == 1;
        let fits = |last: &&mut Line<'_>| draw::width(&last.spans) + 2 + draw::width(&rows[0].spans) <= width;
        match run_in.last_mut().filter(fits).filter(|_| is_short && last_is_short) {
            Some(last) => last.extend([vec!["  ".into()], rows[0].spans.clone()].concat()),
            None => run_in.extend(rows),
        }
        last_is_short = is_short;
    }
    if in_column.is_empty() || run_in.len() < in_column.len().min(3) { run_in } else { in_column }
}

/// `lead`, then as many of `count` names as fit in some rows, and how many are left.
pub fn list(
    [sign, lead]: [Span<'static>; 2],
    (names, count): (impl Iterator<Item = String>, usize),
    (width, rows): (usize, usize),
    theme: &Theme,
) -> Vec<Line<'static>> {
    let indent = draw::width(std::slice::from_ref(&sign));
    let lines = |names: &[String]| {
        let left = count - names.len();
        let more = if left > 0 { format!(" and {left} more") } else { String::new() };
        wrap::spans(
            &[lead.clone(), Span::styled(names.join(", ") + &more, theme.dim)],
            width.saturating_sub(indent),
        )
    };
    let mut listed = Vec::new();
    for name in names {
        listed.push(name);
        if listed.len() > 1 && lines(&listed).len() > rows {
            listed.pop();
            break;
        }
    }
    wrap::hang(lines(&listed), &[sign], &[" ".repeat(indent).into()])
}

/// A card for a file that is only listed. It is dim, so that it is not taken for a rationale.
pub fn objective_card(said: &ObjectiveSummary, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let inside = width.saturating_sub(4);
    let trade_offs = Vec::from_iter(said.trade_offs.iter().map(|words| format!("Trade-off: {words}")));
    let mut body = Vec::new();
    for words in [said.summary.trim(), &trade_offs.join("\n")].into_iter().filter(|words| !words.is_empty()) {
        let mut lines = wrap::text(words, theme.card_text, inside);
        if lines.len() > SUMMARY_LINES {
            lines.splice(SUMMARY_LINES - 1.., wrap::text("… more in the Summary tab", theme.dim, inside));
        }
        body.extend(lines);
    }
    let title = Span::styled(format!("Objective's summary: {}", said.title), theme.dim.bold());
    frame(title, body, Span::styled("not a rationale", theme.warning), width, theme.border)
}

/// Styles text between backticks as code. No other Markdown is read, so `a * b` and `Vec<T>` stay intact.
fn prose<'a>(line: &'a str, theme: &Theme) -> Vec<Span<'a>> {
    if line.matches('`').count() % 2 == 1 || line.contains("``") || theme.code.fg.is_none() {
        return vec![Span::styled(line, theme.card_text)];
    }
    line.split('`')
        .zip([theme.card_text, theme.code].into_iter().cycle())
        .map(|(words, style)| Span::styled(words, style))
        .collect()
}

/// A card in one line.
pub fn card_title(glyph: &str, rationale: &Rationale, placed: Placed, theme: &Theme) -> Line<'static> {
    Line::from(vec![
        Span::styled(format!("{glyph} "), theme.card_border),
        Span::styled(rationale.label.clone(), theme.card_title),
        Span::styled(format!(" · {}", placement(placed)), theme.dim),
    ])
}

/// `beside_its_code` is false where the lines that it is about are not on screen above it.
pub fn comment(
    comment: &Comment,
    at: &Located,
    beside_its_code: bool,
    width: usize,
    inputs: Inputs<'_>,
) -> Vec<Line<'static>> {
    let theme = &inputs.cx.theme;
    let inside = width.saturating_sub(4);
    let (edge, words) =
        if comment.resolved { (theme.border, theme.dim) } else { (theme.comment, theme.text) };
    let mut body = Vec::new();
    if at.code_changed || !beside_its_code {
        let quoted = comment.anchor.quote.lines().take(QUOTED_LINES);
        let cut = |line| format!("> {}", text::cut(&text::safe(line), inside.saturating_sub(2)));
        body.extend(quoted.map(|line| Line::from(Span::styled(cut(line), theme.dim))));
    }
    body.extend(wrap::text(comment.body.trim(), words, inside));
    for reply in &comment.replies {
        let author = Span::styled(format!("↳ {}: ", text::cut(&text::safe(&reply.author), 16)), theme.accent);
        body.extend(wrap::labelled(author, reply.body.trim(), words, inside));
    }
    let code_state = at.code_state(comment, inputs.content.subject.round());
    let waiting = inputs.content.subject.ticket().and_then(|detail| detail.waiting_send_back());
    let progress = |sent_at| {
        if waiting.is_some_and(|verdict| sent_at >= verdict.created_at) { "waiting" } else { "sent" }
    };
    let standing = if comment.resolved { Some("resolved") } else { comment.sent_at.map(progress) };
    let tag = code_state.into_iter().chain(standing).collect::<Vec<_>>().join(" · ");
    let tag = Span::styled(tag, if at.code_changed && !comment.resolved { theme.warning } else { theme.dim });
    let title = format!("Comment on {}", comment_subject(comment.anchor.card.as_deref(), at.lines));
    frame(Span::styled(title, edge.bold()), body, tag, width, edge)
}

/// `line 4`, `removed lines 4-6`, `the file`, or a card's label.
pub fn comment_subject(card: Option<&str>, lines: Option<AnchorLines>) -> String {
    match (card, lines) {
        (Some(label), _) => format!("\"{label}\""),
        (None, None) => "the file".into(),
        (None, Some(AnchorLines { side, first, last })) => {
            let removed = if side == Side::Old { "removed " } else { "" };
            if first == last {
                format!("{removed}line {first}")
            } else {
                format!("{removed}lines {first}-{last}")
            }
        }
    }
}

/// A gap's one-line title, and its whole text.
pub fn gap(gap: &Gap, detail: &str, width: usize, inputs: Inputs<'_>) -> (Line<'static>, Vec<Line<'static>>) {
    let theme = &inputs.cx.theme;
    let (glyph, style, kind) = match signs::gap_sign(gap.kind, theme) {
        _ if inputs.content.has_accepted(gap) => {
            (signs::ACCEPTED, theme.dim, format!("{}, accepted", gap.kind))
        }
        (glyph, style) => (glyph, style, gap.kind.to_string()),
    };
    let sign = Span::styled(format!("{glyph} "), style.bold());
    let words = [Span::styled(kind, style.bold()), Span::styled(format!(" · {detail}"), style)];
    let lines =
        wrap::hang(wrap::spans(&words, width.saturating_sub(2)), std::slice::from_ref(&sign), &["  ".into()]);
    (std::iter::once(sign).chain(words).collect(), lines)
}

/// A rounded box with `tag` on its lower edge. A title that is too long for the upper edge goes on inside.
fn frame(
    title: Span<'static>,
    body: Vec<Line<'static>>,
    tag: Span<'static>,
    width: usize,
    edge: Style,
) -> Vec<Line<'static>> {
    let inside = width.saturating_sub(4);
    let rule = |used: &[Span<'_>]| "─".repeat(inside.saturating_sub(draw::width(used)));
    let edged = |left: String, middle: Vec<Span<'static>>, right: String| -> Line<'static> {
        [vec![Span::styled(left, edge)], middle, vec![Span::styled(right, edge)]].concat().into()
    };
    let mut title = wrap::spans(&[title], inside).into_iter();
    let top = title.next().unwrap_or_default().spans;
    let mut lines = vec![edged("╭ ".into(), top.clone(), format!(" {}╮", rule(&top)))];
    for line in title.chain(body) {
        let padding = " ".repeat(inside.saturating_sub(draw::width(&line.spans)));
        lines.push(edged("│ ".into(), line.spans, format!("{padding} │")));
    }
    let tag = [tag];
    lines.push(if tag[0].content.is_empty() || draw::width(&tag) > inside {
        edged(format!("╰─{}", rule(&[])), Vec::new(), "─╯".into())
    } else {
        edged(format!("╰{} ", rule(&tag)), tag.into(), " ╯".into())
    });
    lines
}

/// Writes over the start of a box's lower edge. `words` is given the room that there is.
pub fn write_on_edge(lines: &mut [Line<'static>], words: impl FnOnce(usize) -> Vec<Span<'static>>) {
    let Some(spans) = lines.last_mut().map(|line| &mut line.spans) else { return };
    let (length, edge) = (spans[0].content.matches('─').count(), spans[0].style);
    let words = words(length.saturating_sub(3));
    if !words.is_empty() {
        let rule = Span::styled(format!(" {} ", "─".repeat(length - 2 - draw::width(&words))), edge);
        spans.splice(..1, [vec![Span::styled("╰ ", edge)], words, vec![rule]].concat());
    }
}
