//! A data folder in each released format, which every later version must open whole.
//!
//! Each was made by that version's own commands, from model-written sample data, and is never edited.
//! Its projects' folders are gone, so its reviews come from the checkpoints alone.

use std::path::Path;

use serde_json::Value;

use crate::support::{Sandbox, report};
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

/// A copy of a format's data folder, once it has printed all that it printed then.
fn open(format: usize) -> Sandbox {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"));
    let sandbox = Sandbox::plain();
    sandbox.sh(&format!("cp -R '{}/data' ../data && chmod -R u+w ../data", fixture.display()));

    let printed: Value =
        serde_json::from_slice(&std::fs::read(fixture.join("printed.json")).unwrap()).unwrap();
    for (command, then) in printed.as_object().unwrap() {
        assert_holds(&sandbox.ovr(&Vec::from_iter(command.split(' '))).json(), then, command);
    }
    sandbox
}

#[test]
fn format_1_opens_whole() {
    let sandbox = open(1);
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

/// It has conversations, places, a flag, a check, an approval, carried claims, an edit between turns and a waiting send-back.
#[test]
fn format_2_opens_whole() {
    let sandbox = open(2);
    assert_eq!([found(&sandbox, "five"), found(&sandbox, "leave the note")], ["1:1", "1:2"]);
    sandbox.ovr(&["doctor"]).ok();
    // A ticket that is being worked on shows its working tree, which is gone.
    let store = rusqlite::Connection::open(sandbox.data.join("ovr.sqlite")).unwrap();
    store.execute_batch("UPDATE tickets SET status = 'review' WHERE sequence = 2").unwrap();
    let covered = sandbox.ovr(&["coverage", "--ticket-id", "1:2", "--json"]).json();
    assert_eq!(report::files(&covered), ["note added explained", "numbers modified between-turns"]);
    assert_eq!([&covered["lines"]["explained"], &covered["lines"]["between-turns"]], [23, 2]);
}
