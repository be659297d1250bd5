//! The outline pane, what cards say of definitions, and the headings of hunks.

use super::*;

/// `queue.py` changes the method `push`, loses `peek` and gains `drain_all`. One rationale names only `push`.
fn queue() -> Sandbox {
    let sandbox = Sandbox::new();
    let steps = |name: &str| (1..=12).map(|n| format!("        {name}({n})\n")).collect::<String>();
    let (push, pop) = (steps("put"), steps("take"));
    let class = format!("class Queue:\n    def push(self):\n{push}\n    def pop(self):\n{pop}");
    sandbox.write("queue.py", format!("{class}\n    def peek(self):\n        look()\n\nsize = 1\n"));
    sandbox.write("queue.rb", format!("class Queue\n    def push(item)\n{push}    end\nend\n"));
    sandbox.commit();
    sandbox.replace("queue.py", "put(8)", "put(80)");
    sandbox.replace("queue.py", "    def peek(self):\n        look()\n\n", "");
    sandbox.replace("queue.py", "size = 1\n", "size = 1\n\ndef drain_all():\n    empty()\n");
    sandbox.replace("queue.rb", "put(8)", "put(80)");
    let said = json!({"label": "Bigger steps", "file_path": "queue.py", "summary": "`push` puts more.", "why": "Speed.", "impact": "None."});
    sandbox.write("../said.json", said.to_string());
    sandbox
}

const DIFF: &[&str] = &["diff", "--rationales", "../said.json"];

#[test]
fn the_pane_lists_a_files_definitions_and_goes_to_them() {
    let sandbox = queue();
    let mut pty = sandbox.console(DIFF, COMMON);
    // The keys are typed before the file is parsed.
    pty.keys("oj").on("def peek").row(&["Outline 3"]);
    pty.row(&["± push Queue", "fn"]).row(&["- peek Queue", "fn"]).row(&["+ drain_all", "fn"]);
    pty.keys("|j").on("def drain_all").keys("kk").on("put(8)");
    pty.click("+ drain_all").on("def drain_all");
    pty.keys("J").wait("This kind of file has").keys("o").wait_gone("Outline");
}

#[test]
fn a_card_counts_and_lists_the_definitions_that_it_never_names() {
    let sandbox = queue();
    let mut pty = open(&sandbox, DIFF, COMMON);
    pty.row(&["╰ names 1 of 3 · not peek, drain_all ─", "whole file ╯"]);
    pty.resize(WIDE).row(&["╰ names 1 of 3 ─", "whole file ╯"]).wait("not named: peek, drain_all");
}

#[test]
fn a_hunk_is_headed_by_its_indented_method_with_or_without_a_grammar() {
    let sandbox = queue();
    let mut pty = open(&sandbox, DIFF, WIDE);
    pty.wait("lines ··· def push(self):").wait("lines ··· def push(item)");
}

#[test]
fn a_file_that_does_not_parse_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.py", ")) ((\n]] [[\n)) ((\n]] [[\n?? $$\n");
    diff(&sandbox).keys("o").wait("This file does not").wait("parse.");
}
