//! Every kind of call that Overlord's page on context and artifacts shows, through a link named `ovld`.

use serde_json::{Value, json};

use super::rig::{Rig, column, request, text};
use crate::support::{Outcome, binary, rationale};

both!(the_documented_calls_work_through_a_link_named_ovld);

fn the_documented_calls_work_through_a_link_named_ovld(rig: &Rig) {
    let link = rig.root.join("ovld");
    std::os::unix::fs::symlink(binary(), &link).unwrap();
    let (session, _server) = (rig.session(), rig.ensure_server());
    let ovld = |command: &str, flags: &str| -> Value {
        let line = format!(
            r#""$0" protocol {command} --session-key "$SESSION_KEY" --ticket-id "$TICKET_ID" {flags}"#
        );
        Outcome::of(rig.as_agent("sh").args(["-c", &line]).arg(&link).envs(session.environment())).ok().json()
    };

    assert_eq!(ovld("read-context", "")["count"], 0);
    ovld("write-context", r#"--key "arch" --value '"monorepo"' --tags repo,agent"#);
    ovld("write-context", r#"--key "deploy.target" --value '{"provider":"fly","project":"shop"}'"#);
    assert_eq!(
        column(&ovld("read-context", "--query arch --limit 5")["context"], "state_value"),
        json!(["monorepo"])
    );
    assert_eq!(ovld("read-context", "")["context"][0]["state_value"]["project"], "shop");

    rig.replace("a/f", "12\n", &"added\n".repeat(9));
    let retry = json!([rationale("Retry", "a/f", &["@@ -10,6 +10,14 @@"])]);
    assert_eq!(
        ovld(
            "update",
            &format!(r#"--summary "Retries are in." --phase execute --change-rationales-json '{retry}'"#)
        ),
        json!({"ok": true})
    );
    rig.write("b/g", "changed\n");
    let other = json!([rationale("Change g", "b/g", &[])]);
    assert_eq!(
        ovld("record-change-rationales", &format!("--change-rationales-json '{other}'")),
        json!({"ok": true, "count": 1})
    );

    let types = ["next_steps", "test_results", "migration", "note", "url", "decision"];
    let artifacts = types.map(|kind| json!({"type": kind, "label": kind, "content": "https://example.com"}));
    let payload = rig.outside(
        "payload.json",
        json!({"summary": "Done.", "artifacts": artifacts, "changeRationales": retry}).to_string(),
    );
    assert_eq!(ovld("deliver", &format!("--payload-file - <'{payload}'"))["artifacts"], 6);
    assert_eq!(column(&session.show()["artifacts"], "type"), json!(types));
    rig.ovr(&["coverage", "--ticket-id", &session.ticket, "--strict"]).ok();

    rig.write("spec.pdf", "%PDF one");
    let in_one = ovld("artifact-upload-file", "--file ./spec.pdf --content-type application/pdf");
    let prepared = ovld("artifact-prepare-upload", "--file-name spec.pdf --content-type application/pdf");
    request("PUT", &text(&prepared["upload"]["url"]), "", b"%PDF two").ok();
    let in_two = ovld(
        "artifact-finalize-upload",
        &format!(r#"--storage-path {} --label "Spec""#, prepared["draft"]["storagePath"]),
    );
    for (uploaded, content) in [(in_one, b"%PDF one"), (in_two, b"%PDF two")] {
        let signed = ovld("artifact-download-url", &format!("--artifact-id {}", uploaded["artifact"]["id"]));
        assert_eq!(request("GET", &text(&signed["signedUrl"]), "", b"").body, content);
    }
    assert_eq!(ovld("deliver", "--summary Again. --skip-file-change-check")["round"], 2);
}
