//! The Workflow tab: steps, artifacts and reasoning logs, as a sweep finds them now.

mod home;
mod pages;
mod rows;

use std::path::PathBuf;

pub use home::WorkflowHome;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;
use rows::Row;

use super::jobs::Jobs;
use super::keys::{Action, Context};
use super::view::{Cx, Hint, Input, View};
use super::widgets::{List, Pager, draw};
use crate::error::Result;
use crate::workflow::{self, Report};

pub struct WorkflowTab {
    sweeps: Jobs<Option<Result<Report>>>,
    report: Option<Result<Report>>,
    rows: Vec<Row>,
    list: List,
    page: Pager,
    /// The keys scroll the page, not the list.
    in_page: bool,
}

impl WorkflowTab {
    pub fn new(root: PathBuf, cx: &mut Cx) -> Self {
        let mut sweeps = cx.jobs();
        sweeps.read("sweep", "", move |job| {
            workflow::watch(&root, |changed| {
                if changed { job.send(Some(workflow::sweep(&root))) } else { !job.is_stale() }
            });
            Ok(None)
        });
        let (report, rows, list, page) = Default::default();
        Self { sweeps, report, rows, list, page, in_page: false }
    }

    fn selected(&self) -> Option<(Row, &Report)> {
        self.rows.get(self.list.selected).copied().zip(self.report.as_ref()?.as_ref().ok())
    }

    /// Moves in the list; another row's page starts at its top.
    fn select<T>(&mut self, change: impl FnOnce(&mut List, usize) -> T) -> T {
        let before = self.list.selected;
        let outcome = change(&mut self.list, self.rows.len());
        if self.list.selected != before {
            self.page = Pager::default();
        }
        outcome
    }
}

impl View for WorkflowTab {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Item, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        let (moves, other) = if self.in_page { ("scroll", "list") } else { ("next", "read") };
        let path = self.selected().and_then(|(row, report)| row.path(report));
        let copy = path.map(|_| Hint(Action::CopyItem, "copy path"));
        [Hint(Action::Down, moves), Hint(Action::SwitchPane, other)].into_iter().chain(copy).collect()
    }

    fn is_loading(&self) -> bool {
        self.report.is_none()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        match action {
            Action::SwitchPane => self.in_page = !self.in_page,
            Action::Open => self.in_page = true,
            Action::Back if self.in_page => self.in_page = false,
            Action::CopyItem => match self.selected().and_then(|(row, report)| row.path(report)) {
                Some(path) => cx.copy("the path", path),
                None => cx.say("This row has no file."),
            },
            _ if self.in_page => return self.page.act(action),
            _ => return self.select(|list, length| list.act(action, length)),
        }
        true
    }

    fn input(&mut self, input: &Input, _: &mut Cx) {
        if let Some(at) = input.click() {
            self.in_page = !self.list.contains(at);
        }
        self.select(|list, length| list.input(input, length));
        self.page.input(input);
    }

    fn update(&mut self, _: &mut Cx) {
        while let Some(Some(swept)) = self.sweeps.next() {
            let was = self.selected().map(|(row, report)| row.key(report));
            self.rows = swept.as_ref().map(Row::all).unwrap_or_default();
            let same = |row: &Row| swept.as_ref().ok().map(|report| row.key(report)) == was;
            self.list.follow(self.rows.iter().position(same).unwrap_or(0));
            self.report = Some(swept);
            self.page.invalidate();
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let theme = &*cx.theme;
        let report = match &self.report {
            Some(Ok(report)) => report,
            Some(Err(error)) => return draw::empty_state(buffer, area, &error.cause, "", theme),
            None => return draw::empty_state(buffer, area, "Validating…", "", theme),
        };
        let (left, right) = draw::split_left(area, (area.width / 5 * 2).min(46));
        let border = |focused: bool| if focused { theme.border_focused } else { theme.border };
        let inside =
            draw::panel(buffer, left, &[Span::styled("Workflow", theme.title)], border(!self.in_page));
        for (index, line) in self.list.rows(inside, self.rows.len()).collect::<Vec<_>>() {
            let rest = draw::split_left(line, 1).1;
            let (name, state) = self.rows[index].spans(report, theme);
            let rest = draw::spans_right(buffer, rest, &state);
            draw::spans(buffer, rest, &name);
            if index == self.list.selected {
                let style = if self.in_page { theme.selected_idle } else { theme.selected };
                draw::select(buffer, line, style, theme);
            }
        }
        if let Some(&row) = self.rows.get(self.list.selected) {
            let title = [Span::styled(row.title(report), theme.title)];
            let (_, inside) = draw::split_left(draw::panel(buffer, right, &title, border(self.in_page)), 1);
            self.page.draw(inside, buffer, theme, |width| pages::lay_out(row, report, width, theme));
        }
    }
}
