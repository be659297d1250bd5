//! How a send-back or an answer reaches the agent, and what the ticket says of that.

use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use serde_json::{Value, json};

use super::{Conversation, each, set_up, show, tickets};
use crate::support::{Outcome, Sandbox, binary};

pub fn message_state(sandbox: &Sandbox) -> Value {
    tickets(sandbox)[0]["message"].clone()
}

pub fn add_comment(sandbox: &Sandbox) {
    // Only the console writes comments.
    let anchor = json!({"path": "c", "lines": null, "card": null, "quote": "", "text_id": null});
    let insert = "INSERT INTO comments VALUES ('c1', ?1, ?2, 'Why this word?', 1, 0, NULL, '2026-01-01T00:00:00.000Z')";
    let store = rusqlite::Connection::open(sandbox.data.join("ovr.sqlite")).unwrap();
    store.execute(insert, [tickets(sandbox)[0]["id"].as_str().unwrap(), &anchor.to_string()]).unwrap();
}

/// Returns once it has registered.
pub fn start_waiter(conversation: &Conversation<'_>) -> Child {
    let store = rusqlite::Connection::open(conversation.sandbox.data.join("ovr.sqlite")).unwrap();
    let waiter = || {
        store
            .query_row("SELECT waiter FROM conversations", [], |row| row.get::<_, Option<String>>(0))
            .unwrap()
    };
    let before = waiter();
    let mut child = conversation.start(&["--wait"], "Stop", json!({}));
    while waiter() == before {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child
}

pub fn ending(waiter: Child) -> (i32, String) {
    let output = waiter.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

pub fn attended<'a>(sandbox: &'a Sandbox) -> Conversation<'a> {
    let mut conversation = Conversation::new(sandbox, "claude", "s1");
    conversation.variables.push(("CLAUDE_CODE_SESSION_ATTENDED", "1".into()));
    conversation
}

#[test]
fn a_send_back_comes_with_the_next_prompt_and_a_reply_lands_on_its_comment() {
    let sandbox = set_up("gemini");
    let conversation = Conversation::new(&sandbox, "gemini", "s1");
    conversation.deliver("Add c", "c", "c\n");
    add_comment(&sandbox);
    let said = sandbox.ovr(&["send-back", "1", "-m", "Look again."]).ok().stdout;
    assert!(
        said.contains("Waiting: gemini gets it with its next prompt.") && said.contains("gemini --resume s1"),
        "{said}"
    );
    assert_eq!(message_state(&sandbox), "waiting");

    let told = conversation.prompt("Go on.");
    assert!(
        ["Look again.", "Why this word?", "c1", "`reply`"].iter().all(|words| told.contains(words)),
        "{told}"
    );
    assert_eq!(message_state(&sandbox), "received");
    conversation.mcp().call("reply", json!({"commentId": "c1", "body": "It is short."})).unwrap();
    assert_eq!(conversation.stop("Answered."), None);
    let shown = show(&sandbox, "1");
    assert_eq!(shown["comments"][0]["replies"][0]["body"], "It is short.");
    assert_eq!(
        [&shown["ticket"]["round"], &shown["ticket"]["status"], &shown["ticket"]["message"]],
        [&json!(2), &json!("review"), &Value::Null]
    );
    assert!(!conversation.prompt("Thanks.").contains("Look again."));
}

#[test]
fn an_open_claude_code_is_woken_once() {
    let sandbox = set_up("claude");
    let conversation = attended(&sandbox);
    conversation.deliver("Add c", "c", "c\n");
    let [earlier, waiter] = [0, 1].map(|_| start_waiter(&conversation));
    assert_eq!(ending(earlier), (0, String::new()));
    sandbox.ovr(&["send-back", "1", "-m", "Look again."]).ok();
    let (code, text) = ending(waiter);
    assert!(code == 2 && text.contains("Look again."), "{text}");
    assert_eq!(message_state(&sandbox), "woken");

    let told = conversation.prompt(&format!("<task-notification>\n</task-notification>\n{text}"));
    assert!(!told.contains("Look again."), "{told}");
    conversation.write("c", "again\n");
    conversation.explain("Again", &["c"]);
    assert_eq!(conversation.stop("Done."), None);
    let shown = show(&sandbox, "1");
    assert_eq!(each(&shown["objectives"], "objective"), ["Add c", "Look again."]);
    assert_eq!(shown["deliveries"][1]["objective_id"], shown["objectives"][1]["id"]);
    assert!(each(&shown["events"], "summary").contains(&"Woke claude-code.".into()));

    let waiter = start_waiter(&conversation);
    sandbox.ovr(&["approve", "1"]).ok();
    assert_eq!(ending(waiter), (0, String::new()));
}

