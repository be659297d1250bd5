//! Which commits came in during the work, and which are the work's own.

use crate::support::{Sandbox, rationale, report};
use crate::ticket_coverage::files;

/// A second clone, `../team`, and a shared `origin`.
pub fn with_a_team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git clone -q --bare . ../origin; git remote add origin ../origin; git push -qu origin main; git clone -q ../origin ../team");
    sandbox
}

pub fn team_pushes(sandbox: &Sandbox, work: &str) {
    sandbox.sh(&format!("cd ../team; git pull -q; {work}; git add -A; git commit -qm team; git push -q"));
}

#[test]
fn commits_that_came_in_are_left_out_however_they_came() {
    let commit = "git commit -qam work;";
    for way in [
        "git pull -q --autostash --rebase".to_owned(),
        format!("{commit} git pull -q --rebase"),
        format!("{commit} git pull -q --no-rebase --no-edit"),
        format!(
            "git checkout -qb work; {commit} git push -qu origin work; git fetch -q; git rebase -q origin/main"
        ),
        format!("{commit} git pull -q --no-rebase --no-edit ../team main"),
    ] {
        let sandbox = with_a_team();
        sandbox.sh("echo mine >notes");
        let agent = sandbox.start("Work");
        sandbox.replace("a/f", "30\n", "thirty\n");
        agent.record(&[rationale("Thirty", "a/f", &["@@ -30 +30 @@"])]);
        team_pushes(&sandbox, "sed -i '1i 0' a/f; echo t >t");
        sandbox.sh(&format!("{way}; echo x >>b/g"));
        let found = agent.coverage();
        assert_eq!(report::files(&found), ["a/f modified explained", "b/g modified unexplained"], "{way}");
        assert_eq!(report::spans(&found, "a/f"), ["-31,1 +31,1 explained"], "{way}");
        assert!(found["notices"][0].as_str().unwrap().contains("1 incoming commit"), "{way}");
    }
}

#[test]
fn commits_made_here_never_count_as_incoming() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f; git commit -qam work; git push -q");
    team_pushes(&sandbox, "echo t >t");
    sandbox.sh("git pull -q; git checkout -qb side; echo s >s; git add s; git commit -qm s; git checkout -q main; git merge -q side");
    sandbox.sh(
        "echo p >p; git add p; git reset -q --soft $(git commit-tree -p HEAD -m plumbing $(git write-tree))",
    );
    let own = ["a/f modified unexplained", "p added unexplained", "s added unexplained"];
    assert_eq!(files(&agent), own);
    sandbox.git("reflog expire --expire=now --all");
    assert!(own.iter().all(|file| files(&agent).contains(&file.to_string())));
}

#[test]
fn what_was_done_in_a_merge_is_reviewed() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    team_pushes(&sandbox, "echo t >t");
    sandbox.sh("git commit -qm own --allow-empty; git pull -q --no-rebase --no-commit 2>&1; echo evil >>t; git commit -qam merge");
    assert_eq!(report::spans(&agent.coverage(), "t"), ["-1,0 +2,1 unexplained"]);
}

#[test]
fn a_teammates_edit_in_the_same_file_is_no_drift() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    sandbox.sh("sed -i 's/^5$/five/' a/f; git commit -qam work");
    agent.record(&[rationale("Five", "a/f", &[])]);
    team_pushes(&sandbox, "sed -i 's/^20$/twenty/; /^30$/d; 35a new' a/f; echo t >t");
    sandbox.git("pull -q --no-rebase --no-commit 2>&1");
    assert_eq!(files(&agent), ["a/f modified explained"], "while the merge is under way");
    sandbox.git("commit -qm merge");
    assert_eq!(files(&agent), ["a/f modified explained"]);
}

#[test]
fn discarding_a_teammates_side_of_a_conflict_is_reviewed() {
    let sandbox = with_a_team();
    sandbox.sh("echo mine >b/g; git commit -qam mine");
    let agent = sandbox.start("Work");
    team_pushes(&sandbox, "echo theirs >b/g");
    sandbox.git("pull -q --no-rebase --no-edit -X ours");
    assert_eq!(report::spans(&agent.coverage(), "b/g"), ["-2,1 +1,0 unexplained"]);
}

#[test]
fn own_work_that_comes_back_from_the_remote_is_still_reviewed() {
    for merge in ["git merge -q --squash origin/work", "git cherry-pick -x origin/main..origin/work"] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        sandbox.sh("git checkout -qb work; echo x >>a/f; git commit -qam one; echo y >>b/g; git commit -qam two; git push -q origin work");
        team_pushes(&sandbox, "sed -i 1d a/f");
        sandbox.sh(&format!("cd ../team; git fetch -q; {merge}; git commit -qm merged --allow-empty"));
        team_pushes(&sandbox, "echo t >t");
        sandbox.sh("git checkout -q main; git pull -q");
        assert_eq!(files(&agent), ["a/f modified unexplained", "b/g modified unexplained"], "{merge}");
        assert_eq!(report::spans(&agent.coverage(), "a/f"), ["-39,0 +40,1 unexplained"], "{merge}");
    }
}

