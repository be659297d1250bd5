//! Checks everything under `.claude` at once, and writes nothing unless asked to fix.

mod artifacts;
mod fix;
mod report;
mod steps;

use std::path::Path;

pub use fix::sweep_and_fix;
use report::Check;
pub use report::{Artifact, Finding, GateState, Report, Severity, StepReport};

use super::files::{self, ARTIFACTS, CONTEXT, REASONING, SCHEMAS, SESSION};
use super::project::{FolderContents, Project, find_root, is_used_in};
use super::reasoning::Log;
use super::session::Session;
use crate::error::{Error, Result};

/// Sweeps the project that `folder` is in.
pub fn sweep(folder: &Path) -> Result<Report> {
    Ok(Sweep::run(&project_of(folder)?))
}

/// The gates of the project at `root` that fail or are stale, a line each.
pub fn gate_warnings(root: &Path) -> Vec<String> {
    if is_used_in(root) { Sweep::run(&Project::at(root)).gate_warnings() } else { Vec::new() }
}

fn project_of(folder: &Path) -> Result<Project> {
    find_root(folder).map(Project::at).ok_or_else(|| {
        Error::not_found(format!("there is no {CONTEXT} in or above {}", folder.display()))
            .hint("Run this inside the project, or start one with `ovr workflow session`.")
    })
}

struct Sweep<'a> {
    project: &'a Project,
    report: Report,
}

impl<'a> Sweep<'a> {
    fn run(project: &'a Project) -> Report {
        let report = Report { root: project.root.display().to_string(), ..Report::default() };
        let mut sweep = Self { project, report };
        sweep.artifacts();
        sweep.records();
        sweep.workflows();
        sweep.session();
        sweep.logs();
        sweep.report.finish(project.schemas.compiled())
    }

    fn find(&mut self, severity: Severity, check: Check, path: &Path, message: impl Into<String>) {
        self.fault(severity, check, path, &files::Fault::new(message));
    }

    fn fault(&mut self, severity: Severity, check: Check, path: &Path, fault: &files::Fault) {
        let (line, column) = fault.position.unzip();
        let (path, message) = (self.project.show(path), fault.message.clone());
        self.report.findings.push(Finding { severity, check, path, line, column, message });
    }

    fn skip(&mut self, path: &Path, reason: impl Into<String>) {
        self.report.skipped.push(report::Skipped { path: self.project.show(path), reason: reason.into() });
    }

    fn report_unread<T>(&mut self, loaded: &FolderContents<T>, check: Check, wanted: &str) {
        loaded.broken.iter().for_each(|(path, fault)| self.fault(Severity::Error, check, path, fault));
        loaded.other.iter().for_each(|path| self.skip(path, format!("not {wanted}")));
    }

    fn session(&mut self) {
        let path = self.project.root.join(SESSION);
        match self.project.session() {
            Ok(Some(session)) => {
                for message in self.session_faults(session) {
                    self.find(Severity::Warning, Check::Session, &path, message);
                }
                self.report.current_step = session.step();
            }
            Ok(None) => self.skip(&path, "does not exist"),
            Err(fault) => self.fault(Severity::Error, Check::Session, &path, fault),
        }
    }

    fn session_faults(&self, session: &Session) -> Vec<String> {
        let (project, mut faults) = (self.project, Vec::new());
        let is_broken = |name| project.plans().broken.iter().any(|(path, _)| files::stem(path) == name);
        match (session.workflow(), project.active_plan(), session.step()) {
            (Some(name), None, _) if !is_broken(name) => {
                faults.push(format!("names the workflow {name}, which does not exist"))
            }
            (Some(_), _, None) => faults.push("has no current_step".into()),
            (_, Some(plan), Some(step)) if step != "0" && plan.step(&step).is_none() => {
                faults.push(format!("current_step is {step}, and {} has no such step", plan.name));
            }
            _ => {}
        }
        for pair in [
            ["/project/workflow", "/current_context/active_workflow"],
            ["/workflow_progress/current_step", "/current_context/current_step"],
        ] {
            let found = pair.map(|place| {
                session.0.pointer(place).and_then(files::scalar).filter(|text| !text.is_empty())
            });
            if let [Some(first), Some(second)] = found
                && first != second
            {
                let [one, other] = pair.map(|place| place[1..].replace('/', "."));
                faults.push(format!("{one} is {first}, but {other} is {second}"));
            }
        }
        for (key, folder) in [("generated", ARTIFACTS), ("schemas_used", SCHEMAS)] {
            let exists =
                |name: &&str| ["", folder].iter().any(|base| project.root.join(base).join(name).exists());
            let absent = session.listed(key).filter(|name| !exists(name) && !name.starts_with("builtin:"));
            faults.extend(absent.map(|name| format!("artifacts.{key} lists {name}, which does not exist")));
        }
        faults
    }

    fn logs(&mut self) {
        let project = self.project;
        let logs = project
            .load(REASONING, &["json"], |path| Log::parse(project.show(path), files::read_json(path)?));
        self.report_unread(&logs, Check::Reasoning, "JSON");
        for log in &logs.good {
            let path = project.root.join(&log.path);
            log.faults.iter().for_each(|fault| self.find(Severity::Warning, Check::Reasoning, &path, fault));
        }
        self.report.reasoning_logs = logs.good;
    }
}
