//! Checks by key: the tab, the header and the approval dialog.

use serde_json::json;

use super::{STUBBORN, assert_ends, check, delivered, set_checks, stored};
use crate::support::pty::Pty;
use crate::support::{Sandbox, rationale};

fn open(sandbox: &Sandbox) -> Pty {
    let mut pty = sandbox.console(&["review", "1:1"], (160, 48));
    pty.wait("no gaps");
    pty
}

#[test]
fn checks_run_in_the_background_and_the_header_and_dialog_follow() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    let tests =
        "seq 100; printf '1%%\\r5%s' 0%; until test -e ../go; do sleep 0.05; done; printf '\\r'; cat ../go";
    set_checks(&sandbox, &[("tests", tests), ("lint", "true")]);
    let mut pty = open(&sandbox);
    pty.wait("agent says 8 passed").keys("a").wait("Checks were not run. Close this and press !").keys("n!");
    pty.wait("│ 50%").wait("checks running").wait("lint   not run");
    pty.keys("1a").wait("Checks are still running.");
    sandbox.sh("echo '7 passed, 1 skipped in 0.1s' >../next; mv ../next ../go");
    pty.wait("Checks passed here: tests, lint (7 passed, 1 skipped).").keys("n");
    pty.wait("checked here: 7 passed, 1 skipped").wait_gone("Checks passed");
    let green = pty.cell("no gaps").fgcolor();
    assert!(pty.cell("checked here").fgcolor() != green && pty.cell("agent says").fgcolor() != green);

    sandbox.write("../go", "8 passed in 0.1s\n");
    assert_eq!(pty.keys("!").wait("checked here: 8 passed").cell("checked here").fgcolor(), green);
    set_checks(&sandbox, &[("lint", "echo bad $((6 * 7)); false"), ("tests", "seq 100")]);
    pty.keys("!")
        .wait("checked here: lint failed")
        .wait("│ bad 42")
        .keys("1a")
        .wait("Checks failed here: lint.");
    set_checks(&sandbox, &[("tests", "touch report.xml")]);
    pty.keys("n!").wait("check does not count").wait("1 file changed while it ran: report.xml");
}

#[test]
fn without_a_check_the_tab_shows_how_to_set_one() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    let mut pty = open(&sandbox);
    pty.keys("a").wait("Checks were not run: none is set.").keys("n!").wait("[[checks]]");
    set_checks(&sandbox, &[("tests", "true")]);
    pty.keys("!").wait("checked here: passed");
}

#[test]
fn a_key_stops_them_and_the_earlier_result_stands() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    check(&sandbox, "false");
    set_checks(&sandbox, &[("tests", STUBBORN)]);
    let mut pty = open(&sandbox);
    pty.keys("!").wait("│ has begun").keys("\x1b[27u").wait("Inbox").keys("\r").wait("checks running");
    pty.keys("X").wait("Check of 1:1: stopped.").wait("checked here: tests failed");
    assert_ends(&sandbox);
}

#[test]
fn they_end_with_the_console() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", STUBBORN)]);
    let endings: [fn(&mut Pty) -> &mut Pty; 3] = [|pty| pty.keys("q"), |pty| pty.keys("\x03"), Pty::hang_up];
    for end in endings {
        end(open(&sandbox).keys("!").wait("│ has begun")).exit();
        assert_ends(&sandbox);
    }
    assert_eq!(stored(&sandbox), json!([]));
}

#[test]
fn a_later_round_inherits_nothing() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", "true")]);
    let mut pty = open(&sandbox);
    pty.keys("!").wait("checked here: passed");
    sandbox.ovr(&["send-back", "1:1", "-m", "Say why."]).ok();
    sandbox.attach("1:1").deliver(&[rationale("Again", "b/g", &[])]).ok();
    pty.wait("review · round 2").wait("No checks were run on this delivery.");
    assert!(!pty.text().contains("checked here"), "{}", pty.text());
    assert!(sandbox.ovr(&["show", "1:1"]).stdout.contains("(not the tree under review)"));
}
