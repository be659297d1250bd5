//! The selected ticket's question, brief and files, under the list.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::console::brief::{self, Brief};
use crate::console::keys::Action;
use crate::console::review::signs;
use crate::console::theme::Theme;
use crate::console::view::Cx;
use crate::console::widgets::{draw, wrap};
use crate::console::{choices, conversation};
use crate::model::{FlagCount, Status, Ticket};
use crate::review::{Preview, PreviewFile};
use crate::text;

/// No preview has room for more bytes than this.
const MOST: usize = 6000;
/// From these widths up, the files go beside the brief: where rows are few, and where there are `AMPLE_ROWS`.
const FILES_BESIDE_FROM: (u16, u16) = (90, 120);
const AMPLE_ROWS: usize = 16;
const WIDEST_PROSE: u16 = 110;
const WIDEST_FILES: u16 = 56;
/// The summary gets the first of these numbers of rows that leaves room for the rest.
const SUMMARY_ROWS: [usize; 3] = [8, 4, 2];

/// With `shrinks`, it takes only the rows of `area` that it needs.
pub fn draw(
    ticket: &Ticket,
    loaded: Option<&Preview>,
    area: Rect,
    shrinks: bool,
    buffer: &mut Buffer,
    cx: &Cx,
) {
    let (theme, room) = (&cx.theme, usize::from(area.height.saturating_sub(2)));
    let whole = area.width.saturating_sub(4);
    let is_beside = whole >= if room < AMPLE_ROWS { FILES_BESIDE_FROM.0 } else { FILES_BESIDE_FROM.1 }
        && ticket.round > 0;
    let files_width = if is_beside { whole / 3 } else { whole }.min(WIDEST_FILES);
    let width = if is_beside { whole - files_width - 2 } else { whole }.min(WIDEST_PROSE);
    let for_files = loaded.filter(|_| !is_beside).map_or(0, |loaded| loaded.file_count.min(room / 3));
    let with = |summary_rows| words(ticket, loaded, summary_rows, width.into(), cx);
    let words = SUMMARY_ROWS.into_iter().map(with).find(|words| words.len() + for_files <= room);
    let words = words.unwrap_or_else(|| with(1));
    let (left, top) = if is_beside { (width + 2, 0) } else { (0, words.len()) };
    let files = loaded.map(|loaded| files(loaded, room.saturating_sub(top), files_width.into(), theme));
    let files = files.unwrap_or_default();

    let needed = draw::cells(words.len().max(top + files.len()) + 2);
    let area = if shrinks { draw::split_top(area, needed).0 } else { area };
    let title = [
        Span::styled(&ticket.short_id, theme.accent),
        "  ".into(),
        Span::styled(&ticket.title, theme.strong),
    ];
    let inside = draw::padded(draw::panel(buffer, area, &title, theme.border));
    draw::lines(buffer, draw::split_left(inside, width).0, &words);
    draw::lines(buffer, draw::split_top(draw::split_left(inside, left).1, draw::cells(top)).1, &files);
    if needed > area.height {
        let edge = draw::padded(draw::padded(draw::row(area, usize::from(area.height.saturating_sub(1)))));
        draw::spans_right(buffer, edge, &[Span::styled(" more in the ticket ", theme.dim)]);
    }
}

fn words(
    ticket: &Ticket,
    loaded: Option<&Preview>,
    summary_rows: usize,
    width: usize,
    cx: &Cx,
) -> Vec<Line<'static>> {
    let (theme, detail) = (&cx.theme, loaded.map(|loaded| &loaded.detail));
    let mut facts = vec![ticket.project.clone(), format!("{} priority", ticket.priority)];
    let agent = ticket.agent.as_ref().or(detail.and_then(|detail| detail.ticket.agent.as_ref()));
    facts.extend(agent.filter(|_| ticket.conversation.is_none()).cloned());
    facts.extend((ticket.round > 0).then(|| format!("round {}", ticket.round)));
    let status = Span::styled(ticket.status.word(), theme.status(ticket.status));
    let mut lines =
        wrap::spans(&[status, Span::styled(format!(" · {}", facts.join(" · ")), theme.dim)], width);
    lines.extend(conversation::facts(ticket, width, theme));
    lines.extend(conversation::note(ticket, width, theme));
    if detail.map_or(ticket, |detail| &detail.ticket).is_unchanged {
        lines.extend(wrap::text("No file has changed since your last verdict.", theme.warning, width));
    }
    if let Some(question) = &ticket.question {
        let (sign, start) =
            (Span::styled("? ", theme.warning), &question[..question.floor_char_boundary(MOST)]);
        lines.extend(wrap::labelled(sign, start, theme.warning, width));
        lines.extend(ticket.choices.iter().flat_map(|offered| choices::lines(offered, width, theme)));
        lines.extend(wrap::text(
            &format!("Press {} to answer.", cx.keys.name(Action::Answer)),
            theme.dim,
            width,
        ));
    }
    lines.extend(Brief { ticket, detail, counts: counts(ticket, theme), summary_rows }.lines(width, theme));
    if ticket.status == Status::Draft && ticket.round == 0 && !cx.reviewer.source.is_remote() {
        let next = format!("An agent starts on it with: ovr protocol attach --ticket-id {}", ticket.short_id);
        lines.extend(wrap::text(&next, theme.dim, width));
    }
    lines
}

fn counts(ticket: &Ticket, theme: &Theme) -> Vec<Span<'static>> {
    let Some(tally) = ticket.tally else {
        return Vec::from_iter(
            (ticket.round > 0).then(|| Span::styled("gaps and flags not counted", theme.dim)),
        );
    };
    let gaps = match tally.gaps {
        0 => Span::styled("no gaps", theme.dim),
        gaps => Span::styled(text::count(gaps, "gap"), theme.error),
    };
    let flags = match ticket.flags {
        None => Span::styled("flags not counted", theme.dim),
        Some(FlagCount { all: 0, .. }) => Span::styled("no flags", theme.dim),
        Some(FlagCount { all, unseen }) => {
            Span::styled(text::count(all, "flag"), if unseen > 0 { theme.flag } else { theme.dim })
        }
    };
    vec![brief::size(tally.files, tally.added, tally.removed, theme), gaps, flags]
}

/// The last row counts the files that have none.
fn files(loaded: &Preview, rows: usize, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let fitting = if loaded.file_count > rows { rows.saturating_sub(1) } else { rows };
    let row = |PreviewFile { path, review }: &PreviewFile| {
        let state = review.as_ref().map(|review| review.coverage.state);
        let sign = state.map_or(Span::styled("• ", theme.dim), |state| {
            Span::styled(format!("{} ", signs::state_glyph(state)), theme.state(state))
        });
        let counts = review.as_ref().map(|review| signs::line_counts(review, theme)).unwrap_or_default();
        let room = width.saturating_sub(2 + draw::width(&counts));
        let name = text::cut_start(&text::safe(path.as_bytes()), room).into_owned();
        let padding = " ".repeat(room.saturating_sub(text::width(&name)));
        Line::from([vec![sign, Span::styled(name + &padding, theme.text)], counts].concat())
    };
    let mut lines = Vec::from_iter(loaded.files.iter().take(fitting).map(row));
    if let more @ 1.. = loaded.file_count - lines.len() {
        lines.push(Span::styled(format!("  {}", text::count(more, "more file")), theme.dim).into());
    }
    lines
}
