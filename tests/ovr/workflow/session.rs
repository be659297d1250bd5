use super::*;

#[test]
fn it_is_made_on_first_use_and_keeps_its_step() {
    let sandbox = Sandbox::plain();
    workflow(&sandbox, "session --set-workflow bakery --set-step 2.5").ok();
    workflow(
        &sandbox,
        "session --add-artifact a.json --add-artifact b.json --add-artifact a.json --add-schema s.json",
    )
    .ok();
    let session = read_json(&sandbox, SESSION);
    assert_eq!(
        [&session["project"]["workflow"], &session["current_context"]["active_workflow"]],
        ["bakery"; 2]
    );
    assert_eq!(
        [&session["workflow_progress"]["current_step"], &session["current_context"]["current_step"]],
        [2.5; 2]
    );
    assert_eq!(
        session["artifacts"],
        json!({"generated": ["a.json", "b.json"], "schemas_used": ["s.json"], "context_files": []})
    );
    workflow(&sandbox, "session --set-step 1.10").ok();
    assert_eq!(read_json(&sandbox, SESSION)["current_context"]["current_step"], "1.10");
}

#[test]
fn unknown_keys_keep_their_place_and_their_digits() {
    let sandbox = project();
    sandbox.write(SESSION, "\u{FEFF}{\"z\": 1.50,\r\n\"last_updated\": \"\", \"project\": {\"y\": 1, \"workflow\": \"\", \"a\": 2}, \"a\": 3}");
    sandbox.write("route.json", r#"{"selected_workflow": "bakery"}"#);
    sandbox.write("src/main.rs", "");
    let args = ["workflow", "session", "--set-workflow", "bakery", "--set-route", "../route.json"];
    Outcome::of(sandbox.command(crate::support::binary()).current_dir(sandbox.repo.join("src")).args(args))
        .ok();
    let session = read_json(&sandbox, SESSION);
    assert_eq!(keys(&session), ["z", "last_updated", "project", "a", "current_context", "route_decision"]);
    assert_eq!(keys(&session["project"]), ["y", "workflow", "a"]);
    assert_eq!(
        (session["z"].to_string(), &session["route_decision"]["selected_workflow"]),
        ("1.50".into(), &json!("bakery"))
    );
}

#[test]
fn parallel_updates_all_survive() {
    let sandbox = Sandbox::plain();
    std::thread::scope(|scope| {
        for number in 0..20 {
            let sandbox = &sandbox;
            scope.spawn(move || workflow(sandbox, &format!("session --add-artifact {number}.json")).ok());
        }
    });
    assert_eq!(read_json(&sandbox, SESSION)["artifacts"]["generated"].as_array().unwrap().len(), 20);
    assert_eq!(sandbox.sh("ls -A .claude/context"), "session.json\n");
}

#[test]
fn a_foreign_or_broken_session_is_one_finding_and_is_never_overwritten() {
    for (content, line, column) in [
        (r#"{"session_id": "a", "done": 0}"#, 1, 1),
        ("{\n  \"project\": \"shop\"}", 2, 3),
        ("[]", 1, 1),
        ("{\n,", 2, 1),
    ] {
        let sandbox = project();
        sandbox.write(SESSION, content);
        workflow(&sandbox, "session --set-step 1")
            .fails(2, SESSION)
            .fails(2, &format!("line {line} column {column}"));
        let report = workflow(&sandbox, "sweep --fix --json").fails(1, "1 error").json();
        let finding = &report["findings"][0];
        assert_eq!(
            (&finding["path"], &finding["line"], &finding["column"]),
            (&json!(SESSION), &json!(line), &json!(column))
        );
        assert_eq!(report["artifacts"][0]["gate"], "pass");
        assert_eq!(sandbox.read(SESSION), content);
    }
}

#[test]
fn a_bad_route_changes_nothing() {
    let sandbox = project();
    workflow(&sandbox, "session --set-step 1 --set-route none.json")
        .fails(2, "none.json: the file does not exist");
    sandbox.write(".claude/schemas/route_decision.schema.json", r#"{"required": ["reason"]}"#);
    sandbox.write("route.json", "{}");
    workflow(&sandbox, "session --set-route route.json").fails(1, "$.reason: is required");
    assert!(!sandbox.repo.join(SESSION).exists());
}
