//! A commit from another worktree is reviewed, unless it is older than the baseline or another ticket's.

use crate::incoming::{team_pushes, with_a_team};
use crate::support::{Agent, Sandbox, report};
use crate::ticket_coverage::files;

const SIDE_WORK: &str = "(cd ../side; echo s >s; git add s; git commit -qm s; echo z >>s; git commit -qam z)";
const REMOVE: &str = "git worktree remove ../side; git branch -qD side";
const REVIEWED: [&str; 1] = ["s added unexplained"];

fn notices(agent: &Agent<'_>) -> String {
    agent.coverage()["notices"].to_string()
}

/// Starts a ticket in the worktree `../NAME`, and returns its session's flags for a script.
fn start_in(sandbox: &mut Sandbox, name: &str) -> String {
    let home = std::mem::replace(&mut sandbox.repo, sandbox.root.join(name));
    let Agent { key, ticket, .. } = sandbox.start("Other work");
    sandbox.repo = home;
    format!("--session-key {key} --ticket-id {ticket}")
}

fn protocol(sandbox: &Sandbox, folder: &str, command: &str) {
    sandbox.sh(&format!("cd ../{folder}; '{}' protocol {command}", crate::support::binary().display()));
}

#[test]
fn a_merged_side_worktree_is_reviewed_however_it_was_merged() {
    for way in [
        "git merge -q side",
        "git merge -q --no-ff --no-edit side",
        "git commit -qm own --allow-empty; git rebase -q side",
        "git cherry-pick ..side",
        "git -C ../side push -q origin side:main; git pull -q",
    ] {
        for then in ["true", REMOVE] {
            let sandbox = with_a_team();
            let agent = sandbox.start("Work");
            sandbox.sh(&format!("git worktree add -q ../side; {SIDE_WORK}; {way}; {then}"));
            let live = agent.coverage();
            assert_eq!(report::files(&live), REVIEWED, "{way}; {then}");
            let says_why = live["notices"].to_string().contains("Reviewed as the agent's work");
            assert!(says_why || way.contains("cherry-pick"), "{way}; {then}: {live}");
            agent.deliver(&[]).fails(1, "s");
        }
    }
}

#[test]
fn a_side_commit_is_reviewed_when_it_comes_back_from_the_remote() {
    let squash = "git merge -q --squash origin/side";
    for merge in ["git merge -q --no-ff --no-edit origin/side; echo t >t", squash] {
        for then in ["true", "git push -q origin :side"] {
            let sandbox = with_a_team();
            sandbox.git("config user.email test@example.com");
            let agent = sandbox.start("Work");
            sandbox
                .sh(&format!("git worktree add -q ../side; {SIDE_WORK}; git push -q origin side; {REMOVE}"));
            let author = if merge == squash { "true" } else { "export GIT_AUTHOR_EMAIL=team@example.com" };
            team_pushes(&sandbox, &format!("{merge}; {author}"));
            sandbox.sh(&format!("{then}; git pull -q"));
            assert_eq!(files(&agent), REVIEWED, "{merge}; {then}");
            assert_eq!(notices(&agent).contains("under your address"), then != "true", "{merge}; {then}");
        }
    }
}

#[test]
fn the_users_commit_from_another_clone_is_incoming_while_no_record_can_be_missing() {
    let sandbox = with_a_team();
    sandbox.git("config user.email test@example.com");
    let agent = sandbox.start("Work");
    team_pushes(&sandbox, "echo t >t");
    sandbox.git("pull -q");
    assert_eq!(files(&agent), [""; 0]);
}

#[test]
fn only_what_existed_at_the_baseline_is_left_out_whatever_its_date() {
    for (before, after) in [("2090-01-01T00:00:00", "2001-01-01T00:00:00"), ("", "")] {
        let sandbox = Sandbox::new();
        let commit = |name: &str, date: &str| {
            format!(
                "cd ../side; echo {name} >{name}; git add .; GIT_COMMITTER_DATE={date} git commit -qm {name}"
            )
        };
        sandbox.sh(&format!("git worktree add -q ../side; {}", commit("old", before)));
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("({}); git merge -q side; {REMOVE}", commit("s", after)));
        assert_eq!(files(&agent), REVIEWED, "{before}");
    }
}

#[test]
fn a_side_commit_that_is_merged_after_the_delivery_is_a_gap() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh(&format!("git worktree add -q ../side; {SIDE_WORK}"));
    agent.deliver(&[]).ok();
    sandbox.git("merge -q side");
    assert_eq!(report::since_delivery(&agent.coverage()), ["s"]);
}

#[test]
fn another_tickets_commit_is_left_out_unless_that_is_cancelled() {
    let remote_squash =
        "git push -q origin side; (cd ../team; git fetch -q; git merge -q --squash origin/side
        git commit -qm squash; git push -q); git push -q origin :side; git pull -q";
    for (command, way, expected) in [
        (None, "git merge -q side".to_owned(), &[][..]),
        (None, remote_squash.to_owned(), &[]),
        (Some("deliver --skip-file-change-check"), format!("git merge -q side; {REMOVE}"), &[]),
        (Some("update --phase cancelled"), "git merge -q side".to_owned(), &REVIEWED),
    ] {
        let mut sandbox = with_a_team();
        sandbox.sh("git config user.email test@example.com; git worktree add -q ../side");
        let other = start_in(&mut sandbox, "side");
        let agent = sandbox.start("Work");
        sandbox.sh(SIDE_WORK);
        command
            .iter()
            .for_each(|command| protocol(&sandbox, "side", &format!("{command} --summary x {other}")));
        sandbox.sh(&way);
        assert_eq!(files(&agent), expected, "{command:?} {way}");
    }
}

#[test]
fn a_helpers_commit_stays_in_the_review_when_another_ticket_takes_it_in_too() {
    let mut sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../other; git worktree add -q ../side");
    let other = start_in(&mut sandbox, "other");
    let agent = sandbox.start("Work");
    sandbox.sh(&format!("{SIDE_WORK}; git merge -q side; {REMOVE}; git -C ../other merge -q main"));
    protocol(&sandbox, "other", &format!("update --summary x {other}"));
    assert_eq!(files(&agent), REVIEWED);
}

#[test]
fn without_hooks_a_branch_that_the_agent_has_left_is_named() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("git switch -qc side; echo s >s; git add s; git commit -qm s");
    agent.deliver(&[crate::support::rationale("S", "s", &[])]).ok();
    assert_eq!(notices(&agent), "[]");
    sandbox.ovr(&["send-back", "1:1", "-m", "Again."]).ok();
    sandbox.git("switch -q main");
    assert!(notices(&agent).contains("The agent also committed on side."), "{}", notices(&agent));
}
