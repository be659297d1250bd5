//! The whole loop with each real agent program, offline, against a scripted model. It shows what reaches a
//! model, not whether a real one obeys. It needs Linux on x64, user namespaces, tmux, node and python3:
//!
//! ```text
//! OVR_TEST_AGENTS=DIR/node_modules OVR_TEST_MODEL=scripted_model.py \
//!     cargo test --test ovr real_programs -- --ignored --test-threads 1
//! ```

mod isolation;
mod programs;
mod rig;

use serde_json::json;

use self::isolation::isolated;
use self::programs::{CLAUDE, CODEX, GEMINI, OPENCODE};
use self::rig::Rig;
use super::{each, show};
use crate::support::{Outcome, binary};

#[test]
#[ignore = "needs the real agent programs"]
fn claude_code() {
    isolated(|| {
        let mut rig = Rig::new(&CLAUDE);
        whole_loop(&mut rig, CLAUDE.console);
        // The waiter shows nothing, and a send-back is not called an error.
        rig.wait_until("a waiter", || rig.has_waiter());
        rig.wait_for("ovr: from the reviewer");
        rig.wait_until("an idle console", || !rig.screen().contains("esc to interrupt"));
        assert!(
            !rig.request_for("Second round.")
                .contains("blocking error from command \\\"Stop\\\": [ovr] From")
        );
        exit_and_resume(&mut rig);
        headless(&mut rig, 0);
    });
}

#[test]
#[ignore = "needs the real agent programs"]
fn codex() {
    isolated(|| {
        let mut rig = Rig::new(&CODEX);
        whole_loop(&mut rig, CODEX.console);
        assert!(rig.request_for("Added.").contains("use the tools of ovr's MCP server"));
        exit_and_resume(&mut rig);
        headless(&mut rig, 0);
    });
}

#[test]
#[ignore = "needs the real agent programs"]
fn codex_with_its_daemon() {
    isolated(|| whole_loop(&mut Rig::new(&CODEX), "codex"));
}

#[test]
#[ignore = "needs the real agent programs"]
fn gemini_cli() {
    isolated(|| {
        let mut rig = Rig::new(&GEMINI);
        whole_loop(&mut rig, GEMINI.console);
        exit_and_resume(&mut rig);
        headless(&mut rig, 0);
    });
}

#[test]
#[ignore = "needs the real agent programs"]
fn opencode() {
    isolated(|| {
        let mut rig = Rig::new(&OPENCODE);
        whole_loop(&mut rig, OPENCODE.console);
        // Our prompts do not switch to the default agent, which may have more permissions.
        for step in ["First round.", "Second round."] {
            assert!(rig.request_for(step).contains("You are the careful agent."));
        }
        exit_and_resume(&mut rig);
        // `opencode run` exits before a stop can be refused.
        headless(&mut rig, 1);
    });
}