#[test]
fn a_round_in_a_new_worktree_still_has_the_rounds_before_it() {
    let mut sandbox = Sandbox::new();
    sandbox.git("worktree add -q ../one; git worktree add -q ../two");
    sandbox.repo = sandbox.root.join("one");
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f; git commit -qam work");
    agent.deliver(&[rationale("X", "a/f", &[])]).ok();
    sandbox.ovr(&["send-back", "1:1", "-m", "More."]).ok();
    sandbox.repo = sandbox.root.join("two");
    sandbox.git("merge -q one");
    assert_eq!(files(&sandbox.attach("1:1")), ["a/f modified explained"]);
}

#[test]
fn a_merged_stash_or_bare_commit_was_made_here() {
    for way in [
        "git stash -q; git merge -q stash",
        "git stash -q; git merge -q --no-ff --no-edit stash",
        "git add -A; c=$(git commit-tree -p HEAD -m x $(git write-tree)); git reset -q --hard; git merge -q $c",
    ] {
        let sandbox = Sandbox::new();
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("echo x >>a/f; {way}"));
        assert_eq!(files(&agent), ["a/f modified unexplained"], "{way}");
    }
}

#[test]
fn a_commit_that_no_git_command_owns_up_to_was_made_here() {
    let bare = "git add -A; c=$(git commit-tree -p HEAD -m x $(git write-tree))";
    for way in [
        "git reset -q $c; git push -q",
        "git reset -q $(git commit-tree -p $c -m y $c^{tree}); git push -q origin HEAD:work",
        "git reset -q --hard; git branch side $c; git merge -q side",
        "git reset -q --hard; git fetch -q . $c:refs/heads/side; git merge -q side",
    ] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("echo x >>a/f; {bare}; {way}"));
        assert_eq!(files(&agent), ["a/f modified unexplained"], "{way}");
        team_pushes(&sandbox, "echo t >t");
        sandbox.git("pull -q --no-rebase --no-edit origin main");
        assert_eq!(files(&agent), ["a/f modified unexplained"], "{way}, then a pull");
    }
}

#[test]
fn a_fetched_commit_stays_foreign_when_it_is_pushed_on() {
    for way in [
        "git fetch -q; git reset -q --hard origin/main",
        "git fetch -q; git checkout -qB main origin/main",
        "git pull -q ../team main",
    ] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        team_pushes(&sandbox, "echo t >t");
        sandbox.sh(&format!("{way}; echo x >>a/f; git commit -qam work; git push -q origin HEAD:work"));
        assert_eq!(files(&agent), ["a/f modified unexplained"], "{way}");
    }
}

#[test]
fn a_rationale_follows_its_file_through_a_teammates_rename() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    sandbox.sh("sed -i 's/^5$/five/' a/f; git commit -qam work");
    agent.record(&[rationale("Five", "a/f", &["@@ -5 +5 @@"])]);
    team_pushes(&sandbox, "git mv a/f b/h; sed -i '1i 0' b/h");
    sandbox.sh("git pull -q --rebase; sed -i 's/^6$/six/' b/h");
    agent.deliver(&[]).ok();
    let found = agent.coverage();
    assert_eq!(report::spans(&found, "b/h"), ["-6,1 +6,1 explained", "-7,1 +7,1 drifted"]);
    assert_eq!(report::orphans(&found), [""; 0]);
}

#[test]
fn what_the_remote_took_back_is_not_the_agents() {
    let sandbox = with_a_team();
    team_pushes(&sandbox, "echo t >t");
    sandbox.git("pull -q");
    let agent = sandbox.start("Work");
    sandbox.sh("cd ../team; git rm -q t; echo u >u; git add u; git commit -q --amend -m again; git push -qf");
    sandbox.sh("echo x >>a/f; git commit -qam work; git pull -q --rebase; test ! -e t");
    assert_eq!(files(&agent), ["a/f modified unexplained"]);
}

#[test]
fn commits_that_the_agent_drops_show_as_undone() {
    for (way, notices) in [("git reset -q --hard HEAD~", 0), ("git checkout -qb older HEAD~", 1)] {
        let sandbox = with_a_team();
        sandbox.sh("echo t >t; git add t; git commit -qm t; git push -q");
        let agent = sandbox.start("Work");
        sandbox.sh(&format!("{way}; git push -qf origin HEAD:main"));
        let found = agent.coverage();
        assert_eq!(report::files(&found), ["t deleted unexplained"], "{way}");
        assert_eq!(found["notices"].to_string().matches("lacks 1 commit of").count(), notices, "{way}");
    }
}

