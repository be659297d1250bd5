//! The review screen: the first tab of a ticket, and the whole of `ovr diff`.
//!
//! The `Dossier` holds what there is to show, `layout` makes rows of it, and the `Stream` knows
//! where the reader is. `commands` joins them up, key by key.

mod arrival;
mod changes;
mod code;
mod commands;
mod dialogs;
mod dossier;
mod folds;
mod layout;
mod loader;
mod memory;
mod notebook;
mod screen;
mod search;
mod sidebar;
mod signs;
mod stream;
mod subject;

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

pub use subject::{Compare, DiffStart, Glimpse};

use self::arrival::Arrival;
use self::changes::{Changes, News};
use self::dialogs::{Dialog, Outcome};
use self::dossier::Dossier;
use self::folds::Folds;
use self::layout::Scene;
use self::memory::{Options, Position};
use self::search::Pattern;
use self::sidebar::{Focus, Sidebar};
use self::stream::Stream;
use self::subject::Subject;
use super::jobs::Jobs;
use super::keys::{Action, Context};
use super::theme::Theme;
use super::view::{Cx, Hint, Input, Request, View};
use crate::assess::Scope;
use crate::model::TicketDetail;
use crate::review::Feedback;

pub struct Review {
    dossier: Dossier,
    arrival: Arrival,
    folds: Folds,
    stream: Stream,
    sidebar: Sidebar,
    focus: Focus,
    options: Options,
    search: Option<Pattern>,
    dialog: Option<Box<dyn Dialog>>,
    jobs: Jobs<Message>,
}

enum Message {
    Recalled(Option<Options>, Option<Position>),
    Copy(Feedback),
}

impl Review {
    pub fn of_ticket(ticket: Arc<TicketDetail>, cx: &mut Cx) -> Self {
        Self::open(Subject::Ticket(ticket), cx)
    }

    pub fn of_diff(start: DiffStart, cx: &mut Cx) -> Self {
        Self::open(Subject::Diff(start), cx)
    }

    fn open(subject: Subject, cx: &Cx) -> Self {
        let (reviewer, review) = (cx.reviewer.clone(), subject.review());
        let (dossier, mut jobs) = (Dossier::open(subject, cx), cx.jobs());
        jobs.read("memory", "", move |job| {
            job.after_writes();
            memory::recall(&reviewer, &review).map(|(options, position)| Message::Recalled(options, position))
        });
        let (stream, sidebar, focus, options) = Default::default();
        Self {
            dossier,
            arrival: Arrival::default(),
            folds: Folds::new(cx),
            stream,
            sidebar,
            focus,
            options,
            search: None,
            dialog: None,
            jobs,
        }
    }

    /// Shows some of the ticket's changes, from their top.
    pub fn show(&mut self, scope: Scope, cx: &mut Cx) {
        self.jobs.cancel("memory");
        self.arrival = Arrival::default();
        self.dossier.show(scope, cx);
        self.stream.open_at(None);
    }

    /// The stream, and what it needs to lay rows out.
    fn view<'a>(&'a mut self, cx: &'a Cx) -> (&'a mut Stream, Scene<'a>) {
        (&mut self.stream, Scene { dossier: &self.dossier, folds: &self.folds, cx })
    }

    fn delivery_id(&self) -> Option<String> {
        self.dossier.subject.delivery().map(|delivery| delivery.id.clone())
    }

    fn resume(&mut self, position: Position, cx: &Cx) {
        if position.delivery == self.delivery_id() && self.stream.bookmark().is_none() {
            if position.everything {
                self.dossier.show(Scope::Current, cx);
            }
            self.arrival.resumed_file = position.bookmark.as_ref().and_then(|mark| mark.path().cloned());
            self.stream.open_at(position.bookmark);
        }
    }

    fn conclude(&mut self, outcome: Outcome, cx: &mut Cx) {
        match outcome {
            Outcome::Open => {}
            Outcome::Closed => {
                self.dialog = None;
                self.stream.clear_selection();
                self.stream.invalidate();
            }
            Outcome::Search(pattern) => {
                (self.dialog, self.search) = (None, pattern.or(self.search.take()));
                self.find(true, cx);
            }
        }
    }

    fn take_news(&mut self, cx: &mut Cx) {
        let selected_gap =
            self.dossier.whole.gaps().get(self.sidebar.gaps.selected).map(|gap| gap.key.clone());
        let whole = self.dossier.whole.update(cx);
        let part = self.dossier.part.as_mut().map(|part| part.changes.update(cx));
        let shown = part.unwrap_or(whole);
        if shown == News::Comparison {
            let comparison = Arc::clone(&self.dossier.shown().comparison);
            self.dossier.notebook.place_in(&comparison);
        }
        if whole >= News::Findings {
            let same_gap =
                self.dossier.whole.gaps().iter().position(|gap| Some(&gap.key) == selected_gap.as_ref());
            self.sidebar.gaps.follow(same_gap.unwrap_or(self.sidebar.gaps.selected));
            if let (Subject::Diff(_), Changes { outlined: false, failure: Some(error), .. }) =
                (&self.dossier.subject, &self.dossier.whole)
            {
                cx.request(Request::Fail(error.clone()));
            }
        }
        // A comment that is being typed shows in its box, and in the stream only afterwards.
        let notes_changed = self.dossier.notebook.update() && self.contexts() != [Context::Text];
        let files_arrived = shown == News::Files && self.stream.awaits_files();
        if self.folds.update() | notes_changed || files_arrived || whole.max(shown) >= News::Findings {
            self.stream.invalidate();
        }
    }
}

