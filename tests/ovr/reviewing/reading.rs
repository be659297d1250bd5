//! Moving, searching, folding and marking.

use super::*;
use crate::support::pty::{DOWN, ENTER, ESC};
use crate::support::{numbers, rationale};

#[test]
fn keys_go_by_line_hunk_file_and_card() {
    let sandbox = edited();
    sandbox.write(
        "../said.json",
        json!([rationale("First", "a/f", &[]), rationale("Second", "b/g", &[])]).to_string(),
    );
    let mut pty = open(&sandbox, &["diff", "--rationales", "../said.json"], COMMON);
    pty.on("a/f").keys(DOWN).on("1 unchanged line").keys("]h").on("- 5").keys("]h").on("- 35");
    pty.keys("[h").on("- 5").keys("]f").on("b/g").keys("[r").on("First").keys("]r").on("Second");
    pty.keys("]f").wait("No file after this one").keys("g").on("a/f").keys("Gk").on("gee");
}

#[test]
fn the_file_list_takes_the_focus_and_can_be_hidden() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.keys("\tj")
        .on("b/g")
        .keys(ENTER)
        .keys("k")
        .wait_until("a step up", |pty| !pty.text().contains("▌▾ b/g"));
    pty.keys("b").wait_gone("Files 2").quit();
    diff(&sandbox).wait_gone("Files 2").keys("b").wait("Files 2");
}

#[test]
fn search_crosses_files_opens_folds_and_goes_round() {
    let sandbox = edited();
    sandbox.write("Cargo.lock", "name = \"Five\"\n");
    let mut pty = diff(&sandbox);
    pty.keys("G").wait("generated, so folded").keys("g").on("a/f");
    assert!(!pty.text().contains("Five"));
    pty.keys("/five\r").on("+ five").keys("n").on("thirty-five").keys("n").on("\"Five\"");
    pty.keys("n").on("+ five").wait("from the top").keys("N").on("\"Five\"");
    pty.keys("/FIVE\r").wait("No match for \"FIVE\"");
}

#[test]
fn context_grows_up_to_the_whole_file_and_back() {
    let sandbox = edited();
    let mut pty = open(&sandbox, &["diff"], (100, 60));
    pty.wait("23 unchanged lines").keys("]h+").wait("13 unchanged lines").wait("18   18");
    pty.keys("=").wait_gone("unchanged").wait("25   25").on("unexplained");
    pty.keys("-")
        .wait("23 unchanged lines")
        .go("8")
        .keys("j")
        .on("23 unchanged")
        .keys(ENTER)
        .wait(" 3 unchanged lines");
}

#[test]
fn skipped_lines_name_the_definition_that_a_hunk_is_in() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", format!("def total():\n{}    return 1\n", "    step()\n".repeat(9)));
    sandbox.commit();
    sandbox.replace("a.py", "return 1", "return 2");
    diff(&sandbox).wait("7 unchanged lines ··· def total():");
}

#[test]
fn a_read_file_unfolds_when_it_changes() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.keys("r").wait_gone("thirty-five");
    sandbox.replace("a/f", "thirty-five", "35!");
    pty.wait("+ 35!");
}

#[test]
fn hiding_whitespace_leaves_coverage_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "if a:\n    b()\nc()\n");
    sandbox.commit();
    sandbox.write("a.py", "if a:\n    b()\n    c()\n");
    let mut pty = diff(&sandbox);
    pty.wait("- c()").keys("w").wait_gone("- c()").wait("whitespace hidden").row(&["!", "3       c()"]);
    assert!(pty.text().contains("1 gap"));
}

#[test]
fn changed_words_and_moved_code_stand_out() {
    let sandbox = Sandbox::new();
    let block = "function total(order) {\n  return order.price * order.quantity;\n}\n";
    sandbox.write("from.txt", format!("let attempts = first;\n{}{block}", numbers(9)));
    sandbox.commit();
    sandbox.write("from.txt", format!("let attempts = second;\n{}", numbers(9)));
    sandbox.write("b/g", format!("g\n{block}"));
    let mut pty = open(&sandbox, &["diff"], WIDE);
    pty.wait("3 lines moved to b/g:2").wait("3 lines moved from from.txt:11");
    let background = |text: &str| pty.cell(text).bgcolor();
    assert_ne!(background("second"), background("attempts = second"));
    assert_ne!(background("function total"), background("attempts = second"));
}

