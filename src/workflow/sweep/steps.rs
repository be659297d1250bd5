//! The workflows, and how far the active one has come.

use super::Sweep;
use super::report::{Check, GateState, Severity, StepReport};
use crate::workflow::files;
use crate::workflow::plan::{Plan, Step, fits};
use crate::workflow::project::folder_name;
use crate::workflow::record::Record;

impl Sweep<'_> {
    pub(super) fn workflows(&mut self) {
        let plans = self.project.plans();
        self.report_unread(plans, Check::Workflow, "YAML");
        for plan in &plans.good {
            plan.faults()
                .iter()
                .for_each(|fault| self.fault(Severity::Error, Check::DependsOn, &plan.path, fault));
        }
        if let Some(plan) = self.project.active_plan() {
            let steps: Vec<StepReport> = plan.steps.iter().map(|step| self.step(plan, step)).collect();
            plan.steps
                .iter()
                .zip(&steps)
                .for_each(|(step, report)| self.check_dependencies(plan, step, report, &steps));
            (self.report.workflow, self.report.steps) = (Some(plan.name.clone()), steps);
        }
    }

    fn step(&self, plan: &Plan, step: &Step) -> StepReport {
        let is_its_record = |path: &str| {
            let in_folder = folder_name(path.as_ref()).is_some_and(|name| plan.is_called(name));
            step.gate
                .as_ref()
                .map_or(in_folder && step.numbers(&files::stem(path.as_ref())), |gate| fits(gate, path))
        };
        let artifacts = self.report.artifacts.iter();
        let made: Vec<_> = artifacts
            .filter(|made| step.makes(&made.path) || made.record.as_deref().is_some_and(is_its_record))
            .collect();
        let failed_alone = |record: &Record| {
            let is_its =
                record.step.as_ref() == Some(&step.id) || is_its_record(&self.project.show(&record.path));
            !record.passed && record.input.is_none() && is_its
        };
        let gate = match made.iter().map(|artifact| artifact.gate).min() {
            _ if self.project.records().good.iter().any(failed_alone) => GateState::Fail,
            Some(worst) => worst,
            None if step.artifact.is_some() && step.schema.is_some() => GateState::Pending,
            None => GateState::Unchecked,
        };
        let artifacts = made.iter().map(|artifact| artifact.path.clone()).collect();
        let Step { id, name, agent, depends_on, may_be_skipped, escalate_to, .. } = step.clone();
        StepReport { id, name, agent, gate, artifacts, depends_on, optional: may_be_skipped, escalate_to }
    }

    /// A step that has made its artifact must not depend on one that is missing or failing.
    fn check_dependencies(&mut self, plan: &Plan, step: &Step, report: &StepReport, all: &[StepReport]) {
        for earlier in
            all.iter().filter(|earlier| !report.artifacts.is_empty() && step.depends_on.contains(&earlier.id))
        {
            let what = match earlier.gate {
                GateState::Fail => "fails its gate".to_owned(),
                GateState::Pending if !earlier.optional => {
                    let artifact = plan.step(&earlier.id).and_then(|step| step.artifact.as_deref());
                    format!("has not made {}", artifact.unwrap_or_default())
                }
                _ => continue,
            };
            let message =
                format!("step {} has run, but step {} in its depends_on {what}", step.id, earlier.id);
            let fault = files::Fault { message, position: step.position };
            self.fault(Severity::Error, Check::DependsOn, &plan.path, &fault);
        }
    }
}
