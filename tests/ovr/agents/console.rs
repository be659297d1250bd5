//! The reviewer's side of a conversation: what the console shows of it, hands to it, and offers to resume.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::send_back::{add_comment, attended, ending, message_state, start_waiter};
use super::{Conversation, set_up, show, tickets};
use crate::support::pty::{ESC, Pty};
use crate::support::{Outcome, Sandbox, binary, rationale};

const IN_TMUX: (&str, &str) = ("TMUX", "/nowhere,1,0");

/// A console whose `PATH` has only git and these scripts, so that it cannot start a real agent.
fn console(sandbox: &Sandbox, args: &[&str], scripts: &[(&str, &str)], variables: &[(&str, &str)]) -> Pty {
    let bin = sandbox.root.join("bin");
    sandbox.sh(r#"mkdir -p ../bin && ln -sf "$(command -v git)" ../bin/git"#);
    for (name, script) in scripts {
        sandbox.write(bin.join(name), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(bin.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    sandbox.console_with(args, (160, 48), &[variables, &[("PATH", bin.to_str().unwrap())]].concat())
}

/// Sends the open ticket back, and types `then` without waiting.
fn send_back<'a>(console: &'a mut Pty, then: &str) -> &'a mut Pty {
    console.wait("no gaps").keys("s").wait("Your message").keys("Look again.\r").wait("y send");
    console.keys(&format!("y{then}"))
}

fn has_written(console: &Pty, bytes: &str) -> usize {
    memchr::memmem::find_iter(&console.output, bytes).count()
}

#[test]
fn s_and_y_wake_an_open_claude_code() {
    let sandbox = set_up("claude");
    let conversation = attended(&sandbox);
    conversation.deliver("Add c", "c", "c\n");
    let waiter = start_waiter(&conversation);
    let mut console = console(&sandbox, &["review", "1"], &[], &[]);
    send_back(&mut console, "").wait("Send-back on 1:1 · Woke claude-code.");
    assert!(ending(waiter).1.contains("Look again."));
    console.keys("U").wait("claude-code already has the send-back").quit();
}

#[test]
fn a_slow_codex_holds_up_no_other_write_and_is_waited_for_at_exit() {
    let sandbox = set_up("codex");
    Conversation::new(&sandbox, "codex", "s1").deliver("Add c", "c", "c\n");
    sandbox.sh("mkfifo ../gate");
    let mut console = console(&sandbox, &["review", "1"], &[("codex", "read line <../gate")], &[]);
    send_back(&mut console, "").wait("Reaching codex").wait("message waiting");
    assert!(!console.text().contains("Sent"));
    console.keys("P1").wait("now has urgent priority").keys("\x03").wait_output("\x1b[?1049l");
    sandbox.sh("echo >../gate");
    assert_eq!(console.exit(), 0);
    assert_eq!(message_state(&sandbox), "queued");
}

#[test]
fn an_undo_that_overtakes_the_queueing_says_that_codex_has_it() {
    let sandbox = set_up("codex");
    Conversation::new(&sandbox, "codex", "s1").deliver("Add c", "c", "c\n");
    sandbox.sh("mkfifo ../started ../gate");
    let codex = ("codex", "echo >../started; read line <../gate");
    let mut console = console(&sandbox, &["review", "1"], &[codex], &[]);
    send_back(&mut console, "").wait("message waiting");
    sandbox.sh("cat ../started");
    console.keys("U").wait("Undid the verdict");
    sandbox.sh("echo >../gate");
    console.wait("Undone too late: it was already queued for codex.").quit();
}

#[test]
fn a_waiting_send_back_is_resumed_in_tmux_only_by_its_own_key() {
    let mut sandbox = Sandbox::new();
    let folder = sandbox.root.join("#(shop) $HOME;");
    std::fs::rename(std::mem::replace(&mut sandbox.repo, folder), &sandbox.repo).unwrap();
    sandbox.ovr(&["setup", "claude"]).ok();
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.deliver("Add c", "c", "c\n");
    conversation.event("SessionEnd", json!({}));
    let scripts = [("tmux", r#"printf '%s\n' "$@" >>../tmux"#), ("claude", "echo >../started")];
    let mut console = console(&sandbox, &["review", "1"], &scripts, &[IN_TMUX]);
    send_back(&mut console, "y\r")
        .wait("in a new tmux window?")
        .wait("--resume")
        .wait("Waiting: claude-code");
    assert!(!console.text().contains("open elsewhere") && !console.text().contains("Sent"));
    console.keys("y\ry").keys(ESC).wait_gone("tmux window").keys("P1").wait("urgent priority");
    assert!(!sandbox.root.join("tmux").exists());

    console.keys("T").wait("in a new tmux window?").keys("T").wait("Resumed claude-code on 1:1").quit();
    let folder = format!(r"{}/##(shop) $HOME\;", sandbox.root.display());
    let prompt = "[ovr] From the reviewer: go on with ticket 1:1.";
    let expected = ["new-window", "-c", &folder, "claude", "--resume", "s1", prompt];
    assert_eq!(Vec::from_iter(sandbox.read("../tmux").lines()), expected);
    assert!(!sandbox.root.join("started").exists());
}

#[test]
fn without_tmux_the_agent_gets_the_terminal_and_no_screen_says_sent() {
    let sandbox = set_up("gemini");
    Conversation::new(&sandbox, "gemini", "s1").deliver("Add c", "c", "c\n");
    add_comment(&sandbox);
    sandbox.ovr(&["send-back", "1"]).ok();
    let gemini = ("gemini", r#"echo "Hello from $*"; read line; echo "$line in $PWD" >../heard"#);
    let mut console = console(&sandbox, &["review", "1"], &[gemini], &[]);
    console.wait("Waiting: gemini gets it with its next prompt.").wait("Why this word?").wait(" waiting ");
    assert!(!console.text().contains("sent"), "{}", console.text());
    assert!(!console.keys("6").wait("Send-back waiting").text().contains("Sent"));
    console.keys("T").wait("in this terminal?").wait("It may still be open elsewhere.");
    console.keys("T").wait("Hello from --resume s1").keys("Go on\r").wait("Timeline").quit();
    assert_eq!(sandbox.read("../heard"), format!("Go on in {}\n", sandbox.repo.display()));
}

#[test]
fn the_offer_leaves_the_undo_open_and_a_failure_to_resume_is_named() {
    let sandbox = set_up("gemini");
    Conversation::new(&sandbox, "gemini", "s1").deliver("Add c", "c", "c\n");
    let mut console = console(&sandbox, &["review", "1"], &[], &[IN_TMUX]);
    send_back(&mut console, "").wait("Resume gemini").keys("U").wait("Undid the verdict").wait("no gaps");
    assert_eq!(message_state(&sandbox), Value::Null);
    console.keys("T").wait("Resume gemini").keys("T").wait("`gemini` is not on PATH").quit();

    let scripts = [("gemini", ""), ("tmux", "echo no server >&2; exit 1")];
    let mut console = self::console(&sandbox, &[], &scripts, &[IN_TMUX]);
    console.wait("Add c").keys("TT").wait("tmux opened no window: no server").quit();
}

#[test]
fn the_inbox_the_ticket_and_the_commands_know_the_conversation() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.deliver("Add c", "c", "c\n");
    let facts = format!("claude-code · m-1 · on main · in {}", sandbox.repo.display());
    let mut console = console(&sandbox, &[], &[], &[]);
    let screen = console.wait(&format!("waiting · {facts}")).text();
    let row = screen.lines().find(|line| line.contains("▌")).unwrap();
    assert!(
        Vec::from_iter(row.split_whitespace()).join(" ").contains("main claude-code m-1 waiting"),
        "{row}"
    );
    assert!(sandbox.ovr(&["tickets"]).ok().stdout.contains(&format!("Add c  [waiting · {facts}]")));

    conversation.event("UserPromptSubmit", json!({"prompt": "And d", "model": "m\x1b]0;x\x07"}));
    let note = "claude-code is working on a new prompt";
    console.wait(note).keys("\r").wait("no gaps").wait(note).keys("2").wait("working · claude-code · m");
    console.quit();
    assert_eq!(has_written(&console, "\x1b]0;x"), 0);
    let printed = sandbox.ovr(&["show", "1"]).ok().stdout + &sandbox.ovr(&["tickets"]).ok().stdout;
    assert!(printed.contains("Conversation\n  working · claude-code") && printed.contains(note), "{printed}");
    assert!(!printed.contains('\x1b'));
}

#[test]
fn only_what_arrives_after_the_start_is_notified() {
    let wrapped = "\x1bPtmux;\x1b\x1b]9;ovr: 1:2 is ready for review: Add ^Gd\x07\x1b\\";
    for (way, variables, signal) in [
        ("Bell", &[][..], "\x07"),
        ("terminal", &[], "\x1b]9;ovr: 1:2 is ready for review: Add ^Gd\x07"),
        ("terminal", &[IN_TMUX], wrapped),
    ] {
        let sandbox = set_up("claude");
        sandbox.write(sandbox.data.join("config.toml"), format!("notify = '{way}'"));
        Conversation::new(&sandbox, "claude", "s1").deliver("Add c", "c", "c\n");
        let mut console = console(&sandbox, &["review", "1"], &[], variables);
        console.wait("no gaps");
        let second = Conversation::new(&sandbox, "claude", "s2");
        second.deliver("Add \x07d", "d", "d\n");
        console.wait_output(signal);
        second.prompt("Add e");
        second.mcp().call("ask", json!({"question": "Upper case?"})).unwrap();
        console.wait_until("the question", |console| has_written(console, "\x07") >= 2).quit();
        assert_eq!(has_written(&console, "\x07"), 2);
        assert_eq!(has_written(&console, "1:2 has a question"), usize::from(way == "terminal"));
    }
}

#[test]
fn nothing_rings_by_default_and_an_unknown_way_is_named() {
    let sandbox = set_up("claude");
    let mut console = console(&sandbox, &[], &[], &[]);
    console.wait("No tickets yet");
    Conversation::new(&sandbox, "claude", "s1").deliver("Add c", "c", "c\n");
    console.wait("1 to review").quit();
    assert_eq!(has_written(&console, "\x07"), 0);
    sandbox.write(sandbox.data.join("config.toml"), "notify = 'loud'");
    let said = sandbox.ovr(&["tickets"]).stderr;
    assert!(said.contains("config.toml:1: unknown way to notify `loud`"), "{said}");
}

#[test]
fn a_verdict_from_an_agents_shell_is_recorded_and_shown() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Add c");
    sandbox.write("c", "c\n");
    agent.deliver(&[rationale("Add c", "c", &[])]).ok();
    sandbox.ovr(&["send-back", "1", "-m", "Look again."]).ok();
    sandbox.attach(&agent.ticket).deliver(&[rationale("Add c", "c", &[])]).ok();
    Outcome::of(sandbox.command(binary()).env("CODEX_THREAD_ID", "t1").args(["approve", "1"])).ok();
    let verdicts = &show(&sandbox, "1")["verdicts"];
    assert_eq!([&verdicts[0]["agent_shell"], &verdicts[1]["agent_shell"]], [&Value::Null, &json!("codex")]);
    let warning = "The approval came from inside codex's shell";
    let printed = sandbox.ovr(&["show", "1"]).ok().stdout;
    assert!(printed.contains(warning) && printed.matches("shell").count() == 1, "{printed}");
    let mut console = console(&sandbox, &["review", "1"], &[], &[]);
    console.wait("Timeline").keys("2").wait(warning).keys("6").wait("✓ Approved").wait(warning);
    console.keys("T").wait("1:1 has no conversation to resume.").quit();
}

#[test]
fn attaching_again_without_a_name_keeps_the_agent() {
    let sandbox = Sandbox::new();
    sandbox.ovr(&["protocol", "create", "--objective", "Add c"]).ok();
    sandbox.ovr(&["protocol", "attach", "--ticket-id", "1:1", "--agent", "codex"]).ok();
    sandbox.attach("1:1");
    assert_eq!(tickets(&sandbox)[0]["agent"], "codex");
}

#[test]
fn a_protocol_call_that_a_sandbox_stops_points_to_the_mcp_tools() {
    let sandbox = Sandbox::new();
    // No folder can be made inside a file, whoever runs the test.
    let mut create = sandbox.command(binary());
    create.env("OVR_HOME", sandbox.repo.join("b/g/data")).env("CODEX_THREAD_ID", "t1");
    Outcome::of(create.args(["protocol", "create", "--objective", "Add c"])).fails(1, "ovr's MCP server");

    let mut mistaken = sandbox.command(binary());
    mistaken.env("CODEX_THREAD_ID", "t1").args(["protocol", "attach", "--ticket-id", "1:9"]);
    assert!(!Outcome::of(&mut mistaken).fails(1, "not found").stderr.contains("MCP"));
}
