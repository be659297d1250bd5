//! Notebooks and very long lines: what is folded within a hunk.

use serde_json::json;

use super::{COMMON, Reading, diff, open};
use crate::support::report::spans;
use crate::support::{Sandbox, rationale};

fn notebook(source: &[&str], plot: char, kernel: &str) -> String {
    let output =
        json!({"data": {"image/png": plot.to_string().repeat(80_000)}, "output_type": "display_data"});
    let cell = json!({"cell_type": "code", "metadata": {}, "outputs": [output], "source": source});
    format!("{:#}\n", json!({"cells": [cell], "metadata": {"kernel": kernel}, "nbformat": 4}))
}

#[test]
fn a_notebook_shows_its_source_as_code_and_counts_its_outputs() {
    let sandbox = Sandbox::new();
    sandbox.write("n.ipynb", notebook(&["title = \"Old\"\n", "plot(title)"], 'A', "python3"));
    sandbox.commit();
    sandbox.write("n.ipynb", notebook(&["title = \"New\"\n", "plot(title)\n", "show()"], 'B', "other"));
    sandbox.write("../r.json", json!([rationale("Title", "n.ipynb", &["@@ -15,2 +15,3 @@"])]).to_string());
    let report = sandbox.ovr(&["coverage", "--json", "--rationales", "../r.json"]).json();
    assert_eq!(
        spans(&report, "n.ipynb"),
        ["-9,1 +9,1 unclaimed", "-15,2 +15,3 explained", "-21,1 +22,1 unclaimed"]
    );

    let mut pty = open(&sandbox, &["diff"], (100, 50));
    pty.wait("outputs: +1 -1")
        .row(&["15", "+ title = \"New\""])
        .wait("+ show()")
        .wait("\"kernel\": \"other\"");
    assert!(!pty.text().contains("BBBB"));
    pty.keys("/BBBB\r").on("outputs: +1 -1").keys("\r").wait("BBBB").wait("with changes").wait("+ show()");
    pty.keys("-").wait("outputs: +1 -1");
}

#[test]
fn a_very_long_line_is_folded_around_its_change_in_both_views() {
    let sandbox = Sandbox::new();
    let line = |word: &str| format!("start{} {word} {}end\n", "a,".repeat(20_000), "b,".repeat(20_000));
    sandbox.write("data", line("before"));
    sandbox.commit();
    sandbox.write("data", line("after"));
    let mut pty = diff(&sandbox);
    pty.wait("before").wait("after").wait("bytes of this line, unchanged");
    assert_ne!(pty.cell("after").bgcolor(), pty.cell("+ start").bgcolor());
    pty.keys("|").row(&["- start", "+ start"]).wait("before").wait("after");
    pty.keys("r").wait("1 of 1 read");
    assert!(!pty.text().contains("never on screen"));
}

#[test]
fn a_change_within_a_fold_was_never_on_screen() {
    let sandbox = Sandbox::new();
    sandbox.write("data", "a,".repeat(5000) + "\n");
    open(&sandbox, &["diff"], COMMON)
        .wait("with changes")
        .keys("r")
        .wait("1 changed line of data never on screen");
}
