//! The gap panel and approval.

use super::*;
use crate::support::pty::ENTER;
use crate::support::rationale;

#[test]
fn a_delivery_is_approved_by_keys() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell numbers");
    edit(&sandbox);
    agent.deliver(&[rationale("Spell", "a/f", &[]), rationale("Lengthen", "b/g", &[])]).ok();
    let mut pty = sandbox.console(&[], COMMON);
    pty.wait("Spell numbers").keys(ENTER).wait("Why of Spell").wait("no gaps");
    pty.keys("r")
        .wait("+ gee")
        .keys("r")
        .wait("2 of 2 read")
        .keys("a")
        .wait("every file is read")
        .keys("y")
        .wait_gone("y approve")
        .quit();
    let shown = show(&sandbox, &agent);
    assert_eq!(
        (&shown["ticket"]["status"], &shown["verdicts"][0]["kind"]),
        (&json!("complete"), &json!("approve"))
    );
}

#[test]
fn every_gap_can_be_reached_in_the_panels_order() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.wait("skip-file-change-check");
    for gap in [
        "unexplained · no rationale names",
        "drifted · changed after",
        "unclaimed · no rationale points",
        "orphan · config.ts",
        "unexplained",
    ] {
        pty.keys("]g").on(gap);
    }
    pty.keys("[g").on("orphan").wait("Sorts the keys.").keys("\t\tk").on("unclaimed");
}

#[test]
fn gaps_are_accepted_one_by_one_or_turned_into_a_request() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.keys("]gx").on("unexplained, accepted").wait("3 of 4 open");
    pty.keys("]gE").wait("Please explain this").keys(ENTER).wait("1 comment").quit();

    let mut pty = review(&sandbox, &agent);
    pty.wait("3 of 4 open").keys("a").wait("3 open gaps").wait("3 unread files").wait("1 unsent comment");
    pty.wait("│   src/retry.ts:2").wait("│     Please explain").keys("y").wait_gone("y approve");
    assert_eq!(show(&sandbox, &agent)["verdicts"][0]["accepted_gaps"].as_array().unwrap().len(), 4);
}

#[test]
fn the_panel_follows_the_working_tree_without_a_key() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Lengthen");
    sandbox.write("b/g", "gee\n");
    agent.deliver(&[rationale("Lengthen", "b/g", &[])]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.wait("no gaps");
    sandbox.write("late.txt", "sneaked in\n");
    pty.wait("1 gap").row(&["Δ late.txt"]);
    pty.keys("]g").on("changed since the delivery").keys(ENTER).wait("+ sneaked in");
    sandbox.sh("rm late.txt");
    pty.wait("no gaps");
}

#[test]
fn a_path_that_was_not_captured_is_a_gap() {
    let sandbox = Sandbox::new();
    sandbox.sh("truncate -s 11M dump.sql");
    diff(&sandbox).keys("]g").on("dump.sql is too large");
}

#[test]
fn nothing_is_approved_once_a_newer_delivery_has_arrived() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.keys("a").wait("y approve");
    sandbox.write("b/g", "gee\n");
    sandbox.attach(&agent.ticket).call("deliver", &["--summary", "More.", "--skip-file-change-check"]).ok();
    pty.wait("A newer delivery arrived").keys("y").wait("nothing was approved").quit();
    assert_eq!(show(&sandbox, &agent)["verdicts"], json!([]));
}

#[test]
fn work_in_progress_shows_and_cannot_be_approved() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Lengthen");
    sandbox.write("b/g", "gee\n");
    let mut pty = review(&sandbox, &agent);
    pty.wait("+ gee").wait("1 gap").keys("a").wait("is still being worked on");
    agent.record(&[rationale("Lengthen", "b/g", &[])]);
    pty.wait("Why of Lengthen").wait("no gaps");
}

/// A clean filter that waits on a pipe holds the comparison up for as long as the test likes.
#[test]
fn approval_waits_for_gaps_that_are_still_being_worked_out() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Lengthen");
    sandbox.write("b/g", "gee\n");
    agent.deliver(&[rationale("Lengthen", "b/g", &[])]).ok();
    sandbox.sh("mkfifo ../gate; echo 'a/f filter=slow' >.git/info/attributes; touch -t 203001010000 a/f");
    sandbox.git("config filter.slow.clean 'cat ../gate >/dev/null; cat'");
    let mut pty = sandbox.console(&["review", &agent.ticket], COMMON);
    pty.wait("+ gee")
        .wait("checking for gaps")
        .keys("ay")
        .wait("Approval waits")
        .wait("nothing was approved");
    sandbox.sh(OPEN_GATE);
    pty.wait("y approve").quit();
    assert_eq!(show(&sandbox, &agent)["verdicts"], json!([]));
}

const OPEN_GATE: &str = "exec 3>../gate; rm ../gate; : >../gate";

/// `ovr diff` on two changes, while a clean filter holds `git status` up until `OPEN_GATE`.
fn held_up_diff(sandbox: &Sandbox) -> Pty {
    sandbox.sh(
        "echo gee >b/g; seq -f 'new %g' 90 >n; mkfifo ../gate; echo 'a/f filter=slow' >.git/info/attributes",
    );
    sandbox.sh("touch -t 203001010000 a/f; git config filter.slow.clean 'cat ../gate >/dev/null; cat'");
    sandbox.write("../said.json", json!([rationale("Lengthen", "b/g", &[])]).to_string());
    sandbox.console(&["diff", "--rationales", "../said.json"], COMMON)
}

#[test]
fn keys_typed_while_git_status_runs_wait_for_what_they_need() {
    let sandbox = Sandbox::new();
    let mut pty = held_up_diff(&sandbox);
    pty.wait("checking for gaps").wait("Comparing").keys("]gj");
    assert!(!pty.text().contains("of 1 read"), "{}", pty.text());
    sandbox.sh(OPEN_GATE);
    pty.wait("0 of 2 read · 1 gap").on("+ new 1").keys("Gk").on("new 90").quit();

    sandbox.sh("rm ../gate");
    let mut pty = held_up_diff(&sandbox);
    pty.wait("Comparing").keys("k");
    sandbox.sh(OPEN_GATE);
    pty.on("new 89").quit();
}

#[test]
fn a_gap_that_appears_under_a_long_approval_list_comes_first_and_needs_a_second_yes() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Scatter");
    sandbox.sh("for n in $(seq 40); do echo $n >part$n.rs; done");
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.keys("a").wait("40 open gaps · 40 unread files").wait("j more");
    sandbox.write("notes.md", "sneaked in\n");
    pty.wait("notes.md (new)").keys("y").wait("nothing was approved: a gap is new");
    assert_eq!(show(&sandbox, &agent)["verdicts"], json!([]));
    pty.keys("y").wait("Approved 1:1.");
    assert_eq!(show(&sandbox, &agent)["verdicts"][0]["accepted_gaps"].as_array().unwrap().len(), 41);
}
