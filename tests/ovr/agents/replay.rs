//! Input recorded from the real agent programs. It is kept beside the checkout, not in it.

use std::path::PathBuf;

use serde_json::Value;

use super::{Conversation, set_up, tickets};

/// Each payload meets a conversation that has one unexplained file.
#[test]
#[ignore = "needs ../shared"]
fn every_recorded_payload_gets_the_reply_of_its_event() {
    let recorded = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/reference/agents/payloads");
    let agents =
        [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini"), ("opencode", "opencode")];
    for (agent, folder) in agents {
        let files = Vec::from_iter(
            std::fs::read_dir(recorded.join(folder)).unwrap().map(|file| file.unwrap().path()),
        );
        assert!(files.len() >= 8);
        for file in files {
            let sandbox = set_up(agent);
            let text = std::fs::read_to_string(&file)
                .unwrap()
                .replace("/home/dev/app", sandbox.repo.to_str().unwrap());
            let payload: Value = serde_json::from_str(&text).unwrap();
            let conversation =
                Conversation::new(&sandbox, agent, payload["session_id"].as_str().unwrap_or("s1"));
            conversation.prompt("Add a.txt");
            conversation.write("a.txt", "hi\n");

            let said = sandbox.ovr_with_input(&["hook", agent], &text).ok().stdout;
            let (reply, status) = match payload["hook_event_name"].as_str().unwrap_or_default() {
                "UserPromptSubmit" | "BeforeAgent" => (Some("additionalContext"), "execute"),
                "Stop" | "AfterAgent" => (Some("a.txt:1"), "execute"),
                "SessionEnd" => (None, "review"),
                // So too MCP calls, and what OpenCode gives its plugins: neither is a hook's input.
                _ => (None, "execute"),
            };
            let is_expected = reply.map_or(said.is_empty(), |words| said.contains(words));
            assert!(is_expected && !said.contains("systemMessage"), "{}: {said}", file.display());
            assert_eq!(tickets(&sandbox)[0]["status"], status, "{}", file.display());
        }
    }
}