#[test]
fn a_waiter_never_holds_up_a_headless_run_or_outlives_its_agent() {
    let sandbox = set_up("claude");
    let mut conversation = attended(&sandbox);
    conversation.deliver("Add c", "c", "c\n");
    let mut orphan = start_waiter(&conversation);
    drop(orphan.stderr.take());
    assert!(orphan.wait().unwrap().success());

    let waiter = start_waiter(&conversation);
    conversation.event("SessionEnd", json!({}));
    assert_eq!(ending(waiter).0, 0);

    conversation.deliver("Add d", "d", "d\n");
    conversation.variables[0].1 = "0".into();
    assert_eq!(ending(conversation.start(&["--wait"], "Stop", json!({}))).0, 0);
}

#[test]
fn an_open_codex_gets_it_queued_and_a_failure_to_queue_is_not_called_sent() {
    let sandbox = set_up("codex");
    let conversation = Conversation::new(&sandbox, "codex", "s1");
    let codex = sandbox.root.join("bin/codex");
    let send_back = |script: &str| {
        sandbox.write(&codex, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(&codex, std::fs::Permissions::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", sandbox.root.join("bin").display(), std::env::var("PATH").unwrap());
        Outcome::of(sandbox.command(binary()).env("PATH", path).args([
            "send-back",
            "1",
            "-m",
            "-x $(look) again",
        ]))
        .ok()
        .stdout
    };
    conversation.deliver("Add c", "c", "c\n");
    assert!(send_back(r#"printf '%s\0' "$@" >../arguments"#).contains("Queued for codex."));
    let arguments = sandbox.read("../arguments");
    let arguments = Vec::from_iter(arguments.split_terminator('\0'));
    assert_eq!(arguments[..4], ["queue", "--thread", "s1", "--message"]);
    assert!(arguments[4].contains("-x $(look) again"));
    assert_eq!(message_state(&sandbox), "queued");
    conversation.deliver(arguments[4], "c", "again\n");
    assert_eq!(each(&show(&sandbox, "1")["objectives"], "id").len(), 2);

    let said = send_back("echo no such thread >&2; exit 1");
    assert!(said.contains("Waiting") && said.contains("no such thread"), "{said}");
    assert_eq!(message_state(&sandbox), "waiting");

    conversation.deliver("Go on", "c", "once more\n");
    conversation.event("SessionEnd", json!({}));
    assert!(send_back("touch ../started").contains("codex resume s1"));
    assert!(!sandbox.root.join("started").exists());
}

#[test]
fn a_question_outlasts_the_stop_and_its_answer_wakes_the_agent() {
    let sandbox = set_up("claude");
    let conversation = attended(&sandbox);
    conversation.prompt("Add c");
    conversation.write("c", "c\n");
    conversation.mcp().call("ask", json!({"question": "Upper case?"})).unwrap();
    assert_eq!(conversation.stop("I asked."), None);
    assert_eq!(
        [&tickets(&sandbox)[0]["question"], &tickets(&sandbox)[0]["round"]],
        [&json!("Upper case?"), &json!(0)]
    );

    let waiter = start_waiter(&conversation);
    sandbox
        .console(&[], (100, 30))
        .wait("Upper case?")
        .keys("A")
        .wait("nswer")
        .keys("Lower.\r")
        .wait("Woke")
        .quit();
    let (code, text) = ending(waiter);
    assert!(code == 2 && text.contains("Upper case?") && text.contains("Lower."), "{text}");
    conversation.prompt(&text);
    assert!(conversation.stop("Left as it is.").unwrap().contains("\nc:1\n"));
}

#[test]
fn a_prompt_answers_an_open_question() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Add a file");
    conversation.mcp().call("ask", json!({"question": "Which name?"})).unwrap();
    conversation.stop("I asked.");
    conversation.deliver("Call it c.", "c", "c\n");
    let shown = show(&sandbox, "1");
    assert_eq!([&shown["ticket"]["question"], &shown["ticket"]["status"]], [&Value::Null, &json!("review")]);
    assert!(
        shown["events"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["type"] == "answer" && event["summary"] == "Call it c.")
    );
}

#[test]
fn an_answer_in_words_alone_is_on_the_timeline_and_can_be_delivered() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.deliver("Add c", "c", "c\n");
    conversation.event("SessionEnd", json!({}));
    sandbox.ovr(&["send-back", "1", "-m", "Why c?"]).ok();
    assert!(conversation.prompt("Go on.").contains("`deliver`"));
    assert_eq!(conversation.stop("It is short."), None);
    assert!(each(&show(&sandbox, "1")["events"], "summary").contains(&"It is short.".into()));
    assert_eq!(
        conversation.mcp().call("deliver", json!({"summary": "It is short."})).unwrap()["status"],
        "review"
    );
}