impl View for Review {
    fn is_loading(&self) -> bool {
        self.dialog.is_none() && self.is_arriving()
    }

    fn contexts(&self) -> &'static [Context] {
        self.dialog.as_ref().map_or(&[Context::Review, Context::Move], |dialog| dialog.contexts())
    }

    fn hints(&self) -> Vec<Hint> {
        self.dialog.as_ref().map_or_else(|| self.footer(), |dialog| dialog.hints())
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let Some(dialog) = &mut self.dialog else { return self.defer(action) || self.command(action, cx) };
        if action.entry().context == Context::Always {
            return false;
        }
        let outcome = dialog.act(action, &mut self.dossier, cx);
        self.conclude(outcome, cx);
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        match &mut self.dialog {
            Some(dialog) => dialog.input(input, &mut self.dossier),
            None => self.mouse(input, cx),
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Recalled(options, position) => {
                    self.options =
                        options.filter(|_| self.options == Options::default()).unwrap_or(self.options);
                    position.into_iter().for_each(|position| self.resume(position, cx));
                }
                Message::Copy(feedback) => dialogs::copy(feedback, cx),
            }
        }
        let glimpsed = self.dossier.whole.glimpse().cloned();
        self.take_news(cx);
        self.go_on(glimpsed, cx);
        if let Some(dialog) = &mut self.dialog {
            let outcome = dialog.update(&mut self.dossier, cx);
            self.conclude(outcome, cx);
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        self.draw_screen(area, buffer, cx);
    }

    fn headline(&self, theme: &Theme) -> Vec<Span<'static>> {
        self.facts(theme)
    }

    fn ticket_changed(&mut self, ticket: &Arc<TicketDetail>, cx: &mut Cx) {
        let delivery = self.delivery_id();
        let earlier = std::mem::replace(&mut self.dossier.subject, Subject::Ticket(Arc::clone(ticket)));
        let said_more = |earlier: &Arc<TicketDetail>| {
            earlier.rationales != ticket.rationales || earlier.checkpoints != ticket.checkpoints
        };
        if delivery != self.delivery_id() {
            self.dossier.start_over(cx);
            self.stream.open_at(None);
            self.sidebar = Sidebar::default();
            self.dossier
                .subject
                .delivery()
                .into_iter()
                .for_each(|delivery| cx.say(format!("Round {} has arrived.", delivery.round)));
        } else if earlier.ticket().is_some_and(said_more) {
            self.dossier.compare_again(cx);
        }
        self.dossier.notebook.reload();
    }

    fn leave(&mut self, cx: &mut Cx) {
        let in_a_round = self.dossier.subject.since_verdict().is_some();
        let everything = in_a_round && self.dossier.part.is_none();
        let position =
            Position { delivery: self.delivery_id(), everything, bookmark: self.stream.bookmark() };
        // A glance leaves nothing behind.
        if position.bookmark.is_some() || everything {
            self.dossier.notebook.write(move |reviewer, review| position.keep(reviewer, review));
        }
        // Marks from an earlier round count too, though none was made in this one.
        if self.dossier.whole.findings.is_some() && self.dossier.files_read(&self.dossier.whole) > 0 {
            self.dossier.keep_progress();
        }
        if let Subject::Diff(DiffStart { print_comments: true, review, .. }) = &self.dossier.subject {
            cx.runner.flush();
            match dialogs::compose(&cx.reviewer, review, &self.dossier.whole.comparison) {
                Ok((_, feedback)) => cx.request(Request::PrintOnExit(feedback.text)),
                Err(error) => cx.request(Request::Fail(error)),
            }
        }
    }
}
