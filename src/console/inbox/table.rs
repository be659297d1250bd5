//! The inbox's columns.

use jiff::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::listing::Group;
use crate::console::conversation;
use crate::console::theme::Theme;
use crate::console::widgets::{draw, time};
use crate::console::work_states::WorkState;
use crate::model::{FlagCount, Ticket};

const COLUMNS: usize = 15;
const HEADS: [&str; COLUMNS] = [
    "", "Id", "Project", "Title", "Branch", "Agent", "Model", "State", "Priority", "Wait", "Rnd", "Size",
    "Gaps", "Flags", "Read",
];
const PROJECT: usize = 2;
const TITLE: usize = 3;
const BRANCH: usize = 4;
const AGENT: usize = 5;
const MODEL: usize = 6;
const STATE: usize = 7;
const PRIORITY: usize = 8;
const WAIT: usize = 9;
const ROUND: usize = 10;
const SIZE: usize = 11;
const GAPS: usize = 12;
const FLAGS: usize = 13;
const READ: usize = 14;
/// Columns from here on are numbers, and are aligned right.
const NUMBERS: usize = WAIT;
/// These take no room until a ticket has something for them.
const OF_CONVERSATIONS: [usize; 3] = [BRANCH, MODEL, STATE];
/// The order in which columns are dropped on a narrow screen.
const DROPPED_FIRST: [usize; 10] = [AGENT, ROUND, SIZE, PROJECT, READ, WAIT, PRIORITY, STATE, FLAGS, GAPS];
const LEAST_TITLE: usize = 16;
/// The model and the branch give way until titles have this many cells.
const AMPLE_TITLE: usize = 30;

pub type Cells = [Vec<Span<'static>>; COLUMNS];

pub fn cells(ticket: &Ticket, work: Option<&WorkState>, now: Timestamp, theme: &Theme) -> Cells {
    let group = Group::of(ticket);
    let one = |text: &str, style| vec![Span::styled(text.to_owned(), style)];
    let is_open = group < Group::Complete;
    let loud = |style| if is_open { style } else { theme.dim };
    let tally = ticket.tally.filter(|_| ticket.round > 0);
    let size = tally.map(|tally| {
        let added = Span::styled(format!("+{}", short(tally.added)), loud(theme.added_sign));
        vec![added, Span::styled(format!(" -{}", short(tally.removed)), loud(theme.removed_sign))]
    });
    let no_flag_is_left = ticket.flags.is_some_and(|flags| flags.unseen == 0);
    let flags = match ticket.flags {
        None if ticket.round > 0 && is_open => one("?", theme.dim),
        None => Vec::new(),
        Some(FlagCount { all: 0, .. }) => one("0", loud(theme.good)),
        Some(FlagCount { all, unseen: 0 }) => one(&format!("✓ {all}"), theme.dim),
        Some(FlagCount { unseen, .. }) => one(&format!("⚑ {unseen}"), loud(theme.flag)),
    };
    let gaps = match tally {
        // An unknown count must not look like zero.
        None if ticket.round > 0 => one("?", theme.dim),
        None => Vec::new(),
        Some(tally) if tally.gaps == 0 => {
            one("0", if no_flag_is_left { loud(theme.good) } else { theme.dim })
        }
        Some(tally) => one(&format!("!{}", tally.gaps), loud(theme.unexplained)),
    };
    let read = tally.map(|tally| {
        let style = if ticket.files_read >= tally.files { loud(theme.good) } else { theme.dim };
        // Files that were read in an earlier round are counted together with the flags.
        let is_due =
            ticket.round > 1 && group == Group::Review && ticket.flags.is_none() && ticket.files_read == 0;
        let read = if is_due { "?".into() } else { ticket.files_read.min(tally.files).to_string() };
        one(&format!("{read}/{}", tally.files), style)
    });
    let fact = |text: Option<&str>| one(text.unwrap_or_default(), theme.dim);
    let shown = ticket.conversation.as_ref();
    let work = work.map(|work| work.spans(theme));
    let work = work.filter(|spans| !spans.is_empty() && !conversation::needs_attention(ticket));
    [
        one(
            group.glyph_and_title().0,
            if group == Group::Question { theme.warning } else { theme.status(ticket.status) },
        ),
        one(&ticket.short_id, loud(theme.accent)),
        one(&ticket.project, theme.dim),
        one(&ticket.title, loud(theme.text)),
        fact(shown.and_then(|shown| shown.branch.as_deref())),
        fact(ticket.agent.as_deref()),
        fact(shown.and_then(|shown| shown.model.as_deref())),
        match ticket.is_unchanged && !ticket.is_worked_on_in_review() {
            true => one("no change", theme.warning),
            false => work.unwrap_or_else(|| {
                one(&ticket.activity().unwrap_or_default(), conversation::style(ticket, theme))
            }),
        },
        one(ticket.priority.word(), loud(theme.priority(ticket.priority))),
        ticket.waiting_since.map(|since| one(&time::age(since, now), theme.text)).unwrap_or_default(),
        if ticket.round > 0 { one(&ticket.round.to_string(), theme.dim) } else { Vec::new() },
        size.unwrap_or_default(),
        gaps,
        flags,
        read.unwrap_or_default(),
    ]
}

fn short(number: usize) -> String {
    if number < 10_000 { number.to_string() } else { format!("{}k", number / 1000) }
}

/// Column widths. `wanted` only grows, so that columns do not jump while scrolling.
#[derive(Debug)]
pub struct Table {
    wanted: [usize; COLUMNS],
    widths: [usize; COLUMNS],
    gap: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self { wanted: [0; COLUMNS], widths: [0; COLUMNS], gap: 1 }
    }
}

impl Table {
    pub fn fit<'a>(&mut self, width: usize, rows: impl Iterator<Item = &'a Cells>) {
        for (column, cell) in rows.flat_map(|cells| cells.iter().enumerate()) {
            self.wanted[column] = self.wanted[column].max(draw::width(cell));
        }
        for (column, wanted) in self.wanted.iter_mut().enumerate() {
            if *wanted > 0 || !OF_CONVERSATIONS.contains(&column) {
                *wanted = HEADS[column].len().max(*wanted);
            }
        }
        self.widths = self.wanted;
        self.widths[TITLE] = 0;
        self.gap = if width >= 120 { 2 } else { 1 };
        for column in [PROJECT, AGENT, BRANCH, MODEL] {
            self.widths[column] = self.widths[column].min((width / 6).saturating_sub(5).max(7));
        }
        let gap = self.gap;
        let used = |widths: &[usize]| {
            widths.iter().filter(|width| **width > 0).map(|width| width + gap).sum::<usize>()
        };
        let ample = self.wanted[TITLE].clamp(LEAST_TITLE, AMPLE_TITLE);
        let extras = [(MODEL, ample), (BRANCH, ample)];
        for (column, title) in extras.into_iter().chain(DROPPED_FIRST.map(|column| (column, LEAST_TITLE))) {
            if used(&self.widths) + title > width {
                self.widths[column] = 0;
            }
        }
        // What the titles do not need goes back to the names that were cut.
        for column in [AGENT, PROJECT, BRANCH, MODEL] {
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
