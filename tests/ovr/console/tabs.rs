use serde_json::json;

use super::SIZE;
use crate::support::pty::{ENTER, ESC, SIZES};
use crate::support::{Agent, Sandbox, rationale};

/// A ticket with something on every tab.
pub fn furnished(sandbox: &Sandbox) -> Agent<'_> {
    let agent = sandbox.start("Retry failed uploads");
    for value in [r#"{"attempts": 2}"#, r#"{"attempts": 3, "codes": [503], "note": "café"}"#] {
        agent
            .call("write-context", &["--key", "retry.policy", "--value", value, "--tags", "upload,network"])
            .ok();
    }
    sandbox.write("first.txt", "the first step\n");
    agent.record(&[rationale("First step", "first.txt", &[])]);
    agent.call("update", &["--summary", "Wrote the first step."]).ok();
    sandbox.write("second.txt", "the second step\n");
    let artifacts = json!([
        {"type": "test_results", "label": "Unit tests", "content": "41 passed; 0 failed"},
        {"type": "next_steps", "label": "Next steps", "content": "- Watch the *error rate*"},
        {"type": "url", "label": "Staging", "content": "https://staging.example.com"},
    ]);
    let summary = "## Retries\nUploads now retry with `backoff`.\n\n1. Three attempts\n2. Only on a 503";
    let rationales = json!([rationale("Second step", "second.txt", &[])]).to_string();
    let flags = [
        "--summary",
        summary,
        "--artifacts-json",
        &artifacts.to_string(),
        "--change-rationales-json",
        &rationales,
    ];
    agent.call("deliver", &flags).ok();
    agent
}

#[test]
fn each_tab_at_each_size() {
    let sandbox = Sandbox::new();
    furnished(&sandbox);
    for size in SIZES {
        let mut pty = sandbox.console(&["review", "1:1"], size);
        pty.wait("agent says 41 passed · no gaps");
        pty.keys("2").wait("Watch the error rate").snapshot("summary");
        pty.keys("3").wait("Earlier").snapshot("context");
        assert_ne!(pty.cell("\"note\"").fgcolor(), pty.cell("\"café\"").fgcolor());
        pty.keys("4").wait("Staging").snapshot("artifacts");
        pty.keys("5").wait("Rationales recorded here").snapshot("checkpoints");
        pty.keys("6").wait("Wrote the first step.").snapshot("timeline");
    }
}

#[test]
fn the_diff_between_two_checkpoints_opens_on_the_review_tab() {
    let sandbox = Sandbox::new();
    furnished(&sandbox);
    let mut pty = sandbox.console(&["review", "1:1"], SIZE);
    pty.wait("the first step").keys("5").wait("baseline").keys(ENTER).wait("+ the second step");
    assert!(!pty.text().contains("the first step"), "{}", pty.text());
    pty.keys("5gmj").wait("diff with the marked one").keys(ENTER).wait("Why of First step.");
    assert!(!pty.text().contains("second"), "{}", pty.text());
}

#[test]
fn artifacts_are_copied_previewed_and_saved_without_overwriting() {
    let sandbox = Sandbox::new();
    let agent = furnished(&sandbox);
    let mut pty = sandbox.console(&["review", "1:1"], SIZE);
    pty.wait("1 Review").keys("4jjy").wait("Copied the URL.");
    pty.wait_output("\x1b]52;c;aHR0cHM6Ly9zdGFnaW5nLmV4YW1wbGUuY29t");

    for (name, bytes) in [("notes.txt", &b"plain \x1b[31m caf\xE9\n"[..]), ("image.png", b"\x89PNG\0\x01")] {
        let path = sandbox.root.join(name);
        std::fs::write(&path, bytes).unwrap();
        agent.call("artifact-upload-file", &["--file", path.to_str().unwrap()]).ok();
    }
    pty.wait("image.png").keys("j").wait("plain ^[[31m caf\\xE9");
    pty.keys("j").wait("This file is not text.").keys("w\r").wait("Saved ");
    assert_eq!(std::fs::read(sandbox.repo.join("image.png")).unwrap(), b"\x89PNG\0\x01");
    sandbox.write("image.png", "mine");
    pty.keys("w\r").wait("it exists").quit();
    assert_eq!(sandbox.read("image.png"), "mine");
}

#[test]
fn empty_tabs_say_what_fills_them_and_the_mouse_changes_tabs() {
    let sandbox = Sandbox::new();
    super::create(&sandbox, "Not begun", "low");
    let mut pty = sandbox.console(&["review", "1:1"], SIZE);
    pty.wait("ovr protocol attach").click("Context").wait("write-context");
    pty.click("Artifacts").wait("artifact-upload-file").click("Checkpoints").wait("No checkpoints.");
    assert_eq!(pty.keys(ESC).wait("Inbox").keys("q").exit(), 0);
}

#[test]
fn an_agents_text_stays_text_on_every_screen_at_every_size() {
    let sandbox = Sandbox::new();
    let nasty = format!("A\x1b]0;owned\x07\u{202E}{}", "界e\u{301}".repeat(20));
    let agent = sandbox.start(&nasty);
    agent.call("write-context", &["--key", &nasty, "--value", &json!(nasty).to_string()]).ok();
    let artifacts = json!([{"type": "note", "label": nasty, "content": nasty}]).to_string();
    sandbox.write("new", &nasty);
    let rationales = json!([rationale(&nasty, "new", &[])]).to_string();
    agent
        .call(
            "deliver",
            &["--summary", &nasty, "--artifacts-json", &artifacts, "--change-rationales-json", &rationales],
        )
        .ok();
    agent.call("ask", &["--question", &nasty]).ok();

    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("A^[]0;owned^G<U+202E>界");
    let tour = format!("jG/a{ESC}?j{ESC}Sj{ESC}nab{ESC}A界{ESC}\r2 3\tj4w{ESC}5m6G1jG?{ESC}q");
    for (round, size) in [(0, 0), (1, 1), (0, 9), (9, 0), (2, 3), (5, 4), (7, 6), (13, 9), (24, 17), (41, 5)]
        .into_iter()
        .enumerate()
    {
        // The mouse is switched last, so that its sequence shows when the tour has ended.
        pty.resize(size).keys(&tour).keys("\x1bm\x1bm");
        let tours = |output: &[u8]| memchr::memmem::find_iter(output, b"\x1b[?1000h").count() - 1;
        pty.wait_until("the end of the tour", |pty| tours(&pty.output) > round);
    }
    pty.resize(SIZE).wait("Inbox").quit();
    for forbidden in ["\x1b]0;", "\u{202E}"] {
        assert!(memchr::memmem::find(&pty.output, forbidden.as_bytes()).is_none());
    }
}
