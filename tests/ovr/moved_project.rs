//! A project that is moved or renamed keeps its tickets.

use serde_json::{Value, json};

use crate::agents::{Conversation, coverage, set_up, tickets};
use crate::support::{Agent, Sandbox, rationale, report};

fn go(sandbox: &mut Sandbox, script: &str) {
    sandbox.sh(&format!("cd ..; {script}"));
    sandbox.repo = sandbox.root.join("new");
}

fn projects(sandbox: &Sandbox) -> Value {
    sandbox.ovr(&["protocol", "projects"]).ok().json()["count"].clone()
}

#[test]
fn open_tickets_go_on_and_old_deliveries_open() {
    for (is_plain, way) in
        [(false, "mv shop new"), (true, "mv shop new"), (false, "cp -R shop new; rm -rf shop")]
    {
        let mut sandbox = Sandbox::new();
        if is_plain {
            sandbox.sh("rm -rf .git");
            sandbox.ovr(&["init"]).ok();
        }
        let first = sandbox.start("Delivered");
        sandbox.sh("echo x >>a/f");
        first.deliver(&[rationale("X", sandbox.repo.join("a/f").to_str().unwrap(), &[])]).ok();
        let Agent { key, attached, .. } = sandbox.start("Open");
        sandbox.sh("echo y >>b/g");

        go(&mut sandbox, way);
        let said = match way.starts_with("mv") {
            true => sandbox.ovr(&["tickets"]).ok().stderr,
            false => sandbox.ovr(&["init"]).ok().stdout,
        };
        assert!(said.contains("shop has moved to"), "{way}: {said}");
        let old = coverage(&sandbox, "1");
        assert_eq!(report::files(&old), ["a/f modified explained"], "{way}");
        assert_eq!(report::since_delivery(&old), ["b/g"], "{way}");
        let why = json!([rationale("Y", "b/g", &[])]).to_string();
        let deliver =
            ["protocol", "deliver", "--ticket-id", "1:2", "--session-key", &key, "--summary", "Done."];
        sandbox.ovr(&deliver).fails(1, "b/g");
        sandbox.ovr(&[&deliver[..], &["--change-rationales-json", &why]].concat()).ok();
        let objective = attached["ticket"]["objective_id"].as_str().unwrap();
        sandbox.ovr(&["protocol", "revert", "--objective-id", objective]).ok();
        assert_eq!(sandbox.read("b/g"), "g\n");

        sandbox.start("New");
        assert_eq!(projects(&sandbox), 1, "{way}");
        assert_eq!(sandbox.sh("ls -d ../data/checkpoints/*/").lines().count(), 1, "{way}");
    }
}

#[test]
fn a_copy_is_its_own_project_until_the_original_is_gone_and_the_two_are_merged() {
    let mut sandbox = Sandbox::new();
    sandbox.start("First");
    go(&mut sandbox, "cp -R shop new");
    assert!(!sandbox.ovr(&["init"]).ok().stdout.contains("moved"));
    sandbox.start("Second");
    sandbox.sh("rm -rf ../shop; echo x >>a/f");
    assert_eq!(projects(&sandbox), 2);
    assert!(sandbox.ovr(&["init"]).ok().stdout.contains("together with"));
    assert_eq!(projects(&sandbox), 1);
    for ticket in ["1:1", "1:2"] {
        assert_eq!(report::files(&sandbox.attach(ticket).coverage()), ["a/f modified unexplained"]);
    }
}

#[test]
fn another_repository_does_not_take_over_a_project_that_is_gone() {
    let mut sandbox = Sandbox::new();
    sandbox.start("First");
    go(&mut sandbox, "rm -rf shop; git init -q new; git -C new commit -qm other --allow-empty");
    sandbox.ovr(&["init"]).ok();
    assert_eq!(projects(&sandbox), 2);
}

#[test]
fn hooks_and_conversations_follow() {
    let mut sandbox = set_up("claude");
    Conversation::new(&sandbox, "claude", "s1").deliver("One", "one", "1\n");
    go(&mut sandbox, "mv shop new");
    assert_eq!(tickets(&sandbox).len(), 1);
    Conversation::new(&sandbox, "claude", "s1").deliver("Two", "two", "2\n");
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["one added explained", "two added explained"]);
}
