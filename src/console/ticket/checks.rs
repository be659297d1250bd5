//! The Checks tab: a row for each check, and below those their output as it comes.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::text_tab::heading;
use crate::console::check_runs::Progress;
use crate::console::check_status::{self, run_style, sign};
use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, View};
use crate::console::widgets::{Pager, draw, time, wrap};
use crate::model::{CheckRun, CheckState, TicketDetail};
use crate::text;

pub struct ChecksTab {
    detail: Arc<TicketDetail>,
    shown: Option<Progress>,
    is_running: bool,
    pager: Pager,
}

impl ChecksTab {
    pub fn new(detail: Arc<TicketDetail>) -> Self {
        Self { detail, shown: None, is_running: false, pager: Pager::default() }
    }

    fn draw_run(&mut self, run: &CheckRun, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let summary = summary(run, usize::from(area.width.saturating_sub(2)), theme);
        // A summary that would leave no room for the output scrolls with it, and comes last so that it shows first.
        let is_fixed = summary.len() <= usize::from(area.height) * 2 / 3;
        let (fixed, scrolling) = if is_fixed { (summary, Vec::new()) } else { (Vec::new(), summary) };
        let (top, rest) = draw::split_top(area, draw::cells(fixed.len()));
        draw::lines(buffer, top, &fixed);
        self.pager.draw(rest, buffer, theme, |width| [output(run, width, theme), scrolling].concat());
    }
}

fn summary(run: &CheckRun, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let byline = format!("  round {} · {} · {}", run.round, run.reviewer, time::clock(run.started_at));
    let title = Span::styled(format!("Check: {}", run.state.plain()), run_style(run, theme).bold());
    let mut lines = vec![Line::default(), vec![title, Span::styled(byline, theme.dim)].into()];
    let widest = run.results.iter().map(|result| text::width(&result.name)).max().unwrap_or_default();
    let warning = |text: &String| wrap::labelled("  ".into(), text, theme.warning, width);
    let mut said = Vec::new();
    for result in &run.results {
        let (sign, style) = sign(result.state, result.tests.is_some_and(|tests| !tests.all_passed()), theme);
        let label = Span::styled(format!("{sign} {:widest$}  ", result.name), style);
        lines.extend(wrap::labelled(label, &result.facts(), theme.text, width));
        let objections = result.objections();
        lines.extend(objections.iter().filter(|each| !said.contains(*each)).flat_map(warning));
        said.extend(objections);
    }
    lines.extend(run.warnings().iter().flat_map(warning));
    lines
}

/// The view stays at the end, so the output of a check that failed comes last.
fn output(run: &CheckRun, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut results = Vec::from_iter(run.results.iter().filter(|result| result.state != CheckState::NotRun));
    results.sort_by_key(|result| (result.state == CheckState::Running, result.state == CheckState::Failed));
    let mut lines = Vec::new();
    for result in results {
        lines.extend(heading(&result.name, "", width, theme));
        lines.extend(wrap::labelled(Span::styled("$ ", theme.dim), &result.command, theme.dim, width));
        if result.lines_left_out > 0 {
            let left_out = format!("… {} left out", text::count(result.lines_left_out, "earlier line"));
            lines.push(Span::styled(left_out, theme.dim).into());
        }
        // The bar tells the agent's text from ours.
        let bar = [Span::styled("│ ", theme.border)];
        lines.extend(wrap::hang(wrap::text(&result.output, theme.text, width.saturating_sub(2)), &bar, &bar));
    }
    lines
}

impl View for ChecksTab {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        let action = if self.is_running { Action::StopChecks } else { Action::RunChecks };
        [action.into()].into_iter().chain(self.pager.overflows().then(|| Action::PageUp.into())).collect()
    }

    fn act(&mut self, action: Action, _: &mut Cx) -> bool {
        self.pager.act(action)
    }

    fn input(&mut self, input: &Input, _: &mut Cx) {
        self.pager.input(input);
    }

    fn update(&mut self, cx: &mut Cx) {
        let (newest, is_running) =
            (check_status::newest(&self.detail, cx), cx.checks.is_running(&self.detail.ticket.id));
        if newest != self.shown {
            let follows = self.pager.is_at_end() || is_running && !self.is_running;
            self.pager.invalidate();
            if follows {
                self.pager.act(Action::Bottom);
            }
        }
        (self.shown, self.is_running) = (newest, is_running);
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (theme, inside) = (&cx.theme, draw::split_left(area, 1).1);
        match self.shown.clone() {
            Some(Progress::Run(run)) => self.draw_run(&run, inside, buffer, theme),
            Some(Progress::CannotRun(error)) => self.pager.draw(inside, buffer, theme, |width| {
                let cause =
                    wrap::labelled(Span::styled("error: ", theme.error), &error.cause, theme.text, width);
                let hint = wrap::text(&error.hint.unwrap_or_default(), theme.text, width);
                [vec![Line::default()], cause, hint].concat()
            }),
            Some(Progress::Starting) => {
                draw::empty_state(buffer, area, "Comparing the folder with the delivery…", "", theme);
            }
            None => {
                let key = cx.keys.name(Action::RunChecks);
                let next = format!(
                    "Press {key} to run those in your config. They run the agent's code with your rights."
                );
                draw::empty_state(buffer, area, "No checks were run on this delivery.", &next, theme);
            }
        }
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, _: &mut Cx) {
        self.detail = Arc::clone(detail);
    }
}
