//! The brief, at the top of a review and in the inbox's preview.

use super::*;
use crate::support::rationale;

#[test]
fn the_preview_and_the_review_open_on_the_same_brief() {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc spelling");
    let agent = sandbox.start("Spell numbers\n\nIn **English**.");
    edit(&sandbox);
    agent.record(&[rationale("Spell", "a/f", &[])]);
    let summary =
        format!("Spelt `two`\x1b[2J.\n\n{}\n\n## Risks\n- Sorting changes.", "More words. ".repeat(300));
    let tests =
        json!([{"type": "test_results", "label": "Tests", "content": "12 passed, 1 failed"}]).to_string();
    agent
        .call("deliver", &["--summary", &summary, "--artifacts-json", &tests, "--skip-file-change-check"])
        .ok();
    let has_brief = |pty: &mut Pty| {
        pty.wait("Objective In English.").row(&["Summary", "Spelt", "two", "^[[2J. More words."]);
        pty.wait("Tests     agent says 1 failed, 12 passed").wait("Risks     Sorting changes.");
        pty.wait("Changes   2 files +3 -3 · 1 gap · no flags").wait("Branch    spelling");
    };
    let mut pty = sandbox.console(&[], WIDE);
    has_brief(&mut pty);
    pty.row(&["✓ a/f", "+2 -2"]).row(&["! b/g", "+1 -1"]).resize(COMMON).keys("\r").wait("1 Review");
    has_brief(&mut pty);
    assert_eq!(pty.on("a/f").find("Risks").1 - pty.find("Objective").1, 5, "{}", pty.text());
}

#[test]
fn a_send_back_without_a_message_shows_its_comments() {
    let sandbox = crate::support::Sandbox::plain();
    let mut console = sandbox.console(&["demo"], (160, 48));
    console.wait("1:3").keys("/1:3\r\r").wait("Sent back round goes to the even cent").quit();
}
