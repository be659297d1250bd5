//! The list of the Workflow tab. Each row has a page.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::console::theme::Theme;
use crate::text;
use crate::workflow::{GateState, Report, Severity, base_name};

/// The indexes are into the report's lists.
#[derive(Clone, Copy)]
pub enum Row {
    Overview,
    Step(usize),
    Artifacts,
    Artifact(usize),
    Logs,
    Log(usize),
}

impl Row {
    pub fn all(report: &Report) -> Vec<Self> {
        let mut rows = vec![Self::Overview];
        rows.extend((0..report.steps.len()).map(Self::Step));
        rows.push(Self::Artifacts);
        rows.extend((0..report.artifacts.len()).map(Self::Artifact));
        rows.push(Self::Logs);
        rows.extend((0..report.reasoning_logs.len()).map(Self::Log));
        rows
    }

    /// Identifies the row across reports.
    pub fn key(self, report: &Report) -> (String, Option<String>) {
        (self.title(report), self.path(report).map(String::from))
    }

    pub fn title(self, report: &Report) -> String {
        match self {
            Self::Overview => report.workflow.clone().unwrap_or_else(|| "Overview".into()),
            Self::Step(index) => format!("{} {}", report.steps[index].id, report.steps[index].name),
            Self::Artifacts => "Artifacts".into(),
            Self::Artifact(index) => report.artifacts[index].name().into(),
            Self::Logs => "Reasoning".into(),
            Self::Log(index) => report.reasoning_logs[index].name().into(),
        }
    }

    pub fn path(self, report: &Report) -> Option<&str> {
        match self {
            Self::Artifact(index) => Some(&report.artifacts[index].path),
            Self::Log(index) => Some(&report.reasoning_logs[index].path),
            _ => None,
        }
    }

    /// The left and the right end of its line.
    pub fn spans(self, report: &Report, theme: &Theme) -> (Vec<Span<'static>>, Vec<Span<'static>>) {
        let counted = |number: usize, text: String, style| Some((text, style)).filter(|_| number > 0);
        let gated = |gate: GateState| {
            let (glyph, word, style) = sign(gate, theme);
            (Some((glyph, style)), Some((word.to_owned(), style)))
        };
        let (glyph, state) = match self {
            Self::Overview => {
                let errors = report.count(Severity::Error);
                (None, counted(errors, text::count(errors, "error"), theme.error))
            }
            Self::Artifacts => (None, Some((report.artifacts.len().to_string(), theme.dim))),
            Self::Logs => (None, Some((report.reasoning_logs.len().to_string(), theme.dim))),
            Self::Step(index) => gated(report.steps[index].gate),
            Self::Artifact(index) => gated(report.artifacts[index].gate),
            Self::Log(index) => {
                let open = report.reasoning_logs[index].open_questions.len();
                let glyph = if open > 0 { ("?", theme.warning) } else { ("·", theme.dim) };
                (Some(glyph), counted(open, format!("{open} open"), theme.warning))
            }
        };
        let title = match self {
            Self::Log(index) => base_name(report.reasoning_logs[index].name()).to_owned(),
            _ => self.title(report),
        };
        let name = match glyph {
            Some((glyph, style)) => {
                vec![Span::styled(format!(" {glyph} "), style), Span::styled(title, theme.text)]
            }
            None => vec![Span::styled(title, theme.title)],
        };
        (name, Vec::from_iter(state.map(|(text, style)| Span::styled(format!(" {text} "), style))))
    }
}

/// A glyph and a word, so that no state depends on colour.
pub fn sign(gate: GateState, theme: &Theme) -> (&'static str, &'static str, Style) {
    match gate {
        GateState::Fail => ("✗", "fail", theme.error),
        GateState::Stale => ("~", "stale", theme.warning),
        GateState::Pending => ("○", "pending", theme.dim),
        GateState::Unchecked => ("·", "no gate", theme.dim),
        GateState::Valid => ("✓", "valid", theme.good),
        GateState::Pass => ("✓", "pass", theme.good),
    }
}
