use serde_json::json;

use super::fake::Request;
use super::{FORMS, Form, column, id, says, start};
use crate::support::{Outcome, binary};

#[test]
fn the_list_spans_workspaces_and_opens_no_ticket() {
    for form in FORMS {
        let (fake, team) = start(form);
        let other = id(&team.call("POST", "/api/projects", &json!({"name": "Site", "workspaceId": "beta"})));
        team.create_in(&other, "Elsewhere");
        let asking = team.create("Export it");
        asking.attach();
        asking.protocol("ask", json!({"--question": "CSV or JSON?"}));
        fake.take_requests();

        let tickets = team.ovr(&["tickets", "--json"]).ok().json();
        assert_eq!(column(&tickets, "short_id"), ["acme:1", "beta:1"]);
        assert_eq!(column(&tickets, "question"), ["CSV or JSON?", "null"]);
        assert_eq!(column(&tickets, "priority"), ["medium", "medium"]);
        let few = fake.take_requests().len();
        assert_eq!(asking.row()["hasUnseenBlockingQuestion"], true);

        (0..30).for_each(|_| drop(team.create("More")));
        fake.take_requests();
        assert_eq!(team.ovr(&["tickets", "--json"]).ok().json().as_array().unwrap().len(), 32);
        assert_eq!(fake.take_requests().len(), few);

        // An old server does not know this short id, since its workspace is not the first.
        assert_eq!(team.ovr(&["show", "beta:1", "--json"]).ok().json()["ticket"]["project"], "Site");
        assert_eq!(asking.row()["hasUnseenBlockingQuestion"], true);
        team.ovr(&["show", "beta:9"]).fails(2, "ticket beta:9 was not found");
        team.ovr(&["show", "1"]).fails(2, "could mean acme:1");
    }
}

#[test]
fn a_ticket_shows_its_attachments_and_all_its_context() {
    for form in FORMS {
        let (fake, team) = start(form);
        let mission = team.delivered();
        fake.with(|state| {
            let file = json!({"missionId": mission.id, "filename": "log.txt", "sizeBytes": 12, "url": "/api/storage/attachments/a"});
            state.world.insert("attachments", file);
            for key in 0..60 {
                state.world.insert("context", json!({"missionId": mission.id, "key": key.to_string(), "value": {"n": key}}));
            }
        });
        let shown = team.ovr(&["show", &mission.id, "--json"]).ok().json();
        assert_eq!(column(&shown["artifacts"], "label"), ["log.txt", "Tests"]);
        assert_eq!(shown["context"][59]["value"], json!({"n": 59}));
        assert_eq!(column(&shown["events"], "type"), ["deliver"]);
        assert_eq!(column(&shown["rationales"], "label").len(), usize::from(form == Form::Old));
        assert_eq!(shown["notices"], json!([]));
    }
}

#[test]
fn a_list_of_exactly_200_is_marked_as_possibly_cut_off() {
    let (fake, team) = start(Form::Old);
    let mission = team.create("Talk");
    fake.with(|state| (0..199).for_each(|_| drop(state.world.add_event(&mission.id, "update", "More."))));
    assert_eq!(mission.show()["notices"], json!([]));
    fake.with(|state| state.world.add_event(&mission.id, "update", "More."));
    says(&mission.show()["notices"], "events are possibly cut off");
    says(team.ovr(&["show", "acme:1"]).ok().stdout, "possibly cut off");
}

#[test]
fn a_new_server_says_how_much_it_left_out() {
    let (_fake, team) = start(Form::New);
    let mission = team.create("Touch everything");
    mission.attach();
    let paths: Vec<_> = (0..230).map(|number| format!("f{number}")).collect();
    mission.deliver(&paths.iter().map(|path| ("Touched", &**path)).collect::<Vec<_>>());
    says(&mission.show()["notices"], "file changes are cut off: Overlord sent 200 of 230");
}

#[test]
fn unknown_words_are_named_and_the_rest_still_shows() {
    let (fake, team) = start(Form::New);
    let mission = team.delivered();
    fake.with(|state| {
        state.world.update(
            "missions",
            &mission.id,
            json!({"statusType": "parked", "priority": "someday", "title": "a\u{1b}[2J"}),
        );
        state.world.add_event(&mission.id, "telepathy", "Hm.");
    });
    let listed = team.ovr(&["tickets"]).ok();
    says(&listed.stdout, "a^[[2J");
    says(listed.stdout + &listed.stderr, "status `parked` is unknown");
    let shown = mission.show();
    says(&shown["notices"], "priority `someday` is unknown");
    assert_eq!(column(&shown["events"], "type"), ["deliver", "telepathy"]);
}

#[test]
fn ovlds_own_files_and_one_config_line_are_all_the_set_up() {
    let (fake, team) = start(Form::Old);
    team.create("Found");
    let (sandbox, home) = (&team.sandbox, team.sandbox.root.join("ovld"));
    sandbox.write(home.join("overlord.toml"), format!("backend_url = '{}/'", fake.url));
    sandbox.write(home.join("auth.json"), json!({"token": team.token, "backendUrl": fake.url}).to_string());
    sandbox.write(sandbox.data.join("config.toml"), "source = 'overlord'");
    let tickets = || Outcome::of(sandbox.command(binary()).env("OVLD_HOME", &home).arg("tickets"));
    says(tickets().ok().stdout, "Found");

    // A repository's own file may name any server, and that one gets neither kind of token.
    let other = super::Fake::start(Form::Old);
    sandbox.write("overlord.toml", format!("backend_url = '{}'", other.url));
    tickets().fails(2, "the stored token was not sent");
    Outcome::of(team.command(&["tickets"]).env_remove("OVERLORD_BACKEND_URL"))
        .fails(2, "OVERLORD_USER_TOKEN was not sent");
    let seen = other.take_requests();
    assert!(
        !seen.is_empty() && seen.iter().all(|request: &Request| request.header("authorization").is_none())
    );
}
