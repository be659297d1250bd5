//! Comments, and the message that they make.

use super::*;
use crate::support::pty::{ENTER, ESC};

#[test]
fn comments_on_a_line_a_range_a_file_and_a_card_go_back_as_one_message() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = open(&sandbox, &["review", &agent.ticket], (100, 50));
    pty.go("await put").keys("cKeep this.\r").wait("Comment on removed line 2");
    pty.go("await retry").keys("vjjcToo many.\r").wait("Comment on lines 2-4");
    pty.keys("WSays who?\r").wait("Comment on \"Retry with backoff\"");
    pty.keys("CSplit it.\r").wait("4 comments");
    pty.keys("s").wait("src/upload.ts:2-4").wait(">     attempts: 3,");
    pty.keys(ENTER).keys("Nearly there.\r").wait("y send").keys("y").wait_gone("y send");

    let again = sandbox.attach(&agent.ticket).attached.to_string();
    for words in ["Nearly there.", "Keep this.", "Too many.", "Says who?", "Split it.", "src/upload.ts:2-4"] {
        assert!(again.contains(words), "{words}: {again}");
    }
}

#[test]
fn a_selection_outlasts_a_change_in_the_background() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.go("five").keys("vj").wait("comment on these lines");
    sandbox.write("late", "x\n");
    pty.wait("3 gaps").keys("jc").wait("Comment on lines 5-7");
}

#[test]
fn a_comment_is_saved_as_it_is_typed() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.go("five").keys("cHalf a thou").wait("Half a thou").hang_up().exit();
    diff(&sandbox).wait("Comment on line 5").wait("Half a thou");
}

#[test]
fn a_comment_can_be_edited_resolved_and_deleted() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.go("gee").keys("cOne").keys(ESC).keys("g]c").on("Comment on line 1");
    pty.keys(ENTER)
        .paste(", two\rthree")
        .keys(ENTER)
        .wait_gone("keep and close")
        .wait("│ One, two")
        .wait("│ three");
    pty.keys("x").wait("resolved").wait_gone("1 comment").keys("x").wait("1 comment");
    pty.keys("dd").wait_gone("One, two").quit();
    diff(&sandbox).keys("]c").wait("There are no comments");
}

#[test]
fn a_comment_that_is_written_afresh_stays_with_its_code() {
    let sandbox = edited();
    diff(&sandbox).go("gee").keys("cNo\r").wait("1 comment").quit();
    sandbox.write("b/g", "first\ngee\n");
    let mut pty = diff(&sandbox);
    pty.wait("Comment on line 2").keys("g]c\r\x7f\x7fYes\rs").wait("1. b/g:2").wait("> gee").wait("   Yes");
    pty.keys("n\r\x7f\x7f\x7f\r").wait_gone("1 comment");
}

#[test]
fn without_a_ticket_the_message_is_copied_or_printed() {
    let sandbox = edited();
    let mut pty = open(&sandbox, &["diff", "--print-comments"], COMMON);
    pty.keys("y").wait("Nothing to copy");
    pty.go("gee").keys("cWhy?\ry").wait("Copied 1 comment");
    // "Address these" in base 64.
    pty.wait_output("\x1b]52;c;QWRkcmVzcyB0aGVz");
    assert_eq!(pty.keys("q").exit(), 0);
    assert!(pty.text().contains("1. b/g:1\n   > gee\n\n   Why?"), "{}", pty.text());
}

#[test]
fn a_message_for_the_agent_is_kept_until_it_is_sent() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    review(&sandbox, &agent)
        .keys("s\ry")
        .wait("there is nothing to send")
        .keys("\rAdd tests.")
        .wait("Add tests.")
        .quit();
    review(&sandbox, &agent)
        .keys("s")
        .wait("Add tests.")
        .keys("\r")
        .wait("y send")
        .keys("y")
        .wait_gone("y send");
    assert_eq!(show(&sandbox, &agent)["objectives"][1]["objective"], "Add tests.");
}

#[test]
fn keys_that_outrun_the_stored_message_add_to_it() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    review(&sandbox, &agent).keys("sStart again").wait("Start again").quit();
    review(&sandbox, &agent).keys("s, with tests").wait("Start again, with tests");
}
