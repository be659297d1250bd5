//! What a sweep found. Field names are the keys of `--json`; paths count from the project's root.

use std::path::PathBuf;

use serde::Serialize;

use crate::model::words;
use crate::workflow::files;
use crate::workflow::reasoning::Log;

words!(
    /// Only errors fail a sweep.
    Severity, "severity" { Error = "error", Warning = "warning" }
);

words!(
    Check, "check" {
        Artifact = "artifact",
        Schema = "schema",
        Name = "name",
        Gate = "gate",
        Markdown = "markdown",
        Workflow = "workflow",
        DependsOn = "depends-on",
        Session = "session",
        Reasoning = "reasoning",
    }
);

words!(
    /// From worst to best.
    GateState, "gate state" {
        Fail = "fail",
        /// Valid now, but its record is about another version of it or of its schema.
        Stale = "stale",
        /// The step's artifact does not exist yet.
        Pending = "pending",
        /// There is no schema to check it against.
        Unchecked = "unchecked",
        /// Valid now, and never gated.
        Valid = "valid",
        Pass = "pass",
    }
);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    pub ok: bool,
    pub root: String,
    /// The name of the active workflow.
    pub workflow: Option<String>,
    pub current_step: Option<String>,
    pub steps: Vec<StepReport>,
    pub artifacts: Vec<Artifact>,
    pub reasoning_logs: Vec<Log>,
    /// Errors first.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The files that a fix wrote.
    pub written: Vec<String>,
    pub schemas_compiled: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub check: Check,
    pub path: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Artifact {
    pub path: String,
    pub schema: Option<String>,
    pub gate: GateState,
    pub errors: Vec<String>,
    /// Its newest gate record.
    pub record: Option<String>,
    /// Why that record no longer holds.
    pub stale: Option<String>,
    /// The agent that its failing record escalates to.
    pub escalated_to: Option<String>,
    /// Rendered afresh, unless it fails.
    #[serde(skip)]
    pub markdown: Option<String>,
    /// The Markdown files that a fix writes.
    #[serde(skip)]
    pub(super) to_render: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepReport {
    pub id: String,
    pub name: String,
    pub agent: String,
    pub gate: GateState,
    pub artifacts: Vec<String>,
    pub depends_on: Vec<String>,
    pub optional: bool,
    /// Who would take over after a failed fix.
    pub escalate_to: Option<String>,
}

impl Finding {
    /// `path:line:column`, or the path alone.
    pub fn place(&self) -> String {
        self.line
            .zip(self.column)
            .map_or_else(|| self.path.clone(), |(line, column)| format!("{}:{line}:{column}", self.path))
    }
}

impl Artifact {
    pub fn name(&self) -> &str {
        files::base_name(&self.path)
    }
}

impl Report {
    pub(super) fn finish(mut self, schemas_compiled: usize) -> Self {
        self.findings.sort_by_key(|finding| finding.severity);
        Self { ok: self.count(Severity::Error) == 0, schemas_compiled, ..self }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub(super) fn gate_warnings(&self) -> Vec<String> {
        let mut artifacts: Vec<&Artifact> =
            self.artifacts.iter().filter(|artifact| artifact.gate <= GateState::Stale).collect();
        artifacts.sort_by_key(|artifact| artifact.gate);
        let lines = artifacts.iter().map(|artifact| match artifact.errors.first() {
            Some(error) => format!("{} fails its gate: {error}", artifact.name()),
            None => format!(
                "{} has a stale gate: {}",
                artifact.name(),
                artifact.stale.as_deref().unwrap_or_default()
            ),
        });
        // Records that are broken, or that name no artifact.
        let is_standalone = |finding: &&Finding| {
            (finding.severity, finding.check) == (Severity::Error, Check::Gate)
                && artifacts.iter().all(|artifact| artifact.record.as_ref() != Some(&finding.path))
        };
        let describe =
            |finding: &Finding| format!("gate {}: {}", files::base_name(&finding.path), finding.message);
        lines.chain(self.findings.iter().filter(is_standalone).map(describe)).collect()
    }
}
