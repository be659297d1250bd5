//! How it looks, at each size.

use super::*;
use crate::support::pty::{ESC, SIZES};

#[test]
fn the_review_and_its_dialogs_at_each_size() {
    for size in SIZES {
        let sandbox = Sandbox::new();
        let agent = uploads(&sandbox);
        let mut pty = open(&sandbox, &["review", &agent.ticket], size);
        // The cards' lower edges change once their files are parsed.
        let is_parsed =
            |row: &str| row.contains("╰ names") || !row.contains("─ hunk ╯") && !row.contains("file ╯");
        pty.wait_until("the outlines", |pty| pty.text().lines().all(is_parsed)).snapshot("review");
        pty.keys("a").wait("open gaps").snapshot("review_approval");
        pty.keys("n").go("attempts: 3").keys("cWhy three?\r").wait("1 comment");
        pty.keys("s").wait(">     attempts").snapshot("review_send_back");
        pty.keys("n|").row(&["await put(f);", "await retry("]).snapshot("review_split");
    }
}

#[test]
fn cards_stand_beside_their_hunks_where_that_leaves_80_columns_of_code() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = open(&sandbox, &["review", &agent.ticket], (142, 30));
    assert!(pty.find("Retry with backoff").1 < pty.find("export async").1);
    pty.resize((143, 30)).row(&["export async", "Retry with backoff"]);
}

#[test]
fn the_file_name_and_the_card_title_stay_pinned() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Count on");
    sandbox.write("long.txt", crate::support::numbers(200));
    agent.deliver(&[crate::support::rationale("Count far", "long.txt", &[])]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.keys("  ").wait_gone("Why of").row(&["▾ long.txt", "explained"]).row(&["Count far", "whole file"]);
}

#[test]
fn a_card_says_how_it_was_placed() {
    let sandbox = edited();
    sandbox.write("new/one", "1\n");
    let said = [
        ("Lines", "a/f", &["@@ -5 +5 @@"][..]),
        ("Lost", "a/f", &["@@ -20 +20 @@"]),
        ("File", "b/g", &[]),
        ("Folder", "new/", &[]),
    ];
    let said = said.map(|(label, path, hunks)| crate::support::rationale(label, path, hunks));
    sandbox.write("../said.json", json!(said).to_string());
    let mut pty = open(&sandbox, &["diff", "--rationales", "../said.json"], (100, 70));
    for tag in ["─ hunk ╯", "─ not placed ╯", "─ whole file ╯", "─ whole folder ╯", "explains no line"]
    {
        pty.wait(tag);
    }
}

#[test]
fn a_claim_on_every_one_of_several_hunks_is_shown_as_one_on_the_whole_file() {
    let sandbox = Sandbox::new();
    sandbox.replace("a/f", "\n5\n", "\nfive\n");
    sandbox.replace("a/f", "\n30\n", "\nthirty\n");
    let both = ["@@ -5 +5 @@", "@@ -30 +30 @@"];
    for (headers, badge) in
        [(&both[..], "─ whole file ╯"), (&["@@ -1,40 +1,40 @@"], "─ whole file ╯"), (&both[..1], "─ hunk ╯")]
    {
        sandbox.write("../said.json", crate::support::rationale("Words", "a/f", headers).to_string());
        open(&sandbox, &["diff", "--rationales", "../said.json"], (100, 70)).wait(badge);
        let report = sandbox.ovr(&["coverage", "--rationales", "../said.json", "--json"]).json();
        assert_eq!(report["rationales"][0]["placed"], "hunk");
    }
}

#[test]
fn no_key_and_no_size_breaks_it() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    let mut pty = review(&sandbox, &agent);
    let keys = "j k J K G g { } ]g [g ]r [r ]c ]u [u n N r m z + - = | w b o x R v dd \t \r \x04 \x15 /e\r cx\r Cx\r Wx\r E\r";
    let keys: Vec<&str> = keys.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(7);
    for (round, size) in
        [(0, 0), (1, 1), (9, 3), (30, 6), (69, 12), (120, 5), (200, 50), (121, 20)].into_iter().enumerate()
    {
        pty.resize(size);
        for _ in 0..40 {
            pty.keys(keys[random.usize(..keys.len())]);
        }
        let frames = pty.output.len();
        pty.keys("a\x0c").wait_until("a frame", |pty| size.0 == 0 || pty.output.len() > frames);
        pty.keys(ESC)
            .resize(COMMON)
            .keys(&format!("/absent{round}\r"))
            .wait(&format!("No match for \"absent{round}"));
    }
    pty.quit();
}
