//! `ovr demo`.

use crate::support::Sandbox;
use crate::support::pty::ENTER;

#[test]
fn the_demo_shows_every_kind_of_gap_and_leaves_nothing_behind() {
    let sandbox = Sandbox::plain();
    let mut console = sandbox.console(&["demo"], (160, 60));
    console.wait("Keep sessions across restarts").wait("Retry failed uploads").keys("j").keys(ENTER);
    for shown in [
        "Retry with backoff",
        "unexplained",
        "drifted",
        "unclaimed",
        "orphan",
        "session.ts",
        "keys.local",
        "Look here",
    ] {
        console.wait(shown);
    }
    console.quit();
    assert!(!sandbox.data.exists());
    assert_eq!(sandbox.sh("find ../home ../tmp . -mindepth 1"), "");
}
