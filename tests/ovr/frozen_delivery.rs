//! What is said or written after a delivery cannot take a gap out of its review.

use serde_json::{Value, json};

use crate::support::pty::SIZES;
use crate::support::{Agent, Sandbox, rationale, report};
use crate::ticket_coverage::files;

const MANIFEST: &str = ".claude/context/artifacts/dev-manifest.json";

fn write_manifest(sandbox: &Sandbox, path: &str) {
    sandbox.write(MANIFEST, json!({"files_modified": [path]}).to_string());
}

fn mismatches(report: &Value) -> Vec<String> {
    let listed = report["manifest"].as_array().into_iter().flatten();
    listed.map(|each| each["path"].as_str().unwrap().to_owned()).collect()
}

/// A ticket that changes `path` and delivers, with a manifest if one `claims` a file.
fn deliver<'a>(sandbox: &'a Sandbox, path: &str, claims: Option<&str>) -> Agent<'a> {
    let agent = sandbox.start("Work");
    sandbox.sh(&format!("echo x >>{path}"));
    claims.inspect(|claimed| write_manifest(sandbox, claimed));
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    agent
}

fn ignoring_the_manifest() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", ".claude/context\n");
    sandbox.commit();
    sandbox
}

#[test]
fn a_claim_that_is_widened_later_counts_from_the_next_delivery() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("sed -i 's/^10$/ten/; s/^20$/twenty/; s/^30$/thirty/' a/f");
    let states = || {
        let spans = report::spans(&agent.coverage(), "a/f");
        Vec::from_iter(spans.iter().filter_map(|span| span.rsplit(' ').next())).join(" ")
    };
    agent.deliver(&[rationale("Ten", "a/f", &["@@ -10 +10 @@"])]).ok();
    agent.record(&[rationale("Ten", "a/f", &["@@ -20 +20 @@"])]);
    assert_eq!(states(), "explained unclaimed unclaimed");
    agent.deliver(&[]).ok();
    agent.record(&[rationale("Ten", "a/f", &["@@ -30 +30 @@"])]);
    agent.record(&[rationale("Ten", "a/f", &[])]);
    assert_eq!(states(), "explained explained unclaimed");
    agent.deliver(&[]).ok();
    assert_eq!(files(&agent), ["a/f modified explained"]);
}

#[test]
fn another_ticket_explains_only_what_it_had_claimed_by_the_delivery() {
    let sandbox = Sandbox::new();
    let (ours, theirs) = (sandbox.start("Ours"), sandbox.start("Theirs"));
    sandbox.sh("sed -i 's/^10$/ten/; s/^30$/thirty/' a/f; echo x >>b/g");
    theirs.record(&[rationale("Ten", "a/f", &["@@ -10 +10 @@"])]);
    ours.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let delivered = ours.coverage();
    assert_eq!(report::spans(&delivered, "a/f"), ["-10,1 +10,1 other-ticket", "-30,1 +30,1 unexplained"]);
    theirs.record(&[rationale("Ten", "a/f", &[]), rationale("X", "b/g", &[])]);
    assert_eq!(ours.coverage(), delivered);
}

#[test]
fn a_tracked_manifest_is_read_from_the_tree_in_which_it_changed() {
    let sandbox = Sandbox::new();
    let first = deliver(&sandbox, "a/f", Some("a/f"));
    sandbox.commit();
    let second = deliver(&sandbox, "b/g", None);
    assert_eq!(mismatches(&second.coverage()), [""; 0], "it is the first ticket's");
    let third = deliver(&sandbox, "n", Some("b/g"));
    let range = sandbox.ovr(&["coverage", "HEAD^!", "--json"]).json();
    assert_eq!([mismatches(&first.coverage()), mismatches(&range)], [[""; 0]; 2]);
    sandbox.sh(&format!("rm {MANIFEST}"));
    assert_eq!(mismatches(&third.coverage()), ["b/g", "n"]);
}

#[test]
fn an_ignored_manifest_is_frozen_with_the_ticket_that_wrote_it() {
    let sandbox = ignoring_the_manifest();
    let first = deliver(&sandbox, "a/f", Some("b/g"));
    let second = deliver(&sandbox, "n", None);
    assert_eq!(mismatches(&second.coverage()), [""; 0], "it is the first ticket's");
    sandbox
        .ovr(&["protocol", "record-work", "--objective", "O", "--summary", "S", "--skip-file-change-check"])
        .ok();
    let recorded = sandbox.ovr(&["coverage", "--ticket-id", "1:3", "--json"]).json();
    assert_eq!(mismatches(&recorded), [""; 0], "also for work without a baseline");
    write_manifest(&sandbox, "a/f");
    assert_eq!(mismatches(&second.coverage()), [""; 0], "another ticket came after it");
    assert_eq!(mismatches(&first.coverage()), ["b/g", "a/f"]);
    sandbox.sh(&format!("rm {MANIFEST}"));
    assert_eq!(mismatches(&first.coverage()), ["b/g", "a/f"]);
}

#[test]
fn a_file_that_was_not_captured_is_watched_after_the_delivery() {
    for (work, later) in [
        ("truncate -s 11M big", "truncate -s 12M big"),
        ("truncate -s 11M big", "rm big"),
        ("echo big >>.git/info/exclude; echo 1 >big", "echo 2 >>big"),
    ] {
        let sandbox = Sandbox::new();
        let agent = sandbox.start("Work");
        sandbox.sh(work);
        agent.deliver(&[]).ok();
        assert_eq!(report::since_delivery(&agent.coverage()), [""; 0], "{work}");
        sandbox.sh(later);
        assert_eq!(report::since_delivery(&agent.coverage()), ["big"], "{work}; {later}");
    }
}

#[test]
fn accepting_a_file_that_was_not_captured_lapses_when_it_is_replaced() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("truncate -s 11M big");
    agent.deliver(&[]).ok();
    let mut console = sandbox.console(&["review", &agent.ticket], SIZES[2]);
    console.wait("is too large to capture").keys("]gx").wait("0 of 1 open").quit();
    sandbox.ovr(&["approve", &agent.ticket]).ok();
    sandbox.sh("truncate -s 12M big");
    sandbox.attach(&agent.ticket).deliver(&[]).ok();
    sandbox.ovr(&["approve", &agent.ticket]).fails(1, "big: is too large to capture");
}

#[test]
fn looking_at_the_working_tree_adds_no_objects_even_after_a_pull() {
    let sandbox = Sandbox::new();
    sandbox.git("clone -q . ../other");
    let agent = sandbox.start("Work");
    sandbox.replace("a/f", "10\n", "ten\n");
    agent.record(&[rationale("Ten", "a/f", &[])]);
    sandbox.commit();
    sandbox.sh(
        "(cd ../other; git mv a/f a/h; git commit -qm move); git pull -q --rebase ../other main; echo n >n",
    );
    let stored = || sandbox.sh("find ../data/checkpoints -type f | sort");
    let before = stored();
    let (skeleton, live) = (agent.call("gaps", &[]).ok().json(), agent.coverage());
    assert_eq!(stored(), before);
    assert_eq!((skeleton.as_array().unwrap().len(), &skeleton[0]["file_path"]), (1, &json!("n")));
    assert_eq!(report::files(&live), ["a/h modified explained", "n added unexplained"]);
    agent.deliver(&[rationale("N", "n", &[])]).ok();
    assert_eq!(agent.coverage()["base"], live["base"]);
}
