//! Drawing the inbox.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::listing::Row;
use super::{FILTERS, Inbox, preview, table};
use crate::console::keys::Action;
use crate::console::view::{Cx, View};
use crate::console::widgets::{bars, draw};
use crate::model::Status;
use crate::text;

impl Inbox {
    pub(super) fn draw_screen(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let theme = &cx.theme;
        let (header, rest) = draw::split_top(area, 1);
        let (filters, mut rest) = draw::split_top(rest, 1);
        let title = [
            Span::styled("Inbox", theme.strong),
            Span::styled(format!("  {}", cx.reviewer.source.name()), theme.dim),
        ];
        bars::header(buffer, header, &title, &self.headline(theme), theme);
        self.draw_filters(filters, buffer, cx);
        for notice in self.listing.iter().flat_map(|listing| &listing.notices) {
            draw::spans(buffer, draw::padded(rest), &[Span::styled(format!("! {notice}"), theme.warning)]);
            rest = draw::split_top(rest, 1).1;
        }
        let Some(ticket) = self.selected() else { return self.draw_empty(rest, buffer, cx) };
        if self.shows_preview && rest.height >= 14 {
            let spare = rest.height.saturating_sub(draw::cells(self.rows.len() + 2));
            let (most, ticket) = (spare.clamp(rest.height / 3, rest.height * 3 / 5), ticket.clone());
            // Under a short list it follows the last row. A long list keeps its height, so that no row comes and goes.
            let (list, below) = draw::split_top(rest, rest.height - most.max(spare));
            let loaded = self.previews.of(&ticket, cx);
            preview::draw(&ticket, loaded, below, spare >= most, buffer, cx);
            rest = list;
        }
        self.draw_rows(rest, buffer, cx);
    }

    fn draw_filters(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let theme = &cx.theme;
        let labels = FILTERS.map(|status| status.map_or("all", Status::word).to_owned());
        if self.typing.is_none() && self.query.is_empty() {
            self.filter_places = bars::tabs(buffer, area, &labels, self.filter, theme);
            return;
        }
        self.filter_places.clear();
        let found = format!("  {} in {}", text::count(self.rows.len(), "ticket"), labels[self.filter]);
        let found =
            [Span::styled(if self.query.trim().is_empty() { String::new() } else { found }, theme.dim)];
        let rest = draw::spans_right(buffer, draw::padded(area), &found);
        let rest = draw::put(buffer, rest, "/", theme.key);
        match &mut self.typing {
            Some(text_box) => text_box.draw(rest, buffer, theme),
            None => _ = draw::put(buffer, rest, &self.query, theme.strong),
        }
    }

    fn draw_rows(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (theme, now) = (&cx.theme, jiff::Timestamp::now());
        let (head, body) = draw::split_top(area, 1);
        self.list.keep_above = 1;
        let rows: Vec<_> = self.list.rows(body, self.rows.len()).collect();
        let cells = |ticket| table::cells(ticket, self.work_states.of(ticket), now, theme);
        let cells: Vec<_> = rows.iter().map(|(row, _)| self.ticket_at(*row).map(cells)).collect();
        if let Some(listing) = self.listing.as_ref().filter(|listing| !listing.is_partial) {
            let shown = rows.iter().filter_map(|(row, _)| match self.rows[*row] {
                Row::Ticket(index) => listing.tickets.get(index),
                Row::Heading(..) => None,
            });
            self.flag_counts.count_next(shown.clone(), cx);
            self.work_states.ask_next(shown, cx);
        }
        self.table.fit(draw::padded(area).width.into(), cells.iter().flatten());
        self.table.draw_head(buffer, draw::padded(head), theme);
        for ((row, area), cells) in rows.into_iter().zip(cells) {
            if let Some(cells) = cells {
                self.table.draw(buffer, draw::padded(area), &cells);
            } else if let Row::Heading(group, count) = self.rows[row] {
                let count = if self.is_loading() { " ".into() } else { format!(" {count} ") };
                let title = Span::styled(group.glyph_and_title().1, theme.strong);
                let rest = draw::spans(buffer, draw::padded(area), &[title, Span::styled(count, theme.dim)]);
                draw::put(buffer, rest, "─".repeat(rest.width.into()), theme.border);
            }
            if row == self.list.selected {
                draw::select(buffer, area, theme.selected, theme);
            }
        }
    }

    fn draw_empty(&self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let key = |action| cx.keys.name(action);
        let (what, next) = match (&self.failure, &self.listing) {
            (Some(error), None) => (
                "The tickets could not be loaded.",
                format!("{error}\nPress {} to try again.", key(Action::Redraw)),
            ),
            (None, None) => return,
            (_, Some(listing)) if listing.tickets.is_empty() => (
                "No tickets yet.",
                format!(
                    "Press {} to create one, or have an agent run `ovr protocol create`.\nTo look around a sample project, quit and run `ovr demo`.",
                    key(Action::NewTicket)
                ),
            ),
            _ => ("No tickets match.", format!("Press {} to see them all.", key(Action::Back))),
        };
        draw::empty_state(buffer, area, what, &next, &cx.theme);
    }
}
