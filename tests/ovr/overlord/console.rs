use serde_json::json;

use super::fake::Mishap;
use super::{FORMS, Form, Team, says, start};
use crate::support::pty::Pty;

impl Team {
    pub fn console(&self, args: &[&str]) -> Pty {
        let variables = self.environment();
        let variables: Vec<_> = variables.iter().map(|(name, value)| (*name, &**value)).collect();
        self.sandbox.console_with(&[args, &["--overlord"]].concat(), (120, 40), &variables)
    }
}

#[test]
fn the_first_frame_comes_while_the_server_is_silent_and_the_inbox_opens_nothing() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    fake.take_requests();
    fake.with(|state| state.stalled = true);
    let mut console = team.console(&[]);
    console.wait("Overlord at 127.0.0.1");
    fake.with(|state| state.stalled = false);
    console.wait("Spell out seven").wait("It is spelt out.").wait("Risks     Sorting changes.").wait("• a/f");
    console.wait("agent says 13 passed · Ran the tests.").wait("gaps and flags not counted").quit();
    assert!(!team.sandbox.data.join("checkpoints").exists());
    assert!(!fake.take_requests().iter().any(|request| request.is(&format!("GET {}", mission.id))));
}

#[test]
fn a_failed_send_back_keeps_its_words_and_a_launch_waits_for_a_yes() {
    for form in FORMS {
        let (fake, team) = start(form);
        let mission = team.delivered();
        fake.fail(&format!("PATCH {}", mission.id), Mishap::Answer(500, "{}".into()));
        let mut console = team.console(&["review", "acme:1"]);
        console.wait("+ seven").keys("s").wait("no open comments").keys("Spell nine too.\r");
        console.wait_gone("no open comments").keys("y").wait("still in review");
        fake.recover();
        console.keys("y").wait("Start claude");
        assert_eq!(mission.waiting(), ["Spell nine too."]);
        assert!(!fake.take_requests().iter().any(|request| request.is("POST /launch")));

        console.keys("y").wait("Started claude");
        let launch = fake.take_requests().into_iter().find(|request| request.is("POST /launch")).unwrap();
        assert_eq!(launch.body, json!({"agent": "claude", "model": "sonnet"}));
        console.keys("U").wait("already been started").quit();
        assert_eq!(mission.next_instruction(), "Spell nine too.");
    }
}

#[test]
fn verdicts_can_be_taken_back() {
    for (form, queued) in [(Form::Old, ""), (Form::Old, "Queued"), (Form::New, "Queued")] {
        let (fake, team) = start(form);
        let mission = team.delivered();
        match mission.get("objectives").get(1) {
            Some(blank) => team.call(
                "PATCH",
                &format!("/api/objectives/{}", super::id(blank)),
                &json!({"instructionText": queued}),
            ),
            None => team.call(
                "POST",
                "/api/objectives",
                &json!({"missionId": mission.id, "instructionText": queued}),
            ),
        };
        for (verdict, word) in
            [(&["send-back", "acme:1", "-m", "No."][..], "execute"), (&["approve", "acme:1"], "complete")]
        {
            team.ovr(verdict).ok();
            let mut console = team.console(&["review", "acme:1"]);
            console.wait(word).wait("+ seven").keys("U").wait_gone(word).quit();
            assert_eq!(mission.row()["statusType"], "review");
            assert_eq!(mission.waiting(), [queued]);
            assert_eq!(mission.get("objectives")[1]["state"], "draft");
        }
        let record = match queued {
            "" => json!(mission.notes()[0]),
            _ => mission.protocol("read-context", json!({}))[0]["value"].clone(),
        };
        says(record, "reviewer took back the approval");
        drop(fake);
    }
}

#[test]
fn a_verdict_on_an_outdated_delivery_is_refused() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    fake.fail("GET /realtime", Mishap::Answer(503, String::new()));
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("+ seven").keys("a").wait("Approve acme:1");
    fake.with(|state| {
        state.world.insert("deliveries", json!({"missionId": mission.id, "summary": "Again."}));
    });
    // A poll may bring the news before the refusal does, and a refusal that was never shown is an exit code of 1.
    let code = console.keys("y").wait("newer delivery").keys("\x03").exit();
    assert!(code == 0 || code == 1 && console.text().contains("than the one you saw"), "{}", console.text());
    assert_eq!((&mission.row()["statusType"], mission.notes().len()), (&json!("review"), 0));
}

