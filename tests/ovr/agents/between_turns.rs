//! Changes that were made between a stop and the next prompt.

use serde_json::json;

use super::{Conversation, coverage, set_up};
use crate::support::{Sandbox, report};

/// After a first turn, which put `a`, `check` and `b` below line 5 of `a/f` and explained the whole file.
fn after_a_turn(sandbox: &Sandbox) -> Conversation<'_> {
    let conversation = Conversation::new(sandbox, "claude", "s1");
    conversation.deliver("First", "a/f", &sandbox.read("a/f").replace("\n5\n", "\n5\na\ncheck\nb\n"));
    conversation
}

/// A turn that replaces `from` in `a/f`, and claims the whole file.
fn next_turn(conversation: &Conversation<'_>, from: &str, to: &str) {
    conversation.deliver(to.trim(), "a/f", &conversation.sandbox.read("a/f").replace(from, to));
}

/// A turn that explains a new file, and must not be asked about any other.
fn turn_elsewhere(conversation: &Conversation<'_>) {
    conversation.deliver("Elsewhere", "new", "new\n");
}

fn not_explained(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let mut spans = report::spans(&coverage(sandbox, "1"), path);
    spans.retain(|span| !span.ends_with(" explained"));
    spans
}

#[test]
fn they_are_a_gap_for_the_reviewer_that_no_rationale_closes() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.replace("a/f", "\n20\n", "\ntwenty\n");
    sandbox.replace("a/f", "\n30\n", "\n");
    next_turn(&conversation, "\n2\n", "\n2\ntwo\n");
    conversation.prompt("Claim it");
    assert_eq!(conversation.explain("By line", &["a/f:24,34"]), [""; 0]);
    assert_eq!(conversation.stop("Claimed."), None);

    assert_eq!(not_explained(&sandbox, "a/f"), ["-20,1 +24,1 between-turns", "-30,1 +33,0 between-turns"]);
    assert_eq!(coverage(&sandbox, "1")["lines"]["between-turns"], 3);
    sandbox.ovr(&["coverage", "--ticket-id", "1"]).ok();
    assert_eq!(sandbox.ovr(&["coverage", "--ticket-id", "1", "--strict"]).code, 1);
    sandbox.ovr(&["approve", "1"]).fails(1, "a/f:24: changed between the agent's turns");
}

#[test]
fn the_agent_is_asked_about_its_own_lines_only() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.write("b/g", "mine\ng\n");
    sandbox.write("notes", "mine\n");
    conversation.prompt("Second");
    conversation.write("b/g", "mine\ng\nthe agent's\n");
    let refusal = conversation.stop("Done.").unwrap();
    assert!(refusal.contains("\nb/g:3\n") && !refusal.contains("notes"), "{refusal}");
    let listed = sandbox.ovr(&["coverage", "--ticket-id", "1"]).stdout;
    assert!(
        listed.contains("b/g: no rationale names") && listed.contains("b/g:1: changed between"),
        "{listed}"
    );

    let agent = sandbox.attach("1");
    let gaps = agent.call("gaps", &[]).ok();
    assert_eq!(gaps.json()[0]["hunks"], json!([{"header": "@@ -1,0 +3 @@"}]));
    assert!(!format!("{}{}", gaps.stdout, gaps.stderr).contains("notes"));
    conversation.explain("Own line", &["b/g:3"]);
    agent.deliver(&[]).ok();
}

#[test]
fn a_line_that_the_agent_rewrites_is_its_own_but_not_one_that_it_indents() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.replace("a/f", "\n20\n", "\n20\nkept\nrewritten\n");
    next_turn(&conversation, "\nkept\nrewritten\n", "\n  kept\nbetter\n");
    assert_eq!(not_explained(&sandbox, "a/f"), ["-20,0 +24,1 between-turns"]);
}

#[test]
fn taking_out_an_explained_line_leaves_a_mark_until_it_is_put_back() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.replace("a/f", "check\n", "");
    turn_elsewhere(&conversation);
    assert_eq!(not_explained(&sandbox, "a/f"), ["-5,0 +6,0 between-turns"]);
    next_turn(&conversation, "\n30\n", "\nthirty\n");
    assert_eq!(not_explained(&sandbox, "a/f"), ["-5,0 +6,0 between-turns"]);
    next_turn(&conversation, "\na\n", "\na\ncheck\n");
    assert_eq!(not_explained(&sandbox, "a/f"), [""; 0]);
}

#[test]
fn changes_without_lines_count_and_layout_does_not() {
    let sandbox = set_up("claude");
    sandbox.sh("echo 'f(a, b);' > c.c; echo run > run; seq 100 130 > old");
    sandbox.commit();
    let conversation = after_a_turn(&sandbox);
    sandbox.sh(r"echo 'f(a,  b);' > c.c; chmod +x run; mv old moved; printf 'a\0' > binary; : > empty");
    conversation.prompt("Second");
    conversation.write("new", "new\n");
    assert_eq!(conversation.explain("All", &["new", "c.c", "run", "moved", "binary", "empty"]), [""; 0]);
    assert_eq!(conversation.stop("Done."), None);
    assert_eq!(
        report::files(&coverage(&sandbox, "1")),
        [
            "a/f modified explained",
            "binary added between-turns",
            "c.c modified formatting",
            "empty added between-turns",
            "new added explained",
            "old>moved renamed between-turns",
            "run modified between-turns"
        ]
    );
}

#[test]
fn they_follow_a_file_that_the_agent_renames() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.write("notes", "mine\n");
    conversation.prompt("Second");
    sandbox.sh("mv notes moved");
    conversation.explain("Move", &["moved"]);
    assert_eq!(conversation.stop("Done."), None);
    assert_eq!(not_explained(&sandbox, "moved"), ["-0,0 +1,1 between-turns"]);
}

#[test]
fn another_tickets_rationale_explains_them() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    let other = Conversation::new(&sandbox, "claude", "s2");
    other.deliver("Other", "a/f", &sandbox.read("a/f").replace("\n20\n", "\ntwenty\n"));
    next_turn(&conversation, "\n30\n", "\nthirty\n");
    assert_eq!(not_explained(&sandbox, "a/f"), ["-20,1 +23,1 other-ticket"]);
}

#[test]
fn a_round_shows_its_own() {
    let sandbox = set_up("claude");
    let conversation = after_a_turn(&sandbox);
    sandbox.ovr(&["send-back", "1", "-m", "More."]).ok();
    sandbox.replace("a/f", "\n20\n", "\ntwenty\n");
    next_turn(&conversation, "\n30\n", "\nthirty\n");
    let mut pty = sandbox.console(&["review", "1"], (100, 30));
    pty.wait("since round 1").wait_until("only the round", |pty| {
        let text = pty.text();
        !text.contains("check") && text.lines().any(|row| row.contains("twenty") && row.contains('»'))
    });
}
