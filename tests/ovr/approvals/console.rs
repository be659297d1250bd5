use super::{NOTHING, approve, deliver, repository, unapproved};
use crate::support::pty::Pty;

fn wait_for_row(console: &mut Pty, title: &str, state: &str) {
    let is_it = |row: &str| row.contains(title) && row.contains(&format!(" {state} "));
    console.wait_until(&format!("{title} {state}"), |it| it.text().lines().any(is_it));
}

#[test]
fn the_key_shows_the_reason_and_comments_behind_a_line_that_is_being_undone() {
    let sandbox = repository();
    deliver(&sandbox, "Guard", r"sed -i 's/^5$/guard\nhelper/' a/f");
    let mut console = sandbox.console(&["review", "1:1"], (100, 30));
    console.wait("helper").click("guard").keys("c").keys("Keep this one.\r").wait("1 comment").quit();
    sandbox.ovr(&["approve", "1:1"]).ok();
    sandbox.commit();
    deliver(&sandbox, "Tidy", "sed -i /guard/d a/f");
    let mut console = sandbox.console(&["review", "1:2"], (100, 30));
    console.wait("helper").click("guard").keys("B").wait("Why of Guard.").wait("Keep this one.");
    console.keys("q").wait_gone("Why of Guard.").click("helper").keys("B").wait("Why of Guard.");
    assert!(!console.text().contains("Keep this one."));
    console.keys("q").wait_gone("Why of Guard.").keys("jB").wait("No approved ticket knows this line");
    console.keys("q").wait_gone("No approved ticket").quit();
}

#[test]
fn the_inbox_follows_approved_work_until_it_is_merged_and_warns_of_the_same_lines() {
    let sandbox = repository();
    sandbox.git("checkout -qb one");
    approve(&sandbox, "Alpha", "sed -i 's/^5$/alpha/' a/f");
    let mut console = sandbox.console(&[], (140, 30));
    wait_for_row(&mut console, "Alpha", "uncommitted");
    sandbox.commit();
    wait_for_row(console.keys("\x0c"), "Alpha", "committed");

    // Work on top of it is no conflict, and neither is work elsewhere in the file.
    let stacked = deliver(&sandbox, "Stacked", "sed -i s/alpha/stacked/ a/f");
    assert_eq!(sandbox.ovr(&["approve", &stacked]).ok().stderr, "");
    sandbox.sh("git commit -qam2; git checkout -qb two base");
    let apart = deliver(&sandbox, "Apart", "sed -i 's/^30$/apart/' a/f");
    assert_eq!(sandbox.ovr(&["approve", &apart]).ok().stderr, "");
    sandbox.sh("git commit -qam3; git checkout -qb three base");
    let rival = deliver(&sandbox, "Rival", "sed -i 's/^5$/rival/' a/f");
    wait_for_row(&mut console, "Rival", "overlaps 1:1");
    wait_for_row(&mut console, "Alpha", "committed, overlaps 1:4");
    let warning = "It changes the same lines as unmerged 1:1 at a/f:5.";
    sandbox.console(&["review", &rival], (100, 30)).wait(warning).quit();
    assert_eq!(sandbox.ovr(&["approve", &rival]).ok().stderr, format!("warning: {warning}\n"));

    sandbox.sh("git commit -qam4; git checkout -q main; git merge -q --squash one; git commit -qm5; git branch -qD one");
    console.keys("\x0c");
    for (title, state) in
        [("Alpha", "merged"), ("Stacked", "merged"), ("Apart", "committed"), ("Rival", "committed")]
    {
        wait_for_row(&mut console, title, state);
    }
    console.quit();
}

#[test]
fn an_approved_ticket_opens_as_it_was_approved_until_that_is_undone() {
    let sandbox = repository();
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.sh("echo later >>b/g");
    sandbox.ovr(&["coverage", "--ticket-id", "1:1", "--strict"]).ok();
    let mut console = sandbox.console(&["review", "1:1"], (120, 30));
    console.wait("no gaps").wait("uncommitted");
    sandbox.git("commit -qm1 a/f");
    console.keys("\x0c").wait("merged");
    assert!(!console.text().contains("a approve"));
    assert_eq!(unapproved(&sandbox, "HEAD^!"), NOTHING);
    console.keys("a").wait("This delivery is approved.").keys("U").wait("1 gap").quit();
    assert_ne!(unapproved(&sandbox, "HEAD^!"), NOTHING);
    assert_eq!(super::credited(&sandbox, "a/f:5"), "");
}

#[test]
fn work_is_merged_although_its_commit_renames_the_file() {
    let sandbox = repository();
    approve(&sandbox, "Alpha", "sed -i 's/^5$/alpha/' a/f");
    sandbox.sh("git mv a/f moved; git commit -qam work");
    approve(&sandbox, "Dropped", "seq 90 99 >draft");
    sandbox.sh("rm draft");
    approve(&sandbox, "Beta", "seq 70 79 >new");
    sandbox.sh("mv new newer");
    sandbox.commit();
    let mut console = sandbox.console(&[], (140, 30));
    wait_for_row(&mut console, "Beta", "merged");
    wait_for_row(&mut console, "Dropped", "uncommitted");
    wait_for_row(&mut console, "Alpha", "merged");
    console.quit();
}