#[test]
fn own_work_is_still_reviewed_when_it_comes_back_among_other_changes() {
    let squash = "git fetch -q; git merge -q --squash origin/work >/dev/null";
    for (team, way, path) in [
        (
            format!("git mv a/f a/h; git commit -qm move; {squash}"),
            "git checkout -q main; git pull -q",
            "a/h",
        ),
        (format!("{squash}; echo c >CHANGES"), "git checkout -q main; git pull -q", "a/f"),
        (format!("{squash}; sed -i 1d a/f"), "git pull -q --no-rebase --no-edit origin main", "a/f"),
    ] {
        let sandbox = with_a_team();
        sandbox.sh("echo mine >notes");
        let agent = sandbox.start("Work");
        sandbox.sh("git checkout -qb work; echo x >>a/f; sed -i '5a debug' a/f; seq 5 >n; git add -A; git commit -qm one");
        sandbox.sh(
            "sed -i /debug/d a/f; echo y >>a/f; git rm -q b/g; git commit -qam two; git push -q origin work",
        );
        team_pushes(&sandbox, &team);
        sandbox.sh(way);
        let found = agent.coverage();
        let expected =
            [&format!("{path} modified unexplained"), "b/g deleted unexplained", "n added unexplained"];
        assert_eq!(report::files(&found), expected, "{team}");
        assert!(
            matches!(&report::spans(&found, path)[..], [only] if only.ends_with(",2 unexplained")),
            "{found}"
        );
    }
}

#[test]
fn own_lines_that_cannot_be_parted_from_a_teammates_are_reviewed_with_them() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    sandbox.sh(
        "git checkout -qb work; echo x >>a/f; echo y >>a/f; git commit -qam one; git push -q origin work",
    );
    team_pushes(&sandbox, "git merge -q --squash origin/work >/dev/null; sed -i 's/^y$/z/' a/f");
    sandbox.sh("git checkout -q main; git pull -q");
    assert_eq!(report::spans(&agent.coverage(), "a/f"), ["-40,0 +41,2 unexplained"]);
}

#[test]
fn a_teammates_commit_stays_foreign_however_the_branches_move_on() {
    for way in [
        "git fetch -q; git merge -q origin/topic; git push -q origin :topic; git fetch -qp",
        "git fetch -q origin tag v1; git merge -q v1; git fetch -q origin main",
        "git fetch -q ../team main; git merge -q FETCH_HEAD",
        "git commit -qm own --allow-empty; git fetch -q ../team main; git merge -q --no-edit FETCH_HEAD",
        "git config i18n.logOutputEncoding UTF-16; git pull -q origin topic",
        "git checkout -qb work; git commit -qm own --allow-empty; git pull -q --no-rebase --no-edit origin topic
         git checkout -q main; git pull -q origin topic",
    ] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        sandbox.sh("cd ../team; echo t >t; git add t; git commit -qm t; git tag v1; git push -q origin HEAD:topic v1");
        sandbox.sh(&format!("{way}; test -e t"));
        assert_eq!(files(&agent), [""; 0], "{way}");
    }
}

#[test]
fn a_rebase_does_not_make_older_commits_the_agents() {
    let sandbox = with_a_team();
    sandbox.sh("sed -i 's/^5$/five/' a/f; git commit -qam older");
    let agent = sandbox.start("Work");
    team_pushes(&sandbox, "sed -i 's/^20$/twenty/' a/f");
    sandbox.sh("echo x >>a/f; git commit -qam one; echo y >>a/f; git commit -qam two; git pull -q --rebase");
    assert_eq!(report::spans(&agent.coverage(), "a/f"), ["-40,0 +41,2 unexplained"]);
}

#[test]
fn an_older_branch_stays_incoming_when_it_is_merged_and_then_rewritten() {
    let (work, undo) = ("-40,0 +41,1 unexplained", "git reset -q --hard HEAD~");
    for (way, expected) in [
        ("git pull -q --rebase".to_owned(), &[work][..]),
        ("git reset -q --soft origin/main; git commit -qm squash".to_owned(), &[work]),
        (undo.to_owned(), &[work]),
        (format!("{undo}; sed -i 's/^5$/mine/' a/f; git commit -qam mine"), &["-5,1 +5,1 unexplained", work]),
        ("git pull -q --rebase; sed -i 's/^9$/mine/' a/f".to_owned(), &["-9,1 +9,1 unexplained", work]),
    ] {
        let sandbox = with_a_team();
        sandbox.sh("git checkout -qb older; for n in one five; do sed -i \"5s/.*/$n/\" a/f; git commit -qam $n; done; git checkout -q main");
        let agent = sandbox.start("Work");
        team_pushes(&sandbox, "echo t >t");
        sandbox.sh(&format!("echo x >>a/f; git commit -qam work; git merge -q --no-edit older; {way}"));
        assert_eq!(report::spans(&agent.coverage(), "a/f"), expected, "{way}");
    }
}

