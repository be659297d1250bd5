//! Questions on a later server: their choices, their requests, and what is said of an answer.

use serde_json::{Value, json};

use super::fake::{Fake, Mishap};
use super::{Form, Mission, Team, id, says, start};

fn working(team: &Team) -> Mission<'_> {
    let mission = team.create("Export it");
    mission.attach();
    mission
}

/// Returns the id of the question's request, which also gets `fields`.
fn ask(fake: &Fake, mission: &Mission, question: &str, fields: Value) -> String {
    mission.protocol("ask", json!({"--question": question}));
    fake.with(|state| {
        let request = id(state.world.table("agent-requests").last().unwrap());
        state.world.update("agent-requests", &request, json!({"delivery": {"mode": "latch"}}));
        id(&state.world.update("agent-requests", &request, fields))
    })
}

fn choice(labels: &[&str], allows_free_text: bool) -> Value {
    let option = |label: &&str| json!({"optionId": format!("id-{label}"), "label": label, "kind": "choice"});
    json!({"kind": "choice", "options": Vec::from_iter(labels.iter().map(option)), "allowsFreeText": allows_free_text})
}

fn resolution(fake: &Fake, request: &str) -> Value {
    fake.with(|state| state.world.row("agent-requests", request).unwrap()["resolution"].clone())
}

#[test]
fn a_number_or_a_label_is_sent_as_its_option() {
    for (labels, typed, sent) in [
        (["CSV", "JSON"], "2", json!({"optionId": "id-JSON"})),
        (["CSV", "JSON"], "csv", json!({"optionId": "id-CSV"})),
        (["CSV", "JSON"], "3", json!({"text": "3"})),
        (["2", "4"], "2", json!({"optionId": "id-2"})),
    ] {
        let (fake, team) = start(Form::New);
        let mission = working(&team);
        let request = ask(&fake, &mission, "Which one?", choice(&labels, true));
        let mut console = team.console(&[]);
        console.wait(&format!("1. {}", labels[0])).keys("A").wait("or your own answer");
        console.keys(&format!("{typed}\r")).wait("Answered acme:1").quit();
        assert_eq!((resolution(&fake, &request), mission.notes().len()), (sent, 0));
    }
}

#[test]
fn where_only_a_choice_will_do_other_text_is_not_sent_and_a_note_has_the_label() {
    let (fake, team) = start(Form::New);
    let mission = working(&team);
    let mut fields = choice(&["CSV", "JSON"], false);
    fields["delivery"] = json!({"mode": "read_only", "reason": "target_offline"});
    ask(&fake, &mission, "Which one?", fields);
    says(team.ovr(&["show", "acme:1"]).ok().stdout, "2. JSON");
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("Which one?").keys("A").wait("2. JSON").wait("Other text is not allowed");
    console.keys("2x\r\x7f").wait("Your choice: JSON").keys("\r");
    console.wait("as a note: the agent's machine is offline.").quit();
    assert_eq!(mission.notes(), ["JSON"]);
}

#[test]
fn the_answer_goes_to_its_own_request_among_stale_ones() {
    let (fake, team) = start(Form::New);
    let (mission, long) = (working(&team), format!("Which one? {}", "Think. ".repeat(400)));
    let stale = [&*long, "Tabs?"].map(|question| ask(&fake, &mission, question, choice(&["Old"], false)));
    let own = ask(&fake, &mission, &long, json!({}));
    let later =
        [json!({"kind": "permission"}), json!({"objectiveId": "another"}), json!({"summary": "Else?"})];
    let later = later.map(|fields| {
        fake.with(|state| {
            let mut copy = state.world.row("agent-requests", &own).unwrap();
            copy.as_object_mut().unwrap().retain(|key, _| key != "id" && key != "createdAt");
            let copy = id(&state.world.insert("agent-requests", copy));
            id(&state.world.update("agent-requests", &copy, fields))
        })
    });
    let mut console = team.console(&[]);
    console.wait("Which one?").keys("A").wait("Your answer").keys("CSV.\r").wait("Answered acme:1").quit();
    assert_eq!(resolution(&fake, &own), json!({"text": "CSV."}));
    assert!(stale.iter().chain(&later).all(|other| resolution(&fake, other).is_null()));
}

#[test]
fn answered_is_said_only_of_an_answer_that_arrived_or_is_on_its_way() {
    for (fields, mishap, said, notes) in [
        (json!({"delivery": {"mode": "control_plane"}}), None, "Answered acme:1. It is on its way", 0),
        (json!({"arrival": "failed"}), None, "as a note: it did not arrive (The terminal is gone)", 1),
        (json!({"arrival": "unconfirmed"}), None, "as a note: it is not known whether it arrived", 1),
        (
            json!({}),
            Some(Mishap::Answer(409, json!({"error": "Stale"}).to_string())),
            "as a note: Overlord reports",
            1,
        ),
    ] {
        let (fake, team) = start(Form::New);
        let mission = working(&team);
        ask(&fake, &mission, "Which one?", fields);
        mishap.into_iter().for_each(|mishap| fake.fail("POST /resolve", mishap));
        team.console(&[]).wait("Which one?").keys("A").wait("Your answer").keys("CSV.\r").wait(said).quit();
        assert_eq!(mission.notes(), vec!["CSV."; notes]);
    }
}

#[test]
fn an_answer_does_not_go_to_a_question_that_was_asked_meanwhile() {
    let (fake, team) = start(Form::New);
    let mission = working(&team);
    ask(&fake, &mission, "Keep it?", choice(&["Yes", "No"], false));
    let mut console = team.console(&[]);
    console.wait("1. Yes").keys("A").wait("Your answer");
    let newer = ask(&fake, &mission, "Drop the table?", choice(&["Yes", "No"], false));
    console.keys("1\r").wait("asks something else").quit();
    assert_eq!((resolution(&fake, &newer), mission.notes().len()), (Value::Null, 0));
}