/// Prompt, edit, refused stop, `explain`, delivery, send-back from the console, `reply`, second round.
fn whole_loop(rig: &mut Rig, console: &str) {
    let program = rig.program;
    let trust = if program.questions.is_empty() { "trusted" } else { "not trusted" };
    assert!(rig.doctor().starts_with(&format!("hooks installed, on here, {trust}, never fired")));
    let shell = format!(
        "printenv {} | sed s/.*/is-SET/g | tr A-Z a-z; {} protocol gaps",
        program.shell_variable,
        binary().display()
    );
    let (edit, explain) = (rig.add_file("one.txt"), rig.explain("one.txt"));
    rig.script(json!([edit, program.shell(&shell), "Added.", explain, "First round."]));
    rig.open_and_trust(console);
    rig.submit("Add one.txt");

    assert!(rig.request_for(edit).contains("A person reviews the files that you change"));
    assert!(rig.request_for("Added.").contains("is-set"));
    assert!(rig.request_for(explain).contains("these changes have no rationale.\\none.txt:1"));
    let ticket = rig.wait_for_ticket("/status", "review");
    assert_eq!([&ticket["title"], &ticket["tally"]["gaps"]], [&json!("Add one.txt"), &json!(0)]);
    assert_eq!(ticket["conversation"]["program"], program.name);
    assert!(ticket["summary"].as_str().unwrap().ends_with("First round."), "{ticket}");
    assert!(rig.doctor().starts_with("hooks installed, on here, trusted, "));

    let mut review = rig.sandbox.console(&["review", "1"], (120, 40));
    review.wait("+ hello").keys("CWhy this word?\r").wait("1 comment");
    rig.wait_until("the comment", || show(&rig.sandbox, "1")["comments"][0]["id"].is_string());
    let comment = show(&rig.sandbox, "1")["comments"][0]["id"].clone();
    let reply = program.ovr_tool("reply", json!({"commentId": comment, "body": "It is short."}));
    rig.script(json!([reply, rig.add_file("two.txt"), rig.explain("two.txt"), "Second round."]));
    review.keys("s").wait("y send").keys("y").wait_gone("y send");
    if program.reached.is_none() {
        rig.wait_for_ticket("/message", "waiting");
        rig.submit("Go on");
    }

    let told = rig.request_for(reply);
    assert!(told.contains("Why this word?") && told.contains(comment.as_str().unwrap()));
    let ticket = rig.wait_for_ticket("/round", 2);
    assert_eq!([&ticket["status"], &ticket["tally"]["gaps"]], [&json!("review"), &json!(0)]);
    let shown = show(&rig.sandbox, "1");
    assert_eq!(shown["comments"][0]["replies"][0]["body"], "It is short.");
    assert_eq!(shown["deliveries"][1]["summary"], "Second round.");
    let timeline = each(&shown["events"], "summary");
    assert!(program.reached.is_none_or(|words| timeline.contains(&words.into())), "{timeline:?}");
}

/// Interrupted work is delivered at the exit, and the command that `ovr` offers brings a send-back.
fn exit_and_resume(rig: &mut Rig) {
    let program = rig.program;
    let slow = program.shell("tail -f /dev/null");
    rig.script(json!([rig.add_file("three.txt"), slow]));
    rig.submit("Add three.txt");
    rig.request_for(slow);
    rig.wait_for("tail -f");
    rig.press(program.interrupt);
    rig.quit();
    let ticket = rig.wait_for_ticket("/conversation/state", "closed");
    assert_eq!([&ticket["round"], &ticket["tally"]["gaps"]], [&json!(3), &json!(1)]);
    rig.wait_until("the waiter's end", || !rig.has_waiter());

    let explain = rig.explain("three.txt");
    rig.script(json!([explain, "Fourth round."]));
    let said = rig.sandbox.ovr(&["send-back", "1", "-m", "Explain the third file."]).ok().stdout;
    let (_, resume) = said.split_once("To resume it: ").unwrap_or_else(|| panic!("{said}"));
    rig.open(resume.trim());
    if !program.resumes_with_a_prompt {
        rig.wait_for("Second round.");
        rig.wait_for(program.ready);
        rig.submit("Go on");
    }
    let told = rig.request_for(explain);
    assert!(told.contains("Explain the third file.") && told.contains("Add one.txt"));
    assert_eq!(rig.wait_for_ticket("/round", 4)["tally"]["gaps"], 0);

    rig.wait_until("a waiter", || rig.has_waiter() == matches!(program.name, "claude" | "opencode"));
    rig.kill();
    rig.wait_until("the waiter's end", || !rig.has_waiter());
}

/// A run with no console delivers too, and exits.
fn headless(rig: &mut Rig, gaps: u32) {
    rig.sandbox.ovr(&["approve", "1"]).ok();
    rig.script(json!([rig.add_file("four.txt"), "Added it.", rig.explain("four.txt"), "Explained it."]));
    Outcome::of(rig.command("timeout").arg("90").args(rig.program.headless.split(' ')).arg("Add four.txt"))
        .ok();
    let ticket = rig.wait_for_ticket("/title", "Add four.txt");
    assert_eq!([&ticket["status"], &ticket["tally"]["gaps"]], [&json!("review"), &json!(gaps)]);
    assert!(ticket["summary"].as_str().unwrap().ends_with(" it."), "{ticket}");
    assert!(!rig.doctor().contains("last failure"));
}
