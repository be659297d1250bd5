//! Where the checks of the delivery under review stand, in a few words for the header and the approval dialog.

use std::sync::Arc;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::check_runs::Progress;
use super::keys::Action;
use super::theme::Theme;
use super::view::Cx;
use super::widgets::wrap;
use crate::model::{CheckRun, CheckState, TicketDetail};
use crate::text;

/// What this console has started, unless the store has a later result; else that result.
pub fn newest(ticket: &TicketDetail, cx: &Cx) -> Option<Progress> {
    match (cx.checks.progress(ticket), ticket.current_checks()) {
        (Some(Progress::Run(own)), Some(stored))
            if own.state != CheckState::Running && stored.started_at > own.started_at =>
        {
            Some(Progress::Run(Arc::clone(stored)))
        }
        (own, stored) => own.or(stored.cloned().map(Progress::Run)),
    }
}

#[derive(Clone, Default)]
pub enum CheckStatus {
    #[default]
    NotRun,
    Running,
    Ended(Arc<CheckRun>),
}

impl CheckStatus {
    /// A run that ended without a result leaves the one before it standing.
    pub fn of(ticket: &TicketDetail, cx: &Cx) -> Self {
        match newest(ticket, cx) {
            Some(Progress::Starting) => Self::Running,
            Some(Progress::Run(run)) if run.state == CheckState::Running => Self::Running,
            Some(Progress::Run(run)) if run.has_result() => Self::Ended(run),
            _ => ticket.current_checks().cloned().map_or(Self::NotRun, Self::Ended),
        }
    }

    pub fn header(&self, theme: &Theme) -> Option<Span<'static>> {
        let run = match self {
            Self::NotRun => return None,
            Self::Running => return Some(Span::styled("checks running", theme.accent)),
            Self::Ended(run) => run,
        };
        let place = if run.agent_shell.is_some() { "in an agent's shell" } else { "here" };
        let (names, tests) = run.deciding();
        let outcome = match (run.state, tests) {
            (CheckState::DoesNotCount, _) => {
                return Some(Span::styled("check does not count", theme.warning));
            }
            (CheckState::Failed, Some(tests)) if tests.failed > 0 => tests.to_string(),
            (CheckState::Failed, _) => format!("{} failed", text::cut(&text::safe(names), 16)),
            (_, Some(tests)) if tests.failed == 0 && tests.passed > 0 => tests.to_string(),
            (_, Some(tests)) => format!("passed ({tests})"),
            (_, None) => "passed".into(),
        };
        Some(Span::styled(format!("checked {place}: {outcome}"), run_style(run, theme)))
    }

    /// One sentence, and a blank row.
    pub fn approval_lines(&self, width: usize, cx: &Cx) -> Vec<Line<'static>> {
        let theme = &cx.theme;
        let (sentence, style) = match self {
            Self::NotRun if !cx.checks.are_set => ("Checks were not run: none is set.".into(), theme.dim),
            Self::NotRun => {
                let key = cx.keys.name(Action::RunChecks);
                (format!("Checks were not run. Close this and press {key} to run them."), theme.warning)
            }
            Self::Running => ("Checks are still running.".into(), theme.warning),
            Self::Ended(run) => {
                let (names, tests) = run.deciding();
                let tests = tests.map(|tests| format!(" ({tests})"));
                let sentence = match run.state {
                    CheckState::DoesNotCount => {
                        let failed = run.results.iter().find(|it| it.exit_code.is_some_and(|code| code != 0));
                        let failed = failed.map(|it| format!(", and {} failed", it.name)).unwrap_or_default();
                        format!("Checks do not count: the folder was not as delivered{failed}.")
                    }
                    state => format!("Checks {state} here: {names}{}.", tests.unwrap_or_default()),
                };
                ([vec![sentence], run.warnings()].concat().join(" "), run_style(run, theme))
            }
        };
        wrap::text(&sentence, style, width).into_iter().chain([Line::default()]).collect()
    }
}

/// A pass is green only if there is nothing to add, such as a skipped test.
pub fn run_style(run: &CheckRun, theme: &Theme) -> Style {
    let has_doubt = run.deciding().1.is_some_and(|tests| !tests.all_passed()) || !run.warnings().is_empty();
    sign(run.state, has_doubt, theme).1
}

pub fn sign(state: CheckState, has_doubt: bool, theme: &Theme) -> (&'static str, Style) {
    match state {
        CheckState::Passed => ("✓", if has_doubt { theme.warning } else { theme.good }),
        CheckState::Failed => ("✗", theme.error),
        CheckState::DoesNotCount => ("!", theme.warning),
        CheckState::Running => ("▸", theme.accent),
        CheckState::Stopped | CheckState::NotRun => ("·", theme.dim),
    }
}
