use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::fake::Fake;
use super::{FORMS, Form, Mission, column, says, start, states};
use crate::support::Outcome;

fn put_on_branch(fake: &Fake, mission: &Mission<'_>, name: &str) {
    let branch =
        json!({"name": name, "baseBranch": "main", "worktreePath": "/another/machine", "status": "created"});
    fake.with(|state| state.world.update("missions", &mission.id, json!({"branch": branch})));
}

fn forget_checkpoints(mission: &Mission<'_>) {
    std::fs::remove_dir_all(&mission.team.sandbox.data).unwrap();
}

fn strict(mission: &Mission<'_>) -> Outcome {
    mission.team.ovr(&["coverage", "--ticket-id", &mission.id, "--strict"])
}

#[test]
fn the_checkpoint_is_taken_once_and_later_edits_are_a_gap() {
    let (_fake, team) = start(Form::Old);
    let mission = team.delivered();
    let first = mission.coverage();
    for words in ["file-level", "checkpoint that ovr took at", "Earlier drift is unknown"] {
        says(&first["notices"], words);
    }
    strict(&mission).ok();
    team.sandbox.write("b/g", "later\n");
    let second = mission.coverage();
    assert_eq!((&second["head"], states(&second)), (&first["head"], vec!["a/f explained".to_owned()]));
    assert_eq!(column(&second["since_delivery"], "path"), ["b/g"]);
    assert_eq!(mission.show()["checkpoints"].as_array().unwrap().len(), 1);
    let live = team.ovr(&["coverage", "--ticket-id", "acme:1", "--live", "--json"]).json();
    assert_eq!(states(&live), ["a/f explained", "b/g unexplained"]);
}

#[test]
fn only_new_words_explain_a_second_round() {
    let (_fake, team) = start(Form::Old);
    let mission = team.delivered();
    mission.send_back("And nine.").ok();
    mission.attach();
    team.sandbox.replace("a/f", "9\n", "nine\n");
    assert_eq!(
        (states(&mission.coverage()), &mission.coverage()["head"]),
        (vec!["a/f drifted".into()], &Value::Null)
    );
    mission.deliver(&[("Spell it", "a/f")]);
    assert_eq!(states(&mission.coverage()), ["a/f drifted"]);
    mission.send_back("Say why.").ok();
    mission.attach();
    mission.deliver(&[("Spell nine", "a/f")]);
    assert_eq!(states(&mission.coverage()), ["a/f explained"]);
    assert_eq!(mission.show()["checkpoints"].as_array().unwrap().len(), 3);
}

#[test]
fn work_before_the_first_delivery_is_judged_live_and_not_kept() {
    let (_fake, team) = start(Form::Old);
    let mission = team.create("Begin");
    mission.attach();
    team.sandbox.write("b/g", "begun\n");
    assert_eq!(states(&mission.coverage()), ["b/g unexplained"]);
    assert_eq!(mission.show()["checkpoints"], json!([]));
}

#[test]
fn no_failure_of_git_hides_the_work_on_a_branch() {
    let (fake, team) = start(Form::Old);
    let mission = team.create("On a branch");
    mission.attach();
    put_on_branch(&fake, &mission, "fix-1");
    team.sandbox.sh(
        "git worktree add -qb fix-1 ../w; cd ../w; echo committed >b/g; git commit -qam g; echo 41 >>a/f",
    );
    assert_eq!(states(&mission.coverage()), ["a/f unexplained", "b/g unexplained"]);
    let mut coverage = team.command(&["coverage", "--ticket-id", &mission.id, "--json"]);
    let called = team.sandbox.fail_each_git_call(&mut coverage, |outcome| states(&outcome.json()).join("\n"));
    says(called.join(" "), "worktree");
}

