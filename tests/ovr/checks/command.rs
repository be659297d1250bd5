//! Where commands come from, how they run and stop, and what `ovr check` and `ovr show` say.

use rustix::process::Signal;
use serde_json::json;

use super::{STUBBORN, assert_ends, check, configure, delivered, set_checks, stored};
use crate::support::{Outcome, Sandbox, binary};

#[test]
fn every_check_runs_and_its_exit_code_decides() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", "echo '7 passed, 1 skipped in 0.1s'; exit 3"), ("lint", "cat b/g >&2")]);
    let failed = sandbox.ovr(&["check", "1:1"]);
    assert_eq!(failed.code, 1);
    let shown = sandbox.ovr(&["show", "1:1"]).stdout;
    for said in ["tests: failed · exit code 3 · 7 passed, 1 skipped", "lint: passed", "ound 1: failed"] {
        assert!(failed.stdout.contains(said) && shown.contains(said), "{said}: {failed:?} {shown}");
    }
    assert!(failed.stdout.contains("│ gee\n"), "{failed:?}");

    assert_eq!(check(&sandbox, "kill -9 $$").1["exit_code"], 137);
    assert_eq!(check(&sandbox, "no-such-program").0, 1);
    let (code, result) = check(&sandbox, "echo '1 failed in 0.1s'");
    assert_eq!((code, &result["state"]), (0, &json!("passed")));
    let runs = stored(&sandbox);
    assert_eq!((runs.as_array().unwrap().len(), &runs[0]["results"][0]), (1, &result));
    sandbox.ovr(&["approve", "1:1"]).ok();
    assert_eq!(sandbox.ovr(&["show", "1:1", "--json"]).json()["verdicts"][0]["tree"], runs[0]["tree"]);
}

#[test]
fn without_a_check_it_gives_an_example_and_reads_nothing_from_the_repository() {
    let sandbox = Sandbox::new();
    for path in ["config.toml", ".ovr/config.toml", ".config/ovr/config.toml"] {
        sandbox.write(path, "[[checks]]\nname = 'x'\nrun = 'true'\n");
    }
    delivered(&sandbox);
    let said = sandbox.ovr(&["check", "1:1"]).fails(2, "no check is set for").stderr;
    configure(&sandbox, &said.split("\n\n").nth(1).unwrap().replace("make test", "true"));
    sandbox.ovr(&["check", "1:1"]).ok();

    sandbox.sh("ln -sf \"$PWD/config.toml\" ../data/config.toml");
    sandbox.ovr(&["check", "1:1"]).fails(2, "lies in the folder under review");
}

#[test]
fn a_projects_own_check_replaces_a_general_one_also_in_its_other_worktrees() {
    let mut sandbox = Sandbox::new();
    sandbox.sh("ln -s \"$PWD\" ../home/link; git worktree add -q ../other");
    sandbox.repo = sandbox.root.join("other");
    delivered(&sandbox);
    configure(
        &sandbox,
        "checks = [{name = 'tests', run = 'false'}, {name = 'lint', run = 'true'},
            {name = 'tests', run = 'grep gee b/g', project = '~/link/'}, {name = 'far', run = 'false', project = '/'}]",
    );
    let run =
        Outcome::of(sandbox.command(binary()).current_dir(&sandbox.root).args(["check", "1:1", "--json"]));
    let results = run.ok().json()["results"].clone();
    let commands = Vec::from_iter(results.as_array().unwrap().iter().map(|result| &result["command"]));
    assert_eq!(commands, ["true", "grep gee b/g"]);
}

#[test]
fn what_keeps_it_from_running_is_named_and_is_no_failure() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    for (table, fault) in [
        ("name = 'a'\nrun = ' '", "config.toml:3: a check's `name` and `run` cannot be empty"),
        ("name = 'a'\nrun = 'b'\nproject = '.'", "config.toml:4: the project `.` must start with"),
        ("name = 'a'", "missing field `run`"),
        ("name = 'a'\nrun = 'true'", "still being worked on"),
    ] {
        configure(&sandbox, &format!("[[checks]]\n{table}\n"));
        sandbox.ovr(&["check", "1:1"]).fails(2, fault);
    }
    agent.deliver(&[]).ok();
    sandbox.sh("rm -rf .git");
    sandbox.ovr(&["check", "1:1"]).fails(2, "is gone");
}

#[test]
fn a_check_has_no_input_and_no_terminal() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", "! read line && ! test -t 1 && ! (true </dev/tty)")]);
    let mut pty = sandbox.console(&["check", "1:1"], (100, 30));
    assert_eq!(pty.keys("typed\r").exit(), 0, "{}", pty.text());
}

#[test]
fn however_the_command_ends_the_whole_group_ends_and_no_result_is_stored() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", STUBBORN), ("later", "touch ../later")]);
    for signal in [None, Some(Signal::HUP), Some(Signal::KILL)] {
        let mut pty = sandbox.console(&["check", "1:1"], (200, 30));
        pty.wait("│ has begun");
        let code = match signal {
            Some(signal) => pty.signal(signal).exit(),
            None => pty.keys("\x03").exit(),
        };
        assert!(code == 130 || signal == Some(Signal::KILL), "{code}");
        assert_ends(&sandbox);
    }
    assert!(stored(&sandbox) == json!([]) && !sandbox.root.join("later").exists());
}

#[test]
fn what_a_check_leaves_running_is_ended() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    assert_eq!(check(&sandbox, "sleep 100 & echo $! >../pid").0, 0);
    assert_ends(&sandbox);
}

#[test]
fn a_run_from_an_agents_shell_says_so() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    set_checks(&sandbox, &[("tests", "true")]);
    Outcome::of(sandbox.command(binary()).env("GEMINI_CLI", "1").args(["check", "1:1"])).ok();
    assert!(sandbox.ovr(&["show", "1:1"]).stdout.contains("started inside gemini's shell"));
    sandbox.console(&["review", "1:1"], (100, 30)).wait("checked in an agent's shell: passed");
}
