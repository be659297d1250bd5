use serde_json::{Value, json};

use super::rig::{Rig, column, count, text};
use crate::support::{Outcome, rationale};

both!(
    a_refusal_names_every_file_and_its_skeleton_passes_once_filled,
    earlier_rationales_count_and_other_gaps_only_warn,
    the_reviewer_is_told_of_a_skipped_check,
    bad_input_is_named_and_stores_nothing,
    snapshots_are_kept_with_checkpoints_that_never_change,
    a_send_back_reaches_the_next_attach,
    recorded_work_is_checked_and_born_in_review,
    a_revert_can_be_taken_back,
);

fn a_refusal_names_every_file_and_its_skeleton_passes_once_filled(rig: &Rig) {
    rig.write("lying-around", "before the work\n");
    let session = rig.session();
    rig.replace("a/f", "20\n", "twenty\n");
    rig.sh("git commit -qam committed; for n in $(seq 12); do echo $n >new$n; done; rm b/g");
    let before = session.show();

    let refused =
        session.deliver(&[rationale("One", "new1", &[])]).fails(1, "13 changed files are unexplained");
    assert!((2..=12).all(|number| refused.stderr.contains(&format!("\n  new{number}\n"))), "{refused:?}");
    assert!(!refused.stderr.contains("lying-around") && refused.stdout.is_empty());
    let skeleton = &refused.stderr[refused.stderr.find("\n[").unwrap()..];
    assert!(skeleton.contains("@@ -17,7 +17,7 @@"), "{skeleton}");
    let mut skeleton: Vec<Value> = serde_json::from_str(skeleton).unwrap();
    session.deliver(&skeleton).fails(1, "why");
    assert_eq!(count(&session.call(&["gaps"]).ok().json()), 14);
    assert_eq!(session.show(), before);

    for entry in &mut skeleton {
        for field in ["label", "summary", "why", "impact"] {
            entry[field] = json!(format!("The {field} of {}.", entry["file_path"]));
        }
    }
    skeleton.push(rationale("One", "new1", &[]));
    let delivered = session.deliver(&skeleton).ok();
    assert_eq!((delivered.json()["status"].clone(), delivered.stderr.as_str()), (json!("review"), ""));
    assert_eq!(session.show()["ticket"]["tally"], json!({"files": 14, "added": 13, "removed": 2, "gaps": 0}));
    assert_eq!(session.call(&["gaps"]).ok().json(), json!([]));
}

fn earlier_rationales_count_and_other_gaps_only_warn(rig: &Rig) {
    let session = rig.session();
    rig.replace("a/f", "20\n", "twenty\n");
    let from_a = json!([rationale("Spell it", "f", &[])]).to_string();
    let mut update =
        session.command(&["update", "--summary", "So far.", "--change-rationales-json", &from_a]);
    Outcome::of(update.current_dir(rig.repo.join("a"))).ok();
    rig.replace("a/f", "30\n", "thirty\n");

    let delivered =
        session.deliver(&[rationale("Spell it", "a/f", &[]), rationale("Stray", "b/g", &[])]).ok();
    assert!(delivered.stderr.contains("drifted") && delivered.stderr.contains("orphan"), "{delivered:?}");
    assert_eq!(column(&session.show()["rationales"], "label"), json!(["Spell it", "Stray"]));
}

fn the_reviewer_is_told_of_a_skipped_check(rig: &Rig) {
    let session = rig.session();
    rig.write("b/g", "changed\n");
    session.call(&["deliver", "--summary", "Done.", "--skip-file-change-check=false"]).fails(1, "b/g");
    session.call(&["deliver", "--skip-file-change-check", "--summary", "Done."]).ok();
    let shown = session.show();
    assert_eq!(
        (&shown["deliveries"][0]["skipped_check"], &shown["ticket"]["tally"]["gaps"]),
        (&json!(true), &json!(1))
    );
}

