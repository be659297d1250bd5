use super::{SIZE, create, delivered, shown};
use crate::support::Sandbox;
use crate::support::pty::{ENTER, ESC, Pty, SIZES};

fn selected(pty: &Pty) -> String {
    pty.text().lines().find(|row| row.starts_with('▌')).unwrap_or_default().into()
}

fn wait_selected<'a>(pty: &'a mut Pty, title: &str) -> &'a mut Pty {
    pty.wait_until(title, |pty| selected(pty).contains(title))
}

#[test]
fn questions_come_first_then_deliveries_by_priority_and_age() {
    let sandbox = Sandbox::new();
    create(&sandbox, "Plan the migration", "urgent");
    delivered(&sandbox, "Older routine work", "medium", "one");
    delivered(&sandbox, "Newer routine work", "medium", "two");
    delivered(&sandbox, "Stop the outage", "urgent", "three");
    sandbox
        .attach(&create(&sandbox, "Pick a database", "low"))
        .call("ask", &["--question", "Postgres or SQLite?"])
        .ok();
    for size in SIZES {
        let mut pty = sandbox.console(&[], size);
        pty.wait("Postgres or SQLite?").wait("Branch").wait_gone("?  0/1").snapshot("inbox");
        let rows = ["1:5 ", "1:4 ", "1:2 ", "1:3 ", "1:1 "].map(|id| pty.find(id).1);
        assert!(rows.is_sorted(), "{}", pty.text());
        pty.keys("j").wait("Finished Stop the outage.");
        pty.keys("?").wait("Create a ticket").snapshot("help");
    }
}

#[test]
fn an_empty_inbox_says_what_to_do_and_a_ticket_can_be_created_and_changed() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("No tickets yet.").wait("Press n to create one");
    pty.keys("nAdd a cache\n").paste("with care\rand tests").keys(ESC).wait_gone("New ticket");
    pty.keys("n").wait("and tests").keys(ENTER);
    wait_selected(&mut pty, "Add a cache");
    pty.keys("Pk\r").wait("1:1 now has high priority.");
    pty.keys("S5").wait("Moved 1:1 to blocked.").wait("Blocked 1");
    assert_eq!(pty.keys("q").exit(), 0);
    let ticket = shown(&sandbox, "1:1");
    assert_eq!([&ticket["ticket"]["status"], &ticket["ticket"]["priority"]], ["blocked", "high"]);
    assert_eq!(ticket["objectives"][0]["objective"], "Add a cache\nwith care\nand tests");
}

#[test]
fn a_question_is_answered_and_the_answer_is_stored_even_on_quitting_at_once() {
    let sandbox = Sandbox::new();
    sandbox.start("Pick a database").call("ask", &["--question", "Postgres or SQLite?"]).ok();
    sandbox.console(&[], SIZE).wait("A answer").keys("ASQLite\r").quit();
    let ticket = shown(&sandbox, "1:1");
    assert!(ticket["ticket"]["question"].is_null());
    assert!(ticket["events"].as_array().unwrap().iter().any(|event| event["summary"] == "SQLite"));
}

#[test]
fn filters_narrow_the_list_and_escape_keeps_the_selection() {
    let sandbox = Sandbox::new();
    create(&sandbox, "Rotate the signing keys", "low");
    create(&sandbox, "Speed up search", "high");
    delivered(&sandbox, "Retry uploads", "low", "one");
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("Speed up search").keys("/sgnkey").wait("1 ticket in all").wait_gone("Retry uploads");
    pty.keys("zz")
        .wait("No tickets match.")
        .keys("\x15rotate")
        .wait("1 ticket in all")
        .keys(ESC)
        .wait("Retry uploads");
    wait_selected(&mut pty, "Rotate the signing keys");
    pty.keys("f").wait_gone("Speed up search").wait("Retry uploads");
    pty.click("draft").wait("Speed up search").wait_gone("Retry uploads");
    pty.click("Rotate").click("Rotate").wait("2 Summary").wait("Nothing is delivered yet.");
}

#[test]
fn it_refreshes_without_a_key_and_the_cursor_stays_on_its_ticket() {
    let sandbox = Sandbox::new();
    create(&sandbox, "First draft", "high");
    create(&sandbox, "Second draft", "low");
    let mut pty = sandbox.console(&[], SIZE);
    wait_selected(pty.wait("First draft").keys("j"), "Second draft");
    delivered(&sandbox, "Late arrival", "urgent", "one");
    assert!(selected(pty.wait("To review 1")).contains("Second draft"), "{}", pty.text());
}

#[test]
fn a_verdict_opens_the_next_ticket_and_can_be_undone() {
    let sandbox = Sandbox::new();
    delivered(&sandbox, "First in line", "high", "one");
    delivered(&sandbox, "Second in line", "low", "two");
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("To review 2")
        .keys(ENTER)
        .wait("content of one")
        .wait("no gaps")
        .keys("a")
        .wait("y approve")
        .keys("y");
    pty.wait("Approved 1:1. Press U to undo.").wait("content of two");
    assert_eq!(shown(&sandbox, "1:1")["ticket"]["status"], "complete");
    pty.keys("U").wait("Undid the verdict on 1:1.").wait("content of one");
    assert_eq!(shown(&sandbox, "1:1")["ticket"]["status"], "review");
    pty.keys("6").wait("undone").keys("q").wait("To review 2").keys(ENTER).wait("undone");
    pty.keys("U").wait("error: there is no verdict to undo").keys("2").wait("Finished First in line.").quit();
}

#[test]
fn an_unknown_ticket_fails_the_command() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.console(&["review", "1:9"], SIZE);
    assert_eq!(pty.exit(), 2);
    assert!(pty.text().contains("ticket `1:9` was not found"), "{}", pty.text());
}

#[test]
fn unsent_text_outlasts_the_console_and_sent_text_is_not_offered_again() {
    let sandbox = Sandbox::new();
    sandbox.start("Pick a database").call("ask", &["--question", "Postgres or SQLite?"]).ok();
    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("A answer").keys("nAdd a cac").wait("Add a cac").keys(ESC).wait_gone("New ticket");
    pty.keys("AWhichever is").wait("Whichever is").hang_up().exit();

    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("A answer").keys("A").wait("Whichever is").keys(" faster\r").wait("Answered 1:1.");
    pty.keys("n").wait("Add a cac").keys("he\r").wait("Created a draft").quit();
    let events = shown(&sandbox, "1:1")["events"].clone();
    assert!(events.as_array().unwrap().iter().any(|event| event["summary"] == "Whichever is faster"));

    let mut pty = sandbox.console(&[], SIZE);
    pty.wait("Add a cache").keys("nPrune it\r").wait("Created a draft").quit();
    assert_eq!(shown(&sandbox, "1:3")["objectives"][0]["objective"], "Prune it");
}
