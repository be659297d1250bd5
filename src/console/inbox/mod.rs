//! Every ticket, with what waits for the reviewer on top.

mod flag_counts;
mod listing;
mod preview;
mod previews;
mod screen;
mod table;
mod text_search;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;
use termina::event::KeyCode;

use flag_counts::FlagCounts;
use listing::Row;
pub use listing::{Group, Listing};
use previews::Previews;
use table::Table;
use text_search::TextSearch;

use super::jobs::{Job, Jobs};
use super::keys::{Action, Context};
use super::theme::Theme;
use super::view::{Cx, Hint, Input, Request, View, hints};
use super::widgets::{List, TextBox};
use super::work_states::WorkStates;
use crate::error::{Error, Result};
use crate::model::{Status, Ticket, TicketId};
use crate::text;

/// This many tickets are drawn before the rest are loaded.
const FIRST_SCREEN: u32 = 100;

const FILTERS: [Option<Status>; 7] = [
    None,
    Some(Status::Review),
    Some(Status::Blocked),
    Some(Status::Execute),
    Some(Status::Draft),
    Some(Status::Complete),
    Some(Status::Cancelled),
];

pub struct Inbox {
    jobs: Jobs<Result<Listing>>,
    /// `None` until the first answer.
    listing: Option<Listing>,
    failure: Option<Error>,
    rows: Vec<Row>,
    list: List,
    table: Table,
    /// An index into `FILTERS`.
    filter: usize,
    filter_places: Vec<Rect>,
    query: String,
    typing: Option<TextBox>,
    search: TextSearch,
    shows_preview: bool,
    previews: Previews,
    flag_counts: FlagCounts,
    work_states: WorkStates,
    /// A ticket to select once it is listed, unless the user moves first.
    awaited: Option<TicketId>,
}

impl Inbox {
    pub fn new(cx: &Cx) -> Self {
        Self {
            jobs: cx.jobs(),
            listing: None,
            failure: None,
            rows: Vec::new(),
            list: List::default(),
            table: Table::default(),
            filter: 0,
            filter_places: Vec::new(),
            query: String::new(),
            typing: None,
            search: TextSearch::new(cx),
            shows_preview: true,
            previews: Previews::new(cx),
            flag_counts: FlagCounts::new(cx),
            work_states: WorkStates::new(cx),
            awaited: None,
        }
    }

    pub fn reload(&mut self, cx: &Cx) {
        self.work_states.ask_again();
        let source = cx.reviewer.source.clone();
        let is_first = self.is_loading() && self.jobs.is_idle("tickets");
        let load = move |job: &Job<_>| {
            job.after_writes();
            if is_first && let Ok(Some(top)) = source.top_tickets(FIRST_SCREEN) {
                let is_all = top.len() < FIRST_SCREEN as usize;
                let listing = Listing::of(top, !is_all);
                if is_all {
                    return Ok(Ok(listing));
                }
                job.send(Ok(listing));
            }
            Ok(source.tickets().map(Listing::new))
        };
        if is_first {
            self.jobs.read("tickets", "Loading tickets", load);
        } else {
            self.jobs.refresh("tickets", load);
        }
    }

    pub fn selected(&self) -> Option<&Ticket> {
        self.ticket_at(self.list.selected)
    }

    /// Moves the cursor to a ticket after the next reload.
    pub fn select_soon(&mut self, ticket_id: TicketId) {
        self.awaited = Some(ticket_id);
    }

    fn ticket_at(&self, row: usize) -> Option<&Ticket> {
        match self.rows.get(row)? {
            Row::Ticket(index) => self.listing.as_ref()?.tickets.get(*index),
            Row::Heading(..) => None,
        }
    }

    fn row_of(&self, id: &TicketId) -> Option<usize> {
        (0..self.rows.len()).find(|row| self.ticket_at(*row).is_some_and(|ticket| ticket.id == *id))
    }

    /// Takes a new listing. The cursor stays on its ticket, and that ticket on its row of the screen.
    fn relist(&mut self, listing: Listing) {
        let selected = self.selected().map(|ticket| ticket.id.clone());
        self.rows = listing.rows(FILTERS[self.filter], &self.query, &self.search.found);
        // Freeing thousands of tickets is work that the screen need not wait for.
        if let Some(old) = self.listing.replace(listing).filter(|old| old.tickets.len() > 1000) {
            std::thread::spawn(move || drop(old));
        }
        let awaited = self.awaited.as_ref().and_then(|id| self.row_of(id));
        self.awaited.take_if(|_| awaited.is_some());
        match awaited.or_else(|| self.row_of(&selected?)) {
            Some(row) => self.list.follow(row),
            None => self.list.selected = self.list.selected.min(self.rows.len().saturating_sub(1)),
        }
        self.leave_heading(false);
    }

    fn refilter(&mut self) {
        self.awaited = None;
        self.rows = self
            .listing
            .as_ref()
            .map(|all| all.rows(FILTERS[self.filter], &self.query, &self.search.found))
            .unwrap_or_default();
        self.list.selected = 0;
        self.leave_heading(false);
    }

    fn leave_heading(&mut self, upwards: bool) {
        let row = self.list.selected;
        if let Some(Row::Heading(..)) = self.rows.get(row) {
            self.list.selected = if upwards && row > 0 { row - 1 } else { row + 1 };
        }
    }

    fn step(&mut self, action: Action) -> bool {
        self.awaited = None;
        let before = self.list.selected;
        let moved = self.list.act(action, self.rows.len());
        self.leave_heading(self.list.selected < before);
        moved
    }

