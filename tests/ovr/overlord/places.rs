//! Missions whose work lies in several resources or branches, or in a folder of a repository.

use serde_json::{Value, json};

use super::fake::Fake;
use super::{FORMS, Form, Mission, Team, column, id, says, start, states};

fn add_resource(fake: &Fake, team: &Team, key: &str, path: &str) {
    let row = json!({"projectId": team.project, "resourceKey": key, "path": team.sandbox.root.join(path)});
    fake.with(|state| state.world.insert("resources", row));
}

/// A second repository, `api`, that also has a file `a/f`.
fn with_api(form: Form) -> (Fake, Team) {
    let (fake, team) = start(form);
    team.sandbox
        .sh("git init -q -b main ../api; cd ../api; mkdir a; seq 20 >a/f; git add .; git commit -qm1");
    add_resource(&fake, &team, "api", "api");
    (fake, team)
}

/// An agent takes a new objective that has `fields`, runs `script` and delivers.
fn work(fake: &Fake, mission: &Mission<'_>, fields: Value, script: &str, said: &[(&str, &str)]) {
    fake.with(|state| {
        let waiting = state.world.objectives(&mission.id).into_iter().find(|row| row["state"] == "draft");
        let next = id(&waiting.unwrap_or_else(|| state.world.add_objective(&mission.id, "More", "More")));
        state.world.update("objectives", &next, json!({"instructionText": "More"}));
        state.world.update("objectives", &next, fields);
    });
    mission.attach();
    mission.team.sandbox.sh(script);
    mission.deliver(said);
}

fn in_api() -> Value {
    json!({"resourceKey": "api"})
}

#[test]
fn two_resources_are_one_review_and_the_verdict_names_both_trees() {
    for form in FORMS {
        let covered = if form == Form::Old { "explained" } else { "listed" };
        let (fake, team) = with_api(form);
        team.sandbox.write("b/g", "unsaid\n");
        let mission = team.delivered();
        work(
            &fake,
            &mission,
            in_api(),
            "cd ../api; echo 21 >>a/f; mkdir b; echo g >b/g",
            &[("Add g", "b/g")],
        );
        let expected = ["api/a/f unexplained", "api/b/g {}", "repo/a/f {}", "repo/b/g unexplained"];
        assert_eq!(states(&mission.coverage()), expected.map(|line| line.replace("{}", covered)));
        mission.approve().fails(1, "repo/b/g");

        team.sandbox.sh("echo late >late; echo later >../api/later");
        assert_eq!(column(&mission.coverage()["since_delivery"], "path"), ["repo/late", "api/later"]);
        team.ovr(&["approve", "acme:1", "--accept-gaps"]).ok();
        let shown = mission.show();
        let mut commits = column(&shown["checkpoints"], "git_commit_id");
        let mut named = ["repo", "api"].map(|place| shown["verdicts"][0]["places"][place].as_str().unwrap());
        named.iter().for_each(|commit| says(&mission.notes()[0], commit));
        commits.sort_unstable();
        named.sort_unstable();
        assert_eq!(commits, named);
    }
}

#[test]
fn checks_run_in_each_resource_and_count_only_if_all_are_as_delivered() {
    let (fake, team) = with_api(Form::Old);
    let mission = team.delivered();
    work(&fake, &mission, in_api(), "echo 21 >>../api/a/f", &[("Add 21", "a/f")]);
    crate::checks::set_checks(&team.sandbox, &[("tests", "true")]);
    let run = team.ovr(&["check", "acme:1", "--json"]).ok().json();
    assert_eq!(column(&run["results"], "name"), ["tests in shop", "tests in api"]);
    assert_eq!(run["places"].as_object().unwrap().len(), 2);

    team.sandbox.write("../api/late", "late\n");
    let run = team.ovr(&["check", "acme:1", "--json"]).json();
    assert_eq!(run["results"][0]["differed_before"]["files"], json!(["api/late"]));
    team.sandbox.sh("rm -rf ../api");
    team.ovr(&["check", "acme:1"]).fails(2, "checks cannot run on acme:1");
}

#[test]
fn feedback_goes_to_the_resource_and_agent_of_the_place_that_has_comments() {
    for form in FORMS {
        let (fake, team) = with_api(form);
        let mission = team.create("Both");
        work(&fake, &mission, in_api(), "echo 21 >>../api/a/f", &[]);
        fake.with(|state| state.world.table("objectives")[0]["assignedAgent"] = json!("codex"));
        work(&fake, &mission, json!({}), "echo more >>b/g", &[("More", "b/g")]);
        let mut console = team.console(&["review", "acme:1"]);
        console.wait("1 gap").keys("]gc").keys("Why?\r").wait("Why?").keys("s").wait("1. api/a/f");
        console.keys("y").wait("Start codex").keys("y").wait("Started codex").quit();
        let feedback = mission.get("objectives").pop().unwrap();
        assert_eq!(feedback["resourceKey"], "api");
        says(&feedback["instructionText"], "api/ stands for the repository of the resource api.");
    }
}

