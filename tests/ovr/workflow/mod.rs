//! `ovr workflow`, on a small model-written project.

mod gate;
mod reference;
mod render;
mod review;
mod session;
mod sweep;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const BRIEF: &str = ".claude/context/artifacts/project-brief.json";
const BRIEF_SCHEMA: &str = ".claude/schemas/project_brief.schema.json";
const BRIEF_GATE: &str = ".claude/context/history/gates/bakery/01-analyst.json";
const NOTES: &str = ".claude/context/artifacts/review-notes.json";
const SESSION: &str = ".claude/context/session.json";
const WORKFLOW: &str = ".claude/workflows/bakery.yaml";

const STEPS: &str = "\
workflow:
  name: bakery
sequence:
  - step: 1
    name: Write the brief
    agent: analyst
    creates: .claude/context/artifacts/project-brief.json
    validators:
      - schema: .claude/schemas/project_brief.schema.json
    on_fail: { retry: 1, escalate_to: pm }
    render: { renderer: project-brief, to: .claude/context/artifacts/brief.md }
  - step: 2
    name: Build it
    agent: developer
    creates: src/
    depends_on: [1]
  - step: 3
    name: Review it
    agent: architect
    creates: .claude/context/artifacts/review-notes.json
    validators:
      - schema: .claude/schemas/review_notes.schema.json
    depends_on: [1, 2]
";

fn brief() -> Value {
    json!({"project_name": "Bread Orders", "summary": "Order loaves a day ahead.", "goals": ["Less waste"], "stage": "idea"})
}

fn notes() -> Value {
    json!({"summary": "Fine.", "findings": [{"area": "Cart", "issues": ["No undo"]}], "recommendations": []})
}

/// Adds a workflow, a schema for its first step, and that step's valid artifact.
fn furnish(sandbox: &Sandbox) {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "additionalProperties": false,
        "required": ["project_name", "goals"],
        "properties": {
            "project_name": {"type": "string"},
            "summary": {"type": "string"},
            "goals": {"type": "array", "items": {"type": "string", "minLength": 1}},
            "stage": {"enum": ["idea", "live"]},
            "budget": {"type": "integer"},
        },
    });
    sandbox.write(BRIEF_SCHEMA, schema.to_string());
    sandbox.write(WORKFLOW, STEPS);
    sandbox.write(BRIEF, brief().to_string());
}

fn project() -> Sandbox {
    let sandbox = Sandbox::plain();
    furnish(&sandbox);
    sandbox
}

/// Runs `ovr workflow` with space-separated arguments.
fn workflow(sandbox: &Sandbox, args: &str) -> Outcome {
    sandbox.ovr(&["workflow"].into_iter().chain(args.split_whitespace()).collect::<Vec<_>>())
}

fn gate_brief(sandbox: &Sandbox, flags: &str) -> Outcome {
    workflow(sandbox, &format!("gate --schema {BRIEF_SCHEMA} --input {BRIEF} --gate {BRIEF_GATE} {flags}"))
}

fn read_json(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

fn keys(value: &Value) -> Vec<&str> {
    value.as_object().unwrap().keys().map(String::as_str).collect()
}
