//! The review screen as a `View`: it routes keys and takes in the results of jobs.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::comparison::{Arrived, ComparisonState};
use super::dialogs::{self, FeedbackDraft, Outcome};
use super::saved_view::{Options, Position};
use super::sidebar::{Focus, Sidebar};
use super::state::{Message, Review};
use super::subject::{DiffStart, Subject};
use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request, View};
use crate::history::Scope;
use crate::model::TicketDetail;

impl Review {
    fn resume(&mut self, position: Position, cx: &Cx) {
        if position.delivery == self.delivery_id() && self.stream.bookmark().is_none() {
            if position.everything {
                self.content.show(Scope::Current, cx);
            }
            self.waiting.resumed_file = position.bookmark.as_ref().and_then(|mark| mark.path().cloned());
            self.stream.open_at(position.bookmark);
        }
    }

    fn handle_outcome(&mut self, outcome: Outcome, cx: &mut Cx) {
        match outcome {
            Outcome::Open => {}
            Outcome::Closed => {
                self.dialog = None;
                self.stream.clear_selection();
                self.stream.invalidate();
            }
            Outcome::Filter(filter) => {
                self.focus = if filter.is_empty() { Focus::Stream } else { Focus::Files };
                (self.dialog, self.sidebar.files.filter) = (None, filter);
                self.update_file_list();
            }
            Outcome::Search(pattern) => {
                self.dialog = None;
                self.start_search(pattern, cx);
            }
        }
    }

    fn update_content(&mut self, cx: &mut Cx) {
        let selected_gap =
            self.content.whole.gaps().get(self.sidebar.gaps.list.selected).map(|gap| gap.key.clone());
        let whole = self.content.whole.update(cx);
        let part = self.content.part.as_mut().map(|part| part.changes.update(cx));
        let shown = part.unwrap_or(whole);
        if shown == Arrived::Comparison {
            let comparison = Arc::clone(&self.content.shown().comparison);
            self.content.notes.place_in(&comparison);
        }
        if whole >= Arrived::Findings {
            let same_gap =
                self.content.whole.gaps().iter().position(|gap| Some(&gap.key) == selected_gap.as_ref());
            self.sidebar.gaps.list.follow(same_gap.unwrap_or(self.sidebar.gaps.list.selected));
            if let (Subject::Diff(_), ComparisonState { outlined: false, failure: Some(error), .. }) =
                (&self.content.subject, &self.content.whole)
            {
                cx.request(Request::Fail(error.clone()));
            }
        }
        // A comment that is being typed shows in its box, and in the stream only afterwards.
        let notes_changed = self.content.notes.update() && self.contexts() != [Context::Text];
        let files_arrived = shown == Arrived::Files && self.stream.awaits_files();
        if self.folds.update() | notes_changed || files_arrived || whole.max(shown) >= Arrived::Findings {
            self.stream.invalidate();
        }
    }

    fn update_repeats(&mut self) {
        if self.folds.repeats.update(&self.content) {
            // What the reader is looking at does not fold under the cursor.
            let (shown, bookmark) = (self.content.shown(), self.stream.bookmark());
            if let Some(file) = bookmark.and_then(|mark| shown.file(shown.comparison.find(mark.path()?)?)) {
                self.folds.open_repeats(file, true);
            }
            self.stream.invalidate();
        }
    }

    fn update_flags(&mut self, cx: &Cx) {
        let (flags, panel) = (&mut self.content.flags, &mut self.sidebar.flags.list);
        let selected = flags.list().get(panel.selected).map(|flag| flag.key.clone());
        if flags.update(self.content.whole.findings.as_deref(), cx) {
            panel.follow(selected.and_then(|key| flags.position(&key)).unwrap_or(panel.selected));
            if flags.list().is_empty() && self.focus == Focus::Flags {
                self.focus = Focus::Stream;
            }
            self.content.save_flag_count();
            self.stream.invalidate();
        }
    }
}

impl View for Review {
    fn is_loading(&self) -> bool {
        self.dialog.is_none() && self.is_waiting()
    }