    fn open(&self, cx: &mut Cx) {
        if let Some(ticket) = self.selected() {
            cx.request(Request::OpenTicket(ticket.id.clone()));
        }
    }
}

impl View for Inbox {
    fn contexts(&self) -> &'static [Context] {
        if self.typing.is_some() { &[Context::Text] } else { &[Context::Inbox, Context::Item, Context::Move] }
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        if self.typing.is_some() {
            return vec![Hint(Submit, "keep the filter"), Hint(LeaveText, "clear it")];
        }
        let mut offered = match self.selected() {
            Some(Ticket { question: Some(_), .. }) => {
                hints(&[Open, Answer, Filter, NextStatusFilter, NewTicket, SetStatus, SetPriority])
            }
            Some(Ticket { status: Status::Complete, round: 1.., .. }) => {
                hints(&[Open, CommitApproved, CopyReport, Filter, NextStatusFilter, NewTicket, SetStatus])
            }
            Some(_) => hints(&[Open, Filter, NextStatusFilter, NewTicket, SetStatus, SetPriority]),
            None => hints(&[NewTicket, NextStatusFilter]),
        };
        if self.selected().is_some_and(|ticket| ticket.conversation.is_some()) {
            offered.insert(
                if self.selected().is_some_and(Ticket::message_is_waiting) { 1 } else { offered.len() },
                Resume.into(),
            );
        }
        let is_filtered = self.filter > 0 || !self.query.is_empty();
        offered.push(if is_filtered { Hint(Back, "show all") } else { Hint(Close, "quit") });
        offered
    }

    fn is_loading(&self) -> bool {
        self.listing.as_ref().is_none_or(|listing| listing.is_partial) && self.failure.is_none()
            || self.typing.is_none() && self.rows.is_empty() && self.search.is_running
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        match action {
            Action::Open => self.open(cx),
            Action::Filter => {
                self.typing = Some(TextBox::one_line(&self.query, "id, title, project, agent or any words"))
            }
            Action::Submit => self.typing = None,
            Action::LeaveText | Action::Back => {
                let selected = self.selected().map(|ticket| ticket.id.clone());
                if self.typing.take().is_none() && self.query.is_empty() {
                    self.filter = 0;
                }
                self.query.clear();
                self.refilter();
                self.list.selected = selected.and_then(|id| self.row_of(&id)).unwrap_or(self.list.selected);
            }
            Action::NextStatusFilter | Action::PreviousStatusFilter => {
                let step = if action == Action::NextStatusFilter { 1 } else { FILTERS.len() - 1 };
                self.filter = (self.filter + step) % FILTERS.len();
                self.refilter();
            }
            Action::TogglePreview => self.shows_preview = !self.shows_preview,
            Action::CopyItem => {
                self.selected().into_iter().for_each(|ticket| cx.copy("the id", &ticket.short_id))
            }
            _ => return self.step(action),
        }
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        match (input, &mut self.typing) {
            (Input::Mouse(_), _) => {
                let (before, clicked) = (self.list.selected, input.click());
                if self.list.input(input, self.rows.len()) {
                    self.typing = None;
                    self.open(cx);
                }
                self.leave_heading(clicked.is_none() && self.list.selected < before);
                if let Some(filter) =
                    clicked.and_then(|at| self.filter_places.iter().position(|place| place.contains(at)))
                {
                    self.filter = filter;
                    self.refilter();
                }
            }
            (Input::Key(key), Some(_)) if matches!(key.code, KeyCode::Up | KeyCode::Down) => {
                self.step(if key.code == KeyCode::Up { Action::Up } else { Action::Down });
            }
            (_, Some(text_box)) => {
                text_box.input(input);
                if std::mem::replace(&mut self.query, text_box.text()) != self.query {
                    self.refilter();
                }
            }
            _ => {}
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        self.previews.update();
        self.work_states.update();
        if self.flag_counts.update() {
            self.reload(cx);
        }
        while let Some(answer) = self.jobs.next() {
            match answer {
                Ok(listing) => {
                    self.failure = None;
                    self.relist(listing);
                    self.search.tickets_changed();
                }
                Err(error) if self.failure.as_ref() == Some(&error) => {}
                Err(error) => cx.show_error(self.failure.insert(error).clone()),
            }
        }
        if self.search.update(&self.query, cx)
            && let Some(listing) = &self.listing
        {
            let selected = self.selected().map(|ticket| ticket.id.clone());
            self.rows = listing.rows(FILTERS[self.filter], &self.query, &self.search.found);
            self.list.selected = selected.and_then(|id| self.row_of(&id)).unwrap_or(0);
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        self.draw_screen(area, buffer, cx);
    }

    fn headline(&self, theme: &Theme) -> Vec<Span<'static>> {
        let Some(listing) = self.listing.as_ref().filter(|listing| !listing.is_partial) else {
            return Vec::new();
        };
        let [questions, deliveries] =
            [Group::Question, Group::Review].map(|group| listing.group(group).len());
        let mut facts = vec![Span::styled(text::count(listing.tickets.len(), "ticket"), theme.dim)];
        facts
            .extend((questions > 0).then(|| Span::styled(text::count(questions, "question"), theme.warning)));
        facts.push(match deliveries {
            0 => Span::styled("nothing to review", theme.good),
            _ => Span::styled(format!("{deliveries} to review"), theme.accent),
        });
        facts
    }
}
