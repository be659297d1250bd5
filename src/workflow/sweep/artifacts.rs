//! Each artifact: its schema, its name, its gate record and its Markdown.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Sweep;
use super::report::{Artifact, Check, GateState, Severity};
use crate::workflow::files::{self, ARTIFACTS, Fault};
use crate::workflow::kinds::{Kind, kebab};
use crate::workflow::record::{Record, modified};
use crate::workflow::render;
use crate::workflow::schema::SchemaId;

impl Sweep<'_> {
    /// Those in the artifacts folder, and any other file that a record or a step names.
    pub(super) fn artifacts(&mut self) {
        let project = self.project;
        let found = project.load(ARTIFACTS, &["json"], |path| Ok(path.to_owned()));
        for (path, fault) in &found.broken {
            self.fault(Severity::Error, Check::Artifact, path, fault);
        }
        found.good.iter().for_each(|path| self.name(path));
        let gated = project.records().good.iter().filter_map(|record| record.input.clone());
        let steps = project.active_plan().into_iter().flat_map(|plan| &plan.steps);
        let outputs = steps.filter(|step| step.schema.is_some()).filter_map(|step| step.artifact.as_ref());
        let made = outputs.map(|name| files::join(&project.root, name)).filter(|path| path.is_file());
        let mut compared = HashSet::new();
        for path in found.good.into_iter().chain(gated).chain(made).collect::<BTreeSet<_>>() {
            let artifact = self.artifact(&path, &mut compared);
            self.report.artifacts.push(artifact);
        }
        for path in found.other.iter().filter(|path| !compared.contains(*path)) {
            self.skip(path, "not JSON, and not rendered from any");
        }
    }

    fn name(&mut self, path: &Path) {
        let stem = files::stem(path);
        let kind = Kind::named(&stem);
        let wanted = kind.map_or_else(|| kebab(&stem), |kind| kind.canonical(&stem));
        let is_alias = kind.is_some_and(|kind| kind.aliases.contains(&&*stem));
        let required = match self.project.active_plan() {
            Some(plan) => plan.step_producing(&self.project.show(path)).is_some(),
            None => !self.project.steps_producing(path).is_empty(),
        };
        if (wanted != stem || path.extension().is_some_and(|extension| extension != "json")) && !required {
            let what = if is_alias { "is a legacy alias" } else { "is not a canonical kebab-case name" };
            self.find(Severity::Warning, Check::Name, path, format!("{what}; call it {wanted}.json"));
        }
    }

    fn artifact(&mut self, path: &Path, compared: &mut HashSet<PathBuf>) -> Artifact {
        let project = self.project;
        let (stem, producers, record) =
            (files::stem(path), project.steps_producing(path), project.newest_record(path));
        let type_name = producers.iter().find_map(|step| step.renderer.as_deref()).unwrap_or(&stem);
        let schema = project.schema_for(path, type_name);
        let text = files::read_text(path);
        let document = text.as_deref().map_err(Fault::clone).and_then(files::parse_json);
        let errors = match (&document, &schema) {
            (Err(fault), _) => {
                self.fault(Severity::Error, Check::Artifact, path, fault);
                vec![fault.to_string()]
            }
            (Ok(document), Some(schema)) => self.validate(path, schema, document),
            (Ok(_), None) => {
                self.skip(path, "no schema is known for it");
                Vec::new()
            }
        };
        let stale = record.and_then(|record| {
            let (severity, reason) =
                self.staleness(record, text.as_deref().ok(), document.as_ref().ok(), errors.is_empty())?;
            self.find(severity, Check::Gate, &record.path, format!("is stale: {reason}"));
            Some(reason)
        });
        let gate = match (&stale, &schema, record) {
            _ if !errors.is_empty() => GateState::Fail,
            (Some(_), ..) => GateState::Stale,
            (_, None, _) => GateState::Unchecked,
            (.., None) => GateState::Valid,
            _ => GateState::Pass,
        };
        let markdown = document.ok().map(|document| render::markdown(type_name, &document, &stem));
        let has_layout = Kind::named(type_name).is_some_and(|kind| kind.template.is_some());
        let declared = producers.iter().filter_map(|step| step.markdown.as_ref());
        let declared: Vec<PathBuf> = declared.map(|name| files::join(&project.root, name)).collect();
        let only_declared = declared.first().filter(|_| producers.len() == 1).cloned();
        let usual = only_declared.unwrap_or_else(|| path.with_extension("md"));
        // Markdown that is named like another artifact is that artifact's.
        let is_ours = |file: &PathBuf| {
            file.is_file() && (files::stem(file) == stem || !file.with_extension("json").exists())
        };
        let existing: BTreeSet<PathBuf> =
            declared.into_iter().chain([path.with_extension("md")]).filter(is_ours).collect();
        let mut to_render =
            Vec::from_iter((existing.is_empty() && has_layout && !usual.exists()).then_some(usual));
        for file in existing {
            if markdown.as_ref().is_some_and(|fresh| self.needs_rendering(&file, path, fresh, has_layout)) {
                to_render.push(file.clone());
            }
            compared.insert(file);
        }
        Artifact {
            path: project.show(path),
            schema: schema.map(|id| id.shown_from(&project.root)),
            gate,
            record: record.map(|record| project.show(&record.path)),
            stale,
            escalated_to: record
                .filter(|_| gate == GateState::Fail)
                .and_then(|record| record.escalate_to.clone()),
            markdown: markdown.filter(|_| errors.is_empty()),
            errors,
            to_render,
        }
    }

    fn validate(&mut self, path: &Path, id: &SchemaId, document: &Value) -> Vec<String> {
        match self.project.schemas.get(id) {
            Ok(schema) => {
                let errors = schema.check(document);
                errors.iter().for_each(|error| self.find(Severity::Error, Check::Artifact, path, error));
                errors
            }
            Err(fault) => {
                let name = id.shown_from(&self.project.root);
                let mut findings = self.report.findings.iter();
                if !findings.any(|finding| finding.check == Check::Schema && finding.path == name) {
                    self.fault(Severity::Error, Check::Schema, &self.project.root.join(&name), &fault);
                }
                vec![format!("its schema {name}: {fault}")]
            }
        }
    }

    /// Why `record` is out of date for its input. Only a warning if the evidence is file times and not hashes.
    fn staleness(
        &self,
        record: &Record,
        text: Option<&str>,
        document: Option<&Value>,
        valid: bool,
    ) -> Option<(Severity, String)> {
        let input = record.input.as_deref()?;
        let name = input.file_name()?.to_string_lossy();
        let schema = record.schema.as_ref().map(|id| self.project.schemas.get(id));
        let schema_hash = schema.iter().flatten().next().map(|schema| &schema.hash);
        let passes_its_own = schema.as_ref().zip(document).is_none_or(|(schema, document)| {
            schema.as_ref().is_ok_and(|schema| schema.validator.is_valid(document))
        });
        let reason = if record.input_hash.is_some() && record.input_hash != text.map(files::hash) {
            format!("{name} changed after it was gated")
        } else if record.schema_hash.is_some() && record.schema_hash.as_ref() != schema_hash {
            format!("the schema of {name} changed after it was gated")
        } else if record.passed != (valid && passes_its_own) {
            let now = if record.passed { "does not pass" } else { "passes" };
            format!("the record says \"{}\", but {name} {now} now", record.status)
        } else if record.passed && record.validated.is_some() && record.validated.as_ref() != document {
            format!("{name} is not the document that the record passed")
        } else if record.input_hash.is_none() && record.validated.is_none() && record.is_older_than(input) {
            return Some((Severity::Warning, format!("{name} is newer than its record, which has no hash")));
        } else {
            return None;
        };
        Some((Severity::Error, reason))
    }

    /// Reports stale Markdown, and tells whether a fix may replace it.
    fn needs_rendering(&mut self, file: &Path, json: &Path, fresh: &str, has_layout: bool) -> bool {
        let stored = match files::read_text(file) {
            Ok(stored) if render::says_the_same(&stored, fresh) => return false,
            Ok(stored) => stored,
            Err(fault) => {
                self.fault(Severity::Error, Check::Markdown, file, &fault);
                return false;
            }
        };
        let name = json.file_name().unwrap_or_default().to_string_lossy();
        // Beside an artifact of another type, an agent may have written the Markdown itself.
        let headings = |text: &str| -> Vec<String> {
            text.lines().filter(|line| line.starts_with("## ")).take(2).map(String::from).collect()
        };
        let was_rendered = has_layout || stored.is_empty() || headings(&stored) == headings(fresh);
        if was_rendered {
            let message = format!("is stale: {name} no longer renders to it");
            self.find(Severity::Error, Check::Markdown, file, message);
        } else if modified(file) < modified(json) {
            self.find(Severity::Warning, Check::Markdown, file, format!("is stale: {name} is newer"));
        } else {
            self.skip(file, format!("not rendered from {name}"));
        }
        was_rendered
    }

    /// The records that are not the newest of some artifact.
    pub(super) fn records(&mut self) {
        let project = self.project;
        self.report_unread(project.records(), Check::Gate, "JSON");
        for record in &project.records().good {
            match record.input.as_ref().and_then(|input| project.newest_record(input)) {
                Some(newest) if newest.path == record.path => {}
                Some(newest) => {
                    self.skip(&record.path, format!("replaced by {}", project.show(&newest.path)))
                }
                None if record.passed => self.skip(&record.path, "names no file to validate again"),
                None => {
                    let message = format!("its status is \"{}\"", record.status);
                    self.find(Severity::Error, Check::Gate, &record.path, message);
                }
            }
        }
    }
}
