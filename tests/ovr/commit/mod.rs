//! `ovr commit`: exactly what was approved, and everything else as it was.

mod hooks;
mod others_work;
mod random_edits;
mod repositories;

use crate::support::{Agent, Outcome, Sandbox, rationale, report};

/// As `Sandbox::new`, with an identity for `git commit`.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git config --global user.name Ana; git config --global user.email ana@example.com");
    sandbox
}

/// Delivers, with a rationale for each of `paths`, and approves.
fn approve(sandbox: &Sandbox, agent: &Agent<'_>, paths: &[&str]) {
    let rationales = Vec::from_iter(paths.iter().map(|path| rationale("Work", path, &[])));
    let rationales = serde_json::json!(rationales).to_string();
    agent
        .call(
            "deliver",
            &["--summary", "Done.", "--skip-file-change-check", "--change-rationales-json", &rationales],
        )
        .ok();
    sandbox.ovr(&["approve", &agent.ticket, "--accept-gaps"]).ok();
}

/// A ticket whose agent runs `script`, approved.
fn approved(sandbox: &Sandbox, script: &str) {
    let agent = sandbox.start("Do the work");
    sandbox.sh(script);
    approve(sandbox, &agent, &[]);
}

/// The changed lines of `git ARGS`, such as `-10 +ten`.
fn lines(sandbox: &Sandbox, args: &str) -> String {
    let diff = sandbox.git(&format!("{args} -U0 --format="));
    let is_change =
        |line: &&str| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---");
    Vec::from_iter(diff.lines().filter(is_change)).join(" ")
}

/// What `HEAD` changes, what is staged, and what is not.
fn changes(sandbox: &Sandbox) -> [String; 3] {
    ["show", "diff --cached", "diff"].map(|args| lines(sandbox, args))
}

fn status(sandbox: &Sandbox) -> String {
    sandbox.git("status --porcelain")
}

fn files(sandbox: &Sandbox) -> String {
    sandbox.sh("find . -name .git -prune -o -type f -exec cksum {} + -printf '%p %m %T@\\n' | sort")
}

/// Runs `ovr commit`, which may never touch the working tree.
fn commit(sandbox: &Sandbox, ticket: &str) -> Outcome {
    let before = files(sandbox);
    let outcome = sandbox.ovr(&["commit", ticket]);
    assert_eq!(files(sandbox), before);
    outcome
}

#[track_caller]
fn is_refused(sandbox: &Sandbox, ticket: &str, message: &str) {
    let state = || sandbox.sh("cksum .git/index; git rev-parse HEAD; ls .git | grep -v EDITMSG");
    let before = state();
    commit(sandbox, ticket).fails(1, message);
    assert_eq!(state(), before);
}

#[test]
fn the_commit_has_the_users_identity_and_a_message_whose_lines_are_the_commits() {
    let sandbox = repository();
    sandbox.sh("sed -i '1i mine\\nmine too' a/f");
    let agent = sandbox.start("Spell out numbers");
    sandbox.sh("sed -i 's/^10$/ten/; s/^30$/thirty/' a/f");
    agent.record(&[
        rationale("Ten", "a/f", &["@@ -12 +12 @@"]),
        rationale("Thirty", "a/f", &["@@ -32 +32 @@"]),
    ]);
    is_refused(&sandbox, "1:1", "1:1 is not approved");
    approve(&sandbox, &agent, &[]);
    assert!(commit(&sandbox, "1:1").ok().stdout.ends_with(" on main: 1 file.\n"));
    assert_eq!(changes(&sandbox), ["-10 +ten -30 +thirty", "", "+mine +mine too"]);
    let logged = sandbox.git("log -1 '--format=%an %cn %s|%(trailers:separator=%x2C)'");
    assert_eq!(logged, "Ana Ana Spell out numbers|Ovr-Ticket: 1:1,Reviewed-by: reviewer\n");
    assert!(sandbox.git("log -1 --format=%b").contains("Ten.\n  File: a/f\n  Lines: -10 +10\n"));
    let read_back = sandbox.ovr(&["coverage", "HEAD^!", "--commits", "--json"]).json();
    assert_eq!(report::spans(&read_back, "a/f"), ["-10,1 +10,1 explained", "-30,1 +30,1 explained"]);
    assert_eq!(commit(&sandbox, "1:1").ok().stdout, "All of 1:1 is committed already.\n");
}

