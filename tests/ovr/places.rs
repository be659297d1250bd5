//! Work in submodules, nested repositories and side worktrees is reviewed line by line.

use serde_json::json;

use crate::agents::{Conversation, coverage, set_up, tickets};
use crate::support::{Sandbox, binary, rationale, report};

/// `lib` is a submodule with the files `l.c` and `src/m.c`.
fn with_submodule() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q -b main ../upstream; cd ../upstream; mkdir src; seq 30 >l.c; echo m >src/m.c; git add .; git commit -qm1");
    sandbox.sh("git -c protocol.file.allow=always submodule -q add ../upstream lib; git commit -qm2");
    sandbox
}

const EDIT: &str = "sed -i 's/^5$/five/' lib/l.c";

#[test]
fn an_edit_in_a_submodule_has_lines_whether_it_is_committed_or_not() {
    for commit in ["true", "git -C lib commit -qam3", "git -C lib commit -qam3; git commit -qam4"] {
        let sandbox = with_submodule();
        sandbox.sh("echo mine >>lib/src/m.c");
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("{EDIT}; {}", commit.replace("lib commit -qam3", "lib commit -qm3 l.c")));
        assert_eq!(report::files(&agent.coverage()), ["lib/l.c modified unexplained"], "{commit}");
        agent.deliver(&[]).fails(1, "lib/l.c");
        agent.deliver(&[rationale("Five", "lib/l.c", &["@@ -5 +5 @@"])]).ok();
        let delivered = agent.coverage();
        assert_eq!(report::spans(&delivered, "lib/l.c"), ["-5,1 +5,1 explained"]);
        assert_eq!([report::not_captured(&delivered), report::since_delivery(&delivered)], [[""; 0]; 2]);

        sandbox.sh("echo later >>lib/l.c");
        assert_eq!(report::since_delivery(&agent.coverage()), ["lib/l.c"]);

        // The review outlives the repositories, and a prune.
        sandbox.ovr(&["prune", "--yes", "--days", "0"]).ok();
        sandbox.sh("rm -rf .git lib ../upstream");
        assert_eq!(report::spans(&agent.coverage(), "lib/l.c"), ["-5,1 +5,1 explained"], "{commit}");
        assert!(sandbox.ovr(&["doctor"]).stdout.contains("passed its integrity check"));
    }
}

#[test]
fn a_line_in_a_submodule_drifts_like_any_other() {
    let sandbox = with_submodule();
    let agent = sandbox.start("Work");
    sandbox.sh(EDIT);
    agent.record(&[rationale("Five", "lib/l.c", &[])]);
    sandbox.sh("git -C lib commit -qam3; sed -i 's/^20$/twenty/' lib/l.c");
    agent.record(&[rationale("Five", "lib/l.c", &["@@ -20 +20 @@"]), rationale("Same", "lib/src/m.c", &[])]);
    let found = agent.coverage();
    assert_eq!(report::spans(&found, "lib/l.c"), ["-5,1 +5,1 explained", "-20,1 +20,1 drifted"]);
    assert_eq!(report::orphans(&found), ["lib/src/m.c unchanged"]);
}

#[test]
fn a_rationale_for_the_submodule_itself_covers_its_files() {
    let sandbox = with_submodule();
    let agent = sandbox.start("Work");
    sandbox.sh(&format!("{EDIT}; echo n >lib/src/n.c; git -C lib add .; git -C lib commit -qm3"));
    agent.deliver(&[rationale("Bump", "lib", &[])]).ok();
    assert_eq!(
        report::files(&agent.coverage()),
        ["lib/l.c modified explained", "lib/src/n.c added explained"]
    );
    sandbox.ovr(&["approve", "1"]).ok();
}

#[test]
fn a_range_shows_a_submodules_lines_or_else_its_ids() {
    let sandbox = with_submodule();
    sandbox.sh(&format!("{EDIT}; git -C lib commit -qam3; git commit -qam4"));
    let files = || report::files(&sandbox.ovr(&["coverage", "HEAD~..HEAD", "--json"]).json());
    assert_eq!(files(), ["lib/l.c modified unexplained"]);
    sandbox.sh("git submodule -q deinit lib");
    assert_eq!(files(), ["lib/l.c modified unexplained"]);
    sandbox.sh("rm -rf .git/modules");
    assert_eq!(files(), ["lib modified unexplained"]);
}

#[test]
fn what_a_submodules_lines_cannot_show_is_a_gap() {
    for (work, files, not_captured) in [
        (
            "echo hidden >lib/src/m.c; git -C lib commit -qm3 src; echo m >lib/src/m.c",
            &["lib modified unexplained", "lib/l.c modified unexplained"][..],
            &[][..],
        ),
        ("truncate -s 11M lib/big", &["lib/l.c modified unexplained"], &["lib/big too-large"]),
        (
            "echo staged >lib/src/m.c; git -C lib add src; echo m >lib/src/m.c",
            &[],
            &["lib nested-repository"],
        ),
    ] {
        let sandbox = with_submodule();
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("{work}; {EDIT}"));
        let found = agent.coverage();
        assert_eq!(report::files(&found), files, "{work}");
        assert_eq!(report::not_captured(&found), not_captured, "{work}");
    }
}

