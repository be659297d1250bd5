//! The review on its own, under a header: `ovr diff`. For a range it also steps through the commits.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::commits_pane::CommitsPane;
use super::frame::Screen;
use super::keys::{Action, Context};
use super::review::{DiffStart, Review, Subject};
use super::view::{Cx, Hint, Input, View};
use super::widgets::{bars, draw};
use crate::git::CommitMessage;

pub struct DiffScreen {
    start: DiffStart,
    whole: Review,
    pane: CommitsPane,
    /// The commit that is shown alone. It shares its marks and comments with the whole.
    one: Option<(CommitMessage, Review)>,
}

impl DiffScreen {
    pub fn new(start: DiffStart, cx: &mut Cx) -> Self {
        let whole = Review::open(Subject::Diff(start.clone()), cx);
        Self { start, whole, pane: CommitsPane::default(), one: None }
    }

    fn shown(&self) -> &Review {
        self.one.as_ref().map_or(&self.whole, |(_, review)| review)
    }

    fn shown_mut(&mut self) -> &mut Review {
        self.one.as_mut().map_or(&mut self.whole, |(_, review)| review)
    }

    /// Whether the keys for commits apply: there are some, and no dialog is open.
    fn offers_commits(&self) -> bool {
        !self.whole.commits().is_empty() && self.shown().contexts().contains(&Context::Review)
    }

    fn show_selected(&mut self, cx: &mut Cx) {
        let selected = self.pane.selected(self.whole.commits());
        if selected == self.one.as_ref().map(|(commit, _)| commit) {
            return;
        }
        self.one = selected.cloned().map(|commit| {
            let (compare, id) = (Arc::clone(&self.start.compare_commit), commit.id.clone());
            let start = DiffStart {
                compare: Arc::new(move || compare(&id)),
                print_comments: false,
                ..self.start.clone()
            };
            let mut review = Review::open(Subject::Diff(start), cx);
            review.start_at_top();
            (commit, review)
        });
        self.whole.reload_notes();
    }
}

impl Screen for DiffScreen {}

impl View for DiffScreen {
    fn is_loading(&self) -> bool {
        !self.pane.is_open && self.shown().is_loading()
    }

    fn contexts(&self) -> &'static [Context] {
        match () {
            () if self.pane.is_open => &[Context::Commits, Context::Move, Context::Dialog],
            () if self.offers_commits() => &[Context::Review, Context::Commits, Context::Move],
            () => self.shown().contexts(),
        }
    }

    fn hints(&self) -> Vec<Hint> {
        if self.pane.is_open {
            return vec![
                Hint(Action::Down, "next commit"),
                Hint(Action::Choose, "read it"),
                Hint(Action::Cancel, "close"),
            ];
        }
        let own = match self.one {
            _ if !self.offers_commits() => Vec::new(),
            Some(_) => vec![Action::NextCommit.into(), Hint(Action::Back, "all commits")],
            None => vec![Action::ToggleCommits.into()],
        };
        [own, self.shown().hints()].concat()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let rows = self.whole.commits().len() + 1;
        match action {
            Action::ToggleCommits => self.pane.is_open ^= true,
            Action::NextCommit if self.pane.list.selected + 1 == rows => cx.say("This is the last commit."),
            Action::NextCommit => self.pane.list.selected += 1,
            Action::PreviousCommit => _ = self.pane.list.act(Action::Up, rows),
            _ if self.pane.is_open => self.pane.is_open = self.pane.list.act(action, rows),
            _ if self.shown_mut().act(action, cx) => {}
            Action::Back if self.one.is_some() => self.pane.list.selected = 0,
            _ => return false,
        }
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        if self.pane.is_open {
            self.pane.is_open = !self.pane.list.input(input, self.whole.commits().len() + 1);
        } else {
            self.shown_mut().input(input, cx);
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        self.whole.update(cx);
        self.show_selected(cx);
        self.one.iter_mut().for_each(|(_, review)| review.update(cx));
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (header, body) = draw::split_top(area, 1);
        let body = self.pane.draw(body, buffer, self.whole.commits(), &cx.theme);
        self.shown_mut().draw(body, buffer, cx);
        let mut title = vec![Span::styled(&self.start.title, cx.theme.strong)];
        title.extend(self.one.iter().map(|(commit, _)| {
            let (number, count) = (self.pane.list.selected, self.whole.commits().len());
            Span::styled(format!(" · {} ({number} of {count})", commit.short_id()), cx.theme.accent)
        }));
        bars::header(buffer, header, &title, &self.shown().headline(&cx.theme), &cx.theme);
    }

    fn leave(&mut self, cx: &mut Cx) {
        self.whole.leave(cx);
    }
}
