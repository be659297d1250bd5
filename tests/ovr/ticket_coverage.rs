//! Coverage over the life of a ticket: baselines, drift, other tickets, incoming commits and verdicts.

use serde_json::json;

use crate::support::{Agent, Sandbox, rationale, report};

pub fn files(agent: &Agent<'_>) -> Vec<String> {
    report::files(&agent.coverage())
}

#[test]
fn what_was_lying_around_is_not_the_agents_and_what_it_committed_is() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo mine >>b/g; echo mine >notes; sed -i 1d a/f");
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f; git add -A; git commit -qm work; echo y >n");
    assert_eq!(files(&agent), ["a/f modified unexplained", "n added unexplained"]);
    assert_eq!(report::spans(&agent.coverage(), "a/f"), ["-39,0 +40,1 unexplained"]);
}

#[test]
fn only_new_words_clear_drift() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.replace("a/f", "10\n", "ten\n");
    agent.record(&[rationale("Ten", "a/f", &[])]);
    sandbox.replace("a/f", "30\n", "thirty\n");
    let mut again = rationale("Ten", "./a/f", &["@@ -30 +30 @@"]);
    again["label"] = json!("Another label");
    agent.deliver(&[again]).ok();
    assert_eq!(report::spans(&agent.coverage(), "a/f"), ["-10,1 +10,1 explained", "-30,1 +30,1 drifted"]);
    assert_eq!(report::placements(&agent.coverage()), ["file"]);

    agent.record(&[rationale("Thirty", "a/f", &["@@ -30 +30 @@"])]);
    assert_eq!(files(&agent), ["a/f modified drifted"], "words after the delivery are not part of it");
    agent.deliver(&[]).ok();
    assert_eq!(files(&agent), ["a/f modified explained"]);
}

#[test]
fn changes_without_lines_drift_too() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh(r"printf '\0a' >bin; echo x >>a/f; echo x >>b/g; mkdir c; echo 1 >c/one");
    agent.record(&["bin", "a/f", "b/g", "c/"].map(|path| rationale(path, path, &[])));
    sandbox.sh(r"printf '\0b' >bin; mv a/f a/h; chmod +x b/g; echo 2 >c/two");
    assert_eq!(
        files(&agent),
        [
            "a/f>a/h renamed drifted",
            "b/g modified drifted",
            "bin added drifted",
            "c/one added explained",
            "c/two added drifted"
        ]
    );
}

#[test]
fn the_working_tree_is_watched_beyond_the_delivery() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("git checkout -qb work; echo x >>a/f");
    agent.deliver(&[rationale("X", "a/f", &[])]).ok();
    let later = || report::since_delivery(&agent.coverage());
    sandbox.commit();
    assert_eq!(later(), [""; 0]);
    sandbox.sh("echo y >>b/g; git commit -qam more; echo n >n; truncate -s 11M big");
    assert_eq!(later(), ["b/g", "big", "n"]);
    sandbox.ovr(&["coverage", "--ticket-id", &agent.ticket]).ok();
    sandbox.ovr(&["coverage", "--ticket-id", &agent.ticket, "--strict"]).fails(1, "3 gaps left");
    sandbox
        .ovr(&["coverage", "--ticket-id", &agent.ticket, "--live"])
        .fails(1, "2 changed files without a rationale");
    sandbox.sh("rm big; git checkout -q main");
    assert_eq!(later(), ["b/g", "n"], "its branch still has the later commit");
}

#[test]
fn an_edit_that_another_ticket_explains_is_no_gap() {
    let sandbox = Sandbox::new();
    let (ours, theirs) = (sandbox.start("Ours"), sandbox.start("Theirs"));
    sandbox.sh("sed -i 's/^10$/ten/' a/f; echo x >>b/g");
    ours.record(&[rationale("Ten", "a/f", &["@@ -10 +10 @@"])]);
    theirs.record(&[rationale("X", "b/g", &[])]);
    ours.deliver(&[]).ok();
    assert_eq!(files(&ours), ["a/f modified explained", "b/g modified other-ticket"]);

    sandbox.sh("echo n >n; sed -i 's/^30$/thirty/' a/f");
    theirs.record(&[rationale("N", "n", &[])]);
    assert_eq!(report::since_delivery(&ours.coverage()), ["a/f"]);
    assert_eq!(
        report::spans(&theirs.coverage(), "a/f"),
        ["-10,1 +10,1 other-ticket", "-30,1 +30,1 unexplained"]
    );

    theirs.call("update", &["--summary", "Dropped.", "--phase", "cancelled"]).ok();
    assert_eq!(files(&ours), ["a/f modified explained", "b/g modified unexplained"]);
}