#[test]
fn a_branch_is_found_in_a_worktree_bare_remote_merged_or_deleted() {
    let (fake, team) = start(Form::Old);
    let mission = team.create("On a branch");
    mission.attach();
    put_on_branch(&fake, &mission, "fix-1");
    let sh = |script| team.sandbox.sh(script);
    sh("git worktree add -qb fix-1 ../w && echo main >m && git add m && git commit -qm m && echo dirt >dirt");
    sh("cd ../w && echo committed >b/g && git commit -qam g && echo 41 >>a/f && echo new >new");
    mission.deliver(&[("Count on", "a/f")]);
    let steps = [
        "true",
        "(cd ../w && git add -A && git commit -qm all) && git worktree remove ../w",
        "git update-ref refs/remotes/origin/fix-1 fix-1 && git branch -qD fix-1",
        "git branch -q --no-track fix-1 origin/fix-1 && git merge -q --no-ff --no-edit fix-1",
        "git branch -qD fix-1 && git update-ref -d refs/remotes/origin/fix-1",
    ];
    for step in steps {
        sh(step);
        let coverage = mission.coverage();
        assert_eq!(states(&coverage), ["a/f explained", "b/g unexplained", "new unexplained"], "{step}");
        assert_eq!(coverage["since_delivery"], json!([]), "{step}");
        forget_checkpoints(&mission);
    }
    for missing in ["fix", "--all", "*"] {
        put_on_branch(&fake, &mission, missing);
        says(&mission.coverage()["unknown"], &format!("The branch {missing} is not in"));
    }
}

#[test]
fn a_review_outlives_its_worktree() {
    let (fake, team) = start(Form::Old);
    let mission = team.create("On a branch");
    mission.attach();
    put_on_branch(&fake, &mission, "fix-1");
    team.sandbox.sh("git worktree add -qb fix-1 ../w && echo 41 >>../w/a/f");
    mission.deliver(&[("Count on", "a/f")]);
    mission.show();
    team.sandbox.sh("git worktree remove -f ../w && git branch -qD fix-1");
    assert_eq!(states(&mission.coverage()), ["a/f explained"]);
}

#[test]
fn a_folder_of_another_project_is_no_checkout() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    team.link(&team.sandbox.repo, "another-project");
    says(&mission.coverage()["unknown"], "No checkout of Shop");
    assert_eq!(strict(&mission).code, 1);
    assert_eq!(column(&mission.show()["rationales"], "label"), ["Spell it"]);
    mission.approve().fails(1, "No checkout");

    // The server's path is another machine's, and the folder that we are in is linked.
    fake.with(|state| state.world.table("resources")[0]["path"] = json!("/another/machine"));
    team.link(&team.sandbox.repo, &team.project);
    assert_eq!(states(&mission.coverage()), ["a/f explained"]);
}

#[test]
fn committed_work_leaves_coverage_unknown_and_no_checkpoint() {
    for form in FORMS {
        let (_fake, team) = start(form);
        let mission = team.delivered();
        team.sandbox.commit();
        says(&mission.coverage()["unknown"], "None of the files");
        assert_eq!(strict(&mission).code, 1);
        team.sandbox.git("reset -q HEAD^");
        strict(&mission).ok();
    }
}

#[test]
fn only_the_bases_overlordignore_counts_and_what_it_hides_is_listed() {
    let (_fake, team) = start(Form::Old);
    team.sandbox.write(".overlordignore", "*.gen\n");
    team.sandbox.commit();
    team.sandbox.sh("echo x >schema.gen; echo x >backdoor; printf '*\\n' >.overlordignore");
    let mission = team.delivered();
    let coverage = mission.coverage();
    assert_eq!(states(&coverage), [".overlordignore unexplained", "a/f explained", "backdoor unexplained"]);
    says(&coverage["notices"], ".overlordignore left out 1 changed file: schema.gen");
}

#[test]
fn a_long_list_of_hidden_files_is_cut_short() {
    let (_fake, team) = start(Form::Old);
    team.sandbox.write(".overlordignore", "*.gen\n");
    team.sandbox.commit();
    (100..300).for_each(|number| team.sandbox.write(format!("schema{number}.gen"), "x"));
    let coverage = team.delivered().coverage();
    says(&coverage["notices"], "left out 200 changed files: schema100.gen, ");
    says(&coverage["notices"], "schema138.gen, and 161 more.");
}

