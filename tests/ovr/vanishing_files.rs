//! A file that vanishes between git's listing it and the read is absent.

use crate::support::{Outcome, Sandbox, binary, rationale, report};

/// Plain, filtered and converted files, a link, and a folder; `b/g` is tracked.
const APPEAR: &str = r"mkdir -p tmp-folder/deep; echo x >tmp-folder/deep/x; echo x >tmp-plain; echo x >tmp-1.up
    echo x >tmp-2.up; printf 'x\r\n' >tmp.txt; ln -sf a tmp-link; echo x >tmp-swap; echo edited >b/g";
const VANISH: &str = "if [ -e tmp-plain ]; then rm -r tmp* b/g; mkdir tmp-swap; fi";

const LEFT: [&str; 3] = ["a/f modified unexplained", "b/g deleted unexplained", "z.up added unexplained"];

fn with_filters() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(
        r"git config filter.x.clean 'tr a-z A-Z'; printf '*.up filter=x\n*.txt text\n' >.git/info/attributes",
    );
    sandbox
}

/// Makes the files, and gives a `PATH` with which they vanish when the git `command` has ended.
fn vanish_after(sandbox: &Sandbox, command: &str) -> String {
    sandbox.sh(&format!("rm -rf tmp*; {APPEAR}"));
    sandbox.path_with_git(&format!(
        r#"if [ "$command" = {command} ]; then "$git" "$@" || exit; {VANISH}; exit; fi"#
    ))
}

/// Files are looked at after the first, converted after the second, and read after that.
const MOMENTS: [&str; 2] = ["status", "check-attr"];

#[test]
fn they_are_absent_from_coverage() {
    let sandbox = with_filters();
    let agent = sandbox.start("Work");
    sandbox.sh("echo x >>a/f; echo z >z.up");
    for moment in MOMENTS {
        for args in [&["coverage", "--json"][..], &["coverage", "--json", "--ticket-id", &agent.ticket]] {
            let path = vanish_after(&sandbox, moment);
            let found = Outcome::of(sandbox.command(binary()).args(args).env("PATH", path)).json();
            assert_eq!(report::files(&found), LEFT, "{moment}");
            assert_eq!(report::not_captured(&found), [""; 0], "{moment}");
        }
    }
}

#[test]
fn a_nested_repository_that_comes_and_goes_is_absent() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q tmp; echo x >>a/f");
    let script =
        r#"case $2 in */tmp) mv tmp ../away; "$git" "$@"; code=$?; mv ../away tmp; exit $code ;; esac"#;
    let path = sandbox.path_with_git(script);
    let found = Outcome::of(sandbox.command(binary()).args(["coverage", "--json"]).env("PATH", path)).json();
    assert_eq!(report::files(&found), ["a/f modified unexplained"]);
    assert_eq!(report::not_captured(&found), [""; 0]);
}

#[test]
fn a_rename_whose_new_name_vanishes_is_a_deletion() {
    let sandbox = Sandbox::new();
    sandbox.sh("mv a/f tmp");
    let path = sandbox.path_with_git(r#"if [ "$command" = check-attr ]; then "$git" "$@"; rm tmp; exit; fi"#);
    let found = Outcome::of(sandbox.command(binary()).args(["coverage", "--json"]).env("PATH", path)).json();
    assert_eq!(report::files(&found), ["a/f deleted unexplained"]);
}

#[test]
fn they_are_absent_from_checkpoints_and_from_what_changed_since() {
    let sandbox = with_filters();
    let ovr = |args: &[&str]| {
        // They come back for each try, so that trying again cannot help.
        let script = format!(
            r#"case $command in
                status) rm -rf tmp*; {APPEAR} ;;
                check-attr) "$git" "$@" || exit; {VANISH}; exit ;;
            esac"#
        );
        Outcome::of(sandbox.command(binary()).args(args).env("PATH", sandbox.path_with_git(&script)))
            .ok()
            .json()
    };
    let created = ovr(&["protocol", "create", "--objective", "Work"]);
    let ticket = created["ticket"]["id"].as_str().unwrap();
    let attached = ovr(&["protocol", "attach", "--ticket-id", ticket]);
    let key = attached["session"]["sessionKey"].as_str().unwrap();
    sandbox.sh("echo x >>a/f");
    let said = serde_json::json!([rationale("Count on", "a/f", &[])]).to_string();
    for command in ["update", "deliver"] {
        let flags = ["--summary", "Done.", "--change-rationales-json", &said];
        ovr(&[&["protocol", command, "--ticket-id", ticket, "--session-key", key], &flags[..]].concat());
    }
    let found = ovr(&["coverage", "--json", "--strict", "--ticket-id", ticket]);
    assert_eq!(report::files(&found), ["a/f modified explained"]);
    assert_eq!(report::since_delivery(&found), [""; 0]);
}

#[test]
fn they_are_absent_from_the_console() {
    let sandbox = with_filters();
    sandbox.sh("echo x >>a/f; echo z >z.up");
    let path = vanish_after(&sandbox, "check-attr");
    let mut pty = sandbox.console_with(&["diff"], (160, 48), &[("PATH", &path)]);
    pty.wait("3 gaps").wait("z.up").wait_gone("tmp");
    assert!(!pty.text().contains("cannot"), "{}", pty.text());
    pty.quit();
}