#[test]
fn a_review_outlives_its_branch_and_even_its_repository() {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb work; echo early >>a/f; git commit -qam early");
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f; git rm -q b/g; git commit -qam work");
    agent.deliver(&[rationale("X", "a/f", &["@@ -41,0 +42 @@"]), rationale("G", "b/g", &[])]).ok();
    let delivered = agent.coverage();
    sandbox.sh("git checkout -q main; git branch -qD work; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(agent.coverage(), delivered);
    sandbox.sh("rm -rf .git a b");
    assert_eq!(agent.coverage()["files"], delivered["files"]);
}

#[test]
fn an_object_that_a_power_cut_left_empty_is_written_again() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >n; id=$(git hash-object n); cd ../data/checkpoints/*/objects; mkdir -p $(echo $id | cut -c-2); : >$(echo $id | sed 's,..,&/,')");
    agent.deliver(&[rationale("X", "n", &[])]).ok();
    sandbox.sh("rm n");
    assert_eq!(report::spans(&agent.coverage(), "n"), ["-0,0 +1,1 explained"]);
}

#[test]
fn an_approval_needs_a_delivery_and_accepted_gaps() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.ovr(&["approve", "1:1"]).fails(1, "1:1 has no delivery yet");
    sandbox.ovr(&["approve", "1:9"]).fails(2, "`1:9` was not found");
    sandbox.sh("echo x >>a/f");
    agent.deliver(&[rationale("X", "a/f", &[]), rationale("G", "b/g", &[])]).ok();
    sandbox.ovr(&["approve", "1:1"]).fails(1, "b/g: \"G\" names a file that did not change");
    sandbox.ovr(&["approve", "1:1", "--accept-gaps", "--delivery", "older"]).fails(1, "the newest delivery");
    for _ in 0..2 {
        assert_eq!(
            sandbox.ovr(&["approve", "1:1", "--accept-gaps", "-m", "Fine"]).ok().stdout,
            "Approved 1:1, round 1, with 1 gap accepted.\n"
        );
    }
    let shown = sandbox.ovr(&["show", "1:1", "--json"]).json();
    let [verdict] = &shown["verdicts"].as_array().unwrap()[..] else { panic!("{shown}") };
    assert_eq!(
        (&verdict["tree"], &verdict["delivery_id"]),
        (&agent.coverage()["head"], &shown["deliveries"][0]["id"])
    );
    assert_eq!(verdict["accepted_gaps"], json!([{"kind": "orphan", "path": "b/g", "line": null}]));
    assert_eq!(
        sandbox.ovr(&["tickets", "--status", "complete,draft", "--json"]).json()[0]["short_id"],
        "1:1"
    );
    assert_eq!(sandbox.ovr(&["tickets", "--status", "review", "--json"]).json(), json!([]));
}

#[test]
fn rounds_add_up() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f");
    agent.deliver(&[rationale("X", "a/f", &[])]).ok();
    sandbox.ovr(&["send-back", "1:1"]).fails(2, "there is nothing to send");
    sandbox.ovr(&["send-back", "1:1", "-m", "Mend b/g too."]).ok();
    let agent = sandbox.attach(&agent.ticket);
    assert!(agent.attached["promptContext"].as_str().unwrap().contains("Mend b/g too."));
    sandbox.sh("echo y >>b/g");
    assert_eq!(files(&agent), ["a/f modified explained", "b/g modified unexplained"]);
    agent.deliver(&[rationale("Y", "b/g", &[])]).ok();
    assert_eq!(files(&agent), ["a/f modified explained", "b/g modified explained"]);
    assert_eq!(sandbox.ovr(&["approve", "1:1"]).ok().stdout, "Approved 1:1, round 2.\n");
}

#[test]
fn a_ticket_that_was_sent_back_is_not_approved_until_it_is_delivered_again() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f");
    agent.deliver(&[rationale("X", "a/f", &[])]).ok();
    sandbox.ovr(&["send-back", "1:1", "-m", "More."]).ok();
    sandbox.ovr(&["approve", "1:1"]).fails(1, "it was sent back, and is being worked on");
    let agent = sandbox.attach(&agent.ticket);
    sandbox.sh("echo y >>b/g");
    sandbox.ovr(&["approve", "1:1", "--accept-gaps"]).fails(1, "it was sent back, and is being worked on");
    assert_eq!(sandbox.ovr(&["show", "1:1", "--json"]).json()["ticket"]["status"], "execute");
    agent.deliver(&[rationale("Y", "b/g", &[])]).ok();
    sandbox.ovr(&["approve", "1:1"]).ok();
}

#[test]
fn plain_output_shows_what_a_terminal_would_obey() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Title \x1b[2J\u{202E}");
    sandbox.write("n\x1b[31m\nGaps", "x\n");
    agent.call("deliver", &["--summary", "Done\x07\nVerdicts", "--skip-file-change-check"]).ok();
    for command in [
        &["tickets"][..],
        &["show", "1:1"],
        &["show", "1:1", "--json"],
        &["coverage", "--ticket-id", "1:1"],
        &["approve", "1:1"],
    ] {
        let outcome = sandbox.ovr(command);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(
            !printed.contains(['\x1b', '\x07', '\u{202E}']) && !printed.contains("\nVerdicts"),
            "{printed}"
        );
        assert!(printed.contains("^[[") || printed.contains("\\u001b["), "{printed}");
    }
}

#[test]
fn a_skeleton_that_is_filled_in_closes_every_gap_from_any_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.repo.push("a");
    let agent = sandbox.start("Work");
    sandbox.sh(r"sed -i 's/^10$/ten\ncheck\nmore/' f");
    agent.record(&[rationale("Ten", "f", &["@@ -10 +10,3 @@"])]);
    sandbox.sh(
        r"sed -i '/check/d; s/^30$/thirty/' f; echo 1 >n; echo 2 >../n; chmod +x ../b/g; printf '\0' >bin",
    );
    let mut skeleton = agent.call("gaps", &[]).ok().json().as_array().unwrap().clone();
    for entry in &mut skeleton {
        ["label", "summary", "why", "impact"].iter().for_each(|key| entry[key] = json!("Filled in."));
    }
    agent.deliver(&skeleton).ok();
    sandbox.ovr(&["coverage", "--ticket-id", &agent.ticket, "--strict"]).ok();
}

#[test]
fn a_later_change_shows_although_the_file_on_disk_is_put_back() {
    for keep in ["git add a/f", "git commit -qam later"] {
        let sandbox = Sandbox::new();
        let agent = sandbox.start("Work");
        sandbox.sh("echo x >>a/f; echo 1 >>b/g; git add b/g; echo 2 >>b/g");
        agent.deliver(&[rationale("X", "a/f", &[]), rationale("G", "b/g", &[])]).ok();
        sandbox.sh(&format!("cp a/f ../kept; echo evil >>a/f; {keep}; cp ../kept a/f"));
        assert_eq!(report::since_delivery(&agent.coverage()), ["a/f"], "{keep}");
    }
}

#[test]
fn a_new_files_mode_and_an_empty_files_presence_drift() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >n; : >a/f; rm b/g");
    let all = |label: &str| ["n", "a/f", "b/g"].map(|path| rationale(label, path, &[]));
    agent.record(&all("First"));
    sandbox.sh("chmod +x n; rm a/f; : >b/g");
    assert_eq!(files(&agent), ["a/f deleted drifted", "b/g modified drifted", "n added drifted"]);
    agent.record(&all("Second"));
    assert_eq!(files(&agent), ["a/f deleted explained", "b/g modified explained", "n added explained"]);
}

#[test]
fn revert_spares_files_that_the_checkpoint_could_not_have_held() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo .env >.gitignore; git add .; git commit -qm2; echo secret >.env; truncate -s 11M big");
    let agent = sandbox.start("Work");
    sandbox.sh("echo build >.gitignore; git add big; echo n >n");
    sandbox
        .ovr(&[
            "protocol",
            "revert",
            "--objective-id",
            agent.attached["objectives"][0]["id"].as_str().unwrap(),
        ])
        .ok();
    assert_eq!(sandbox.sh("LC_ALL=C ls -A; cat .gitignore"), ".env\n.git\n.gitignore\na\nb\nbig\n.env\n");
}

#[test]
fn a_change_that_is_committed_or_staged_and_put_back_on_disk_is_a_gap() {
    for (work, gaps) in [
        ("echo key >env; git add env; git commit -qm key; rm env", &["env put-back"][..]),
        ("echo x >>a/f; git add a/f; seq 40 >a/f", &["a/f put-back"]),
        ("git rm -q --cached a/f", &["a/f put-back"]),
        ("git commit -qm theirs", &[]),
        ("git commit -qam all", &[]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh("echo 1 >>b/g; git add b/g; echo 2 >>b/g");
        let agent = sandbox.start("Work");
        sandbox.sh(work);
        agent.deliver(&[]).ok();
        let found = agent.coverage();
        assert_eq!(report::not_captured(&found), gaps, "{work}");
        assert_eq!([report::files(&found), report::since_delivery(&found)], [[""; 0]; 2], "{work}");
    }
}

#[test]
fn the_baseline_outlives_an_amend_and_gc() {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb work; echo 2 >>b/g; git commit -qam early");
    let agent = sandbox.start("Work");
    sandbox.sh("echo 3 >>b/g; git commit -qa --amend -m again; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(report::spans(&agent.coverage(), "b/g"), ["-2,0 +3,1 unexplained"]);
}

#[test]
fn the_reviewer_is_told_when_the_agent_worked_in_another_clone() {
    let mut sandbox = Sandbox::new();
    sandbox.start("Work");
    sandbox.git("clone -q . ../other");
    sandbox.repo = sandbox.root.join("other");
    let agent = sandbox.attach("1:1");
    agent.deliver(&[]).ok();
    let notices = agent.coverage()["notices"].to_string();
    assert!(notices.contains("/other, outside this worktree"), "{notices}");
}

#[test]
fn the_sidecar_file_of_hunk_can_be_delivered() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f");
    let note = json!({"summary": "Adds x.", "rationale": "It was missing.", "newRange": [41, 41]});
    sandbox.write("../said.json", json!({"files": [{"path": "a/f", "annotations": [note]}]}).to_string());
    agent.call("deliver", &["--summary", "Done.", "--change-rationales-file", "../said.json"]).ok();
    assert_eq!(report::placements(&agent.coverage()), ["hunk"]);
}
