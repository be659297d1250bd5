use super::*;

const LOG: &str = ".claude/context/history/reasoning/bakery/01-analyst.json";
const MARKDOWN: &str = ".claude/context/artifacts/brief.md";

/// Each finding as `severity file: message`.
fn findings(sandbox: &Sandbox) -> Vec<String> {
    let outcome = workflow(sandbox, "sweep --json");
    let report = outcome.json();
    assert_eq!(outcome.code, i32::from(report["ok"] == false));
    let line = |finding: &Value| {
        let [severity, path, message] =
            ["severity", "path", "message"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {}: {message}", path.rsplit('/').next().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn gated_and_rendered() -> Sandbox {
    let sandbox = project();
    gate_brief(&sandbox, "").ok();
    workflow(&sandbox, &format!("render project-brief {BRIEF} --out {MARKDOWN}")).ok();
    sandbox
}

#[test]
fn it_writes_nothing_and_lists_what_it_skipped() {
    let sandbox = project();
    sandbox.replace(BRIEF, "idea", "idea ");
    sandbox.write(".claude/context/artifacts/old/oven.json", "{}");
    sandbox.write(".claude/context/artifacts/sketch.png", "");
    let state = || sandbox.sh("find . -type f | sort | xargs sha256sum");
    let before = state();
    let swept = workflow(&sandbox, "sweep").fails(1, "1 error");
    assert_eq!(state(), before);
    insta::assert_snapshot!(swept.stdout);
    workflow(&Sandbox::plain(), "sweep").fails(2, "there is no .claude/context");
}

#[test]
fn an_edit_makes_the_record_and_the_markdown_stale_and_a_fix_renews_them() {
    let sandbox = gated_and_rendered();
    assert_eq!(findings(&sandbox), [""; 0]);
    sandbox.replace(BRIEF, "Less", "No");
    assert_eq!(
        findings(&sandbox),
        [
            "error 01-analyst.json: is stale: project-brief.json changed after it was gated",
            "error brief.md: is stale: project-brief.json no longer renders to it"
        ]
    );
    assert_eq!(
        workflow(&sandbox, "sweep --fix --json").ok().json()["written"],
        json!([BRIEF_GATE, MARKDOWN])
    );
    assert!(sandbox.read(MARKDOWN).contains("No waste"));
    sandbox.replace(BRIEF_SCHEMA, "live", "open");
    assert_eq!(
        findings(&sandbox),
        ["error 01-analyst.json: is stale: the schema of project-brief.json changed after it was gated"]
    );
}

#[test]
fn no_shape_of_record_is_taken_at_its_word() {
    let sandbox = project();
    let with_record = |record: Value| {
        sandbox.write(BRIEF_GATE, record.to_string());
        findings(&sandbox).pop().unwrap_or_default()
    };
    let hashless =
        |at: &str| json!({"status": "pass", "schema": BRIEF_SCHEMA, "input": BRIEF, "timestamp": at});
    assert_eq!(with_record(hashless("2999-01-01T00:00:00Z")), "");
    assert_eq!(with_record(hashless("2001-01-01T00:00:00Z")), "", "a fresh checkout");
    sandbox.sh(&format!("touch -t 200101010000 {BRIEF_GATE}"));
    assert!(findings(&sandbox)[0].starts_with("warning 01-analyst.json: is stale"));
    with_record(hashless("2999-01-01T00:00:00Z"));
    workflow(&sandbox, "sweep --fix").ok();
    assert!(read_json(&sandbox, BRIEF_GATE)["input_sha256"].is_string());
    sandbox.sh(&format!("rm {MARKDOWN}"));
    assert_eq!(with_record(json!({"valid": true, "input_path": BRIEF, "validated_data": brief()})), "");
    assert!(
        with_record(json!({"valid": true, "input_path": BRIEF, "validated_data": {}}))
            .contains("is not the document")
    );
    assert!(
        with_record(json!({"gate_id": "g", "step": 2, "status": "failed"}))
            .contains("its status is \"failed\"")
    );
    assert!(with_record(json!({"mood": "good"})).contains("not a gate record"));
    sandbox.replace(BRIEF, "idea", "dream");
    assert!(
        with_record(hashless("2999-01-01T00:00:00Z"))
            .contains("the record says \"pass\", but project-brief.json does not pass")
    );
}

#[test]
fn aliases_and_odd_names_are_pointed_out_and_still_validated() {
    let sandbox = Sandbox::plain();
    sandbox.write(".claude/context/artifacts/Review_Notes.json", notes().to_string());
    sandbox.write(".claude/context/artifacts/front-end-spec.json", "[]");
    assert_eq!(
        findings(&sandbox),
        [
            "error front-end-spec.json: $: [] is not of type \"object\"",
            "warning Review_Notes.json: is not a canonical kebab-case name; call it review-notes.json",
            "warning front-end-spec.json: is a legacy alias; call it ux-spec.json"
        ]
    );
    sandbox.write(WORKFLOW, "steps: [{step: 1, outputs: [front-end-spec.json]}]");
    assert_eq!(findings(&sandbox).len(), 2);
}

#[test]
fn logs_and_the_session_get_warnings() {
    let sandbox = project();
    let log = json!({"assumptions": "a", "decision_criteria": [], "tradeoffs": [1, 2, 3, 4], "final_decision": "a ".repeat(121)});
    sandbox.write(LOG, log.to_string());
    workflow(&sandbox, "session --set-workflow bakery --set-step 9 --add-artifact gone.json --add-artifact project-brief.json").ok();
    assert_eq!(
        findings(&sandbox),
        [
            "warning session.json: current_step is 9, and bakery has no such step",
            "warning session.json: artifacts.generated lists gone.json, which does not exist",
            "warning 01-analyst.json: assumptions is not a list",
            "warning 01-analyst.json: tradeoffs has 4 items; the limit is 3",
            "warning 01-analyst.json: open_questions is missing",
            "warning 01-analyst.json: final_decision has 121 words; the limit is 120"
        ]
    );
}

#[test]
fn a_step_may_not_rest_on_one_that_is_missing_or_failing() {
    let sandbox = project();
    sandbox.write(NOTES, notes().to_string());
    assert_eq!(findings(&sandbox), [""; 0]);
    sandbox.write(BRIEF, "{}");
    assert_eq!(
        findings(&sandbox)[2],
        "error bakery.yaml: step 3 has run, but step 1 in its depends_on fails its gate"
    );
    sandbox.sh(&format!("rm {BRIEF}"));
    assert_eq!(
        findings(&sandbox),
        [format!("error bakery.yaml: step 3 has run, but step 1 in its depends_on has not made {BRIEF}")]
    );
    sandbox.replace(WORKFLOW, "agent: analyst", "optional: true");
    assert_eq!(findings(&sandbox), [""; 0]);
}

#[test]
fn a_broken_workflow_is_one_finding_and_the_rest_loads() {
    let sandbox = gated_and_rendered();
    sandbox.write(".claude/workflows/torn.yaml", "sequence:\n  - step: 1\n    name: a\n   agent: b\n");
    let swept = workflow(&sandbox, "sweep").fails(1, "1 error");
    assert!(swept.stdout.contains(".claude/workflows/torn.yaml:4:"), "{swept:?}");
    let report = workflow(&sandbox, "sweep --json").json();
    assert_eq!(
        report["steps"].as_array().unwrap().iter().map(|step| &step["gate"]).collect::<Vec<_>>(),
        ["pass", "unchecked", "pending"]
    );
}

#[test]
fn a_byte_order_mark_and_crlf_make_no_difference() {
    let sandbox = project();
    sandbox.write(BRIEF, format!("{:#}\n", brief()));
    workflow(&sandbox, "session --set-workflow bakery --set-step 1").ok();
    workflow(&sandbox, "sweep --fix").ok();
    let clean = workflow(&sandbox, "sweep --json").ok().stdout;
    for file in sandbox.sh("find .claude -type f").lines() {
        sandbox.write(file, format!("\u{FEFF}{}", sandbox.read(file).replace('\n', "\r\n")));
    }
    assert_eq!(workflow(&sandbox, "sweep --json").ok().stdout, clean);
}

#[test]
fn a_schema_is_compiled_once() {
    let sandbox = project();
    sandbox.write(".claude/schemas/user_story.schema.json", r#"{"required": ["id"]}"#);
    (0..30).for_each(|n| sandbox.write(format!(".claude/context/artifacts/story-{n}.json"), r#"{"id": 1}"#));
    assert_eq!(workflow(&sandbox, "sweep --json").ok().json()["schemas_compiled"], 2);
}

#[test]
fn a_fix_stays_in_the_context_folder_and_spares_written_markdown() {
    let sandbox = project();
    sandbox.replace(WORKFLOW, MARKDOWN, "./docs/../README.md");
    sandbox.write("README.md", "Mine.\n");
    sandbox.write("package.json", r#"{"project_name": "a", "goals": [], "scripts": {}}"#);
    sandbox.write(
        BRIEF_GATE,
        json!({"status": "pass", "schema": BRIEF_SCHEMA, "input": "package.json"}).to_string(),
    );
    sandbox.write(".claude/context/artifacts/plan.json", r#"{"steps": []}"#);
    sandbox.write(".claude/context/artifacts/plan.md", "# My plan\n");
    workflow(&sandbox, "sweep --fix").fails(1, "error");
    assert!(sandbox.read("package.json").contains("scripts"));
    assert_eq!(
        [sandbox.read("README.md"), sandbox.read(".claude/context/artifacts/plan.md")],
        ["Mine.\n", "# My plan\n"]
    );
}
