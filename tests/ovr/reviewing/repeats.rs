//! An edit that is made many times is read once, and a deleted file folds to its outline.

use super::*;
use crate::support::rationale;

fn file(name: &str, version: &str) -> String {
    format!("name = {name}\nversion = {version}\nend of {name}\n")
}

/// Forty files get the same edit. `meddle` runs before the rationales, and `drift` after them.
fn bumped(sandbox: &Sandbox, meddle: impl Fn(), drift: impl Fn()) -> Pty {
    let paths = Vec::from_iter((10..50).map(|n| format!("p{n}.txt")));
    paths.iter().for_each(|path| sandbox.write(path, file(path, "1.0")));
    sandbox.commit();
    let agent = sandbox.start("Bump");
    paths.iter().for_each(|path| sandbox.write(path, file(path, "1.1")));
    meddle();
    agent.record(&Vec::from_iter(paths.iter().map(|path| rationale("Bump", path, &[]))));
    drift();
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    open(sandbox, &["review", &agent.ticket], (100, 60))
}

#[test]
fn one_edit_in_forty_files_takes_under_a_page_and_is_read_once() {
    let sandbox = Sandbox::new();
    let mut pty = bumped(&sandbox, || (), || ());
    pty.resize(COMMON).wait("the same edit in 39 more places: p11.txt:2, p12.txt:2").wait("end of p10.txt");
    assert_eq!(pty.text().matches("+ version").count(), 1);
    pty.keys("]f").wait("No file after this one").keys("r").wait("40 of 40 read").wait("Every file is read.");
}

#[test]
fn repeats_open_from_their_list_from_the_sidebar_and_for_a_search() {
    let sandbox = Sandbox::new();
    let mut pty = bumped(&sandbox, || (), || ());
    pty.wait("39 more places").keys("\tj").on("p11.txt").wait("the same edit as p10.txt:2, at line 2");
    pty.keys("\r").wait("end of p11.txt").wait("38 more places");
    pty.go("end of p30")
        .wait("37 more places")
        .keys("g]hjj")
        .on("37 more places")
        .keys("\r")
        .wait("end of p12.txt");
}

#[test]
fn a_hunk_that_differs_or_has_a_gap_or_a_flag_stays_open() {
    let sandbox = Sandbox::new();
    let meddle = || {
        sandbox.replace("p20.txt", "1.1", "1.l");
        sandbox.replace("p21.txt", "1.1", "1.1 ");
        sandbox.replace("p30.txt", "1.1", "2.0");
        for path in ["p40.txt", "p41.txt", "p42.txt"] {
            sandbox.replace(path, "1.1", "1.1\u{202e}");
        }
    };
    let mut pty = bumped(&sandbox, meddle, || sandbox.replace("p30.txt", "2.0", "1.1"));
    pty.wait("the same edit in 33 more places").wait("+ version = 1.l").wait("~ drifted ·");
    for name in [20, 21, 30, 40, 41, 42] {
        pty.go(&format!("end of p{name}"));
    }
    pty.keys("g").wait("33 more places").keys("]fr").wait("34 of 40 read");
}

#[test]
fn repeats_in_one_file_share_a_line_and_its_other_hunks_stay() {
    let sandbox = Sandbox::new();
    let text = |calls: [&str; 5]| calls.map(|call| format!("{call}\n{}", "same\n".repeat(9))).concat();
    sandbox.write("calls.txt", text(["old"; 5]));
    sandbox.commit();
    let agent = sandbox.start("Rename");
    sandbox.write("calls.txt", text(["new", "new", "new", "other", "new"]));
    agent.deliver(&[rationale("Rename", "calls.txt", &[])]).ok();
    let mut pty = open(&sandbox, &["review", &agent.ticket], (100, 60));
    pty.wait("the same edit as line 1, at line 11, line 21").wait("+ other").wait("as line 1, at line 41");
    pty.keys("=").wait_gone("the same edit").wait("21 + new");
    pty.keys("-").wait("the same edit in 3 more places");
}

#[test]
fn a_deleted_file_folds_to_its_outline_unless_it_has_a_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("old.rs", "fn first() {\n    one();\n}\n\nfn second() {}\n");
    sandbox.write("quiet.rs", "fn unsaid() {}\n");
    sandbox.commit();
    let agent = sandbox.start("Tidy");
    sandbox.sh("rm old.rs quiet.rs");
    agent.record(&[rationale("Tidy", "old.rs", &[])]);
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.wait("- first, second").wait("Why of Tidy").wait("5 deleted lines, folded").wait("- fn unsaid");
    assert!(!pty.text().contains("one()"), "{}", pty.text());
    pty.on("old.rs").keys("\r").wait("one()");
}
