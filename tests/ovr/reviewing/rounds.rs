//! A second delivery.

use super::*;
use crate::support::rationale;

#[test]
fn round_two_opens_on_what_changed_and_comments_follow_their_code() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell numbers");
    edit(&sandbox);
    sandbox.write("stray", "unsaid\n");
    agent.record(&[rationale("Spell", "a/f", &[]), rationale("Lengthen", "b/g", &[])]);
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let mut pty = open(&sandbox, &["review", &agent.ticket], (100, 60));
    pty.go("thirty-five").keys("cNo hyphen.\r").go("gee").keys("cWhy gee?\rgJrrr").wait("3 of 3 read");
    pty.keys("s").wait("y send").keys("y").wait_gone("y send").quit();

    let agent = sandbox.attach(&agent.ticket);
    let comment = show(&sandbox, &agent)["comments"][0]["id"].clone();
    sandbox.write("a/f", format!("zero\n{}", sandbox.read("a/f").replace("thirty-five", "thirty five")));
    agent.call("reply", &["--comment-id", comment.as_str().unwrap(), "--body", "Gone now."]).ok();
    agent.record(&[rationale("Unhyphenate", "a/f", &[])]);
    agent.call("deliver", &["--summary", "Again.", "--skip-file-change-check"]).ok();

    let mut pty = open(&sandbox, &["review", &agent.ticket], (100, 60));
    pty.wait("since round 1")
        .wait("+ thirty five")
        .wait("Comment on line 36")
        .wait("code changed")
        .wait("Gone now.");
    pty.wait("Why gee?").wait("untouched").row(&["! stray", "unexplained"]);
    assert!(!pty.text().contains("+ five"), "{}", pty.text());

    pty.keys("]c").on("line 36").keys("x").wait("resolved").keys("r").wait("1 of 1 read");
    pty.keys("R").wait_gone("since round 1").wait("3 of 3 read").keys("R").wait("since round 1");
    pty.keys("]g").on("unexplained").wait("+ unsaid");
    pty.keys("s").wait("1. b/g:1");
    assert!(!pty.text().contains("a/f:36"), "{}", pty.text());
}

#[test]
fn the_inbox_counts_files_that_were_read_in_an_earlier_round() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell numbers");
    edit(&sandbox);
    agent.deliver(&[rationale("Spell", "a/f", &[]), rationale("Lengthen", "b/g", &[])]).ok();
    review(&sandbox, &agent).keys("rr").wait("2 of 2 read").quit();
    sandbox.ovr(&["send-back", &agent.ticket, "-m", "Longer."]).ok();
    let agent = sandbox.attach(&agent.ticket);
    sandbox.write("b/g", "geese\n");
    agent.deliver(&[rationale("Again", "b/g", &[])]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.keys("R").wait("1 of 2 read").keys(crate::support::pty::ESC).row(&["Spell numbers", "1/2"]);
}