    fn contexts(&self) -> &'static [Context] {
        self.dialog.as_ref().map_or(&[Context::Review, Context::Move], |dialog| dialog.contexts())
    }

    fn hints(&self) -> Vec<Hint> {
        self.dialog.as_ref().map_or_else(|| self.footer(), |dialog| dialog.hints())
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let Some(dialog) = &mut self.dialog else {
            return self.defer(action, cx) || self.command(action, cx);
        };
        if action.entry().context == Context::Always {
            return false;
        }
        let outcome = dialog.act(action, &mut self.content, cx);
        self.handle_outcome(outcome, cx);
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        match &mut self.dialog {
            Some(dialog) => dialog.input(input, &mut self.content),
            None => self.mouse(input, cx),
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Restored(options, position) => {
                    self.options =
                        options.filter(|_| self.options == Options::default()).unwrap_or(self.options);
                    position.into_iter().for_each(|position| self.resume(position, cx));
                }
                Message::Copy(feedback) => dialogs::copy(feedback, cx),
            }
        }
        self.update_content(cx);
        self.update_flags(cx);
        self.update_repeats();
        // A new layout would show the comment that is being typed.
        if self.contexts() != [Context::Text] {
            let arrived = self.content.outlines.update();
            let (stream, inputs) = self.view(cx);
            stream.refresh(&arrived, inputs);
        }
        self.stop_waiting(cx);
        if let Some(dialog) = &mut self.dialog {
            let outcome = dialog.update(&mut self.content, cx);
            self.handle_outcome(outcome, cx);
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        self.draw_screen(area, buffer, cx);
    }

    fn headline(&self, theme: &Theme) -> Vec<Span<'static>> {
        [self.progress_facts(theme), self.finding_facts(theme)].concat()
    }

    fn ticket_changed(&mut self, ticket: &Arc<TicketDetail>, cx: &mut Cx) {
        let delivery = self.delivery_id();
        let earlier = std::mem::replace(&mut self.content.subject, Subject::Ticket(Arc::clone(ticket)));
        let has_new_records = |earlier: &Arc<TicketDetail>| {
            earlier.rationales != ticket.rationales
                || earlier.checkpoints != ticket.checkpoints
                || earlier.is_approved() != ticket.is_approved()
        };
        if delivery != self.delivery_id() {
            self.content.start_over(cx);
            self.stream.open_at(None);
            self.sidebar = Sidebar::default();
            if let Some(delivery) = self.content.subject.delivery() {
                cx.say(format!("Round {} has arrived.", delivery.round));
            }
        } else if earlier.ticket().is_some_and(has_new_records) {
            self.content.compare_again(cx);
        }
        // Comments say whether they still wait for the agent, and the brief has the objectives and the tests.
        if earlier.ticket().is_some_and(|earlier| {
            (earlier.ticket.message, &earlier.objectives, &earlier.artifacts)
                != (ticket.ticket.message, &ticket.objectives, &ticket.artifacts)
        }) {
            self.stream.invalidate();
        }
        self.content.notes.reload();
    }

    fn leave(&mut self, cx: &mut Cx) {
        let in_a_round = self.content.subject.since_verdict().is_some();
        let everything = in_a_round && self.content.part.is_none();
        let position =
            Position { delivery: self.delivery_id(), everything, bookmark: self.stream.bookmark() };
        // Save nothing if the reader never moved, so that only viewing a diff creates no store.
        if position.bookmark.is_some() || everything {
            self.content.notes.write(move |reviewer, review| position.save(reviewer, review));
        }
        // Files that were read in an earlier round count as progress, even if nothing was marked in this one.
        if self.content.whole.findings.is_some() && self.content.files_read(&self.content.whole) > 0 {
            self.content.save_progress();
        }
        if let Subject::Diff(DiffStart { print_comments: true, .. }) = &self.content.subject {
            cx.runner.flush();
            match FeedbackDraft::of(&self.content, cx).compose() {
                Ok(feedback) => cx.request(Request::PrintOnExit(feedback.text)),
                Err(error) => cx.request(Request::Fail(error)),
            }
        }
    }
}
