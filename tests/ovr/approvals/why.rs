use serde_json::json;

use super::{approve, credited, deliver, repository};
use crate::agents::Mcp;
use crate::support::binary;

#[test]
fn it_gives_the_rationale_and_the_approval_or_else_the_commit() {
    let sandbox = repository();
    deliver(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    let said = |place: &str| sandbox.ovr(&["why", place]).ok().stdout;
    assert_eq!(said("a/f:5"), "a/f:5  five\n\nThis line is not committed, and no approved ticket has it.\n");
    sandbox.ovr(&["approve", "1:1", "-m", "Good."]).ok();
    assert!(said("a/f:5").ends_with("Not committed yet.\n"));
    sandbox.sh("git commit -qam work; sed -i 1,2d a/f");
    let answer = said("a/f:3");
    for words in
        ["1:1  Five\nApproved by reviewer on ", "round 1: Good.", "  Why      Why of Five.\n", "\nCommit "]
    {
        assert!(answer.contains(words), "{answer}");
    }
    let other = said("a/f:4");
    assert!(
        other.contains("No approved ticket knows this line") && other.ends_with("  Message  work\n"),
        "{other}"
    );

    let mut mcp = Mcp::start(sandbox.command(binary()).arg("mcp"), json!({}));
    assert_eq!(mcp.call("why", json!({"at": "a/f:3"})).unwrap()["rationales"][0]["why"], "Why of Five.");
    assert!(mcp.call("why", json!({"at": "a/f"})).unwrap_err().contains("names no line"));
}

#[test]
fn a_line_that_was_written_again_is_its_new_writers() {
    let sandbox = repository();
    const ADD: &str = r"sed -i 's/^5$/5\nretry/' a/f";
    approve(&sandbox, "First", ADD);
    sandbox.sh(&format!("git commit -qam1; git tag first; git checkout base a/f; git commit -qm2; {ADD}"));
    assert_eq!(credited(&sandbox, "a/f:6"), "");
    sandbox.commit();
    assert_eq!(credited(&sandbox, "a/f:6"), "");
    sandbox.sh("git checkout base a/f; git commit -qm3");
    approve(&sandbox, "Second", ADD);
    sandbox.commit();
    assert_eq!(credited(&sandbox, "a/f:6"), "1:2");
    sandbox.git("checkout -q first");
    assert_eq!(credited(&sandbox, "a/f:6"), "1:1");
}

#[test]
fn a_common_line_goes_to_the_ticket_whose_other_lines_are_there() {
    let sandbox = repository();
    let work =
        |name: &str| format!(r"sed -i '1i use log;' a/f; printf 'fn {name}() {{\n  {name}();\n}}\n' >>b/g");
    let owners = || ["a/f:1", "b/g:4"].map(|place| credited(&sandbox, place));
    for name in ["one", "two"] {
        approve(&sandbox, name, &work(name));
        sandbox.git("reset -q --hard");
    }
    for (name, ticket) in [("one", "1:1"), ("two", "1:2"), ("person", "")] {
        sandbox.sh(&format!("git reset -q --hard base; {}", work(name)));
        assert_eq!(owners(), [ticket; 2]);
        sandbox.commit();
        assert_eq!(owners(), [ticket; 2]);
    }
    sandbox.git("reset -q --hard base");
    approve(&sandbox, "twin", &work("one"));
    sandbox.commit();
    assert!(sandbox.ovr(&["why", "a/f:1"]).ok().stdout.contains("1:1 and 1:3 each added this line"));
    sandbox.git("commit -q --amend -m Work -m 'Ovr-Ticket: 1:3'");
    assert_eq!(owners(), ["1:3"; 2]);
}

#[test]
fn an_agents_own_commits_an_amended_neighbour_and_a_commit_for_each_file_lose_nothing() {
    let sandbox = repository();
    let script =
        "echo kept >>b/g; echo draft >>b/g; git commit -qam draft; sed -i s/draft/final/ b/g; seq 70 79 >new";
    approve(&sandbox, "Stages", script);
    sandbox.sh("sed -i s/75/typo/ new; git add .; git commit -qm rest");
    assert_eq!(
        ["b/g:2", "b/g:3", "new:1", "new:6"].map(|at| credited(&sandbox, at)),
        ["1:1", "1:1", "1:1", ""]
    );
    approve(&sandbox, "Split", "echo x >>a/f; echo y >>b/g; echo z >>new");
    sandbox.sh("for file in a/f b/g new; do git commit -qm part $file; done; git mv a/f 'a/\"é\"'; git commit -qm moved");
    assert_eq!(["a/\"é\":41", "b/g:4", "new:11"].map(|at| credited(&sandbox, at)), ["1:2"; 3]);
}

#[test]
fn line_ends_that_git_converts_lose_nothing() {
    let sandbox = repository();
    sandbox.sh("git config core.autocrlf true; rm a/f; git checkout a/f");
    approve(&sandbox, "Five", "sed -i 's/^5\r/five\r/' a/f");
    assert_eq!(credited(&sandbox, "a/f:5"), "1:1");
    sandbox.commit();
    assert_eq!(["a/f:5", "a/f:6"].map(|at| credited(&sandbox, at)), ["1:1", ""]);
}

#[test]
fn bad_input_gets_a_plain_message() {
    let sandbox = repository();
    sandbox.sh(r"printf 'a\0b' >pic; echo hidden >.gitignore; git add .; git commit -qm2; echo x | tee hidden >loose");
    let why = |place: &str| sandbox.ovr(&["why", place]);
    why("a/f:41").fails(2, "a/f has 40 lines");
    why("a/f:0").fails(2, "Lines count from 1");
    why("a/f").fails(2, "`a/f` names no line");
    why("a:1").fails(2, "there is no file a");
    why("pic:1").fails(2, "pic is a binary file");
    sandbox.sh("echo 'version https://git-lfs.github.com/spec/v1' >large");
    why("large:1").fails(2, "large is in Git LFS");
    why("hidden:1").fails(2, "git does not track hidden");
    sandbox.sh("echo x >../outside");
    why("../outside:1").fails(2, "is in no git repository");
    assert!(why("loose:1").ok().stdout.contains("This file is untracked"));
    sandbox.sh("echo ours >b/g; git commit -qam3; git checkout -qb side base; echo theirs >b/g; git commit -qam4; git merge -q main || true");
    assert!(why("b/g:1").ok().stdout.contains("A merge is in progress"));
    sandbox.sh("git merge --abort; git rev-parse HEAD >.git/shallow");
    assert!(why("a/f:1").ok().stdout.contains("git fetch --unshallow"));
    assert!(!sandbox.data.exists());
}

#[test]
fn a_rename_that_is_not_committed_yet_loses_no_line() {
    let sandbox = repository();
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.sh("git commit -qam work");
    approve(&sandbox, "Nine", "sed -i 's/^9$/nine/' a/f");
    sandbox.git("mv a/f moved");
    assert_eq!(["moved:5", "moved:9", "moved:6"].map(|place| credited(&sandbox, place)), ["1:1", "1:2", ""]);
}

#[test]
fn a_new_file_is_found_although_it_was_renamed_before_its_first_commit() {
    let sandbox = repository();
    approve(&sandbox, "Short", "echo 'export const retries = 3' >one");
    sandbox.sh("mv one uno");
    assert_eq!(credited(&sandbox, "uno:1"), "1:1");
    sandbox.commit();
    approve(&sandbox, "Long", "seq 70 79 >ten; echo x >>b/g");
    sandbox.sh("mv ten diez");
    sandbox.commit();
    assert_eq!(["uno:1", "diez:3"].map(|at| credited(&sandbox, at)), ["1:1", "1:2"]);
}

#[test]
fn a_line_is_blamed_where_head_has_it_from_any_folder() {
    let sandbox = repository();
    sandbox.sh("sed -i 's/^5$/five/' a/f; git commit -qam five; sed -i 7d a/f; sed -i '8i new' a/f");
    let message = |place: &str| {
        let mut command = sandbox.command(binary());
        let why = crate::support::Outcome::of(
            command.current_dir(sandbox.repo.join("b")).args(["why", place, "--json"]),
        );
        why.ok().json()["commit"]["message"].as_str().map(|message| message == "five")
    };
    assert_eq!(["../a/f:4", "../a/f:5", "../a/f:8"].map(message), [Some(false), Some(true), None]);
    sandbox.sh("sed -i 1d a/f");
    assert_eq!(["../a/f:4", "../a/f:5"].map(message), [Some(true), Some(false)]);
}

#[test]
fn a_line_in_a_nested_repository_is_named_as_it_was_asked_for() {
    let sandbox = repository();
    sandbox.sh("git clone -q . ../lib; mv ../lib lib");
    assert!(sandbox.ovr(&["why", "lib/a/f:5"]).ok().stdout.starts_with("lib/a/f:5  5\n"));
}

#[test]
fn a_partial_clone_is_told_how_to_get_the_history() {
    let mut sandbox = repository();
    sandbox.sh("echo h >>a/f; git commit -qam2; git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../c");
    sandbox.repo = sandbox.root.join("c");
    sandbox.ovr(&["why", "a/f:1"]).fails(2, "In a partial clone, run `git blame`");
    sandbox.git("blame a/f");
    sandbox.ovr(&["why", "a/f:1"]).ok();
}
