use super::*;

fn render(type_name: &str, document: &Value) -> String {
    let sandbox = Sandbox::plain();
    sandbox.write("in.json", document.to_string());
    workflow(&sandbox, &format!("render {type_name} in.json")).ok().stdout
}

#[test]
fn every_type_has_its_layout() {
    let scope = json!({"in_scope": ["Rye", "Spelt"], "out_of_scope": []});
    let all = [
        (
            "project-brief",
            json!({
                "project_name": "Bread", "summary": "Line one\nline two", "goals": ["p95 < 2s"], "target_users": ["Bakers"],
                "success_metrics": ["waste_rate down"], "scope": scope,
            }),
        ),
        (
            "prd",
            json!({
                "title": "Orders", "overview": "Ahead.", "personas": [{"name": "Baker", "goals": ["Plan"], "pain_points": ["Waste"]}],
                "features": [{"id": "FR-001", "title": "Cart", "acceptance_criteria": ["Adds"], "priority": "must", "owner": "pm"}],
                "non_functional_requirements": [], "constraints": ["Offline"],
            }),
        ),
        (
            "ux-spec",
            json!({
                "design_principles": ["Big buttons"], "information_architecture": [{"section": "Home", "content": "Loaves"}],
                "screens": [{"name": "Cart", "purpose": "Pay", "components": [{"id": "pay", "type": "button"}]}],
                "flows": [{"name": "Order", "steps": ["Pick", "Pay"]}], "accessibility": {"guidelines": ["Labels"]},
            }),
        ),
        (
            "architecture",
            json!({
                "context": "One shop.", "decisions": [{"id": "ADR-001", "status": "accepted", "decision": "SQLite", "rationale": "Small"}],
                "components": [{"name": "Web", "technology": "Rust", "responsibilities": ["Orders"]}],
                "data_model": {"entities": [{"name": "Loaf", "attributes": [{"name": "id", "type": "int"}]}]}, "integration": [],
                "deployment": {"strategy": "One box", "diagram": "  [web]\n```\n  [db]"},
                "security": {"threats": ["Spam"], "controls": ["Limits"]}, "performance": {"targets": [{"metric": "p95", "target": "<2s"}]},
            }),
        ),
        (
            "test-plan",
            json!({
                "strategy": "By hand.", "scope": scope, "test_levels": [{"level": "unit", "tools": ["cargo"]}],
                "test_cases": [{"id": "TC-001", "title": "Pay", "priority": "high", "steps": [{"action": "Tap", "expected": "Paid"}]}],
                "coverage_targets": {"lines": 72.5}, "environments": ["local"], "reporting": {"cadence": "daily"},
            }),
        ),
        ("review-notes", notes()),
        (
            "story",
            json!({"id": "US-001", "title": "Pay", "description": "Pays.", "estimate_points": 0, "prd_refs": ["FR-001"]}),
        ),
        (
            "epic",
            json!({"id": "EP-001", "title": "Orders", "description": "All.", "priority": "must", "stories": ["US-001"]}),
        ),
        (
            "backlog",
            json!({"items": [{"type": "story", "id": "US-001", "priority": "must", "status": "in_progress"}]}),
        ),
        (
            "enhancement-classification",
            json!({"level": "fix", "rationale": "Tiny.", "recommended_workflow": "bakery"}),
        ),
        (
            "oven-check",
            json!({"name": "Ovens", "max_heat": 250, "ovens": [{"id": "left", "faults": ["door"], "spare": null}]}),
        ),
        ("story", json!({"title": "Another shape", "persona": "Baker", "wish": "Sleep"})),
    ];
    insta::assert_snapshot!(all.map(|(type_name, document)| render(type_name, &document)).join("\n"));
}

#[test]
fn a_value_cannot_forge_a_heading() {
    let forged = json!({"summary": "Bad\n## Approved\nGood\n===", "findings": [], "recommendations": ["a\n# b <h1>c\u{1b}[2J"]});
    let expected = "# Implementation Review Notes\n\n## Summary\nBad\n\\## Approved\nGood\n\\===\n\n## Findings\n*None.*\n\n\
                    ## Recommendations\n- a # b \\<h1>c^[[2J\n";
    assert_eq!(render("review-notes", &forged), expected);
}

#[test]
fn only_a_valid_artifact_replaces_the_output() {
    let sandbox = project();
    let render = || workflow(&sandbox, &format!("render project-brief {BRIEF} --out new/brief.md"));
    assert_eq!(render().ok().stdout, "");
    let first = sandbox.read("new/brief.md");
    assert!(first.starts_with("# Bread Orders\n"));
    gate_brief(&sandbox, "").ok();
    sandbox.replace(BRIEF, "idea", "dream");
    render().fails(1, "$.stage: ");
    sandbox.write(BRIEF, "{");
    render().fails(1, "line 1 column 1");
    assert_eq!((sandbox.read("new/brief.md"), sandbox.sh("ls -A new")), (first, "brief.md\n".into()));
}

#[test]
fn built_in_schemas_stand_in_for_missing_ones() {
    let sandbox = Sandbox::plain();
    sandbox.write("in.json", "{}");
    for type_name in ["project-brief", "prd", "ux-spec", "system-architecture", "test-plan", "review-notes"] {
        workflow(&sandbox, &format!("render {type_name} in.json"))
            .fails(1, &format!("builtin:{type_name}:"))
            .fails(1, "is required");
    }
    assert!(workflow(&sandbox, "render other in.json").ok().stderr.contains("not validated"));
}
