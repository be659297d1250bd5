//! A result counts only if the folders held the delivered tree, before and after.

use serde_json::{Value, json};

use super::{check, delivered, set_checks};
use crate::agents::{Conversation, set_up};
use crate::support::{Sandbox, rationale};

/// The exit code, and the files that differed before and after.
fn differences(sandbox: &Sandbox, command: &str) -> Value {
    let (code, result) = check(sandbox, command);
    json!([code, result["differed_before"]["files"], result["differed_after"]["files"]])
}

#[test]
fn a_check_may_write_only_ignored_files() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "target/\n");
    delivered(&sandbox);
    let caches = "mkdir target .cache; touch target/a .cache/b a/f; echo '*' >.cache/.gitignore";
    assert_eq!(differences(&sandbox, caches), json!([0, [], []]));
    assert_eq!(differences(&sandbox, "echo x >report.xml; rm a/f"), json!([3, [], ["a/f", "report.xml"]]));
    let mend = "rm report.xml; git checkout -q a/f; false";
    assert_eq!(differences(&sandbox, mend), json!([3, ["a/f", "report.xml"], []]));
    assert_eq!(differences(&sandbox, "truncate -s 11M large"), json!([3, [], ["large"]]));
    set_checks(&sandbox, &[("tests", "rm large; touch $(seq 30)")]);
    let said = sandbox.ovr(&["check", "1:1"]).stdout;
    assert!(said.contains("30 files changed while it ran: 1, 10,") && said.contains("and 10 more"), "{said}");
    let (code, result) = check(&sandbox, "rm -rf .git");
    assert!(code == 3 && result["unknown"].is_string(), "{result}");
}

#[test]
fn a_commit_of_the_delivery_counts_and_what_is_no_gap_may_not() {
    let sandbox = Sandbox::new();
    let agent = delivered(&sandbox);
    sandbox.sh("git branch old; git commit -qam work");
    assert_eq!(differences(&sandbox, "true"), json!([0, [], []]));
    sandbox.git("switch -q old");
    assert_eq!(differences(&sandbox, "true"), json!([3, ["b/g"], []]));

    sandbox.git("switch -q main");
    let other = sandbox.start("Other work");
    sandbox.write("other", "other\n");
    other.deliver(&[rationale("Other", "other", &[])]).ok();
    assert_eq!(agent.coverage()["since_delivery"], json!([]));
    assert_eq!(differences(&sandbox, "true"), json!([3, ["other"], []]));
}

#[test]
fn a_submodule_and_a_helpers_worktree_are_part_of_the_tree() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("git clone -q . ../upstream; git -c protocol.file.allow=always submodule -q add ../upstream lib");
    sandbox.commit();
    let agent = sandbox.start("Work");
    sandbox.sh("echo more >>lib/b/g; git worktree add -q helper; echo helped >helper/b/g");
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    set_checks(&sandbox, &[("tests", "! grep helped b/g")]);
    let said = sandbox.ovr(&["check", "1:1"]).stdout;
    assert!(said.contains("tests in shop: passed") && said.contains("tests in helper: failed"), "{said}");
    sandbox.sh("echo later >>lib/a/f; echo later >>helper/a/f");
    assert_eq!(differences(&sandbox, "true"), json!([3, ["helper/a/f", "lib/a/f"], []]));
}

#[test]
fn work_that_was_left_on_a_branch_is_in_no_folder() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Open a pull request");
    sandbox.sh("git switch -qc fix; echo n >n; git add n; git commit -qm2; git switch -q main");
    assert!(conversation.stop("Done.").is_some());
    conversation.explain("N", &["n:1"]);
    assert_eq!(conversation.stop("Done."), None);
    assert_eq!(differences(&sandbox, "true"), json!([3, ["@fix"], []]));
}

#[test]
fn a_plain_folder_is_checked_too() {
    let sandbox = Sandbox::plain();
    sandbox.ovr(&["init"]).ok();
    delivered(&sandbox);
    assert_eq!(differences(&sandbox, "true"), json!([0, [], []]));
    assert_eq!(differences(&sandbox, "touch new"), json!([3, [], ["new"]]));
}
