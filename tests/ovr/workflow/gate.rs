use super::*;

#[test]
fn a_pass_is_silent_and_recorded_with_hashes() {
    let sandbox = project();
    let passed = gate_brief(&sandbox, "--autofix 1").ok();
    assert_eq!(passed.stdout + &passed.stderr, "");
    let record = read_json(&sandbox, BRIEF_GATE);
    assert_eq!(
        keys(&record),
        ["status", "attempts", "errors", "schema", "input", "timestamp", "input_sha256", "schema_sha256"]
    );
    assert_eq!([&record["status"], &record["input"], &record["schema"]], ["pass", BRIEF, BRIEF_SCHEMA]);
    assert_eq!(record["input_sha256"], sandbox.sh(&format!("sha256sum {BRIEF}"))[..64]);
    assert_eq!(sandbox.read(BRIEF), brief().to_string());
}

#[test]
fn errors_are_printed_with_their_paths() {
    let sandbox = project();
    sandbox.write(BRIEF, r#"{"goals": ["a", 2], "budget": 1.5, "a\nb": 1}"#);
    let failed = gate_brief(&sandbox, "").fails(1, BRIEF_GATE);
    for error in [
        "$.goals[1]: 2 is not of type",
        "$.budget: ",
        "$.project_name: is required",
        r#"$["a\nb"]: is not allowed"#,
    ] {
        assert!(failed.stderr.contains(error), "{error}: {failed:?}");
    }
    let record = read_json(&sandbox, BRIEF_GATE);
    assert_eq!(
        (&record["status"], &record["attempts"], record.get("escalate_to")),
        (&json!("fail"), &json!([]), None)
    );
    workflow(&sandbox, &format!("gate --input {BRIEF}")).fails(2, "--schema");
}

#[test]
fn a_fix_touches_only_what_failed_and_keeps_what_it_took() {
    let sandbox = project();
    sandbox.write(BRIEF, r#"{"stage": " idea", "Summary": [1], "project_name": "  B", "goals": [], "budget": 90071992547409931234}"#);
    assert!(gate_brief(&sandbox, "--autofix").ok().stderr.contains("did you mean \"summary\""));
    let fixed = r#"{"stage":"idea","project_name":"  B","goals":[],"budget":90071992547409931234}"#;
    assert_eq!(read_json(&sandbox, BRIEF).to_string(), fixed);
    let record = read_json(&sandbox, BRIEF_GATE);
    let edits = json!([
        {"path": "$.stage", "change": "trimmed", "old": " idea"},
        {"path": "$.Summary", "change": "removed", "old": [1], "near_miss_of": "summary"},
    ]);
    assert_eq!((&record["status"], &record["attempts"][0]["edits"]), (&json!("fixed"), &edits));
    assert_eq!(workflow(&sandbox, "sweep --json").ok().json()["artifacts"][0]["gate"], "pass");
    gate_brief(&sandbox, "").ok();
    assert_eq!(read_json(&sandbox, BRIEF_GATE)["earlier_edits"], edits);
}

#[test]
fn a_failed_fix_leaves_the_file_and_escalates() {
    let sandbox = project();
    let misspelt = r#"{"project_name": "B", "Goals": ["Less waste"]}"#;
    sandbox.write(BRIEF, misspelt);
    gate_brief(&sandbox, "--autofix 1")
        .fails(1, "$.Goals: is not allowed; did you mean \"goals\"?")
        .fails(1, "Escalate to pm.");
    assert_eq!(sandbox.read(BRIEF), misspelt);
    let record = read_json(&sandbox, BRIEF_GATE);
    assert_eq!([&record["status"], &record["escalate_to"]], ["fail_after_fix", "pm"]);
    assert_eq!(record["errors"], json!(["$.goals: is required"]));
}

#[test]
fn a_fix_never_drops_a_repeated_key() {
    let sandbox = project();
    let repeated = r#"{"project_name": "A:", "project_name": "B", "goals": [], "extra": 1}"#;
    sandbox.write(BRIEF, repeated);
    gate_brief(&sandbox, "--autofix 1").fails(1, "same key twice");
    assert_eq!(sandbox.read(BRIEF), repeated);
}

#[test]
fn what_cannot_be_read_replaces_an_earlier_pass() {
    for (damage, said) in [
        (format!("printf '{{\\n \"a\": ' >{BRIEF}"), "at line 2 column 6"),
        (format!("rm {BRIEF}"), "does not exist"),
        (format!("rm {BRIEF}; mkfifo {BRIEF}"), "not a regular file"),
        (format!("truncate -s 17M {BRIEF}"), "larger than 16 MiB"),
        (format!("rm {BRIEF_SCHEMA}"), "the schema"),
        (format!("echo '{{\"type\": 3}}' >{BRIEF_SCHEMA}"), "not a usable schema"),
    ] {
        let sandbox = project();
        gate_brief(&sandbox, "").ok();
        sandbox.sh(&damage);
        gate_brief(&sandbox, "--autofix 1").fails(1, said);
        assert_eq!(read_json(&sandbox, BRIEF_GATE)["status"], "fail");
    }
}

#[test]
fn both_drafts_and_neighbouring_schemas_work_but_not_the_network() {
    let sandbox = Sandbox::plain();
    let gate = |schema: Value, input: Value, flags: &str| {
        sandbox.write("s.json", schema.to_string());
        sandbox.write("i.json", input.to_string());
        workflow(&sandbox, &format!("gate --schema s.json --input i.json --gate g.json {flags}"))
    };
    let modern =
        json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "prefixItems": [{"const": 1}]});
    gate(modern, json!([2]), "").fails(1, "$[0]: ");
    gate(json!({"items": [{"format": "date"}]}), json!(["soon"]), "").ok();
    sandbox.write("id.json", r#"{"type": "integer"}"#);
    gate(json!({"items": {"$ref": "id.json"}}), json!([1, "a"]), "").fails(1, "$[1]: ");
    gate(
        json!({"patternProperties": {"^x-": true}, "additionalProperties": false}),
        json!({"x-a": 1, "b": 2}),
        "--autofix 1",
    )
    .ok();
    assert_eq!(read_json(&sandbox, "i.json"), json!({"x-a": 1}));
    gate(json!({"additionalProperties": false}), json!({"b": 2}), "").fails(1, "$.b: is not allowed");

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let remote = json!({"$ref": format!("http://{}/far.json", server.local_addr().unwrap())});
    gate(remote, json!({}), "").fails(1, "never uses the network");
    assert!(server.accept().is_err());
}

#[test]
fn the_record_may_not_replace_the_input() {
    let sandbox = project();
    workflow(&sandbox, &format!("gate --schema {BRIEF_SCHEMA} --input {BRIEF} --gate ./{BRIEF}"))
        .fails(2, "would overwrite");
    assert_eq!(read_json(&sandbox, BRIEF), brief());
}
