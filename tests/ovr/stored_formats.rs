//! A data folder in each released format, which every later version must open whole.
//!
//! Each was made by that version's own commands, from model-written sample data, and is never edited.
//! Its projects' folders are gone, so its reviews come from the checkpoints alone.

use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;
use crate::ticket_search::found;

/// Later versions may print more keys, and nothing else may differ.
fn assert_holds(printed: &Value, then: &Value, place: &str) {
    match (printed, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, value) in fields {
                let now = printed.get(key).unwrap_or_else(|| panic!("{place} lost `{key}`"));
                assert_holds(now, value, &format!("{place}/{key}"));
            }
        }
        (Value::Array(items), Value::Array(earlier)) if items.len() == earlier.len() => {
            for (index, (now, value)) in items.iter().zip(earlier).enumerate() {
                assert_holds(now, value, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(printed, then, "{place}"),
    }
}

#[test]
fn format_1_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let sandbox = Sandbox::plain();
    sandbox.sh(&format!("cp -R '{}/data' ../data && chmod -R u+w ../data", fixture.display()));

    let printed: Value =
        serde_json::from_slice(&std::fs::read(fixture.join("printed.json")).unwrap()).unwrap();
    for (command, then) in printed.as_object().unwrap() {
        assert_holds(&sandbox.ovr(&Vec::from_iter(command.split(' '))).json(), then, command);
    }

    assert!(sandbox.root.join("data/ovr.sqlite.v1.backup").is_file());
    assert_eq!([found(&sandbox, "marks the spot"), found(&sandbox, "add note")], ["1:1", "1:2"]);
    sandbox.ovr(&["doctor"]).ok();

    let mut console = sandbox.console(&["review", "1:1"], (100, 30));
    console.wait("It marks the spot.").keys("R").wait("1 of 2 read");
    console.keys("4").wait("A sample upload.");
    console.quit();

    let objective = &sandbox.attach("1:3").attached["ticket"]["objective"];
    assert_eq!(objective, "First");
}
