//! A hook never holds up or breaks an agent.

use serde_json::{Value, json};

use super::{Conversation, coverage, set_up, tickets};
use crate::support::{Outcome, Sandbox, binary, report};

#[test]
fn where_it_is_not_turned_on_a_hook_does_nothing() {
    let sandbox = set_up("claude");
    sandbox.sh("git init -q ../other; git init -q nested; mkdir ../plain");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    for folder in ["other", "shop/nested", "plain", "deleted"] {
        let event = json!({"prompt": "Hello", "cwd": sandbox.root.join(folder)});
        assert_eq!(conversation.event("UserPromptSubmit", event), Value::Null, "{folder}");
    }
    assert_eq!(Conversation::new(&sandbox, "codex", "s1").prompt("Hello"), "");
    assert_eq!(sandbox.sh("cd ../data; find . -type f"), "./agents/claude.json\n");
}

#[test]
fn it_is_on_in_every_worktree_and_folder_of_the_project_or_with_everywhere_in_every_repository() {
    let sandbox = set_up("claude");
    sandbox.sh("git worktree add -q ../side; git init -q ../other; mkdir ../plain");
    let is_on = |folder: &str| {
        let event = json!({"prompt": "Hello", "cwd": sandbox.root.join(folder)});
        Conversation::new(&sandbox, "claude", folder).event("UserPromptSubmit", event)["hookSpecificOutput"]
            .is_object()
    };
    assert_eq!(["shop/a", "side", "other", "plain"].map(is_on), [true, true, false, false]);
    sandbox.ovr(&["setup", "claude", "--everywhere"]).ok();
    assert_eq!(["other", "plain"].map(is_on), [true, false]);
    sandbox.sh(&format!("cd ../plain; '{0}' init; '{0}' setup claude", binary().display()));
    assert!(is_on("plain"));
}

#[test]
fn odd_input_and_odd_usage_end_in_exit_0_and_no_refusal() {
    let sandbox = set_up("claude");
    let inputs: [&[u8]; 8] = [
        b"",
        b"\xff\xfe{",
        b"[]",
        b"{}",
        br#"{"hook_event_name": "SomethingNew", "session_id": "s"}"#,
        br#"{"hook_event_name": "Stop", "session_id": "never seen"}"#,
        br#"{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": 7, "model": {}, "new": [1]}"#,
        br#"{"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write", "tool_input": "\ud800"}"#,
    ];
    for input in inputs {
        assert!(!sandbox.ovr_with_input(&["hook", "claude"], input).ok().stdout.contains("decision"));
    }
    for usage in [&["hook"][..], &["hook", "nobody"], &["hook", "claude", "--newer-flag"]] {
        assert!(sandbox.ovr(usage).ok().stderr.contains("error"));
    }
    assert_eq!(tickets(&sandbox), [Value::Null; 0]);
}

#[test]
fn cursor_and_copilot_are_left_alone() {
    let sandbox = set_up("claude");
    let mut conversation = Conversation::new(&sandbox, "claude", "s1");
    assert_eq!(
        conversation.event("UserPromptSubmit", json!({"prompt": "Hi", "cursor_version": "3"})),
        Value::Null
    );
    conversation.variables.push(("COPILOT_AGENT_SESSION_ID", "s1".into()));
    assert_eq!(conversation.prompt("Hi"), "");
    assert!(!sandbox.data.join("ovr.sqlite").exists());
}

#[test]
fn a_locked_or_damaged_store_is_told_to_the_user_and_to_doctor() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Add c");
    sandbox.write("c", "c\n");
    let failure = || {
        let reply = conversation.event("Stop", json!({}));
        assert_eq!(Vec::from_iter(reply.as_object().unwrap().keys()), ["systemMessage"]);
        reply["systemMessage"].as_str().unwrap().to_owned()
    };
    let store = rusqlite::Connection::open(sandbox.data.join("ovr.sqlite")).unwrap();
    store.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(failure().contains("another process"));
    drop(store);
    assert!(conversation.stop("Done.").is_some());

    sandbox.sh("rm ../data/ovr.sqlite*; yes | head -c 9000 >../data/ovr.sqlite");
    assert!(failure().contains("the store is damaged"));
    let said = sandbox.ovr(&["doctor"]).stdout;
    assert!(
        said.lines().any(|line| line.contains("last failure") && line.contains("the store is damaged")),
        "{said}"
    );
}

#[test]
fn a_folder_that_is_deleted_in_a_turn_ends_in_exit_0() {
    let sandbox = set_up("claude");
    Conversation::new(&sandbox, "claude", "s1").prompt("Remove it all");
    let event = json!({"hook_event_name": "Stop", "session_id": "s1", "cwd": sandbox.repo});
    let script = format!("rm -rf \"$PWD\"; echo '{event}' | '{}' hook claude", binary().display());
    assert_eq!(Outcome::of(sandbox.command("sh").args(["-c", &script])).ok().stdout, "");
}

#[test]
fn an_edit_whose_prompt_was_missed_is_reviewed_against_head() {
    let sandbox = Sandbox::new();
    sandbox.ovr(&["setup", "claude"]).ok();
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.write("c", "c\n");
    assert!(conversation.stop("Done.").unwrap().contains("\nc:1\n"));
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["c added unexplained"]);
}