#[test]
fn modes_links_renames_deletions_and_binary_files_are_committed() {
    let sandbox = repository();
    sandbox.sh("echo d >d; echo t >t; git add -A; git commit -qm more; sed -i 's/^1$/mine/' a/f");
    let script =
        "git mv a/f a/moved; echo 41 >>a/moved; chmod +x b/g; rm d t; mkdir d; ln -s ../b/g d/link; ln -s a t
        printf '\\0\\1' >binary; : >empty; echo x >\"$(printf 'odd\\n\\351 *')\"";
    approved(&sandbox, script);
    commit(&sandbox, "1:1").ok();
    assert_eq!((status(&sandbox), lines(&sandbox, "diff")), (" M a/moved\n".into(), "-1 +mine".into()));
    sandbox.git("fsck --full");
}

#[test]
fn the_rest_of_partly_committed_work_is_committed() {
    let sandbox = repository();
    sandbox.sh("sed -i 's/^1$/mine/' a/f");
    let script = "sed -i 's/^10$/draft/; s/^20$/twenty/; s/^30$/30\\ndebug/' a/f; echo s >scratch; git add -A
        git commit -qm wip; sed -i 's/^draft$/ten/; /^debug$/d' a/f; rm scratch";
    approved(&sandbox, script);
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["-draft +ten -debug -s", "", ""]);

    approved(&sandbox, "echo h >b/g; git commit -qam all");
    assert_eq!(commit(&sandbox, "1:2").ok().stdout, "All of 1:2 is committed already.\n");
    sandbox.git("reset -q HEAD^");
    commit(&sandbox, "1:2").ok();
    assert_eq!(changes(&sandbox), ["-g +h", "", ""]);
}

#[test]
fn an_earlier_edit_stays_out_when_the_agent_has_committed_beside_it() {
    let sandbox = repository();
    sandbox.sh("sed -i 's/^9$/mine/' a/f");
    let script = "cp a/f ../kept; git checkout -q a/f; sed -i 's/^10$/draft/' a/f; git commit -qam wip
        sed 's/^10$/ten/' ../kept >a/f";
    approved(&sandbox, script);
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["-draft +ten", "", "-9 +mine"]);
}

#[test]
fn a_staged_draft_gives_way_and_stays_readable() {
    let sandbox = repository();
    approved(&sandbox, "echo draft >n; git add n; echo final >n; echo i >i; git add -N i");
    let said = commit(&sandbox, "1:1").ok().stderr;
    assert_eq!(status(&sandbox), "");
    assert_eq!(sandbox.sh(said.split('`').nth(1).unwrap()), "draft\n");
}

#[test]
fn it_follows_head_and_refuses_what_does_not_apply() {
    let sandbox = repository();
    approved(&sandbox, "sed -i 's/^10$/ten/' a/f; echo h >b/g");
    sandbox.git("stash -q");
    is_refused(&sandbox, "1:1", "neither HEAD nor the files");
    sandbox.sh("sed -i 's/^10$/X/' a/f; git commit -qam rival");
    is_refused(&sandbox, "1:1", "does not apply to HEAD, in a/f");
    sandbox.sh("git reset -q --hard HEAD^; sed -i '1i zero' a/f; git commit -qam later; git stash pop -q");
    sandbox.sh("git checkout -q --detach");
    assert!(commit(&sandbox, "1:1").ok().stdout.contains("on a detached HEAD"));
    assert_eq!(changes(&sandbox), ["-10 +ten -g +h", "", ""]);
}

#[test]
fn an_operation_in_progress_or_a_newer_delivery_is_refused() {
    let sandbox = repository();
    sandbox.sh("git checkout -qb side; echo s >s; git add s; git commit -qm s; git checkout -q main");
    approved(&sandbox, "echo h >b/g");
    sandbox.git("merge -q --no-ff --no-commit side");
    is_refused(&sandbox, "1:1", "a merge is in progress");
    sandbox.sh("git merge --abort; touch .git/index.lock");
    is_refused(&sandbox, "1:1", "index.lock exists");
    sandbox.sh("rm .git/index.lock; echo i >b/g");
    sandbox.ovr(&["send-back", "1:1", "-m", "Again."]).ok();
    sandbox.attach("1:1").deliver(&[rationale("Again", "b/g", &[])]).ok();
    is_refused(&sandbox, "1:1", "is not approved");
}