#[test]
fn a_delivery_in_the_middle_of_a_pull_has_not_changed_until_somebody_resolves_it() {
    let sandbox = with_a_team();
    let agent = sandbox.start("Work");
    team_pushes(&sandbox, "sed -i 's/^5$/theirs/' a/f; echo t >t");
    sandbox.sh("sed -i 's/^5$/mine/' a/f; git commit -qam work; git pull -q --no-rebase >/dev/null || true");
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let delivered = agent.coverage();
    assert_eq!(report::not_captured(&delivered), ["a/f unmerged"]);
    assert!(report::since_delivery(&delivered).is_empty(), "{delivered}");
    sandbox.sh("git checkout -q --ours a/f; git commit -qam merge");
    assert_eq!(report::since_delivery(&agent.coverage()), ["a/f"]);
}

#[test]
fn a_helpers_commit_is_reviewed_once_its_worktree_and_branch_are_gone() {
    for way in ["git merge -q side", "git pull -q . side"] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        sandbox.sh("git worktree add -q ../side; cd ../side; echo s >s; git add s; git commit -qm s");
        sandbox.sh(&format!("git worktree remove ../side; {way}; git branch -qD side"));
        assert_eq!(files(&agent), ["s added unexplained"], "{way}");
    }
}

#[test]
fn a_teammates_edit_is_not_taken_for_the_agents_that_came_back() {
    let undone = ["a/f modified unexplained"];
    for (way, expected) in [
        (
            "git fetch -q; git checkout -q origin/main -- a/f; git commit -qm copy; git merge -q --no-edit origin/main; seq 40 >a/f",
            &undone[..],
        ),
        ("git pull -q; git revert --no-edit HEAD", &undone),
        ("git pull -q; git revert --no-edit HEAD; git revert --no-edit HEAD", &[]),
        ("git commit -qm own --allow-empty; git pull -q --no-rebase --no-commit 2>&1", &[]),
    ] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        team_pushes(
            &sandbox,
            "sed -i 's/^5$/five/' a/f; echo '*.png filter=unset' >.gitattributes; echo p >p.png",
        );
        sandbox.sh(way);
        let found = agent.coverage();
        let in_a: Vec<String> =
            report::files(&found).into_iter().filter(|file| file.starts_with("a/")).collect();
        assert_eq!(in_a, expected, "{way}");
        assert_eq!(report::not_captured(&found), [""; 0], "{way}");
    }
}

#[test]
fn deletions_of_look_alike_blocks_on_both_sides_are_kept_apart() {
    let blocks = |numbers: &str| {
        format!(r"for n in {numbers}; do printf '#[test]\nfn f%s() {{\n  go();\n}}\n\n' $n; done >p")
    };
    let sandbox = with_a_team();
    team_pushes(&sandbox, &blocks("1 2 3 4 5"));
    sandbox.git("pull -q");
    let agent = sandbox.start("Work");
    sandbox.sh(&format!("{}; git commit -qam work", blocks("1 2 4 5")));
    team_pushes(&sandbox, &blocks("2 3 4 5"));
    sandbox.git("pull -q --rebase");
    assert_eq!(agent.coverage()["lines"]["unexplained"], 5);
}

#[test]
fn overwriting_a_teammates_binary_change_is_drift() {
    let sandbox = with_a_team();
    sandbox.sh(r"printf '\0a' >z; git add z; git commit -qm z; git push -q");
    let agent = sandbox.start("Work");
    sandbox.sh(r"printf '\0b' >z; git commit -qam mine");
    agent.record(&[rationale("Z", "z", &[])]);
    team_pushes(&sandbox, r"printf '\0c' >z");
    sandbox.git("pull -q --no-rebase --no-edit -X ours");
    assert_eq!(files(&agent), ["z modified drifted"]);
}

#[test]
fn a_pushed_line_is_still_reviewed_when_a_teammate_adds_one_beside_it() {
    for edit in ["sed -i '7a theirs' a/f", "sed -i '8a theirs' a/f"] {
        let sandbox = with_a_team();
        let agent = sandbox.start("Work");
        sandbox.sh("sed -i '7a mine' a/f; git commit -qam work; git push -q");
        team_pushes(&sandbox, edit);
        sandbox.git("pull -q");
        assert_eq!(agent.coverage()["lines"]["unexplained"], 1, "{edit}");
    }
}