#[test]
fn each_branch_of_a_resource_is_a_place_and_so_is_earlier_work_without_one() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    for branch in ["fix/1", "two"] {
        let script = format!(
            "git worktree add -qb {branch} ../w/{branch}; cd ../w/{branch}; echo {branch} >b/g; git commit -qam g"
        );
        work(&fake, &mission, json!({"branch": branch}), &script, &[("Change g", "b/g")]);
    }
    let branch = json!({"name": "fix/1", "baseBranch": "main", "status": "created"});
    fake.with(|state| state.world.update("missions", &mission.id, json!({"branch": branch})));
    let expected = ["repo/a/f explained", "repo@fix/1/b/g explained", "repo@two/b/g explained"];
    assert_eq!(states(&mission.coverage()), expected);
    mission.approve().ok();
}

#[test]
fn work_that_moves_to_the_missions_branch_keeps_its_first_place() {
    for is_same_objective in [false, true] {
        let (fake, team) = start(Form::New);
        let mission = team.delivered();
        mission.show();
        let branch = json!({"name": "fix", "baseBranch": "main", "status": "created"});
        fake.with(|state| {
            state.world.update("missions", &mission.id, json!({"branch": branch}));
            state.world.table("objectives")[0]["state"] =
                json!(if is_same_objective { "draft" } else { "complete" });
        });
        work(&fake, &mission, json!({}), "git worktree add -qb fix ../w; echo g >>../w/b/g", &[("G", "b/g")]);
        assert_eq!(column(&mission.coverage()["files"], "path"), ["repo/a/f", "repo@fix/b/g"]);
    }
}

#[test]
fn a_comment_follows_its_file_when_a_second_place_appears() {
    let (fake, team) = with_api(Form::Old);
    let mission = team.delivered();
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("+ seven").click("+ seven").keys("c").keys("Why words?\r").wait("1 comment").quit();
    work(&fake, &mission, in_api(), "echo 21 >>../api/a/f", &[("On", "a/f")]);
    mission.send_back("See the comment.").ok();
    says(&mission.waiting()[0], "repo/a/f:7");
}

#[test]
fn the_missions_branch_need_not_be_in_every_resource() {
    let (fake, team) = with_api(Form::Old);
    let mission = team.create("On a branch");
    let branch = json!({"name": "fix", "baseBranch": "main", "status": "created"});
    fake.with(|state| state.world.update("missions", &mission.id, json!({"branch": branch})));
    work(
        &fake,
        &mission,
        json!({}),
        "git switch -qc fix; echo 41 >>a/f; git commit -qam f",
        &[("On", "a/f")],
    );
    work(&fake, &mission, in_api(), "true", &[]);
    says(
        &mission.coverage()["unknown"],
        "api: Nothing is uncommitted here, and the mission's branch is missing",
    );
    team.sandbox.sh("echo 21 >>../api/a/f");
    assert_eq!(states(&mission.coverage()), ["api/a/f unexplained", "repo/a/f explained"]);
}

#[test]
fn a_file_row_in_another_resource_makes_that_a_place() {
    let (fake, team) = with_api(Form::New);
    let mission = team.create("Both");
    work(&fake, &mission, json!({}), "echo g >>b/g; echo 21 >>../api/a/f", &[("G", "b/g"), ("F", "a/f")]);
    fake.with(|state| state.world.table("file-changes")[1]["resourceKey"] = json!("api"));
    assert_eq!(states(&mission.coverage()), ["api/a/f listed", "repo/b/g listed"]);
    assert_eq!(mission.show()["checkpoints"].as_array().unwrap().len(), 2);
    mission.approve().ok();
}

