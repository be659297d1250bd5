//! Checks against the sample project that is kept beside the repository. `.ci/run` runs them if it is there.

use super::*;

fn sample() -> (Sandbox, Value) {
    let sandbox = Sandbox::plain();
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/reference/workflow/sample");
    sandbox.sh(&format!("cp -R '{sample}/.' . && chmod -R u+w ."));
    let expected = read_json(&sandbox, "expected.json");
    (sandbox, expected)
}

#[test]
#[ignore = "needs ../shared"]
fn every_verdict_is_the_standard_one() {
    let (sandbox, expected) = sample();
    let cases = expected["artifacts"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let [file, schema] = ["file", "schema"].map(|key| case[key].as_str().unwrap());
        let valid = case["standard"]["valid"].as_bool().unwrap();
        let gated = workflow(&sandbox, &format!("gate --schema {schema} --input {file} --gate gate.json"));
        assert_eq!(gated.code, i32::from(!valid), "{file}: {gated:?}");
        assert_eq!(read_json(&sandbox, "gate.json")["status"], if valid { "pass" } else { "fail" }, "{file}");
        if let Some(type_name) = case["render"]["type"].as_str() {
            let rendered = workflow(&sandbox, &format!("render {type_name} {file}"));
            assert_eq!(rendered.code, i32::from(!valid), "{file}: {rendered:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_workflow_has_the_expected_steps() {
    let (sandbox, expected) = sample();
    for (file, case) in expected["workflows"].as_object().unwrap() {
        let alone = Sandbox::plain();
        alone.write(WORKFLOW, sandbox.read(file));
        let report = workflow(&alone, "sweep --json").json();
        let steps: Value =
            report["steps"].as_array().unwrap().iter().map(|step| step["id"].clone()).collect();
        if case["parses"] == true {
            assert_eq!((&steps, &report["findings"]), (&case["steps"], &json!([])), "{file}");
        } else {
            assert_eq!(report["findings"][0]["line"], case["line"], "{file}");
        }
    }
}