#[test]
fn files_that_were_dirty_before_are_labelled_and_stay_gaps() {
    let (_fake, team) = start(Form::Old);
    let sandbox = &team.sandbox;
    let leave_baseline = |at: &str, paths: &[&str]| {
        let hash = |path: &str| sandbox.git(&format!("hash-object {path}")).trim().to_owned();
        let files: Vec<_> =
            paths.iter().map(|path| json!({"filePath": path, "contentHash": hash(path)})).collect();
        let key = hex::encode(Sha256::digest(format!("{}\0acme:1", sandbox.repo.display())));
        let baseline = json!({"capturedAt": at, "files": files});
        sandbox.write(sandbox.root.join(format!("ovld/vcs-baselines/{key}.json")), baseline.to_string());
    };
    sandbox.sh("echo mine >notes; echo mine >b/g");
    leave_baseline("2020-01-01T00:00:00Z", &["notes", "b/g"]);
    sandbox.sh("echo agent >>b/g; echo agent >sneaked");
    let mission = team.delivered();
    let labels = || {
        let coverage = mission.coverage();
        assert_eq!(column(&coverage["files"], "path"), ["a/f", "b/g", "notes", "sneaked"]);
        assert_eq!(coverage["files"][2]["state"], "unexplained");
        column(&coverage["files"], "label").join("|")
    };
    let expected =
        "null|dirty before the work, and changed since|dirty before the work, and not changed since|null";
    assert_eq!(labels(), expected);

    // The next attach writes the agent's own first round into the baseline.
    mission.send_back("More.").ok();
    mission.attach();
    leave_baseline("2030-01-01T00:00:00Z", &["notes", "b/g", "sneaked", "a/f"]);
    mission.deliver(&[]);
    assert_eq!(labels(), expected);
}

#[test]
fn a_new_server_lists_files_and_explains_none() {
    let (fake, team) = start(Form::New);
    team.sandbox.write("b/g", "by a shell command\n");
    let mission = team.delivered();
    fake.with(|state| {
        state.world.table("objectives")[0]["captureWarnings"] = json!(["bound_no_callback", "new_code"])
    });
    let coverage = mission.coverage();
    assert_eq!(states(&coverage), ["a/f listed", "b/g unexplained"]);
    assert_eq!(coverage["lines"]["explained"], 0);
    assert_eq!(coverage["notices"].to_string().matches("keeps no rationales").count(), 1);
    says(&coverage["notices"], "may be incomplete, as file tracking was set up, but no hook ever reported.");
    says(&coverage["notices"], "new_code");
}

#[test]
fn commits_after_the_delivery_are_a_gap_on_a_branch_that_is_checked_out_nowhere() {
    let (fake, team) = start(Form::Old);
    let mission = team.create("On a branch");
    mission.attach();
    put_on_branch(&fake, &mission, "fix-1");
    team.sandbox.sh("git switch -qc fix-1 && echo 41 >>a/f && git commit -qam f && git switch -q main");
    mission.deliver(&[("Count on", "a/f")]);
    strict(&mission).ok();
    team.sandbox
        .sh("git switch -q fix-1 && echo late >b/g && git commit -qa --amend -m f && git switch -q main");
    assert_eq!(column(&mission.coverage()["since_delivery"], "path"), ["b/g"]);
}

#[test]
fn an_empty_diff_beside_new_commits_is_unknown() {
    let (_fake, team) = start(Form::Old);
    let mission = team.create("Commit and say nothing");
    mission.attach();
    team.sandbox.sh("echo quiet >b/g && git commit -qam quiet");
    mission.deliver(&[]);
    says(&mission.coverage()["notices"], "Not in this diff: 1 commit");
    mission.approve().fails(1, "may have committed its work");
}
