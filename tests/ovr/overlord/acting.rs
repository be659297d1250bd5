use serde_json::json;

use super::fake::Mishap;
use super::{FORMS, Form, column, says, start};
use crate::support::Outcome;

fn mishaps() -> [Mishap; 2] {
    [Mishap::Answer(500, json!({"error": "Busy"}).to_string()), Mishap::LostReply]
}

#[test]
fn feedback_goes_ahead_of_queued_work_and_launches_nobody() {
    for form in FORMS {
        let (fake, team) = start(form);
        let mission = team.create("First");
        team.call("POST", "/api/objectives", &json!({"missionId": mission.id, "instructionText": "Queued"}));
        mission.attach();
        mission.deliver(&[]);
        mission.send_back("Fix this first.").ok();
        assert_eq!(mission.next_instruction(), "Fix this first.");
        assert_eq!(mission.waiting(), ["Queued"]);
        assert!(!fake.take_requests().iter().any(|request| request.is("POST /launch")));
    }
}

#[test]
fn a_send_back_that_fails_at_any_step_can_be_repeated_without_a_duplicate() {
    for (form, mishap) in FORMS.into_iter().flat_map(|form| mishaps().map(|mishap| (form, mishap))) {
        let (fake, team) = start(form);
        let mission = team.delivered();
        let write = match form {
            Form::Old => format!("PATCH {}", super::id(&mission.get("objectives")[1])),
            Form::New => "POST /api/objectives".to_owned(),
        };
        for (step, words) in [(write, "First words."), (format!("PATCH {}", mission.id), "Better words.")] {
            fake.fail(&step, mishap.clone());
            mission.send_back(words).fails(2, "Send it back again");
            fake.recover();
        }
        team.ovr(&["send-back", "acme:1"]).ok();
        assert_eq!(mission.waiting(), ["Better words."]);
        assert_eq!(mission.row()["statusType"], "execute");
        assert_eq!(column(&mission.show()["verdicts"], "message"), ["Better words."]);
        mission.send_back("Better words.").ok();
        mission.send_back("Late words.").fails(1, "no longer in review");
        team.ovr(&["approve", "acme:1", "--accept-gaps"]).fails(1, "no longer in review");
        assert_eq!(mission.waiting().len(), 1);
    }
}

#[test]
fn a_second_try_leaves_what_someone_else_wrote_meanwhile() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    let blank = super::id(&mission.get("objectives")[1]);
    fake.fail(&format!("PATCH {blank}"), mishaps()[0].clone());
    mission.send_back("Mine.").fails(2, "(500)");
    fake.recover();
    team.call("PATCH", &format!("/api/objectives/{blank}"), &json!({"instructionText": "Theirs."}));
    mission.send_back("Mine.").ok();
    assert_eq!(mission.waiting(), ["Theirs.", "Mine."]);
}

#[test]
fn an_approval_that_fails_at_any_step_can_be_repeated_with_one_note() {
    for mishap in mishaps() {
        let (fake, team) = start(Form::Old);
        let mission = team.delivered();
        for step in ["POST /hook-event", &format!("PATCH {}", mission.id)] {
            fake.fail(step, mishap.clone());
            mission.approve().fails(2, "error: ");
            fake.recover();
        }
        mission.approve().ok();
        assert_eq!(mission.notes().len(), 1);
        assert_eq!(mission.row()["statusId"], "acme/complete/3");
    }
}

#[test]
fn approving_after_half_a_send_back_takes_the_feedback_out_again() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    fake.fail(&format!("PATCH {}", mission.id), mishaps()[0].clone());
    mission.send_back("Never mind.").fails(2, "still in review");
    fake.recover();
    mission.approve().ok();
    assert_eq!(mission.waiting(), [""]);
}

#[test]
fn accepted_gaps_are_in_the_note_and_work_in_progress_is_not_approved() {
    let (_fake, team) = start(Form::Old);
    let mission = team.create("Spell it");
    mission.attach();
    team.ovr(&["approve", "acme:1", "--accept-gaps"]).fails(1, "no delivery");
    team.sandbox.write("unsaid", "x\n");
    mission.deliver(&[]);
    mission.send_back(&"x".repeat(110_000)).fails(2, "100 KB at most");
    team.ovr(&["approve", "acme:1", "--accept-gaps"]).ok();
    says(&mission.notes()[0], "Accepted 1 gap:\n- unexplained unsaid");
}

#[test]
fn a_verdict_from_an_agents_shell_is_recorded_as_such() {
    let (_fake, team) = start(Form::New);
    team.delivered();
    let mut send_back = team.command(&["send-back", "acme:1", "-m", "Look again."]);
    Outcome::of(send_back.env("GEMINI_CLI", "1")).ok();
    assert_eq!(team.ovr(&["show", "acme:1", "--json"]).ok().json()["verdicts"][0]["agent_shell"], "gemini");
}

#[test]
fn an_approval_says_nothing_to_the_agent_of_a_waiting_draft() {
    for form in FORMS {
        let (_fake, team) = start(form);
        let mission = team.create("First");
        team.call("POST", "/api/objectives", &json!({"missionId": mission.id, "instructionText": "Queued"}));
        mission.attach();
        team.sandbox.replace("a/f", "7\n", "seven\n");
        mission.deliver(&[("Spell it", "a/f")]);
        says(&mission.show()["notices"], "message stays on this machine");
        team.ovr(&["approve", "acme:1", "--accept-gaps", "-m", "Delete the old table."]).ok();

        assert_eq!((&mission.row()["statusType"], mission.notes().len()), (&json!("complete"), 0));
        let context = mission.protocol("read-context", json!({}));
        assert_eq!(column(&context, "key"), ["reviewer.approval"]);
        says(&context, "not an instruction. Approved by reviewer");
        assert!(!format!("{context}{}", mission.attach()).contains("old table"));
        assert_eq!(column(&mission.show()["verdicts"], "message"), ["Delete the old table."]);
    }
}

#[test]
fn a_mission_that_was_approved_here_is_traced_without_the_server() {
    for form in FORMS {
        let (fake, team) = start(form);
        team.delivered().approve().ok();
        drop(fake);
        team.sandbox.git("commit -qm work a/f");
        says(team.sandbox.ovr(&["verify", "HEAD^!"]).ok().stdout, "acme:1  approved by");
        says(team.sandbox.ovr(&["why", "a/f:7"]).ok().stdout, "acme:1  Spell out seven");
    }
}