#[test]
fn changes_without_lines_are_shown() {
    let sandbox = Sandbox::new();
    sandbox.sh("chmod +x a/f; mv b/g b/h; ln -s a link; printf '\\0\\1' >blob; : >empty");
    let mut pty = open(&sandbox, &["diff"], WIDE);
    for phrase in ["mode 100644 → 100755", "renamed from b/g", "link to a", "binary", "empty file", "5 gaps"]
    {
        pty.wait(phrase);
    }
}

#[test]
fn read_marks_outlast_a_restart_and_a_shift_but_not_a_change() {
    let sandbox = edited();
    let mut pty = diff(&sandbox);
    pty.keys("r").wait("1 of 2 read").on("b/g").wait_gone("thirty-five").quit();

    sandbox.write("a/f", format!("zero\n{}", sandbox.read("a/f")));
    let mut pty = diff(&sandbox);
    pty.keys("g").row(&["▪", "+ five"]).wait("0 of 2 read").keys("]um").wait("1 of 2 read");
    sandbox.replace("a/f", "thirty-five", "35!");
    pty.wait("0 of 2 read").keys("g]u").on("- 35").wait("+ 35!").keys("mr").wait("Every file is read");
}

#[test]
fn reopening_restores_the_position() {
    let sandbox = Sandbox::new();
    let agent = uploads(&sandbox);
    review(&sandbox, &agent).go("'us'").quit();
    review(&sandbox, &agent).on("'us'");
}

#[test]
fn a_glance_leaves_nothing_behind() {
    let sandbox = edited();
    diff(&sandbox).quit();
    assert!(!sandbox.data.exists() || sandbox.data.read_dir().unwrap().next().is_none());
}

#[test]
fn the_editor_opens_at_the_line_and_its_edit_shows() {
    let sandbox = edited();
    sandbox.sh("printf '#!/bin/sh\\necho \"opened $1\" >>\"$2\"\\n' >../vi; chmod +x ../vi");
    let editor = sandbox.root.join("vi");
    let mut pty = sandbox.console_with(&["diff"], WIDE, &[("EDITOR", editor.to_str().unwrap())]);
    pty.wait("2 gaps").go("thirty-five").keys("e").wait("+ opened +35").on("thirty-five");
}

#[test]
fn the_mouse_selects_scrolls_and_jumps() {
    let sandbox = edited();
    sandbox.write("c", numbers(99));
    let mut pty = diff(&sandbox);
    pty.wait("3 gaps").click("+ five").on("+ five");
    let (column, row) = pty.find("+ five");
    pty.keys(&format!("\x1b[<32;{column};{}M", row + 3)).keys("c").wait("Comment on lines 5-7").keys(ESC);
    pty.keys(&format!("\x1b[<65;{column};{row}M").repeat(4)).wait_gone("+ five");
    pty.click("! c").on("▾ c");
}

#[test]
fn a_bad_range_ends_with_its_cause() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.console(&["diff", "nowhere"], COMMON);
    assert_eq!(pty.exit(), 2);
    assert!(pty.text().contains("nowhere"), "{}", pty.text());
}

#[test]
fn an_empty_diff_fills_as_files_change() {
    let sandbox = Sandbox::new();
    let mut pty = diff(&sandbox);
    pty.wait("No file has changed").wait("no gaps");
    sandbox.write("b/g", "gee\n");
    pty.wait("+ gee").wait("1 gap");
}

#[test]
fn a_search_counts_its_matches_in_folded_files_too_and_takes_a_regular_expression() {
    let sandbox = edited();
    sandbox.write("c", "put(five)\nputfive\n");
    let mut pty = diff(&sandbox);
    pty.keys("Gzg/five\r").wait("1 of 4 for \"five\"").keys("nn").wait("3 of 4").on("put(five)");
    pty.keys("nn").wait("1 of 4 for \"five\". Went on from the top.");
    pty.keys("/put(five)\r").wait("1 of 1").on("put(five)");
    pty.keys("/^(gee|t.*-five)$\r").wait("1 of 2 for the regular expression").on("thirty-five");
    pty.keys("/gee(\r").wait("it is no regular expression: unclosed group");
}
