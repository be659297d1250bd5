//! A send-back goes to the resource, agent and model of the work that it is about.

use serde_json::{Value, json};

use super::fake::{Fake, Mishap};
use super::{FORMS, Form, Mission, Team, column, id, start};

/// Delivered by `agent` in the project's second resource, which is the sandbox's repository.
fn delivered_by<'a>(agent: &str, fake: &Fake, team: &'a Team) -> Mission<'a> {
    let mission = team.delivered();
    fake.with(|state| {
        let site = json!({"projectId": team.project, "resourceKey": "site", "path": team.sandbox.repo});
        state.world.insert("resources", site);
        let fields =
            json!({"resourceKey": "site", "assignedAgent": agent, "model": "big", "reasoningEffort": "high"});
        let delivered = id(&state.world.objectives(&mission.id)[0]);
        state.world.update("objectives", &delivered, fields);
    });
    mission
}

fn feedback(mission: &Mission) -> Value {
    mission.get("objectives").into_iter().find(|row| row["title"] == "Review feedback").unwrap()
}

fn assignment(objective: &Value) -> Value {
    ["resourceKey", "assignedAgent", "model", "reasoningEffort"].map(|key| objective[key].clone()).into()
}

#[test]
fn it_is_carried_into_a_blank_draft_and_a_new_objective_even_if_a_reply_is_lost() {
    for (form, has_blank) in [(Form::Old, true), (Form::Old, false), (Form::New, false)] {
        let (fake, team) = start(form);
        let mission = delivered_by("codex", &fake, &team);
        if !has_blank {
            fake.with(|state| state.world.table("objectives").truncate(1));
            fake.fail("POST /api/objectives", Mishap::LostReply);
            mission.send_back("Again.").fails(2, "Send it back again");
            fake.recover();
        }
        mission.send_back("Again.").ok();
        assert_eq!(assignment(&feedback(&mission)), json!(["site", "codex", "big", "high"]));
        assert_eq!(mission.waiting(), ["Again."]);
    }
}

#[test]
fn the_screen_names_the_agent_that_the_launch_asked_for() {
    for (form, agent) in [(Form::Old, "codex"), (Form::New, "codex"), (Form::New, "cursor")] {
        let (fake, team) = start(form);
        let mission = delivered_by("codex", &fake, &team);
        let mut console = team.console(&["review", "acme:1"]);
        console.wait("+ seven").keys("s").wait("no open comments").keys("Again.\r");
        console.wait_gone("no open comments").keys("y").wait("Start codex");
        if agent != "codex" {
            let path = format!("/api/objectives/{}", id(&feedback(&mission)));
            team.call("PATCH", &path, &json!({"assignedAgent": agent}));
        }
        console.keys("y").wait(&format!("Started {agent}")).quit();
        let launch = fake.take_requests().into_iter().find(|request| request.is("POST /launch")).unwrap();
        assert_eq!(launch.body, json!({"agent": agent, "model": "big", "reasoningEffort": "high"}));
    }
}

#[test]
fn a_person_is_not_launched_and_undo_restores_the_blank_draft() {
    let (fake, team) = start(Form::Old);
    let mission = delivered_by("manual", &fake, &team);
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("+ seven").keys("s").wait("no open comments").keys("Again.\r");
    console.wait_gone("no open comments").keys("y").wait("Sent acme:1 back").wait("Inbox").wait("execute");
    assert!(!console.text().contains("Start "));
    assert_eq!(feedback(&mission)["assignedAgent"], "manual");
    console.keys("U").wait("Undid the verdict").quit();
    assert_eq!(assignment(&mission.get("objectives")[1]), json!([null, "claude", null, null]));
}

#[test]
fn the_inbox_shows_the_agent_without_a_request_for_each_ticket() {
    for form in FORMS {
        let (fake, team) = start(form);
        team.delivered();
        fake.take_requests();
        let listed = team.ovr(&["tickets", "--json"]).ok().json();
        // An old server's list names no agent. There it comes with the selected ticket's summary.
        assert_eq!(column(&listed, "agent"), [if form == Form::New { "claude" } else { "null" }]);
        assert!(!fake.take_requests().iter().any(|request| request.path.starts_with("/api/missions")));
        team.console(&[]).wait("priority · claude").quit();
    }
}