#[test]
fn a_folder_that_becomes_a_repository_shows_only_what_changed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("git rm -qr --cached b; cd b; echo h >h; git init -q; git add .; git commit -qm1; cd ..; git add b 2>/dev/null");
    assert_eq!(report::files(&agent.coverage()), ["b/h added unexplained"]);
}

#[test]
fn a_helpers_worktree_is_a_place_until_it_is_merged_and_its_rationales_then_follow() {
    for (folder, place, prepare) in [
        (".claude/worktrees/h", ".claude/worktrees/h", "true"),
        (".claude/worktrees/h", ".claude/worktrees/h", "echo .claude >.git/info/exclude"),
        ("../side", "@side", "true"),
    ] {
        let sandbox = set_up("claude");
        sandbox.sh(prepare);
        let conversation = Conversation::new(&sandbox, "claude", "s1");
        conversation.prompt("Work through a helper");
        sandbox.sh(&format!("git worktree add -q -b helper {folder}; cd {folder}; sed -i 's/^5$/five/' a/f; git commit -qam2; echo n >n"));
        let side = sandbox.repo.join(folder).canonicalize().unwrap();
        conversation.event("PostToolUse", json!({"tool_name": "Bash", "agent_id": "h", "cwd": side}));
        let refusal = conversation.stop("Done.").unwrap();
        assert!(refusal.contains(&format!("\n{place}/a/f:5\n{place}/n:1\n")), "{refusal}");
        assert_eq!(conversation.explain("Five", &["a/f:5", &side.join("n").display().to_string()]), [""; 0]);
        assert_eq!(conversation.stop("Done."), None);
        let delivered = coverage(&sandbox, "1");
        assert_eq!(
            report::files(&delivered),
            [format!("{place}/a/f modified explained"), format!("{place}/n added explained")]
        );
        assert_eq!(report::since_delivery(&delivered), [""; 0]);
        assert!(delivered["notices"].to_string().contains("not merged"), "{delivered}");

        conversation.prompt("Merge it");
        sandbox
            .sh(&format!("git -C {folder} add .; git -C {folder} commit -qm3; git merge -q --squash helper"));
        assert_eq!(conversation.stop("Merged."), None);
        let merged = coverage(&sandbox, "1");
        assert_eq!(report::files(&merged), ["a/f modified explained", "n added explained"]);
        assert_eq!([tickets(&sandbox).len(), report::orphans(&merged).len()], [1, 0]);
        sandbox.sh(&format!("git worktree remove {folder}; '{}' approve 1", binary().display()));
    }
}

#[test]
fn a_verdict_names_the_commit_of_each_place() {
    let sandbox = with_submodule();
    let agent = sandbox.start("Work");
    sandbox.sh(EDIT);
    agent.deliver(&[rationale("Five", "lib/l.c", &[])]).ok();
    sandbox.ovr(&["approve", "1:1"]).ok();
    let shown = sandbox.ovr(&["show", "1:1", "--json"]).ok().json();
    let commit = shown["checkpoints"].as_array().unwrap().last().unwrap()["places"]["lib"].as_str().unwrap();
    assert_eq!(shown["verdicts"][0]["places"], json!({"lib": commit}));
    assert!(sandbox.ovr(&["show", "1:1"]).ok().stdout.contains(&format!("lib at {commit}")));
}

#[test]
fn commits_on_a_branch_that_the_agent_has_left_are_a_place() {
    let by_switching = "git switch -qc feat/x; echo n >n; git add n; git commit -qm2; git switch -q main";
    let by_removing =
        "cd ../side; echo n >n; git add n; git commit -qm2; cd ../shop; git worktree remove ../side";
    for work in [by_switching, by_removing] {
        let sandbox = set_up("claude");
        sandbox.sh("git switch -qc older; echo o >o; git add o; git commit -qm2; git switch -q main");
        let conversation = Conversation::new(&sandbox, "claude", "s1");
        conversation.prompt("Open a pull request");
        if work == by_removing {
            sandbox.git("worktree add -q -b feat/x ../side");
            conversation.event("PostToolUse", json!({"tool_name": "Bash", "cwd": sandbox.root.join("side")}));
        }
        sandbox.sh(work);
        assert!(conversation.stop("Done.").unwrap().contains("\n@feat/x/n:1\n"), "{work}");
        assert_eq!(conversation.explain("N", &["n:1"]), [""; 0]);
        assert_eq!(conversation.stop("Done."), None);
        assert_eq!(report::files(&coverage(&sandbox, "1")), ["@feat/x/n added explained"]);
        sandbox.ovr(&["approve", "1"]).ok();
    }
}

#[test]
fn an_edit_in_another_repository_is_a_place_if_ovr_is_on_there() {
    let sandbox = set_up("claude");
    sandbox.sh("for each in on/lib also/lib off/lib; do git clone -q . ../$each; done");
    sandbox.sh(&format!(
        "for each in on also; do (cd ../$each/lib; '{}' setup claude); done",
        binary().display()
    ));
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Change all");
    ["on", "also", "off"].iter().for_each(|each| _ = conversation.write(&format!("../{each}/lib/b/g"), each));
    assert_eq!(
        report::files(&coverage(&sandbox, "1")),
        ["@lib+/b/g modified unexplained", "@lib/b/g modified unexplained"]
    );
}
