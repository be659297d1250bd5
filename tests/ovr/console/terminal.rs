use rustix::process::{Pid, Signal, kill_process};

use super::{SIZE, create, delivered, shown};
use crate::support::Sandbox;
use crate::support::pty::{ESC, Pty};

/// Prints whether `stty -a` says what it did when the script began.
const CHECK: &str = r#"before=$(stty -a); check() { [ "$before" = "$(stty -a)" ] && echo "$1: as before"; }"#;

#[track_caller]
fn assert_given_back(pty: &Pty) {
    let screen = pty.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn the_terminal_is_restored_after_quitting_and_after_sigterm() {
    let sandbox = Sandbox::new();
    let script = format!(
        r#"{CHECK}; $OVR; check "quit $?"; read; sh -c 'echo $$ >pid; exec $OVR'; check "signal $?""#
    );
    let mut pty = sandbox.script(&script, SIZE);
    assert_given_back(pty.wait("No tickets yet.").keys("q").wait("quit 0: as before"));
    pty.keys("\r").wait("No tickets yet.");
    kill_process(Pid::from_raw(sandbox.read("pid").trim().parse().unwrap()).unwrap(), Signal::TERM).unwrap();
    assert_given_back(pty.wait("signal 2: as before"));
}

#[test]
fn ctrl_z_stops_it_on_a_restored_terminal_and_fg_repaints() {
    let sandbox = Sandbox::new();
    let mut pty =
        sandbox.script(&format!("set -m; {CHECK}; $OVR; check stopped; read; fg; check ended"), SIZE);
    assert_given_back(pty.wait("No tickets yet.").keys("\x1a").wait("stopped: as before"));
    pty.keys("\r").wait("No tickets yet.").keys("q").wait("ended: as before");
}

#[test]
fn the_editor_gets_the_line_a_restored_terminal_and_every_key() {
    let sandbox = Sandbox::new();
    sandbox.replace("a/f", "1\n", "one\n");
    let editor = sandbox.root.join("editor");
    let body =
        r#"[ "$before" = "$(stty -a)" ] && echo "editing $1 ${2##*/}"; read -r line; echo "$line" >../typed"#;
    std::fs::write(&editor, body).unwrap();
    let mut pty = sandbox.script(r#"export before=$(stty -a); EDITOR="sh ../editor" $OVR diff"#, SIZE);
    assert_given_back(pty.wait("+ one").keys("e").wait("editing +1 f"));
    pty.keys("q?jjay\r").wait("+ one").quit();
    assert_eq!(sandbox.read("../typed"), "q?jjay\n");

    let mut pty = sandbox.console_with(&["diff"], SIZE, &[("EDITOR", "no-such-editor")]);
    pty.wait("+ one").keys("e").wait("the editor `no-such-editor` failed").quit();
}

#[test]
fn a_hang_up_ends_it_and_keeps_the_draft_comment_even_with_sighup_ignored() {
    for prelude in ["", "trap '' HUP;"] {
        let sandbox = Sandbox::new();
        delivered(&sandbox, "Retry uploads", "low", "one");
        let mut pty = sandbox.script(&format!("{prelude} exec $OVR review 1:1"), SIZE);
        pty.wait("content of one").keys("chalf a thought").wait("half a thought");
        assert_eq!(pty.hang_up().exit(), 2);
        assert_eq!(shown(&sandbox, "1:1")["comments"][0]["body"].as_str().unwrap().trim(), "half a thought");
    }
}

#[test]
fn a_paste_outside_a_text_box_does_nothing() {
    let sandbox = Sandbox::new();
    delivered(&sandbox, "Retry uploads", "low", "one");
    let mut pty = sandbox.console(&["review", "1:1"], SIZE);
    pty.wait("no gaps").paste("ay\n").keys("a").wait("y approve").paste("y\r").keys(ESC);
    pty.keys("2").wait("Finished Retry uploads.").quit();
    assert_eq!(shown(&sandbox, "1:1")["ticket"]["status"], "review");
}

#[test]
fn keys_typed_ahead_wait_for_their_screen_and_escape_may_arrive_with_the_next_key() {
    let sandbox = Sandbox::new();
    create(&sandbox, "Plan the migration", "low");
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("Inbox").keys("\r3").wait("No shared context.");
    pty.keys("\x1bn").wait("New ticket in shop");
}

#[test]
fn a_slow_write_shows_progress_blocks_no_key_and_outlives_sigterm() {
    let sandbox = Sandbox::new();
    create(&sandbox, "Plan the migration", "low");
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("Plan the migration");
    let other_writer = rusqlite::Connection::open(sandbox.data.join("ovr.sqlite")).unwrap();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    pty.keys("P1").wait(" Saving").keys("?").wait("Create a ticket");
    pty.signal(Signal::TERM).wait_until("the restored screen", |pty| !pty.screen().alternate_screen());
    drop(other_writer);
    assert_eq!(pty.exit(), 2);
    assert_eq!(shown(&sandbox, "1:1")["ticket"]["priority"], "urgent");
}

#[test]
fn random_keys_leave_the_same_screen_as_a_full_repaint() {
    let sandbox = Sandbox::new();
    let file = |name: usize, edited: bool| -> String {
        let line = |n: usize| {
            format!(
                "{name} {n} {}\n",
                if edited && n % 11 < 3 { "new 界 words " } else { "old " }.repeat(n % 13)
            )
        };
        (0..120).map(line).collect()
    };
    for edited in [false, true] {
        (0..4).for_each(|name| sandbox.write(format!("notes/{name}"), file(name, edited)));
        if !edited {
            sandbox.commit();
        }
    }
    let cells = |screen: &vt100::Screen| -> Vec<_> {
        let look = |cell: &vt100::Cell| {
            let text = cell.contents().trim().to_owned();
            let bg = (!cell.is_wide_continuation()).then(|| cell.bgcolor());
            ((!text.is_empty()).then(|| (cell.fgcolor(), cell.bold())), text, bg)
        };
        (0..SIZE.1 * SIZE.0).map(|at| look(screen.cell(at / SIZE.0, at % SIZE.0).unwrap())).collect()
    };
    let keys = ["j", "j", "jjjjjjj", "k", "kkkkkkk", " ", "\x04", "\x15", "g", "G", "]h", "[f", "b", "|"];
    let mut random = fastrand::Rng::with_seed(11);
    let mut pty = sandbox.console(&["diff"], SIZE);
    pty.wait("4 gaps").wait("new 界 words");
    let mut scrolled = 0;
    for _ in 0..6 {
        let start = pty.output.len();
        // Each switch of the mouse changes the status line, so every key gets a frame of its own.
        for said in ["Mouse off", "Mouse on"].repeat(8) {
            pty.keys(&format!("{}\x1bm", keys[random.usize(..keys.len())])).wait(said);
        }
        scrolled += memchr::memmem::find_iter(&pty.output[start..], b"\x1b[r").count();
        let (start, patched) = (pty.output.len(), pty.screen().clone());
        let repaint = |pty: &Pty| memchr::memmem::find(&pty.output[start..], b"\x1b[m\x1b[2J");
        pty.signal(Signal::WINCH)
            .wait_until("a repaint", |pty| repaint(pty).is_some() && pty.output.ends_with(b"2026l"));
        assert!(cells(pty.screen()) == cells(&patched), "{}\n\n{}", patched.contents(), pty.text());
    }
    assert!(scrolled > 0);
}

#[test]
fn without_a_terminal_it_says_what_to_use() {
    Sandbox::new().ovr(&[]).fails(2, "the console needs a terminal").fails(2, "ovr tickets");
}

#[test]
fn a_dumb_terminal_is_named_as_the_cause() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.console_with(&[], SIZE, &[("TERM", "dumb")]);
    assert_eq!(pty.exit(), 2);
    assert!(pty.text().contains("TERM is `dumb`"), "{}", pty.text());
}