fn bad_input_is_named_and_stores_nothing(rig: &Rig) {
    let session = rig.session();
    let before = session.show();
    let mut incomplete = rationale("No why", "b/g", &[]);
    incomplete["why"] = json!(" ");
    let incomplete = json!([rationale("Whole", "a/f", &[]), incomplete]).to_string();
    let cases: &[(&[&str], &str)] = &[
        (&["--summary", " "], "`summary` is empty"),
        (&["--summary"], "--summary needs a value"),
        (&["--summary-file", "missing.md"], "cannot read missing.md"),
        (&["--ticket-id", "1:99"], "ticket `1:99` was not found"),
        (&["--session-key", "00000000-0000-4000-8000-000000000000"], "the session key is unknown"),
        (&["--artifacts-json", "[{"], "--artifacts-json"),
        (&["--artifacts-json", "{}"], "`artifacts` must be a JSON array"),
        (
            &["--artifacts-json", r#"[{"type": "file_changes", "label": "x"}]"#],
            "Send file changes as rationales",
        ),
        (
            &["--artifacts-json", r#"[{"type": "memo"}]"#],
            "next_steps, test_results, migration, decision, note, url",
        ),
        (&["--artifacts-json", r#"[{"type": "memo"}]"#], "`artifacts[0].label` is missing"),
        (&["--change-rationales-json", &incomplete], "why"),
        (&["--checkpoint-json", r#"{"kind": "baseline"}"#], "`checkpoint.kind` must be one of"),
        (&["--payload-json", "{}", "--artifacts-json", "[]"], "cannot be combined"),
        (&["--payload-json", &format!("{{\"changeRationales\":\n{incomplete}}}")], "--payload-json:2:"),
        (
            &["--payload-json", r#"{"Artifacts": [{"Type": "NOTE", "label": "x", "Content": 1}]}"#],
            "`artifacts[0].content` must be",
        ),
        (&["--payload-json", "[]"], "must be a JSON object"),
    ];
    for (flags, message) in cases {
        session.call(&[&["deliver", "--summary", "Done."], *flags].concat()).fails(1, message);
    }
    session.call(&["deliver"]).fails(1, "--summary is required");
    session.call(&["update", "--summary", "s", "--phase", "done"]).fails(1, "unknown phase `done`");
    session.call(&["record-change-rationales", "--change-rationales-json", "[]"]).fails(1, "at least one");
    rig.protocol(&[]).fails(1, "needs a command");
    session.call(&["delivr"]).fails(1, "Did you mean `deliver`?");
    rig.protocol(&["update", "--summary", "s"]).fails(1, "set SESSION_KEY");
    assert_eq!(session.show(), before);
}

fn snapshots_are_kept_with_checkpoints_that_never_change(rig: &Rig) {
    let session = rig.session();
    rig.write("b/g", "changed\n");
    session.call(&["update", "--summary", "Half.", "--snapshot-json", r#"{"gitCommitId": "abc"}"#]).ok();
    let earlier = session.show()["checkpoints"].clone();
    let payload = json!({
        "summary": "Done.",
        "changeRationales": [rationale("Change g", "b/g", &[])],
        "snapshot": {"gitCommitId": "def"},
        "checkpoint": {"kind": "manual", "summary": "By hand."},
    });
    let file = rig.outside("payload.json", format!("\u{feff}{payload:#}").replace('\n', "\r\n"));
    session.call(&["deliver", "--payload-file", &file, "--snapshot-json", r#"{"headSha": "123"}"#]).ok();

    let shown = session.show();
    let checkpoints = &shown["checkpoints"];
    assert_eq!(column(checkpoints, "kind"), json!(["baseline", "objective", "manual"]));
    assert_eq!(checkpoints.as_array().unwrap()[..2], earlier.as_array().unwrap()[..]);
    assert_eq!(checkpoints[1]["reported"]["snapshot"]["gitCommitId"], "abc");
    assert_eq!(checkpoints[2]["reported"]["snapshot"], json!({"headSha": "123", "gitCommitId": "def"}));
    assert_eq!(checkpoints[2]["summary"], "By hand.");
    assert_eq!(shown["rationales"][0]["checkpoint_id"], checkpoints[2]["id"]);
}

fn a_send_back_reaches_the_next_attach(rig: &Rig) {
    let first = rig.session();
    rig.write("b/g", "changed\n");
    first.deliver(&[rationale("Change g", "b/g", &[])]).ok();
    // Only the console writes comments.
    let anchor = json!({"path": "b/g", "lines": {"side": "new", "first": 1, "last": 1}, "quote": "changed"});
    let insert = "INSERT INTO comments VALUES ('c1', ?1, ?2, 'Why this word?', 1, 0, NULL, '2026-01-01T00:00:00.000Z')";
    rig.store().execute(insert, [&first.ticket, &anchor.to_string()]).unwrap();
    first.call(&["reply", "--comment-id", "c1", "--body", "Too soon."]).fails(1, "was not sent");
    rig.ovr(&["send-back", &first.ticket, "-m", "Nearly there."]).ok();

    let second = rig.join(&first.ticket);
    let (feedback, prompt) = (&second.attached["feedback"], text(&second.attached["promptContext"]));
    assert!(
        ["Nearly there.", "b/g:1", "Why this word?", "`c1`"].iter().all(|part| prompt.contains(part)),
        "{prompt}"
    );
    assert_eq!(second.attached["ticket"]["objective"], feedback["text"]);
    let row = &feedback["comments"][0];
    assert_eq!(
        json!([row["id"], row["path"], row["line"], row["quote"]]),
        json!(["c1", "b/g", 1, "changed"])
    );

    second.call(&["reply", "--comment-id", "c1", "--body", "It is shorter."]).ok();
    assert_eq!(second.deliver(&[]).ok().json()["round"], 2);
    let shown = second.show();
    assert_eq!(shown["comments"][0]["replies"][0]["body"], "It is shorter.");
    assert_eq!(column(&shown["objectives"], "state"), json!(["complete", "complete"]));
    assert_eq!(second.call(&["load-context"]).json()["feedback"], Value::Null);
}

fn recorded_work_is_checked_and_born_in_review(rig: &Rig) {
    rig.write("b/g", "changed\n");
    let record = |rationales: Value| {
        rig.protocol(&[
            "record-work",
            "--objective",
            "Fix g",
            "--summary",
            "Done.",
            "--change-rationales-json",
            &rationales.to_string(),
        ])
    };
    record(json!([])).fails(1, "b/g");
    assert_eq!(rig.ovr(&["tickets", "--json"]).json(), json!([]));

    let recorded = record(json!([rationale("Change g", "b/g", &[])])).ok();
    let (response, ticket) = (recorded.json(), text(&recorded.json()["ticket"]["id"]));
    assert_eq!(recorded.stderr, format!("TICKET_ID={ticket}\n"));
    assert_eq!(json!([response["ticket"]["status"], response["changeRationaleCount"]]), json!(["review", 1]));

    rig.ovr(&["send-back", &ticket, "-m", "More."]).ok();
    let second = rig.join(&ticket);
    rig.write("new", "new\n");
    second.deliver(&[rationale("Add new", "new", &[])]).ok();
    let coverage = rig.ovr(&["coverage", "--ticket-id", &ticket, "--strict", "--json"]).ok().json();
    assert_eq!(column(&coverage["files"], "path"), json!(["b/g", "new"]));
}

fn a_revert_can_be_taken_back(rig: &Rig) {
    rig.write("b/g", "lying around\n");
    let session = rig.session();
    rig.write("b/g", "the agent's\n");
    rig.write("new", "new\n");
    session.call(&["update", "--summary", "So far."]).ok();
    rig.write("b/g", "never recorded\n");

    let objective = text(&session.attached["ticket"]["objective_id"]);
    let reverted = rig.protocol(&["revert", "--objective-id", &objective]).ok().json();
    assert_eq!(rig.read("b/g"), "lying around\n");
    rig.protocol(&["revert", "--checkpoint-id", &text(&reverted["restore"]["safetyRef"])]).ok();
    assert_eq!((rig.read("b/g"), rig.read("new")), ("never recorded\n".into(), "new\n".into()));
    rig.protocol(&["revert", "--objective-id", "nothing"]).fails(1, "objective `nothing` was not found");
}
