//! Checks that the reviewer runs, by `ovr check` and in the console.

mod command;
mod console;
mod output;
mod trees;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Agent, Sandbox, rationale};

/// Starts a child that ignores SIGTERM, notes its id outside the project, and waits.
const STUBBORN: &str =
    "sh -c 'trap \"\" TERM; echo $$ >../pid; echo has begun; exec sleep 100' & trap 'exit 0' TERM; wait";

/// Writes a config with these names and commands, for every project.
pub fn set_checks(sandbox: &Sandbox, checks: &[(&str, &str)]) {
    let table =
        |(name, run): &(&str, &str)| format!("[[checks]]\nname = {}\nrun = {}\n", json!(name), json!(run));
    configure(sandbox, &String::from_iter(checks.iter().map(table)));
}

fn configure(sandbox: &Sandbox, text: &str) {
    std::fs::create_dir_all(&sandbox.data).unwrap();
    std::fs::write(sandbox.data.join("config.toml"), text).unwrap();
}

/// Ticket 1:1, which changed `b/g` and says that its tests pass.
fn delivered(sandbox: &Sandbox) -> Agent<'_> {
    let agent = sandbox.start("Spell it out");
    sandbox.write("b/g", "gee\n");
    agent.record(&[rationale("Spell", "b/g", &[])]);
    let tests = json!([{"type": "test_results", "label": "Tests", "content": "8 passed"}]).to_string();
    agent.call("deliver", &["--summary", "Done.", "--artifacts-json", &tests]).ok();
    agent
}

/// Runs `command` as the only check of 1:1. Returns the exit code of `ovr check`, and the check's result.
fn check(sandbox: &Sandbox, command: &str) -> (i32, Value) {
    set_checks(sandbox, &[("tests", command)]);
    let outcome = sandbox.ovr(&["check", "1:1", "--json"]);
    (outcome.code, outcome.json()["results"][0].clone())
}

fn stored(sandbox: &Sandbox) -> Value {
    sandbox.ovr(&["show", "1:1", "--json"]).ok().json()["checks"].clone()
}

/// Waits for the end of the process whose id the check noted.
#[track_caller]
fn assert_ends(sandbox: &Sandbox) {
    let (pid, deadline) = (sandbox.read("../pid"), Instant::now() + Duration::from_secs(30));
    let state = || std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    while state().is_ok_and(|state| !state.contains(") Z ")) {
        assert!(Instant::now() < deadline, "process {pid} still runs");
        std::thread::sleep(Duration::from_millis(10));
    }
}
