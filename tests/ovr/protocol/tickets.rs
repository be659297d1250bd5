use serde_json::json;

use super::rig::{Rig, column, count, text};
use crate::support::rationale;

both!(
    a_ticket_has_several_names,
    prompt_and_connect_take_the_baseline_too,
    objectives_run_in_order,
    search_filters_and_ranks,
    only_a_reviewer_gives_a_verdict,
    a_session_makes_follow_ups,
);

fn a_ticket_has_several_names(rig: &Rig) {
    let created = rig
        .protocol(&["create", "--objective", "Add retries\r\nwith backoff", "--priority", "HIGH"])
        .ok()
        .json();
    let (ticket, id) = (&created["ticket"], text(&created["ticket"]["id"]));
    assert_eq!(
        json!([ticket["reference"], ticket["title"], ticket["status"]]),
        json!(["1:1", "Add retries", "draft"])
    );
    let before = rig.show(&id);
    for name in [&id, &id.to_uppercase(), &id[28..], "1:1"] {
        let loaded = &rig.protocol(&["load-context", "--ticket-id", name]).ok().json()["ticket"];
        assert_eq!(
            json!([loaded["id"], loaded["objective"], loaded["priority"]]),
            json!([id, "Add retries\nwith backoff", "high"])
        );
    }
    assert_eq!(rig.show(&id), before);
    rig.protocol(&["attach", "--ticket-id", "2:1"]).fails(1, "ticket `2:1` was not found");
    rig.protocol(&["create"]).fails(1, "--objective");
    rig.protocol(&["create", "--objectives-json", "[{}]"]).fails(1, "`objectives[0].objective` is missing");
}

fn prompt_and_connect_take_the_baseline_too(rig: &Rig) {
    let prompted = rig.protocol(&["prompt", "--objective", "One", "--agent", "codex"]).ok();
    let (id, key) = (text(&prompted.json()["ticket"]["id"]), text(&prompted.json()["session"]["sessionKey"]));
    assert_eq!(prompted.stderr, format!("\nSESSION_KEY={key}\nTICKET_ID={id}\n"));
    let other = rig.create(&["--objective", "Two"]);
    assert_eq!(rig.protocol(&["connect", "--ticket-id", &other]).ok().json()["ticketId"], other);
    for (ticket, agent) in [(&id, "codex"), (&other, "claude-code")] {
        let shown = rig.show(ticket);
        assert_eq!(json!([shown["ticket"]["status"], shown["ticket"]["agent"]]), json!(["execute", agent]));
        assert_eq!(column(&shown["checkpoints"], "kind"), json!(["baseline"]));
    }
}

fn objectives_run_in_order(rig: &Rig) {
    let objectives =
        json!([{"objective": "One"}, {"objective": "Two"}, {"objective": "Three", "autoAdvance": false}]);
    let ticket = rig.create(&["--objectives-json", &objectives.to_string()]);
    for (objective, status) in [("One", "execute"), ("Two", "review"), ("Three", "review")] {
        let session = rig.join(&ticket);
        assert_eq!(session.attached["ticket"]["objective"], objective);
        rig.write(objective, objective);
        assert_eq!(session.deliver(&[rationale(objective, objective, &[])]).ok().json()["status"], status);
        session.call(&["update", "--summary", "An afterthought reopens nothing."]).ok();
    }
    let shown = rig.show(&ticket);
    assert_eq!(column(&shown["deliveries"], "objective_id"), column(&shown["objectives"], "id"));
    assert_eq!(shown["ticket"]["tally"]["files"], 3);
}

fn search_filters_and_ranks(rig: &Rig) {
    rig.create(&["--title", "Retry uploads", "--objective", "They fail."]);
    rig.create(&["--title", "Docs", "--objective", "Say how we retry.", "--delegate", "codex"]);
    rig.session().call(&["update", "--summary", "Closing.", "--phase", "complete"]).ok();
    let cases: [(&[&str], _); 8] = [
        (&[], json!(["1:2", "1:1"])),
        (&["--query", "RETRY"], json!(["1:1", "1:2"])),
        (&["--query", "retry fail"], json!(["1:1"])),
        (&["--include-completed", "--limit", "1"], json!(["1:3"])),
        (&["--status", "complete,review"], json!(["1:3"])),
        (&["--created-by", "codex"], json!(["1:2"])),
        (&["--updated-before", "2020-01-01"], json!([])),
        (&["--project-id", "shop", "--updated-after", "2020-01-01T00:00:00+02:00"], json!(["1:2", "1:1"])),
    ];
    for (flags, found) in cases {
        let answer = rig.protocol(&[&["search-tickets"], flags].concat()).ok().json();
        assert_eq!(column(&answer["tickets"], "ticket_id"), found, "{flags:?}");
    }
}

fn only_a_reviewer_gives_a_verdict(rig: &Rig) {
    let session = rig.session();
    let status = || session.show()["ticket"]["status"].clone();
    let events = count(&session.show()["events"]);
    let beat = session.call(&["heartbeat", "--phase", "complete", "--percent", "40"]).ok().json();
    assert_eq!(beat["telemetry"], json!({"phase": "complete", "percent": 40}));
    assert_eq!(count(&session.show()["events"]), events);

    let rationales = json!([rationale("Say", "b/g", &[])]).to_string();
    session
        .call(&["record-change-rationales", "--change-rationales-json", &rationales, "--phase", "complete"])
        .ok();
    session.call(&["update", "--summary", "Nearly.", "--phase", "deliver"]).ok();
    assert_eq!(status(), "execute");

    assert_eq!(
        session.call(&["ask", "--question", "How many?"]).ok().json(),
        json!({"ok": true, "status": "review"})
    );
    assert_eq!(session.show()["ticket"]["question"], "How many?");
    session
        .call(&[
            "deliver",
            "--payload-json",
            r#"{"summary": "Done.", "status": "complete", "phase": "complete"}"#,
        ])
        .ok();
    session.call(&["update", "--summary", "A note."]).ok();
    assert_eq!(status(), "review");
    session.call(&["update", "--summary", "More.", "--begin-follow-up-work"]).ok();
    assert_eq!(status(), "execute");

    session.call(&["update", "--summary", "Closing.", "--phase", "complete"]).ok();
    let shown = session.show();
    assert_eq!(json!([shown["ticket"]["status"], shown["verdicts"]]), json!(["complete", []]));
    assert!(shown["events"].to_string().contains("No reviewer approved it"));
}

fn a_session_makes_follow_ups(rig: &Rig) {
    let session = rig.session();
    let created = session.call(&["create", "--objective", "Document it"]).ok().json();
    assert_eq!(created["ticket"]["projectId"], session.attached["ticket"]["project_id"]);
    assert!(session.show()["events"].to_string().contains("Created the follow-up 1:2"));
    assert!(rig.show("1:2")["events"].to_string().contains("Follows up on 1:1"));
    rig.protocol(&["create", "--objective", "Half", "--ticket-id", "1:1"]).fails(1, "needs both");
}
