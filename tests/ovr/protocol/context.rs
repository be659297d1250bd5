use serde_json::json;

use super::rig::{Rig, column, count, text};

both!(values_are_json_or_else_strings, reads_give_each_keys_newest_value, context_stays_on_its_ticket);

fn values_are_json_or_else_strings(rig: &Rig) {
    let session = rig.session();
    let exact = "[123456789012345678901234567890,0.10000000000000000000001]";
    for (sent, stored) in [
        ("\"monorepo\"", "\"monorepo\""),
        ("not json", "\"not json\""),
        ("{\"b\": 1, \"a\": null}", "{\"b\":1,\"a\":null}"),
        ("007", "\"007\""),
        ("null", "null"),
        (exact, exact),
    ] {
        let written = session.call(&["write-context", "--key", "k", "--value", sent]).ok().json();
        assert_eq!(written["context"]["state_value"].to_string(), stored);
    }
    assert_eq!(session.call(&["read-context"]).json()["context"][0]["state_value"].to_string(), exact);
    assert_eq!(count(&session.show()["context"]), 6);
}

fn reads_give_each_keys_newest_value(rig: &Rig) {
    let session = rig.session();
    for (key, value, tags) in
        [("Arch", "1", "old"), ("a_b", "2", "repo, Agent,"), ("ÉTÉ%", "3", ""), ("Arch", "4", "")]
    {
        session.call(&["write-context", "--key", key, "--value", value, "--tags", tags]).ok();
    }
    let read = |flags: &[&str]| session.call(&[&["read-context"], flags].concat()).ok().json();
    let values = |flags: &[&str]| column(&read(flags)["context"], "state_value");
    assert_eq!(values(&[]), json!([4, 3, 2]));
    assert_eq!(values(&["--limit", "2"]), json!([4, 3]));
    for (query, found) in [
        ("arc", json!([4])),
        ("_", json!([2])),
        ("%", json!([3])),
        ("été", json!([3])),
        ("agent", json!([2])),
        ("age", json!([])),
        ("old", json!([])),
    ] {
        assert_eq!(values(&["--query", query]), found, "{query}");
    }
    assert_eq!(read(&["--query", "repo"])["context"][0]["tags"], json!(["repo", "Agent"]));
    session.call(&["read-context", "--limit", "0"]).fails(1, "`limit` must be a whole number from 1");
}

fn context_stays_on_its_ticket(rig: &Rig) {
    let session = rig.session();
    session.call(&["write-context", "--key", "arch", "--value", "monorepo"]).ok();
    let next = rig.join(&session.ticket).attached;
    assert_eq!(column(&next["sharedState"], "state_key"), json!(["arch"]));
    assert!(text(&next["promptContext"]).contains("`arch`: \"monorepo\""));

    let other = rig.session();
    assert_eq!(other.call(&["read-context"]).json(), json!({"context": [], "count": 0}));
    other.call(&["read-context", "--ticket-id", &session.ticket]).fails(1, "belongs to another ticket");
}
