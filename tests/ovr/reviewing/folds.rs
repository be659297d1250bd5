//! What starts folded, and lines that are marked as read without having been on screen.

use super::*;
use crate::support::{numbers, rationale};

pub(super) const GENERATED: &str = concat!("// @", "generated\n");

#[test]
fn only_the_base_or_a_lock_files_name_folds_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".gitattributes",
        "\u{feff}*.snap linguist-generated\r\nvendor/ours.txt -linguist-generated\r\n",
    );
    sandbox.write("api/.gitattributes", "/client.txt linguist-generated=true\n");
    let folded = ["api/client.txt", "deep/a.snap", "dist/app.txt", "header.txt", "go.sum"];
    let edited = ["client.txt", "gains-header.txt", "vendor/ours.txt", "named-now.txt", "loses-header.txt"];
    for path in folded.iter().chain(&edited) {
        sandbox.write(path, if ["header.txt", "loses-header.txt"].contains(path) { GENERATED } else { "" });
    }
    sandbox.write("moved.txt", numbers(9));
    sandbox.commit();
    sandbox.write("gains-header.txt", GENERATED);
    sandbox.write("loses-header.txt", "");
    sandbox.write("new-header.txt", GENERATED);
    sandbox.sh("echo 'named-now.txt linguist-generated' >>.gitattributes; mv moved.txt vendor/");
    let added =
        ["new-header.txt", "generated/new.txt", "new.min.js", "new.snap", "new.lock", "vendor/moved.txt"];
    // Each edit differs, since repeats of one would fold too.
    for (number, path) in folded.iter().chain(&edited).chain(&added).enumerate() {
        sandbox.sh(&format!("mkdir -p generated; echo {number} >>{path}"));
    }
    let mut pty = open(&sandbox, &["diff"], (100, 150));
    for path in folded {
        pty.wait(&format!("▸ {path}"));
    }
    for path in edited.iter().chain(&added) {
        pty.wait(&format!("▾ {path}"));
    }
}

#[test]
fn a_header_from_an_earlier_round_folds_nothing() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Add a table");
    sandbox.write("dist/table.txt", "one\n");
    agent.deliver(&[rationale("Table", "dist/table.txt", &[])]).ok();
    sandbox.ovr(&["send-back", &agent.ticket, "-m", "Longer."]).ok();
    let agent = sandbox.attach(&agent.ticket);
    sandbox.write("dist/table.txt", "one\ntwo\n");
    agent.deliver(&[rationale("Longer", "dist/table.txt", &[])]).ok();
    review(&sandbox, &agent).wait("since round 1").wait("▾ dist/table.txt").wait("+ two");
}

#[test]
fn lines_that_were_never_on_screen_are_told_of_until_they_have_been() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Count");
    sandbox.write("long.txt", numbers(40));
    agent.deliver(&[rationale("Count", "long.txt", &[])]).ok();
    let mut pty = review(&sandbox, &agent);
    let hidden = 40 - pty.wait("+ 1").text().lines().filter(|row| row.contains(" + ")).count();
    pty.keys("r")
        .wait(&format!("{hidden} changed lines of long.txt never on screen"))
        .wait("1 of 1 read")
        .quit();

    let mut pty = review(&sandbox, &agent);
    pty.wait("1 of 1 read").keys("a").wait("1 file marked read with lines never on screen");
    assert!(!pty.text().contains("every file is read"), "{}", pty.text());
    pty.keys("nz").wait("+ 1").keys(" ").wait("+ 40").keys("a").wait("every file is read");
}

#[test]
fn reading_a_round_does_not_vouch_for_earlier_lines_that_were_never_read() {
    for was_read in [false, true] {
        let sandbox = Sandbox::new();
        let agent = sandbox.start("Count");
        sandbox.write("list.txt", numbers(9));
        agent.deliver(&[rationale("Count", "list.txt", &[])]).ok();
        if was_read {
            review(&sandbox, &agent).wait("+ 9").keys("r").wait("Every file is read").quit();
        }
        sandbox.ovr(&["send-back", &agent.ticket, "-m", "One more."]).ok();
        let agent = sandbox.attach(&agent.ticket);
        sandbox.write("list.txt", numbers(10));
        agent.deliver(&[rationale("Count on", "list.txt", &[])]).ok();
        let mut pty = review(&sandbox, &agent);
        pty.wait("since round 1").wait("+ 10").keys("r");
        if !was_read {
            pty.wait("an earlier round's lines of list.txt").keys("a").wait("1 file marked read with lines");
            pty.keys("nRz").wait("+ 9");
        }
        pty.keys("a").wait("every file is read");
    }
}