#[test]
fn a_place_that_cannot_be_read_is_a_gap_until_its_folder_is_named() {
    let (fake, team) = with_api(Form::Old);
    add_resource(&fake, &team, "web", "nowhere");
    let mission = team.delivered();
    work(&fake, &mission, json!({"resourceKey": "web", "branch": "main"}), "true", &[]);
    work(&fake, &mission, in_api(), "echo moved >>../api/a/f; mv ../api ../moved", &[("Move on", "a/f")]);
    assert_eq!(states(&mission.coverage()), ["repo/a/f explained"]);
    mission.approve().fails(1, "api: No checkout of api").fails(1, "web: No checkout of web");

    let mut console = team.console(&["review", "acme:1"]);
    console
        .wait("+ seven")
        .wait("2 gaps")
        .keys("O")
        .wait("checkout of web")
        .keys("\x1b")
        .wait_gone("Folder of");
    // The gap panel lists `web` first, and then `api`.
    console.keys("\t\tjO").wait("Folder of the checkout of api");
    console.keys(&format!("{}\r", team.sandbox.root.join("moved").display())).wait("1 gap").quit();
    assert_eq!(states(&mission.coverage()), ["api/a/f explained", "repo/a/f explained"]);
}

#[test]
fn a_round_shows_what_is_new_in_every_place() {
    let (fake, team) = with_api(Form::Old);
    let mission = team.delivered();
    mission.send_back("The API too.").ok();
    assert_eq!(mission.show()["verdicts"][0]["places"], Value::Null);
    work(&fake, &mission, in_api(), "echo twenty-one >>../api/a/f", &[("Count on", "a/f")]);
    let mut console = team.console(&["review", "acme:1"]);
    assert!(!console.wait("since round 1").wait("+ twenty-one").text().contains("+ seven"));
    console.quit();

    mission.send_back("Both again.").ok();
    assert_eq!(mission.show()["verdicts"][1]["places"].as_object().unwrap().len(), 2);
    work(&fake, &mission, json!({"resourceKey": null}), "sed -i s/^30$/thirty/ a/f", &[]);
    work(&fake, &mission, in_api(), "echo new >../api/new", &[]);
    assert_eq!(states(&mission.coverage()), ["api/a/f explained", "api/new unexplained", "repo/a/f drifted"]);
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("since round 2").wait("0 of 2 read").wait("api/new").quit();
}

#[test]
fn rows_and_ignore_rules_count_from_a_resource_that_is_a_subfolder() {
    let (fake, team) = start(Form::New);
    team.sandbox.sh("echo '*.gen' >a/.overlordignore; echo f >f; git add .; git commit -qm rules");
    fake.with(|state| state.world.table("resources")[0]["path"] = json!(team.sandbox.repo.join("a")));
    let mission = team.create("In a");
    work(&fake, &mission, json!({}), "echo 41 | tee -a a/f f a/x.gen y.gen", &[("On", "f")]);
    let coverage = mission.coverage();
    assert_eq!(states(&coverage), ["a/f listed", "f unexplained", "y.gen unexplained"]);
    says(&coverage["notices"], "left out 1 changed file: a/x.gen");
}

#[test]
fn two_folders_of_one_repository_show_each_change_once() {
    let (fake, team) = start(Form::New);
    fake.with(|state| state.world.table("resources")[0]["path"] = json!(team.sandbox.repo.join("a")));
    add_resource(&fake, &team, "second", team.sandbox.repo.join("b").to_str().unwrap());
    let mission = team.create("In a");
    work(&fake, &mission, json!({}), "echo 41 >>a/f; echo top >top", &[("On", "f")]);
    work(&fake, &mission, json!({"resourceKey": "second"}), "echo g >>b/g", &[("G", "g")]);
    assert_eq!(
        states(&mission.coverage()),
        ["repo/a/f listed", "second/b/g listed", "second/top unexplained"]
    );
    team.sandbox.sh("echo late | tee -a a/f b/g");
    assert_eq!(column(&mission.coverage()["since_delivery"], "path"), ["repo/a/f", "second/b/g"]);
}

#[test]
fn an_approved_mission_is_committed_in_each_of_its_repositories() {
    for form in FORMS {
        let (fake, team) = with_api(form);
        team.sandbox.sh("git config --global user.name Ana; git config --global user.email ana@example.com");
        let mission = team.delivered();
        work(&fake, &mission, in_api(), "cd ../api; echo 21 >>a/f", &[("Count on", "a/f")]);
        team.ovr(&["commit", "acme:1"]).fails(1, "is not approved");
        team.ovr(&["approve", "acme:1", "--accept-gaps"]).ok();
        team.sandbox.sh("echo later >>../api/a/f");
        team.ovr(&["commit", "acme:1"]).ok();
        for (folder, left) in [(".", ""), ("../api", "1\t0\ta/f\n")] {
            says(team.sandbox.git(&format!("-C {folder} log -1")), "Ovr-Ticket: acme:1");
            assert_eq!(team.sandbox.git(&format!("-C {folder} diff HEAD --numstat")), left);
        }
    }
}
