//! Flags as `ovr coverage` reports them, and as agents are told of them. The cases are model-written.

mod commands;
mod dependencies;
mod kinds;

use serde_json::Value;

use crate::support::Sandbox;

/// A path, its old text, its new text, and the detail of its flag. An empty text is no file, and an empty
/// detail no flag. `§` is dropped from the texts: it keeps scanners from taking this source for a leak.
type Case<'a> = (&'a str, &'a str, &'a str, &'a str);

/// Makes one change of all the cases, each in a folder of its own.
#[track_caller]
fn check(kind: &str, cases: &[Case<'_>]) {
    let sandbox = Sandbox::new();
    let path = |index: usize| format!("case{index}/{}", cases[index].0);
    let write = |index: usize, text: &str| match text {
        "" => _ = std::fs::remove_file(sandbox.repo.join(path(index))),
        text => sandbox.write(path(index), text.replace('§', "")),
    };
    cases.iter().enumerate().for_each(|(index, case)| write(index, case.1));
    sandbox.write("b/g", "start\n");
    sandbox.commit();
    cases.iter().enumerate().for_each(|(index, case)| write(index, case.2));
    let report = sandbox.ovr(&["coverage", "--json"]).json();
    let wrong = cases.iter().enumerate().filter_map(|(index, case)| {
        let flags = report["flags"].as_array().unwrap();
        let flag = flags.iter().find(|flag| flag["kind"] == kind && flag["path"] == path(index));
        let detail = flag.map_or("", |flag| flag["detail"].as_str().unwrap());
        (detail != case.3).then(|| format!("{case:?}\n    got {detail:?}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// `kind path:line`, with `mentioned` after those that are.
fn listed(report: &Value) -> Vec<String> {
    let line = |flag: &Value| {
        let mentioned = if flag["mentioned"] == true { " mentioned" } else { "" };
        format!("{} {}:{}{mentioned}", flag["kind"], flag["path"], flag["line"]).replace('"', "")
    };
    report["flags"].as_array().unwrap().iter().map(line).collect()
}
