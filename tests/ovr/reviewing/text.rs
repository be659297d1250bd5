//! Awkward text.

use super::*;
use crate::support::{numbers, rationale};

fn foreground(pty: &Pty, text: &str) -> Option<vt100::Color> {
    pty.text().contains(text).then(|| pty.cell(text).fgcolor())
}

#[test]
fn wide_and_combining_text_keeps_borders_intact() {
    let sandbox = Sandbox::new();
    let (long, name) = ("界e\u{301}".repeat(60), "界e\u{301}".repeat(30));
    sandbox.write(&name, format!("{long}END\n"));
    sandbox.write("../said.json", json!([rationale(&long, &name, &[])]).to_string());
    let mut pty = open(&sandbox, &["diff", "--rationales", "../said.json"], (80, 60));
    for columns in [80, 81, 82, 119, 120, 121, 160] {
        let edges = |pty: &Pty| -> Vec<usize> {
            let card = pty.text();
            let card = card.lines().skip_while(|row| !row.contains("╭ 界"));
            let rows = card.take_while(|row| !row.contains("whole file"));
            rows.map(unicode_width::UnicodeWidthStr::width).collect()
        };
        let expected = usize::from(if columns < 160 { columns - 1 } else { columns });
        pty.resize((columns, 60)).wait_until(&format!("a straight edge at {expected}"), |pty| {
            edges(pty).len() > 8
                && edges(pty).iter().all(|&edge| edge == expected)
                && pty.text().contains('D')
        });
    }
}

#[test]
fn what_a_terminal_would_obey_or_hide_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("a/f", b"\tif x:\na\x1b[31mb\x08c\ncaf\xE9\nl\xE2\x80\xAEr\n");
    sandbox.commit();
    sandbox.write("a/f", "");
    sandbox.sh("echo x >\"$(printf 'caf\\351')\"; echo x >\"$(printf 'n\\033[2J')\"");
    sandbox.write("../said.json", json!([rationale("say\x1b[31m\u{200B}", "a/f", &[])]).to_string());
    let mut pty = open(&sandbox, &["diff", "--rationales", "../said.json"], WIDE);
    for shown in [
        "-     if x:",
        "a^[[31mb^Hc",
        "- caf\\xE9",
        "l<U+202E>r",
        "▾ caf\\xE9",
        "▾ n^[[2J",
        "╭ say^[[31m<U+200B>",
    ] {
        pty.wait(shown);
    }
}

#[test]
fn a_changed_line_end_is_marked() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "g\r\n");
    let mut pty = diff(&sandbox);
    pty.wait("+ g^M");
    sandbox.write("b/g", "g");
    pty.wait("\\ No newline at end of file");
    sandbox.write("b/g", "g\r\nh\r\n");
    sandbox.commit();
    sandbox.write("b/g", "g\r\ni\r\n");
    pty.wait("+ i").wait("CRLF");
    assert!(!pty.text().contains("^M"));
}

#[test]
fn a_minified_line_wraps_uncoloured_to_its_end() {
    let sandbox = Sandbox::new();
    sandbox.write("m.js", "var a=f(1);".repeat(20_000) + "END\nconst after = 1;\n");
    let mut pty = diff(&sandbox);
    pty.wait("+ var a=f(1);").keys("G").wait("END");
    pty.wait_until("colour", |pty| foreground(pty, "const after") != foreground(pty, "after ="));
    assert_eq!(foreground(&pty, "var a"), foreground(&pty, "a=f"));
}

#[test]
fn a_line_known_to_trouble_grammars_costs_no_other_file_its_colour() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "d:\n\t$(eval T := $(shell bash r.sh $(S)))\n");
    sandbox.write("z.py", "import os_name\n");
    let mut pty = diff(&sandbox);
    pty.wait("import os").wait_until("colour", |pty| foreground(pty, "import") != foreground(pty, "os_name"));
    pty.quit();
}

#[test]
fn code_after_a_docstring_is_coloured_as_code() {
    let sandbox = Sandbox::new();
    let source = "def f():\n    \"\"\"One.\n\n    two\n    three\n    prose\n    \"\"\"\n    return first\n";
    sandbox.write("a.py", source);
    sandbox.commit();
    sandbox.replace("a.py", "first", "second");
    diff(&sandbox).wait("return second").wait_until("the right colours", |pty| {
        let [prose, keyword, name] = ["prose", "return second", "second"].map(|text| foreground(pty, text));
        keyword != name && prose != name
    });
}

#[test]
fn the_end_of_a_file_of_70000_lines_is_its_last_line() {
    let sandbox = Sandbox::new();
    sandbox.write("big", numbers(70_000));
    diff(&sandbox).keys("Gk").on("70000 + 70000");
}

/// A stopped worker stands for any grammar that hangs, and a killed one for any that crashes.
#[test]
#[cfg(target_os = "linux")]
fn a_colouring_worker_that_hangs_or_dies_is_replaced() {
    use rustix::process::{Pid, Signal, kill_process};

    let worker_of = |parent: u32| {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.find_map(|process| {
            let read = |name: &str| std::fs::read_to_string(process.path().join(name)).unwrap_or_default();
            let ours = read("status").contains(&format!("\nPPid:\t{parent}\n"))
                && read("cmdline").contains("highlight");
            Pid::from_raw(process.file_name().to_str().filter(|_| ours)?.parse().ok()?)
        })
    };
    let sandbox = Sandbox::new();
    let mut pty = diff(&sandbox);
    for (signal, name) in [(None, "first"), (Some(Signal::STOP), "second"), (Some(Signal::KILL), "third")] {
        if let Some(signal) = signal {
            kill_process(worker_of(pty.pid()).unwrap(), signal).unwrap();
        }
        sandbox.write("z.py", format!("import {name}\n"));
        pty.wait(name).wait_until("colour", |pty| foreground(pty, "import") != foreground(pty, name));
    }
    pty.quit();
}

#[test]
fn lines_that_differ_only_in_their_blanks_do_not_look_alike() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "\tswapped()\n1\ntrailing()\n2\nno break\n3\n\tdeeper()\n");
    sandbox.commit();
    sandbox.write("a.py", "    swapped()\n1\ntrailing() \t\n2\nno\u{A0}break\n3\n\t\tdeeper()\n");
    let mut pty = diff(&sandbox);
    for shown in ["- →   swapped()", "+ ····swapped()", "+ trailing()·→", "+ no␣break", "+         deeper()"]
    {
        pty.wait(shown);
    }
}

#[test]
fn long_names_keep_their_ends_in_the_sidebar_and_their_state_in_the_header() {
    let sandbox = Sandbox::new();
    sandbox.write("src/some_rather_long_file_name_1.rs", "1\n");
    sandbox.write("src/some_rather_long_file_name_2.rs", "2\n");
    let mut pty = open(&sandbox, &["diff"], (80, 24));
    pty.wait("! some_rat…ame_1.rs A").wait("! some_rat…ame_2.rs A");
    pty.row(&["some_rather_long_file_name_2.rs", "! unexplained"]);
}
