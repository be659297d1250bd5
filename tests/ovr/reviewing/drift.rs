//! What a drifted line's rationale was written for.

use super::*;
use crate::support::rationale;

#[test]
fn a_drifted_line_shows_the_text_that_was_explained_with_the_changed_word_marked() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Retry");
    sandbox.write("b/g", "g\nretry({\n  attempts: 3,\n  jitter: true,\n});\nlog(\x1b);\nend\n");
    agent.record(&[rationale("Retry", "b/g", &[])]);
    sandbox.write("b/g", "gee\nretry({\n  attempts: 30,\n  jitter: true,\n});\nend\n");
    agent.deliver(&[]).ok();
    for (size, keys) in [((100, 40), ""), (WIDE, ""), (WIDE, "|")] {
        let mut pty = open(&sandbox, &["review", &agent.ticket], size);
        pty.keys(keys).wait_until("the view", |pty| {
            pty.text().lines().any(|row| row.contains("- g ") && row.contains("+ gee")) != keys.is_empty()
        });
        pty.wait("was     attempts: 3,").wait("was   log(^[);");
        let ((column, row), now) = (pty.find("attempts: 3,"), pty.find("attempts: 30,"));
        assert_eq!((column, row + 1), now, "{}", pty.text());
        assert_ne!(pty.cell("3,").bgcolor(), pty.cell("attempts: 3,").bgcolor());
        assert_ne!(pty.cell("30,").bgcolor(), pty.cell("attempts: 30,").bgcolor());
        assert!(!pty.text().contains("was   g"), "the removed line shows that:\n{}", pty.text());
    }
}

#[test]
fn what_was_taken_out_or_put_back_is_shown_and_hides_no_added_line() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Guard");
    sandbox.sh(r"sed -i 's/^5$/A\nguard()\nB\nC\nD\nE\nlast added/; s/^20$/twenty/' a/f");
    agent.record(&[rationale("Guard", "a/f", &[])]);
    sandbox.sh("sed -i '/guard/d; s/twenty/20/' a/f");
    agent.deliver(&[]).ok();
    let mut pty = open(&sandbox, &["review", &agent.ticket], WIDE);
    pty.wait("was   guard()").wait("+ last added").wait("was   twenty");
}
