//! The page of each row of the Workflow tab.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::rows::{Row, sign};
use crate::console::theme::Theme;
use crate::console::widgets::{markdown, wrap};
use crate::workflow::{Artifact, Finding, GateState, Log, Report, Severity, StepReport, base_name};

pub fn lay_out(row: Row, report: &Report, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut page = Page { report, width, theme, lines: Vec::new() };
    match row {
        Row::Overview => page.overview(),
        Row::Step(index) => page.step(&report.steps[index]),
        Row::Artifacts => page.artifacts(),
        Row::Artifact(index) => page.artifact(&report.artifacts[index]),
        Row::Logs => page.logs(),
        Row::Log(index) => page.log(&report.reasoning_logs[index]),
    }
    page.lines
}

struct Page<'a> {
    report: &'a Report,
    width: usize,
    theme: &'a Theme,
    lines: Vec<Line<'static>>,
}

/// A glyph, its style, and the text beside it.
type Item = (&'static str, Style, String);

impl Page<'_> {
    fn overview(&mut self) {
        let report = self.report;
        let current = report.steps.iter().find(|step| Some(&step.id) == report.current_step.as_ref());
        self.field("Now at", current.map(named));
        if report.workflow.is_none() {
            self.note("No workflow is active. `ovr workflow session --set-workflow NAME` names one.");
        }
        let escalated = |artifact: &Artifact| {
            let agent = artifact.escalated_to.as_ref()?;
            Some(("↑", self.theme.error, format!("{} was escalated to {agent}", artifact.name())))
        };
        self.section("Escalations", report.artifacts.iter().filter_map(escalated).collect());
        self.section("Findings", report.findings.iter().map(|finding| self.finding(finding, true)).collect());
        self.section("Open questions", self.questions(&report.reasoning_logs, true));
        let hand_off = |step: &StepReport| {
            let from: Vec<String> =
                self.steps(|earlier| step.depends_on.contains(&earlier.id)).map(by).collect();
            let text =
                if from.is_empty() { by(step) } else { format!("{} → {}", from.join(", "), by(step)) };
            self.gated(step.gate, text)
        };
        self.section("Hand-offs", report.steps.iter().map(hand_off).collect());
    }

    fn step(&mut self, step: &StepReport) {
        let list = |steps: Vec<&StepReport>| steps.into_iter().map(named).collect::<Vec<_>>().join("\n");
        let optional = if step.optional { " (the step may be skipped)" } else { "" };
        let earlier = list(self.steps(|earlier| step.depends_on.contains(&earlier.id)).collect());
        let later = list(self.steps(|later| later.depends_on.contains(&step.id)).collect());
        self.field("Agent", Some(format!("{}{optional}", step.agent)));
        self.field("Takes from", Some(earlier));
        self.field("Hands to", Some(later));
        self.field("On failure", step.escalate_to.as_ref().map(|agent| format!("escalates to {agent}")));
        let report = self.report;
        let made: Vec<_> =
            report.artifacts.iter().filter(|artifact| step.artifacts.contains(&artifact.path)).collect();
        if made.iter().all(|artifact| artifact.gate != step.gate) {
            self.gate(step.gate);
        }
        made.into_iter().for_each(|artifact| self.artifact(artifact));
    }

    fn artifacts(&mut self) {
        let report = self.report;
        if report.artifacts.is_empty() {
            self.note("No artifacts yet. Agents write them to .claude/context/artifacts.");
        }
        let with_schema = |artifact: &Artifact| {
            let schema = artifact.schema.as_deref().map_or("no schema", base_name);
            self.gated(artifact.gate, format!("{} ({schema})", artifact.name()))
        };
        self.section("Validated now", report.artifacts.iter().map(with_schema).collect());
        let skipped = report
            .skipped
            .iter()
            .map(|file| ("·", self.theme.dim, format!("{}: {}", base_name(&file.path), file.reason)));
        self.section("Skipped", skipped.collect());
    }

    fn artifact(&mut self, artifact: &Artifact) {
        self.gate(artifact.gate);
        self.field("Stale", artifact.stale.as_deref());
        self.field("Escalated", artifact.escalated_to.as_ref().map(|agent| format!("to {agent}")));
        self.field("Schema", artifact.schema.as_deref().map(base_name));
        let record = artifact.record.as_deref();
        self.field("Record", record.map(|path| path.trim_start_matches(".claude/context/history/")));
        let errors = artifact.errors.iter().map(|error| ("✗", self.theme.error, error.clone()));
        self.section("Errors", errors.collect());
        self.markdown(artifact.markdown.as_deref().unwrap_or_default());
    }

    fn logs(&mut self) {
        let questions = self.questions(&self.report.reasoning_logs, true);
        if self.report.reasoning_logs.is_empty() {
            self.note("No reasoning logs yet. Agents write them to .claude/context/history/reasoning.");
        } else if questions.is_empty() {
            self.note("No log leaves a question open.");
        }
        self.section("Open questions", questions);
    }

    fn log(&mut self, log: &Log) {
        self.section("Open questions", self.questions(std::slice::from_ref(log), false));
        let findings = self.report.findings.iter().filter(|finding| finding.path == log.path);
        self.section("Findings", findings.map(|finding| self.finding(finding, false)).collect());
        self.markdown(&log.markdown);
    }

    fn steps(&self, wanted: impl Fn(&StepReport) -> bool) -> impl Iterator<Item = &StepReport> {
        self.report.steps.iter().filter(move |step| wanted(step))
    }

    fn questions(&self, logs: &[Log], with_name: bool) -> Vec<Item> {
        let asked =
            logs.iter().flat_map(|log| log.open_questions.iter().map(move |question| (log, question)));
        let text = |(log, question): (&Log, &String)| {
            if with_name { format!("{question} ({})", base_name(log.name())) } else { question.clone() }
        };
        asked.map(|asked| ("?", self.theme.warning, text(asked))).collect()
    }

    fn finding(&self, finding: &Finding, with_place: bool) -> Item {
        let place = if with_place { format!("{}: ", base_name(&finding.place())) } else { String::new() };
        let (glyph, style) = if finding.severity == Severity::Error {
            ("✗", self.theme.error)
        } else {
            ("!", self.theme.warning)
        };
        (glyph, style, place + &finding.message)
    }

    fn gated(&self, gate: GateState, text: String) -> Item {
        let (glyph, _, style) = sign(gate, self.theme);
        (glyph, style, text)
    }

    fn gate(&mut self, gate: GateState) {
        let (glyph, word, style) = sign(gate, self.theme);
        let meaning = match gate {
            GateState::Fail => "does not pass now",
            GateState::Stale => "valid now, but its record is out of date",
            GateState::Pending => "its artifact does not exist yet",
            GateState::Unchecked => "there is nothing to validate against",
            GateState::Valid => "valid now, but never gated",
            GateState::Pass => "valid now, as its record says",
        };
        self.styled_field("Gate", &format!("{glyph} {word}: {meaning}"), style);
    }

    fn field(&mut self, label: &str, text: Option<impl AsRef<str>>) {
        self.styled_field(label, text.as_ref().map_or("", AsRef::as_ref), self.theme.text);
    }

    /// A field without text is left out, as is a section without items.
    fn styled_field(&mut self, label: &str, text: &str, style: Style) {
        if !text.is_empty() {
            let label = Span::styled(format!("{label:11}"), self.theme.dim);
            self.lines.extend(wrap::labelled(label, text, style, self.width));
        }
    }

    fn section(&mut self, title: &'static str, items: Vec<Item>) {
        if !items.is_empty() {
            self.space();
            self.lines.push(Span::styled(title, self.theme.title).into());
        }
        for (glyph, style, text) in items {
            let glyph = Span::styled(format!("{glyph} "), style);
            self.lines.extend(wrap::labelled(glyph, &text, self.theme.text, self.width));
        }
    }

    fn note(&mut self, text: &str) {
        self.lines.extend(wrap::text(text, self.theme.dim, self.width));
    }

    fn markdown(&mut self, text: &str) {
        self.space();
        self.lines.extend(markdown::render(text, self.width, self.theme));
    }

    fn space(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
    }
}

fn named(step: &StepReport) -> String {
    format!("{} {} ({})", step.id, step.name, step.agent)
}

fn by(step: &StepReport) -> String {
    format!("{} {}", step.id, step.agent)
}
