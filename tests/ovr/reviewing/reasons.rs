//! Files under their reasons, in the stream and in the sidebar.

use super::*;
use crate::support::pty::ESC;
use crate::support::{numbers, rationale};

const TALL: (u16, u16) = (100, 90);

/// "Retry" has three files, one of which it shares with "Log". The first rationale is that of a binary file.
fn two_reasons(sandbox: &Sandbox) -> Agent<'_> {
    let agent = sandbox.start("Retry");
    sandbox.write("cache.gz", "\0");
    sandbox.write("docs/retry.md", "in docs\n");
    sandbox.write("tests/retry.txt", "in tests\n");
    sandbox.write("src/retry.txt", "in source\n");
    sandbox.write("log/retry.txt", "in log\n");
    edit(sandbox);
    let mut loud = rationale("Retry", "docs/retry.md", &[]);
    loud["why"] = "WHY of retry!".into();
    let said = [
        rationale("Cache", "cache.gz", &[]),
        rationale("Retry", "tests/retry.txt", &[]),
        loud,
        rationale("Retry", "src/retry.txt", &[]),
        rationale("Log", "a/f", &["@@ -5 +5 @@"]),
        rationale("Retry", "a/f", &["@@ -35 +35 @@"]),
        rationale("Log", "log/retry.txt", &[]),
    ];
    agent.record(&said);
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    agent
}

#[test]
fn a_reason_is_drawn_once_above_its_files_and_every_line_once() {
    let sandbox = Sandbox::new();
    let agent = two_reasons(&sandbox);
    let mut pty = open(&sandbox, &["review", &agent.ticket], TALL);
    let text = pty.row(&["━━ Retry", "3 files"]).wait("Also in a/f").wait("+ gee").text();
    let in_order = [
        "Why of Retry",
        "+ in source",
        "+ in tests",
        "+ in docs",
        "Why of Log",
        "+ five",
        "↑ Retry",
        "+ thirty-five",
        "+ in log",
        "Why of Cache",
        "━━ No rationale",
        "+ gee",
    ];
    assert!(in_order.iter().all(|words| text.matches(words).count() == 1), "{text}");
    assert!(in_order.map(|words| text.find(words)).is_sorted(), "{text}");
}

#[test]
fn one_key_marks_the_files_under_a_reason() {
    let sandbox = Sandbox::new();
    let agent = two_reasons(&sandbox);
    let mut pty = open(&sandbox, &["review", &agent.ticket], TALL);
    pty.wait("+ in docs").keys("M").wait("3 of 7 read").on("a/f").row(&["▾ Retry", " read"]);
    pty.keys("[r").on("━━ Log").keys("r").wait("5 of 7 read").on("cache.gz");
    pty.keys("g]rM").wait("2 of 7 read");
}

#[test]
fn the_sidebar_lists_by_reason_by_folder_or_flat_and_filters() {
    let sandbox = Sandbox::new();
    let agent = two_reasons(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.wait("Files 7 by reason").row(&["▾ Log", "2 files"]).row(&["retry.txt tests", " A"]).wait("↳ f");
    // A file that stands under another reason does not take the selection there.
    pty.keys("\tjjjj").on("━━ Log").keys("\t\t");
    pty.keys("t").wait("by folder").wait("│ tests/").keys("t").wait("Files 7 ─");
    pty.keys("fDOCS").wait_gone("retry.txt tests").keys("\r\r").on("docs/retry.md");
    pty.keys(ESC).wait("Files 7 ─").quit();
    review(&sandbox, &agent).wait("Files 7 ─");
}

#[test]
fn paging_keeps_the_reason_in_view_and_passes_no_line() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Count");
    let paths = [23, 70, 24, 25].map(|lines| {
        sandbox.write(format!("n{lines}.txt"), numbers(lines));
        format!("n{lines}.txt")
    });
    sandbox.write("last.txt", "the end\n");
    let paths = paths.iter().map(String::as_str).chain(["last.txt"]);
    agent.deliver(&Vec::from_iter(paths.map(|path| rationale("Count", path, &[])))).ok();
    for (size, pinned) in [(COMMON, "━━ Count"), (WIDE, "Why: Why of Count.")] {
        let mut pty = open(&sandbox, &["review", &agent.ticket], size);
        while !pty.text().contains("+ the end") {
            let before = pty.text();
            pty.keys(" ")
                .wait_until("the next page", |pty| pty.text() != before && pty.text().contains(pinned));
        }
        pty.keys("M").wait("Every file is read").keys("Mg");
        pty.wait("0 of 5 read").quit();
    }
}

#[test]
fn a_long_name_leaves_the_state_and_the_read_mark_in_view() {
    let sandbox = Sandbox::new();
    sandbox.write(format!("{}.txt", "long".repeat(40)), "one\n");
    let mut pty = diff(&sandbox);
    pty.row(&["▾ long", ".txt", "! unexplained"]).keys("r").row(&["! long", " A read │"]);
}

#[test]
fn a_gap_under_a_reason_is_pinned_in_its_place_and_stays_open_when_the_reason_is_read() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Count");
    sandbox.write("one.txt", "one\n");
    sandbox.write("two.txt", "two\n");
    agent.record(&["one.txt", "two.txt"].map(|path| rationale("Count", path, &[])));
    sandbox.write("two.txt", format!("two\n{}", numbers(80)));
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.keys("G").wait("+ 80").wait("changed after its rationale").wait_gone("━━ Count");
    pty.keys("M").wait("2 of 2 read").keys("g").wait("▸ one.txt").wait("▾ two.txt");
}

#[test]
fn a_card_beside_the_code_stays_whole_while_its_lines_scroll() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Count");
    sandbox.write("long.txt", numbers(200));
    agent.deliver(&[rationale("Count", "long.txt", &[])]).ok();
    let mut pty = open(&sandbox, &["review", &agent.ticket], WIDE);
    pty.keys("G").wait("+ 200").row(&["▾ long.txt", "╭ Count"]).wait("Impact of Count.").wait("whole file ╯");
}
