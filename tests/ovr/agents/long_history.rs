//! Many turns on one file, whose claims are then carried forward.

use serde_json::Value;

use super::{Conversation, coverage, set_up, show};
use crate::support::{Sandbox, rationale, report};

/// Turn `n` spells out line `3 * n` of `a/f`, and explains that line.
fn nine_turns(sandbox: &Sandbox) -> Conversation<'_> {
    let conversation = Conversation::new(sandbox, "claude", "s1");
    for turn in 1..=9 {
        conversation.prompt("Next");
        sandbox.replace("a/f", &format!("\n{}\n", 3 * turn), &format!("\nturn {turn}\n"));
        assert_eq!(conversation.explain(&format!("Turn {turn}"), &[&format!("a/f:{}", 3 * turn)]), [""; 0]);
        assert_eq!(conversation.stop("Done."), None);
    }
    conversation
}

/// Removes its commit, so that a review which opened it would fail.
fn forget_checkpoint(sandbox: &Sandbox, checkpoint: &Value) {
    let (vault, id) = (checkpoint["vault"].as_str().unwrap(), checkpoint["git_commit_id"].as_str().unwrap());
    let object = format!("checkpoints/{vault}/objects/{}/{}", &id[..2], &id[2..]);
    std::fs::remove_file(sandbox.data.join(object)).unwrap();
}

/// The rationales of each span of the first file.
fn labels(report: &Value) -> Vec<String> {
    report["files"][0]["spans"]
        .as_array()
        .unwrap()
        .iter()
        .map(|span| span["rationales"].to_string())
        .collect()
}

#[test]
fn each_line_keeps_its_rationale_though_the_old_checkpoints_are_not_opened() {
    let sandbox = set_up("claude");
    let conversation = nine_turns(&sandbox);
    let checkpoints = show(&sandbox, "1")["checkpoints"].clone();
    let first = checkpoints.as_array().unwrap().iter().find(|each| each["kind"] == "delivery").unwrap();
    forget_checkpoint(&sandbox, first);

    let report = coverage(&sandbox, "1");
    assert_eq!(labels(&report), Vec::from_iter((1..=9).map(|turn| format!("[\"Turn {turn}\"]"))));
    assert_eq!(report::placements(&report), ["hunk"; 9]);

    conversation.prompt("Edit again");
    sandbox.replace("a/f", "turn 1\n", "again\n");
    sandbox.replace("a/f", "\n40\n", "\nforty\n");
    assert!(conversation.stop("Done.").unwrap().contains("\na/f:3,40\n"));
    let spans = report::spans(&coverage(&sandbox, "1"), "a/f");
    assert_eq!([&spans[1], &spans[10]], ["-3,0 +3,1 drifted", "-40,1 +40,1 unclaimed"]);
}

#[test]
fn claims_are_carried_for_an_agent_that_records_and_never_delivers() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell");
    for turn in 1..=9 {
        let line = 3 * turn;
        sandbox.replace("a/f", &format!("\n{line}\n"), &format!("\nturn {turn}\n"));
        agent.record(&[rationale(&format!("Turn {turn}"), "a/f", &[&format!("@@ -{line} +{line} @@")])]);
    }
    forget_checkpoint(&sandbox, &show(&sandbox, "1")["checkpoints"][1]);
    assert_eq!(labels(&agent.coverage()), Vec::from_iter((1..=9).map(|turn| format!("[\"Turn {turn}\"]"))));
}

#[test]
fn a_rationale_that_is_widened_later_claims_its_new_lines() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Spell");
    sandbox.replace("a/f", "\n40\n", "\nforty\n");
    for line in 1..=8 {
        sandbox.replace("a/f", &format!("\n{}\n", 3 * line), "\nword\n");
        let left = conversation.explain(&format!("Line {line}"), &[&format!("a/f:{}", 3 * line)]);
        assert_eq!(left, ["a/f:40"]);
    }
    assert_eq!(conversation.explain("Line 8", &["a/f:40"]), [""; 0]);
    assert_eq!(conversation.stop("Done."), None);
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["a/f modified explained"]);
}

#[test]
fn a_new_folders_rationale_still_explains_its_other_files() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Start");
    sandbox.sh("mkdir new; echo 0 > new/often; echo once > new/once");
    conversation.explain("Folder", &["new"]);
    for step in 1..=9 {
        sandbox.write("new/often", format!("{step}\n"));
        assert_eq!(conversation.explain(&format!("Step {step}"), &["new/often:1"]), [""; 0]);
    }
    assert_eq!(conversation.stop("Done."), None);
    let report = coverage(&sandbox, "1");
    assert_eq!(report::files(&report), ["new/often added explained", "new/once added explained"]);
    assert_eq!(report::placements(&report)[0], "folder");
}
