//! Full-text search, by command and in the inbox.

use serde_json::Value;

use crate::support::{Sandbox, rationale};

/// The short ids that `ovr tickets --search` lists.
pub fn found(sandbox: &Sandbox, words: &str) -> String {
    let tickets = sandbox.ovr(&["tickets", "--search", words, "--json"]).ok().json();
    let id = |ticket: &Value| ticket["short_id"].as_str().unwrap().to_owned();
    Vec::from_iter(tickets.as_array().unwrap().iter().map(id)).join(" ")
}

/// 1:1 is approved, and 1:2 is being worked on.
fn stocked() -> Sandbox {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Retry uploads\n\nThe café's network drops 上传失败的文件.");
    sandbox.write("b/g", "h\n");
    agent.deliver(&[rationale("Backoff with jitter", "b/g", &[])]).ok();
    sandbox.ovr(&["approve", "1:1", "-m", "Splendid."]).ok();
    sandbox.start("Cache uploads\n\nUse max_age, NOT the \"expiry\".");
    sandbox
}

#[test]
fn every_kind_of_text_is_found_in_every_status_as_soon_as_it_is_stored() {
    let sandbox = stocked();
    for words in ["retry", "network", "Done", "JITT", "b/g", "splendid", "cafe", "失败", "jitter uploads"] {
        assert_eq!(found(&sandbox, words), "1:1", "{words}");
    }
    assert_eq!([found(&sandbox, "upload"), found(&sandbox, "jitter cache")], ["1:1 1:2", ""]);

    let agent = sandbox.attach("1:2");
    sandbox.write("n", "n\n");
    agent.deliver(&[rationale("Jitter again", "n", &[])]).ok();
    assert_eq!(found(&sandbox, "jitter"), "1:1 1:2");
    let mut console = sandbox.console(&["review", "1:2"], (100, 30));
    console.wait("Jitter again").keys("CA quibble.\r").wait("Comment on").quit();
    assert_eq!(found(&sandbox, "quibble"), "1:2");
    let listed = sandbox.ovr(&["tickets", "--search", "jitter", "--status", "complete"]).ok().stdout;
    assert!(listed.contains("Retry uploads") && !listed.contains("Cache"), "{listed}");
    sandbox.ovr(&["tickets", "--search", "zebra"]).fails(0, "No ticket has those words");
}

#[test]
fn no_character_is_an_operator() {
    let sandbox = stocked();
    for words in ["max_age,", "NOT", "\"expiry", "-cache", "(cache)* ->", "^cache: 🙂", "{cache}'"] {
        assert_eq!(found(&sandbox, words), "1:2", "{words}");
    }
    for words in
        ["", " ", "\"", "*", "retry OR cache", "NEAR(retry cache)", "\u{345}", "%", &"x ".repeat(9_000)]
    {
        assert_eq!(found(&sandbox, words), "", "{words}");
    }
}

#[test]
fn the_inbox_filter_finds_a_word_of_a_rationale() {
    let sandbox = stocked();
    let mut console = sandbox.console(&[], (100, 30));
    console.wait("Cache uploads").keys("/jitter").wait_gone("Cache uploads").wait("Retry uploads");
    console.keys("\r\r").wait("Why of Backoff").keys("q").wait("jitter").quit();
}
