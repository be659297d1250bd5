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
    sandbox.console(&[], COMMON).row(&["Spell numbers", "1/2"]);
    let mut pty = review(&sandbox, &agent);
    pty.keys("R").wait("1 of 2 read").keys(crate::support::pty::ESC).row(&["Spell numbers", "1/2"]);
}

/// Round 1 is sent back with a comment on the removed line `5`, and one on `gee`.
fn commented(sandbox: &Sandbox) -> Agent<'_> {
    let agent = sandbox.start("Spell numbers");
    edit(sandbox);
    agent.deliver(&[rationale("Spell", "a/f", &[]), rationale("Lengthen", "b/g", &[])]).ok();
    let mut pty = review(sandbox, &agent);
    pty.go("five").keys("kcKeep a digit.\r").wait("Comment on removed line 5");
    pty.go("gee").keys("cWhy gee?\r").wait("2 comments").quit();
    sandbox.ovr(&["send-back", &agent.ticket]).ok();
    sandbox.attach(&agent.ticket)
}

#[test]
fn a_reply_without_a_change_shows_in_the_inbox_and_at_every_approval() {
    let sandbox = Sandbox::new();
    let agent = commented(&sandbox);
    let comment = show(&sandbox, &agent)["comments"][1]["id"].clone();
    agent.call("reply", &["--comment-id", comment.as_str().unwrap(), "--body", "Fixed."]).ok();
    let mut reworded = rationale("Spell", "a/f", &[]);
    reworded["why"] = json!("Words read better.");
    agent.deliver(&[reworded, rationale("Why gee", "b/g", &[])]).ok();

    let mut pty = sandbox.console(&[], (100, 60));
    pty.row(&["Spell numbers", "no change"]).keys("\r").wait("1 new rationale, 1 changed.");
    pty.wait("Words read better.")
        .wait("Why was: Why of Spell.")
        .wait("new rationale · b/g")
        .wait("What of Why gee.");
    pty.keys("a").wait("2 unresolved comments").row(&["b/g:1", "code untouched"]);
    pty.wait("Approving leaves 2").quit();
    assert_eq!(
        show(&sandbox, &agent)["open_comments"][1],
        json!({"id": comment, "place": "b/g:1", "code": "code untouched"})
    );
    let shown = sandbox.ovr(&["show", &agent.ticket]).ok().stdout;
    assert!(shown.contains("no change since the last verdict · 2 open comments"), "{shown}");
    let approved = sandbox.ovr(&["approve", &agent.ticket]).ok().stderr;
    assert!(approved.contains("open comment: b/g:1, code untouched: Why gee?"), "{approved}");
}

#[test]
fn a_comment_follows_what_replaced_its_line_and_a_file_that_is_put_back_is_reverted() {
    let sandbox = Sandbox::new();
    let agent = commented(&sandbox);
    sandbox.sh("git checkout b/g");
    sandbox.replace("a/f", "\nfive\n", "\nfive (5)\n");
    agent.deliver(&[rationale("Both", "a/f", &[]), rationale("Put back", "b/g", &[])]).ok();
    assert_eq!(show(&sandbox, &agent)["ticket"]["no_change"], false);
    let mut pty = open(&sandbox, &["review", &agent.ticket], (100, 90));
    pty.wait("no gaps").row(&["▾", "b/g", "reverted"]).wait("b/g is as it was before the work");
    pty.wait("Comment on line 5").keys("a").row(&["a/f:5", "code changed"]).wait("1 reverted file");
}

#[test]
fn a_deleted_comment_comes_back_with_its_reply_and_its_code() {
    let sandbox = Sandbox::new();
    let agent = commented(&sandbox);
    let id = show(&sandbox, &agent)["comments"][1]["id"].clone();
    agent.call("reply", &["--comment-id", id.as_str().unwrap(), "--body", "Fixed."]).ok();
    agent.deliver(&[]).ok();
    let before = show(&sandbox, &agent);
    let mut pty = review(&sandbox, &agent);
    pty.wait("Nothing changed")
        .wait("2 comments")
        .go("│ Why gee")
        .keys("dd")
        .wait("Press u to undo")
        .wait_gone("│ Why gee");
    pty.keys("u").wait("is back").wait("│ Why gee?").keys("u").wait("No comment was deleted").quit();
    let after = show(&sandbox, &agent);
    assert_eq!(
        (&after["comments"], &after["open_comments"]),
        (&before["comments"], &before["open_comments"])
    );
}

#[test]
fn escape_from_a_checkpoints_diff_goes_back_one_step() {
    use crate::support::pty::ESC;
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.go("verify").keys("5").wait("diff with the one before").keys("\r").wait("between two checkpoints");
    pty.keys(ESC)
        .wait("diff with the one before")
        .keys("1")
        .on("verify")
        .wait_gone("between two checkpoints");
}
