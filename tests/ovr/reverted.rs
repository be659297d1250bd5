//! Files that were put back after a send-back.

use serde_json::{Value, json};

use crate::support::{Agent, Sandbox, rationale};

/// A ticket that changed `a/f` and `b/g`, added `new/h`, and was sent back.
fn sent_back<'a>(sandbox: &'a Sandbox, more: &[Value]) -> Agent<'a> {
    let agent = sandbox.start("Spell numbers");
    sandbox.sh("echo 41 >> a/f; echo gee > b/g; mkdir new; echo h > new/h");
    agent
        .deliver(
            &[more, &[rationale("Count", "a/f", &[]), lengthen(), rationale("Add", "new", &[])]].concat(),
        )
        .ok();
    send_back(sandbox, &agent)
}

fn send_back<'a>(sandbox: &'a Sandbox, agent: &Agent<'_>) -> Agent<'a> {
    sandbox.ovr(&["send-back", &agent.ticket, "-m", "Only a/f."]).ok();
    sandbox.attach(&agent.ticket)
}

fn lengthen() -> Value {
    rationale("Lengthen", "b/g", &[])
}

fn orphans(agent: &Agent<'_>) -> Vec<Value> {
    agent.coverage()["orphans"].as_array().unwrap().iter().map(|each| each["label"].clone()).collect()
}

#[test]
fn obeying_a_send_back_leaves_no_gap() {
    let sandbox = Sandbox::new();
    let agent = sent_back(&sandbox, &[]);
    sandbox.sh("git checkout b/g; rm -r new");
    let delivered = agent.deliver(&[rationale("Put back", "b/g", &[])]).ok();
    assert!(!(delivered.stdout + &delivered.stderr).contains("orphan"));
    let coverage = agent.coverage();
    assert_eq!(
        coverage["reverted"],
        json!([{"path": "b/g", "rationales": ["Lengthen", "Put back"]}, {"path": "new/h", "rationales": ["Add"]}])
    );
    assert_eq!(coverage["rationales"][1], json!({"label": "Lengthen", "file_path": "b/g", "placed": "none"}));
    assert_eq!(sandbox.ovr(&["tickets", "--json"]).json()[0]["tally"]["gaps"], 0);
    sandbox.ovr(&["approve", &agent.ticket]).ok();
}

#[test]
fn a_rationale_that_was_never_true_or_is_repeated_stays_an_orphan() {
    let sandbox = Sandbox::new();
    sandbox.write("c", "c\n");
    sandbox.commit();
    let agent = sent_back(&sandbox, &[rationale("Never", "c", &[])]);
    sandbox.sh("git checkout b/g; rm -r new");
    agent.deliver(&[lengthen(), rationale("Put c back", "c", &[])]).ok();
    assert_eq!(orphans(&agent), ["Never", "Lengthen", "Put c back"]);
    assert_eq!(sandbox.ovr(&["tickets", "--json"]).json()[0]["tally"]["gaps"], 3);

    let agent = send_back(&sandbox, &agent);
    agent.deliver(&[rationale("A round too late", "new/h", &[])]).ok();
    assert_eq!(orphans(&agent), ["Never", "Lengthen", "Put c back", "A round too late"]);
}

#[test]
fn without_a_send_back_nothing_is_reverted() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell numbers");
    sandbox.write("b/g", "gee\n");
    agent.deliver(&[lengthen()]).ok();
    let agent = sandbox.attach(&agent.ticket);
    sandbox.git("checkout b/g");
    agent.deliver(&[]).ok();
    assert_eq!((orphans(&agent), &agent.coverage()["reverted"]), (vec![json!("Lengthen")], &Value::Null));
}

#[test]
fn a_file_that_is_hidden_or_only_put_back_on_disk_is_not_reverted() {
    let sandbox = Sandbox::new();
    let agent = sent_back(&sandbox, &[]);
    sandbox.sh("git commit -qm gee b/g; echo g > b/g; echo new > .gitignore");
    agent.deliver(&[rationale("Ignore", ".gitignore", &[])]).ok();
    assert_eq!(agent.coverage()["reverted"], Value::Null);
    assert_eq!(orphans(&agent), ["Lengthen", "Add"]);
}