#[test]
fn a_question_is_answered_and_status_and_priority_change() {
    for (form, has_channel) in [(Form::Old, false), (Form::New, false), (Form::New, true)] {
        let (fake, team) = start(form);
        let mission = team.create("Export it");
        mission.attach();
        fake.with(|state| (0..100).for_each(|_| drop(state.world.add_event(&mission.id, "update", "Busy."))));
        mission.protocol("ask", json!({"--question": "CSV or JSON?"}));
        if has_channel {
            fake.with(|state| state.world.table("agent-requests")[0]["delivery"] = json!({"mode": "latch"}));
        }

        let mut console = team.console(&[]);
        console.wait("CSV or JSON?").keys("A").wait("Your answer").keys("CSV.\r");
        console.wait(if has_channel { "Answered acme:1" } else { "Left your answer on acme:1 as a note" });
        let newest = &mission.get("events")[0];
        assert_eq!(newest["type"], if has_channel { "answer" } else { "user_follow_up" });
        assert_eq!((&newest["summary"], &mission.row()["statusType"]), (&json!("CSV."), &json!("execute")));
        // The agent would never see event 102.
        says(&mission.protocol("read-context", json!({}))[0]["value"], "Answer: CSV.");

        console.wait_gone("CSV or JSON?").keys("P").wait("Priority of").keys("1").wait("urgent priority");
        console.keys("P").wait("Priority of").keys("3").wait("medium priority");
        console.keys("S").wait("Status of").keys("5").wait("to blocked").quit();
        assert_eq!(
            (&mission.row()["priority"], &mission.row()["statusType"]),
            (&json!("normal"), &json!("blocked"))
        );
    }
}

#[test]
fn a_stream_cut_mid_event_resumes_and_an_outage_leaves_the_console_usable() {
    let (fake, team) = start(Form::Old);
    team.create("First");
    let mut console = team.console(&[]);
    console.wait("First");
    fake.wait_for("the stream", |request| request.is("GET /realtime"));
    team.create("Second");
    console.wait("Second");

    let cursor = fake.with(|state| state.world.changes.len().to_string());
    fake.fail("GET /realtime", Mishap::Answer(500, "{}".into()));
    fake.with(|state| state.cut_stream = true);
    team.create("Third");
    console.wait("Not up to date").wait("First");
    fake.take_requests();
    fake.recover();
    fake.wait_for("a resume", |request| request.header("last-event-id") == Some(&cursor));
    console.wait("Third").wait_gone("Not up to date").quit();
}

#[test]
fn what_the_stream_leaves_out_is_polled_without_opening_the_ticket_again() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    fake.with(|state| {
        let file = json!({"missionId": mission.id, "filename": "log.txt", "mimeType": "text/plain", "url": "/api/storage/attachments/a"});
        state.world.insert("attachments", file)
    });
    let mut console = team.console(&["review", "acme:1"]);
    console
        .wait("+ seven")
        .keys("5")
        .wait("1 file changed")
        .keys("4")
        .click("log.txt")
        .wait("503 at noon")
        .keys("6");
    fake.take_requests();
    for words in ["Still here.", "And here."] {
        mission.protocol("update", json!({"--summary": words}));
        console.wait(words);
    }
    console.quit();
    assert!(!fake.take_requests().iter().any(|request| request.is(&format!("GET {}", mission.id))));
}

#[test]
fn with_no_checkout_the_rest_shows_and_the_folder_can_be_named() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    fake.with(|state| state.world.table("resources")[0]["path"] = json!("/another/machine"));
    let mut console = team.console(&["review", "acme:1"]);
    console.wait("acme:1").keys("2").wait("Ran the tests.").keys("1").wait("No checkout of Shop");
    console.keys("O").wait("Folder of this").keys(&format!("{}\r", team.sandbox.repo.display()));
    console.wait("+ seven").quit();
    assert_eq!(super::states(&mission.coverage()), ["a/f explained"]);
}

#[test]
fn flags_show_with_and_without_rationales_and_the_verdict_records_them() {
    for form in FORMS {
        let (_fake, team) = start(form);
        let mission = team.create("Connect");
        mission.attach();
        team.sandbox.write("db.ts", "export const password = 'Vq7rT2mZx9Lk4pW';\n");
        mission.deliver(&[("Connect", "db.ts")]);
        let mut console = team.console(&["review", "acme:1"]);
        console.wait("Look here").keys("a").wait("1 unseen flag").keys("n]lx").wait("1 flag seen");
        console.keys("a").wait("y approve").keys("y").wait("Approved").quit();
        let flag = &mission.show()["verdicts"][0]["flags"][0];
        assert_eq!([&flag["kind"], &flag["seen"]], [&json!("secret"), &json!(true)]);
    }
}
