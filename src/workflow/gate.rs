//! The gate: validates one artifact, fixes it if asked, and writes a record of what happened.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::autofix::{self, Edit};
use super::files;
use super::project::Project;
use super::schema::{Schema, SchemaId};
use crate::error::Result;
use crate::model::words;

/// Paths are as seen from `folder`.
pub struct Gate<'a> {
    pub folder: &'a Path,
    pub schema: &'a Path,
    pub input: &'a Path,
    pub record: &'a Path,
    pub autofix: bool,
}

words!(
    Status, "gate status" { Pass = "pass", Fixed = "fixed", Fail = "fail", FailAfterFix = "fail_after_fix" }
);

/// The first six keys are the original gate's, in its order.
#[derive(Debug, Serialize)]
pub struct Outcome {
    status: Status,
    attempts: Vec<Attempt>,
    errors: Vec<String>,
    schema: String,
    input: String,
    timestamp: String,
    input_sha256: Option<String>,
    schema_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escalate_to: Option<String>,
    /// Where in the project `schema` and `input` count from, if not from its root.
    #[serde(skip_serializing_if = "String::is_empty")]
    folder: String,
    /// The edits in the records that this one replaced, so that no removed value is lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_edits: Vec<Value>,
}

#[derive(Debug, Serialize)]
struct Attempt {
    kind: &'static str,
    changes: &'static str,
    errors_before: Vec<String>,
    edits: Vec<Edit>,
    written: bool,
}

impl Outcome {
    pub fn passed(&self) -> bool {
        self.status <= Status::Fixed
    }

    /// What is wrong with the file as it now is on disk.
    pub fn problems(&self) -> &[String] {
        let unwritten = self.attempts.iter().find(|attempt| !attempt.written);
        unwritten.map_or(&self.errors, |attempt| &attempt.errors_before)
    }

    /// The removed keys that look like misspellings, each with the key that was perhaps meant.
    pub fn near_misses(&self) -> impl Iterator<Item = (&str, &str)> {
        let edits = self.attempts.iter().filter(|attempt| attempt.written).flat_map(|attempt| &attempt.edits);
        edits.filter_map(|edit| Some((edit.path.as_str(), edit.near_miss_of.as_deref()?)))
    }

    /// Returns the fixed text, if the fix made it pass.
    fn validate(
        &mut self,
        schema: &Schema,
        text: &str,
        mut document: Value,
        autofix: bool,
    ) -> Result<Option<String>> {
        self.errors = schema.check(&document);
        if self.errors.is_empty() {
            self.status = Status::Pass;
        } else if autofix && files::repeats_a_key(text, &document) {
            self.errors.push("$: an object has the same key twice, so a fix would lose a value".into());
        } else if autofix {
            let edits = autofix::fix(schema, &mut document);
            let errors_before = std::mem::replace(&mut self.errors, schema.check(&document));
            let written = self.errors.is_empty();
            self.status = if written { Status::Fixed } else { Status::FailAfterFix };
            let changes = "trim_strings|drop_additional_props";
            self.attempts.push(Attempt { kind: "autofix", changes, errors_before, edits, written });
            return written.then(|| files::json_text(&document)).transpose();
        }
        Ok(None)
    }
}

pub fn gate(request: &Gate<'_>) -> Result<Outcome> {
    gate_in(&Project::around(&files::join(request.folder, request.input), request.folder), request)
}

pub(super) fn gate_in(project: &Project, request: &Gate<'_>) -> Result<Outcome> {
    let [input, record] = [request.input, request.record].map(|path| files::join(request.folder, path));
    files::refuse_overwriting(&record, "--gate", &[&input, &request.folder.join(request.schema)])?;
    let schema_id = SchemaId::parse(request.folder, request.schema);
    let (schema, text) = (project.schemas.get(&schema_id), files::read_text(&input));
    let mut outcome = Outcome {
        status: Status::Fail,
        attempts: Vec::new(),
        errors: Vec::new(),
        schema: schema_id.shown_from(request.folder),
        input: files::relative(request.folder, &input),
        timestamp: files::now(),
        input_sha256: text.as_deref().ok().map(files::hash),
        schema_sha256: schema.as_ref().ok().map(|schema| schema.hash.clone()),
        escalate_to: None,
        folder: project.show(request.folder),
        earlier_edits: earlier_edits(&record),
    };
    let mut fixed = None;
    match (schema, text.and_then(|text| Ok((files::parse_json(&text)?, text)))) {
        (Ok(schema), Ok((document, text))) => {
            fixed = outcome.validate(&schema, &text, document, request.autofix)?
        }
        (schema, document) => {
            outcome.errors.extend(document.err().map(|fault| format!("$: {fault}")));
            outcome
                .errors
                .extend(schema.err().map(|fault| format!("$: the schema {}: {fault}", outcome.schema)));
        }
    }
    if request.autofix && !outcome.passed() {
        outcome.escalate_to = project.escalation(&input, &record);
    }
    outcome.input_sha256 = fixed.as_deref().map(files::hash).or(outcome.input_sha256);
    // The record goes first. If the input is then not written, the record is stale and nothing is lost.
    files::write(&record, &files::json_text(&outcome)?)?;
    fixed.map(|text| files::write(&input, &text)).transpose()?;
    Ok(outcome)
}

fn earlier_edits(record: &Path) -> Vec<Value> {
    let record = files::read_json(record).unwrap_or_default();
    let written = files::items(&record["attempts"]).iter().filter(|attempt| attempt["written"] == true);
    let lists = std::iter::once(&record["earlier_edits"]).chain(written.map(|attempt| &attempt["edits"]));
    lists.flat_map(files::items).cloned().collect()
}
