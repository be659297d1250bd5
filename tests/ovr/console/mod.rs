//! The console's frame, inbox and tabs, by keys in a pseudo-terminal.

mod inbox;
mod look;
mod steadiness;
mod tabs;
mod terminal;

use serde_json::{Value, json};

use crate::support::{Agent, Sandbox, rationale};

const SIZE: (u16, u16) = (100, 30);

fn create(sandbox: &Sandbox, objective: &str, priority: &str) -> String {
    let created =
        sandbox.ovr(&["protocol", "create", "--objective", objective, "--priority", priority]).ok().json();
    created["ticket"]["id"].as_str().unwrap().into()
}

/// A delivered ticket that adds the file `path`, explains it and commits it.
fn delivered<'a>(sandbox: &'a Sandbox, objective: &str, priority: &str, path: &str) -> Agent<'a> {
    let agent = sandbox.attach(&create(sandbox, objective, priority));
    sandbox.write(path, format!("content of {path}\n"));
    let rationales = json!([rationale(objective, path, &[])]).to_string();
    let summary = format!("Finished **{objective}**.");
    agent.call("deliver", &["--summary", &summary, "--change-rationales-json", &rationales]).ok();
    agent
}

fn shown(sandbox: &Sandbox, ticket: &str) -> Value {
    sandbox.ovr(&["show", ticket, "--json"]).ok().json()
}

fn configure(sandbox: &Sandbox, name: &str, text: &str) {
    let path = sandbox.data.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}
