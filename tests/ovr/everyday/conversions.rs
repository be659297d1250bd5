//! Files that git calls binary, and that have lines all the same.

use serde_json::json;

use super::coverage;
use crate::support::report::{files, spans};
use crate::support::{Sandbox, numbers, rationale};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(unit).collect()
}

fn two_edits() -> String {
    numbers(40).replace("\n5\n", "\nfünf\n").replace("\n35\n", "\nthirty-five\n")
}

#[test]
fn utf16_has_lines_that_a_header_can_name() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let sandbox = Sandbox::new();
        sandbox.write("run.ps1", utf16(&numbers(40), unit));
        let agent = sandbox.start("Work");
        sandbox.write("run.ps1", utf16(&two_edits(), unit));
        agent.deliver(&[rationale("Five", "run.ps1", &["@@ -5 +5 @@"])]).ok();
        assert_eq!(spans(&agent.coverage(), "run.ps1"), ["-5,1 +5,1 explained", "-35,1 +35,1 unclaimed"]);
        sandbox.console(&["review", &agent.ticket], (100, 30)).wait("fünf").wait("converted: UTF-16").quit();
    }
}

#[test]
fn a_change_of_encoding_is_a_change() {
    let sandbox = Sandbox::new();
    sandbox.write("a/f", utf16(&numbers(40), u16::to_le_bytes));
    assert_eq!(files(&coverage(&sandbox, &[])), ["a/f modified unexplained"]);
    sandbox.write("a/f", utf16(&two_edits(), u16::to_le_bytes));
    sandbox.write(
        "../r.json",
        json!([rationale("Words", "a/f", &["@@ -5 +5 @@", "@@ -35 +35 @@"])]).to_string(),
    );
    let said =
        sandbox.ovr(&["coverage", "--strict", "--rationales", "../r.json"]).fails(1, "1 gap left").stdout;
    assert!(said.contains("text file of 111 bytes → UTF-16LE file of"), "{said}");

    sandbox.commit();
    let agent = sandbox.start("Work");
    sandbox.write("new", "one\n");
    agent.record(&[rationale("New", "new", &[])]);
    sandbox.write("new", utf16("one\n", u16::to_le_bytes));
    sandbox.write("a/f", utf16(&two_edits(), u16::to_be_bytes));
    assert_eq!(files(&agent.coverage()), ["a/f modified unexplained", "new added drifted"]);
}

#[test]
fn what_only_starts_like_utf16_stays_binary() {
    let sandbox = Sandbox::new();
    sandbox.write("half a pair", b"\xFF\xFEa\0\0\xD8");
    sandbox.write("utf-32", b"\xFF\xFE\0\0a\0\0\0");
    let report = coverage(&sandbox, &[]);
    assert_eq!(files(&report), ["half a pair added unexplained", "utf-32 added unexplained"]);
    assert_eq!([spans(&report, "half a pair").len(), spans(&report, "utf-32").len()], [0, 0]);
}

/// `secret` is stored compressed, as git-crypt stores it encrypted.
fn encrypted(attributes: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git config filter.c.clean 'gzip -nc'; git config filter.c.smudge 'gzip -dc'");
    sandbox.sh("git config diff.c.textconv cat; git config diff.c.cachetextconv true");
    sandbox.write(".gitattributes", format!("secret {attributes}\n"));
    sandbox.write("secret", numbers(40));
    sandbox.commit();
    sandbox
}

#[test]
fn a_textconv_gives_the_lines_that_git_diff_shows() {
    let sandbox = encrypted("filter=c diff=c");
    let agent = sandbox.start("Work");
    sandbox.write("secret", two_edits());
    let stored = || sandbox.sh("find .git -type f | sort");
    let before = stored();
    agent.deliver(&[rationale("Five", "secret", &["@@ -5 +5 @@"])]).ok();
    assert_eq!(spans(&agent.coverage(), "secret"), ["-5,1 +5,1 explained", "-35,1 +35,1 unclaimed"]);
    let report = coverage(&sandbox, &[]);
    assert_eq!((spans(&report, "secret").len(), &report["files"][0]["converted"]), (2, &json!("textconv c")));
    assert_eq!(stored(), before);
}

#[test]
fn a_textconv_that_is_new_during_the_work_is_not_trusted() {
    for (attributes, change) in [
        ("filter=c diff=c", "git config diff.c.textconv 'head -9'"),
        ("filter=c", "echo 'secret diff=c' >.git/info/attributes"),
        ("filter=c", "echo 'secret diff=c' >>.gitattributes"),
    ] {
        let sandbox = encrypted(attributes);
        let agent = sandbox.start("Work");
        sandbox.sh(change);
        sandbox.write("secret", two_edits());
        let report = agent.coverage();
        assert!(spans(&report, "secret").is_empty(), "{change}");
        assert!(files(&report).contains(&"secret modified unexplained".into()), "{change}");
    }
}

#[test]
fn a_change_that_a_textconv_leaves_out_or_fails_on_still_counts() {
    for command in ["head -1", "false"] {
        let sandbox = encrypted("filter=c diff=c");
        sandbox.git(&format!("config diff.c.textconv '{command}'"));
        sandbox.write("secret", two_edits());
        assert_eq!(files(&coverage(&sandbox, &[])), ["secret modified unexplained"], "{command}");
    }
}
