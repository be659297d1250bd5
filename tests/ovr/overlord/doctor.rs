use serde_json::json;

use super::fake::TOKEN;
use super::{Form, id, says, start, states};
use crate::support::Outcome;

#[test]
fn it_names_the_source_the_login_the_checkout_and_the_terminal() {
    let (_fake, team) = start(Form::Old);
    says(team.ovr(&["doctor"]).ok().stdout, "run `ovld add-cwd`");
    team.link(&team.sandbox.repo, &team.project);
    let report = Outcome::of(team.command(&["doctor"]).env("TERM", "screen-256color")).ok().stdout;
    let source = format!("ok    source     Overlord at {}, named by OVERLORD_BACKEND_URL", team.url);
    for words in
        [&source, "a token from OVERLORD_USER_TOKEN", "1 project in 1 workspace", "of the project Shop"]
    {
        says(&report, words);
    }
    for words in ["ok    git", "warn  terminal   none", "256 colours", "COLORTERM=truecolor"] {
        says(&report, words);
    }
    assert!(!report.contains(TOKEN) && !team.sandbox.data.exists());
}

#[test]
fn it_says_what_to_do_about_each_thing_that_is_missing() {
    let (_fake, team) = start(Form::Old);
    team.sandbox.write(team.sandbox.data.join("config.toml"), "mouse = true\ntheme = 'nope'\n");
    let mut command = team.command(&["doctor"]);
    let report = Outcome::of(command.env_remove("OVERLORD_USER_TOKEN").env("PATH", ""))
        .fails(1, "4 checks failed")
        .stdout;
    for words in ["FAIL  config", "nope", "FAIL  login", "ovld auth login", "FAIL  server", "Install git"] {
        says(&report, words);
    }
}

#[test]
fn it_finds_a_damaged_store_and_contacts_no_server_for_a_local_one() {
    let (fake, team) = start(Form::Old);
    team.delivered().show();
    fake.take_requests();
    let doctor =
        || Outcome::of(team.sandbox.command(crate::support::binary()).envs(team.environment()).arg("doctor"));
    says(doctor().ok().stdout, "passed its integrity check");
    assert!(fake.take_requests().is_empty());

    let file = team.sandbox.data.join("ovr.sqlite");
    let mut bytes = std::fs::read(&file).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(0xAA);
    std::fs::write(&file, &bytes).unwrap();
    let report = doctor().fails(1, "1 check failed").stdout;
    says(&report, "ovr.sqlite is damaged");
    says(&report, "Restore a backup");
    assert!(std::fs::read(&file).unwrap() == bytes);
}

#[test]
fn a_folder_where_ovld_attached_is_a_checkout() {
    let (_fake, team) = start(Form::Old);
    let baseline = team.sandbox.root.join("ovld/vcs-baselines/a.json");
    team.sandbox.write(&baseline, json!({"workingDirectory": "/elsewhere"}).to_string());
    says(team.ovr(&["doctor"]).ok().stdout, "warn  checkout");
    team.sandbox.write(&baseline, json!({"workingDirectory": team.sandbox.repo}).to_string());
    says(team.ovr(&["doctor"]).ok().stdout, "for the tickets that `ovld` attached to there");
}

#[test]
fn a_folder_can_be_linked_to_several_projects() {
    let (fake, team) = start(Form::New);
    let site = id(&team.call("POST", "/api/projects", &json!({"name": "Site"})));
    let mission = team.delivered();
    fake.with(|state| state.world.table("resources")[0]["path"] = json!("/another/machine"));
    team.link(&team.sandbox.repo, &site);
    let link = |key: &str| {
        let projects =
            json!([{"projectId": team.project, "resourceKey": key}, {"projectId": site, "isPrimary": true}]);
        let file = json!({"version": 3, "projectId": site, "projects": projects});
        team.sandbox.write(".overlord/project.json", file.to_string());
    };
    link("another-resource");
    says(mission.coverage(), "No checkout of Shop");
    link("repo");
    assert_eq!(states(&mission.coverage()), ["a/f listed"]);
    says(team.ovr(&["doctor"]).ok().stdout, "of the projects Site, Shop");
}
