//! One reason for many places, by path and line.

use serde_json::json;

use super::{Conversation, coverage, reason, set_up, show};
use crate::support::{numbers, report};

#[test]
fn one_reason_covers_many_places_and_the_answer_lists_the_rest() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Work");
    let edited = numbers(40)
        .replace("\n5\n", "\nfive\n")
        .replace("\n20\n21\n", "\n")
        .replace("\n30\n31\n", "\nthirty\nand one\n");
    sandbox.write("a/f", edited);
    sandbox.write("new/x", "x\n");
    sandbox.write("new/y", "y\n");
    sandbox.write("odd:12", "a colon in its name\n");
    sandbox.write("picture", b"\0\x01");
    sandbox.sh("rm b/g");
    let left = conversation.explain("Five", &["a/f:5", "new", "odd:12"]);
    assert_eq!(left, ["a/f:20,28-29", "b/g", "picture"]);
    let absolute = sandbox.repo.join("picture").display().to_string();
    assert_eq!(conversation.explain("Rest", &["a/f:19", "./a/f:28-29", "b/g", &absolute]), [""; 0]);
    assert_eq!(conversation.stop("Done."), None);
    let spans = ["-5,1 +5,1 explained", "-20,2 +19,0 explained", "-30,2 +28,2 explained"];
    assert_eq!(report::spans(&coverage(&sandbox, "1"), "a/f"), spans);
}

#[test]
fn every_wrong_place_is_named_at_once_and_nothing_is_stored() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Work");
    conversation.write("a/f", &numbers(40).replace("\n5\n", "\nfive\n"));
    let rationales = [reason("Five", &["a/f:5", "b/g", "nowhere:3", "a/f:30-35", "a/f:9-2", "a/f:0"])];
    let error = conversation.mcp().call("explain", json!({"rationales": rationales})).unwrap_err();
    for fault in [
        "`b/g` names a file that did not change",
        "`nowhere:3` names a file that does not exist",
        "`a/f:30-35` has no changed line",
        "`a/f:9-2`",
        "`a/f:0`",
        "Still unexplained: a/f:5",
    ] {
        assert!(error.contains(fault), "{fault}: {error}");
    }
    let error =
        conversation.mcp().call("explain", json!({"rationales": [{"label": "x", "at": []}]})).unwrap_err();
    assert!(["summary", "why", "impact", "at"].iter().all(|field| error.contains(field)), "{error}");
    assert_eq!(show(&sandbox, "1")["rationales"], json!([]));
}

#[test]
fn a_line_that_changed_after_its_rationale_needs_new_words() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Work");
    conversation.write("c", "attempts: 3\n");
    conversation.explain("Retry", &["c"]);
    conversation.write("c", "attempts: 30\n");
    assert_eq!(conversation.explain("Retry", &["c"]), ["c:1"]);
    assert!(conversation.stop("Done.").unwrap().contains("new words"));
    assert_eq!(conversation.explain("Retry more", &["c:1"]), [""; 0]);
}

/// An agent that does just as it is told, one place at a time, must always get to no gaps.
#[test]
fn explaining_the_listed_places_closes_every_gap() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sandbox = set_up("claude");
        let conversation = Conversation::new(&sandbox, "claude", "s1");
        let mut mcp = conversation.mcp();
        let mut lines: Vec<String> = numbers(40).lines().map(str::to_owned).collect();
        conversation.prompt("Work");
        for turn in 0..4 {
            for edit in 0..random.usize(1..6) {
                let start = random.usize(..=lines.len());
                let end = (start + random.usize(..6)).min(lines.len());
                lines.splice(
                    start..end,
                    (0..random.usize(..6)).map(|line| format!("new {turn} {edit} {line}")),
                );
            }
            sandbox.write("a/f", lines.join("\n") + "\n");
            let listed = mcp.call("gaps", json!({})).unwrap()["unexplained"].clone();
            let ranges = listed[0].as_str().and_then(|place| place.strip_prefix("a/f:")).unwrap_or_default();
            let rationales = ranges
                .split_terminator(',')
                .map(|range| reason(&format!("{turn} {range}"), &[&format!("a/f:{range}")]));
            let rationales = Vec::from_iter(rationales);
            if !rationales.is_empty() {
                let answer = mcp.call("explain", json!({"rationales": rationales}));
                assert_eq!(
                    answer.map(|answer| answer["unexplained"].clone()),
                    Ok(json!([])),
                    "seed {seed}, turn {turn}: {listed}"
                );
            }
        }
        assert_eq!(report::files(&coverage(&sandbox, "1")), ["a/f modified explained"], "seed {seed}");
    }
}
