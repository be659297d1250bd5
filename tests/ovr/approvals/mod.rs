//! `ovr verify`, `ovr why`, and where approved work stands.

mod console;
mod random_histories;
mod records;
mod verify;
mod why;

use serde_json::Value;

use crate::support::{Sandbox, rationale};

/// Delivers what `script` does, with a rationale called `label` for each changed file. Returns the short id.
fn deliver(sandbox: &Sandbox, label: &str, script: &str) -> String {
    let agent = sandbox.start(label);
    sandbox.sh(script);
    let files = agent.coverage()["files"].as_array().unwrap().clone();
    let explain = |file: &Value| rationale(label, file["path"].as_str().unwrap(), &[]);
    agent.deliver(&Vec::from_iter(files.iter().map(explain))).ok();
    format!("1:{}", sandbox.ovr(&["tickets", "--json"]).json().as_array().unwrap().len())
}

fn approve(sandbox: &Sandbox, label: &str, script: &str) -> String {
    let ticket = deliver(sandbox, label, script);
    sandbox.ovr(&["approve", &ticket, "--accept-gaps"]).ok();
    ticket
}

/// What `verify` names, as `path:line kind`.
#[track_caller]
fn unapproved(sandbox: &Sandbox, range: &str) -> Vec<String> {
    let outcome = sandbox.ovr(&["verify", range, "--json"]);
    let named = |it: &Value| {
        let line = it["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line} {}", it["path"].as_str().unwrap(), it["kind"].as_str().unwrap())
    };
    let named = Vec::from_iter(outcome.json()["unapproved"].as_array().unwrap().iter().map(named));
    assert_eq!(outcome.code, i32::from(!named.is_empty()), "{outcome:?}");
    named
}

const NOTHING: [&str; 0] = [];

/// The short id of the ticket that `why` names, or nothing.
#[track_caller]
fn credited(sandbox: &Sandbox, place: &str) -> String {
    let why = sandbox.ovr(&["why", place, "--json"]).ok().json();
    why["ticket"]["short_id"].as_str().unwrap_or_default().to_owned()
}

/// A repository whose first commit is tagged `base`.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git tag base; git config user.name Test; git config user.email test@example.com");
    sandbox
}
