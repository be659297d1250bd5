//! Cards on a server that keeps no rationales: from a note, or else the objective's summary.

use serde_json::{Value, json};

use super::{FORMS, Form, column, says, start, states};
use crate::support::{rationale, report};

fn note(content: impl ToString) -> Value {
    json!({"type": "note", "label": "ovr-rationales", "content": content.to_string()})
}

#[test]
fn a_note_explains_line_by_line_and_its_old_words_clear_no_drift() {
    for form in FORMS {
        let (_fake, team) = start(form);
        let mission = team.create("Spell out seven");
        mission.attach();
        team.sandbox.sh("sed -i 's/^7$/seven/; s/^30$/thirty/' a/f");
        let file = format!("```json\n{}\n```", json!([rationale("Spell it", "a/f", &["@@ -7 +7 @@"])]));
        mission.deliver_with(&[], note(&file));
        assert_eq!(
            report::spans(&mission.coverage(), "a/f"),
            ["-7,1 +7,1 explained", "-30,1 +30,1 unclaimed"]
        );
        assert_eq!(column(&mission.show()["rationales"], "label"), ["Spell it"]);
        assert!(!team.ovr(&["coverage", "--ticket-id", "acme:1"]).stdout.contains(", no rationales"));

        mission.send_back("No thirty.").ok();
        mission.attach();
        team.sandbox.sh("sed -i 's/^seven$/SEVEN/; s/^thirty$/30/' a/f");
        mission.deliver_with(&[], note(&file));
        assert_eq!(states(&mission.coverage()), ["a/f drifted"]);
    }
}

#[test]
fn a_note_that_does_not_parse_is_a_notice_with_its_fault() {
    for (content, fault) in
        [("[{\"label\": ", "ovr-rationales"), (r#"[{"label": "L", "file_path": "a/f"}]"#, "`why` is missing")]
    {
        let (_fake, team) = start(Form::New);
        let mission = team.create("Spell out seven");
        mission.attach();
        team.sandbox.replace("a/f", "7\n", "seven\n");
        mission.deliver_with(&[], note(content));
        let coverage = mission.coverage();
        assert_eq!(states(&coverage), ["a/f unexplained"]);
        says(&coverage["notices"], "A note's rationales were not read");
        says(&coverage["notices"], fault);
    }
}

#[test]
fn a_listed_file_has_its_objectives_summary_and_the_review_says_no_rationales() {
    let (fake, team) = start(Form::New);
    let mission = team.delivered();
    let trade_offs = json!([{"decision": "Words over digits", "rationale": "They read well."}]);
    fake.with(|state| {
        state.world.table("deliveries")[0]["report"]["agentReport"]["tradeoffsMade"] = trade_offs
    });
    let coverage = mission.coverage();
    assert_eq!((states(&coverage), &coverage["rationales"]), (vec!["a/f listed".into()], &json!([])));
    says(team.ovr(&["coverage", "--ticket-id", "acme:1", "--strict"]).ok().stdout, "0 gaps, no rationales.");

    let mut console = team.console(&["review", "acme:1"]);
    console
        .wait("no rationales · no gaps")
        .wait("It is spelt out.")
        .wait("Trade-off: Words")
        .wait("not a rationale");
    console.keys("a").wait("There are no rationales.").keys("\x1b").wait_gone("There are no").quit();
}
