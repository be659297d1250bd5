//! The inbox's columns.

use jiff::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::listing::Group;
use crate::console::theme::Theme;
use crate::console::widgets::{draw, time};
use crate::model::Ticket;

const HEADS: [&str; 11] =
    ["", "Id", "Project", "Title", "Agent", "Priority", "Wait", "Rnd", "Size", "Gaps", "Read"];
const PROJECT: usize = 2;
const TITLE: usize = 3;
const AGENT: usize = 4;
const PRIORITY: usize = 5;
/// Columns from here on are numbers, and are aligned right.
const NUMBERS: usize = 6;
/// The order in which columns are dropped on a narrow screen.
const DROPPED_FIRST: [usize; 8] = [AGENT, 7, 8, PROJECT, 10, 6, PRIORITY, 9];
const LEAST_TITLE: usize = 16;

pub type Cells = [Vec<Span<'static>>; 11];

pub fn cells(ticket: &Ticket, now: Timestamp, theme: &Theme) -> Cells {
    let group = Group::of(ticket);
    let one = |text: &str, style| vec![Span::styled(text.to_owned(), style)];
    let is_open = group < Group::Complete;
    let loud = |style| if is_open { style } else { theme.dim };
    let tally = ticket.tally.filter(|_| ticket.round > 0);
    let size = tally.map(|tally| {
        let added = Span::styled(format!("+{}", short(tally.added)), loud(theme.added_sign));
        vec![added, Span::styled(format!(" -{}", short(tally.removed)), loud(theme.removed_sign))]
    });
    let gaps = match tally {
        // An unknown count must not look like zero.
        None if ticket.round > 0 => one("?", theme.dim),
        None => Vec::new(),
        Some(tally) if tally.gaps == 0 => one("0", loud(theme.good)),
        Some(tally) => one(&format!("!{}", tally.gaps), loud(theme.unexplained)),
    };
    let read = tally.map(|tally| {
        let style = if ticket.files_read >= tally.files { loud(theme.good) } else { theme.dim };
        one(&format!("{}/{}", ticket.files_read.min(tally.files), tally.files), style)
    });
    [
        one(
            group.glyph_and_title().0,
            if group == Group::Question { theme.warning } else { theme.status(ticket.status) },
        ),
        one(&ticket.short_id, loud(theme.accent)),
        one(&ticket.project, theme.dim),
        one(&ticket.title, loud(theme.text)),
        one(ticket.agent.as_deref().unwrap_or_default(), theme.dim),
        one(ticket.priority.word(), loud(theme.priority(ticket.priority))),
        ticket.waiting_since.map(|since| one(&time::age(since, now), theme.text)).unwrap_or_default(),
        if ticket.round > 0 { one(&ticket.round.to_string(), theme.dim) } else { Vec::new() },
        size.unwrap_or_default(),
        gaps,
        read.unwrap_or_default(),
    ]
}

fn short(number: usize) -> String {
    if number < 10_000 { number.to_string() } else { format!("{}k", number / 1000) }
}

/// Column widths. `wanted` only grows, so that columns do not jump while scrolling.
#[derive(Debug)]
pub struct Table {
    wanted: [usize; 11],
    widths: [usize; 11],
    gap: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self { wanted: HEADS.map(str::len), widths: [0; 11], gap: 1 }
    }
}

impl Table {
    pub fn fit<'a>(&mut self, width: usize, rows: impl Iterator<Item = &'a Cells>) {
        for (column, cell) in rows.flat_map(|cells| cells.iter().enumerate()) {
            self.wanted[column] = self.wanted[column].max(draw::width(cell));
        }
        self.widths = self.wanted;
        self.widths[TITLE] = 0;
        self.gap = if width >= 120 { 2 } else { 1 };
        for column in [PROJECT, AGENT] {
            self.widths[column] = self.widths[column].min((width / 6).saturating_sub(5).max(7));
        }
        let gap = self.gap;
        let used = |widths: &[usize]| {
            widths.iter().filter(|width| **width > 0).map(|width| width + gap).sum::<usize>()
        };
        for column in DROPPED_FIRST {
            if used(&self.widths) + LEAST_TITLE > width {
                self.widths[column] = 0;
            }
        }
        // What the titles do not need goes back to the names that were cut.
        for column in [AGENT, PROJECT] {
            let spare = width.saturating_sub(used(&self.widths) + self.wanted[TITLE].max(LEAST_TITLE));
            if self.widths[column] > 0 {
                self.widths[column] = self.wanted[column].min(self.widths[column] + spare);
            }
        }
        self.widths[TITLE] = width.saturating_sub(used(&self.widths));
    }

    pub fn draw_head(&self, buffer: &mut Buffer, area: Rect, theme: &Theme) {
        self.draw(buffer, area, &HEADS.map(|head| vec![Span::styled(head, theme.line_number)]));
    }

    pub fn draw(&self, buffer: &mut Buffer, mut rest: Rect, cells: &Cells) {
        for (column, (cell, width)) in
            cells.iter().zip(self.widths).enumerate().filter(|(_, (_, width))| *width > 0)
        {
            let area = draw::split_left(rest, draw::cells(width)).0;
            rest = draw::split_left(rest, draw::cells(width + self.gap)).1;
            if column >= NUMBERS {
                draw::spans_right(buffer, area, cell);
            } else {
                draw::spans(buffer, area, cell);
            }
        }
    }
}
