use std::process::Stdio;

use serde_json::json;

use super::*;
use crate::support::binary;

const STRIPPING_FILTER: &str =
    "git config filter.strip.clean 'sed /^local/d'; echo '*.conf filter=strip' >.gitattributes";

/// Runs `before`, attaches, runs `work`, reverts and undoes. Returns the response, and what `check` printed
/// between the revert and the undo.
#[track_caller]
fn there_and_back(sandbox: &Sandbox, before: &str, work: &str, check: &str) -> (Value, String) {
    sandbox.sh(before);
    let agent = sandbox.start("Work");
    sandbox.sh(work);
    let worked = disk(&sandbox.repo);
    let response = revert(sandbox, &agent, &[]).ok().json();
    let checked = sandbox.sh(check);
    undo(sandbox, &response["restore"]["safetyRef"]).ok();
    assert_eq!(disk(&sandbox.repo), worked, "{work}");
    (response, checked)
}

#[test]
fn what_no_tree_holds_comes_back() {
    let commit = "git add -A; git commit -qm2";
    let filtered = format!("{STRIPPING_FILTER}; printf 'x\\nlocal\\n' >c.conf; {commit}");
    let ignoring = format!("echo a >.gitignore; {commit}");
    let with_secret = format!("echo .env >.gitignore; {commit}; echo secret >.env");
    let automatic = format!("echo '* text=auto' >.gitattributes; {commit}; printf 'mine\\r\\n' >b/g");
    let scripted = "echo cat >clean.sh; echo '* filter=s' >.git/info/attributes; \
                    git config filter.s.clean 'sh ./clean.sh'; git config filter.s.smudge cat; git config filter.s.required true";
    for (before, work, check, expected) in [
        ("", "rm -r a; truncate -s 11M a", "wc -l <a/f", "40\n"),
        (&*ignoring, "rm -r a; echo ignored >a", "wc -l <a/f", "40\n"),
        ("echo '*.o' >.gitignore", "rm b/g; mkdir -p b/g/empty; echo o >b/g/x.o", "cat b/g", "g\n"),
        ("", "truncate -s 11M new", "ls", "a\nb\n"),
        (&*with_secret, ": >.gitignore", "cat .env .gitignore", "secret\n.env\n"),
        (&*automatic, "printf 'agent\\r\\n' >b/g", "cat b/g", "mine\r\n"),
        (&*filtered, "printf 'y\\nlocal agent\\n' >c.conf", "cat c.conf", "x\nlocal\n"),
        (&*filtered, "printf 'x\\nlocal agent\\n' >c.conf", "cat c.conf", "x\nlocal\n"),
        ("", "echo '* eol=crlf' >.gitattributes; echo agent >b/g", "cat b/g", "g\n"),
        ("", scripted, "ls", "a\nb\n"),
        (
            "mkdir ../outside; echo theirs >../outside/f",
            "rm -r a; ln -s ../outside a",
            "cat ../outside/f; wc -l <a/f",
            "theirs\n40\n",
        ),
    ] {
        let (response, checked) = there_and_back(&Sandbox::new(), before, work, check);
        assert_eq!((&*checked, not_restored(&response)), (expected, vec![]), "{work}");
    }
}

#[test]
fn no_mode_is_widened() {
    for (before, work, expected) in [
        ("chmod 600 b/g", "echo agent >b/g", "-rw-------"),
        ("", "echo agent >b/g; chmod 600 b/g", "-rw-------"),
        ("echo mine >b/g", "chmod 640 b/g", "-rw-r-----"),
        ("chmod 600 b/g", "rm b/g", "-rw-------"),
        ("chmod 600 b/g", "rm b/g; echo agent >b/g", "-rw-------"),
        ("chmod 700 b/g; git commit -qam2", "chmod 600 b/g", "-rwx------"),
        ("chmod 644 b/g", "chmod 755 b/g", "-rw-r--r--"),
    ] {
        assert_eq!(there_and_back(&Sandbox::new(), before, work, "ls -l b/g").1[..10], *expected, "{work}");
    }
    assert_eq!(there_and_back(&Sandbox::new(), "chmod 700 b", "rm -r b", "ls -ld b").1[..10], *"drwx------");
}

#[test]
fn what_cannot_be_restored_stays_and_is_named() {
    let failing = "echo 'g filter=s' >.gitattributes; git config filter.s.clean cat; git config filter.s.smudge false; \
                   git add .; git commit -qm2";
    let nested = "git init -q n; cd n; echo 1 >f; git add .; git commit -qm1";
    for (before, work, path, check, expected) in [
        ("truncate -s 11M big", "echo small >big", "big", "cat big", "small\n"),
        ("truncate -s 11M big", "rm big", "big", "ls", "a\nb\n"),
        ("echo e >.gitignore; echo mine >e", ": >.gitignore; echo agent >e", "e", "cat e", "agent\n"),
        (nested, "echo 2 >n/f", "n", "cat n/f", "2\n"),
        (
            &format!("{failing}; truncate -s 11M b/g; git commit -qam3"),
            "echo agent >b/g; echo >>a/f",
            "b/g",
            "cat b/g; wc -l <a/f",
            "agent\n40\n",
        ),
    ] {
        let (response, checked) = there_and_back(&Sandbox::new(), before, work, check);
        assert_eq!((&*checked, not_restored(&response)), (expected, vec![path]), "{work}");
        assert!(
            response["warnings"][0].as_str().unwrap().starts_with(&format!("{path} could not be restored"))
        );
    }
}

#[test]
fn what_cannot_be_copied_is_a_refusal() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo agent >a/f; rm b/g; mkdir b/g; mkfifo b/g/pipe");
    let worked = disk(&sandbox.repo);
    revert(&sandbox, &agent, &[]).fails(1, "b/g/pipe, which cannot be copied");
    assert_eq!(disk(&sandbox.repo), worked);
}

#[test]
fn a_dry_run_lists_the_changes_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo agent >a/f; rm b/g; echo n >n");
    let state = || {
        (
            disk(&sandbox.repo),
            disk(&sandbox.data.join("checkpoints")),
            sandbox.ovr(&["show", "1:1", "--json"]).json(),
        )
    };
    let before = state();
    let listed = &revert(&sandbox, &agent, &["--dry-run"]).ok().json()["restore"];
    assert_eq!([&listed["written"], &listed["removed"]], [&json!(["a/f", "b/g"]), &json!(["n"])]);
    assert_eq!([&listed["dryRun"], &listed["safetyRef"]], [&json!(true), &Value::Null]);
    assert_eq!(state(), before);
}

#[test]
fn another_tickets_work_needs_force() {
    let sandbox = Sandbox::new();
    let first = sandbox.start("First");
    sandbox.write("a/f", "first\n");
    sandbox.start("Second");
    let undone = revert(&sandbox, &first, &[]).ok().json();
    undo(&sandbox, &undone["restore"]["safetyRef"]).ok();

    sandbox.write("b/g", "second\n");
    let worked = disk(&sandbox.repo);
    revert(&sandbox, &first, &[])
        .fails(1, "1 file that may be the work of ticket 1:2, such as b/g")
        .fails(1, "--force");
    assert_eq!(disk(&sandbox.repo), worked);
    let forced = revert(&sandbox, &first, &["--force"]).ok().json();
    assert_eq!(sandbox.read("b/g"), "g\n");
    undo(&sandbox, &forced["restore"]["safetyRef"]).ok();
    assert_eq!(disk(&sandbox.repo), worked);
}

#[test]
fn a_ticket_without_a_baseline_does_not_own_what_was_delivered_before_it() {
    let sandbox = Sandbox::new();
    let first = sandbox.start("First");
    sandbox.write("a/f", "first\n");
    first.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let record = [
        "protocol",
        "record-work",
        "--objective",
        "Second",
        "--summary",
        "Done.",
        "--skip-file-change-check",
    ];
    sandbox.ovr(&record).ok();
    revert(&sandbox, &first, &[]).ok();

    sandbox.write("b/g", "third\n");
    sandbox.ovr(&record).ok();
    revert(&sandbox, &first, &[]).fails(1, "1 file that may be the work of ticket 1:3, such as b/g");
}

#[test]
fn an_undo_leaves_later_work_in_other_files_and_outlives_a_prune() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("echo agent >a/f; truncate -s 11M big");
    let response = revert(&sandbox, &agent, &[]).ok().json();
    sandbox.write("b/g", "later\n");
    sandbox.ovr(&["prune", "--days", "0", "--yes"]).ok();
    undo(&sandbox, &response["restore"]["safetyRef"]).ok();
    assert_eq!(sandbox.sh("cat a/f b/g; wc -c <big"), "agent\nlater\n11534336\n");
}

#[test]
fn a_killed_revert_can_be_finished_or_undone() {
    let sandbox = Sandbox::new();
    let write_all = |text: &str| (0..600).for_each(|number| sandbox.write(format!("many/{number:03}"), text));
    write_all("committed\n");
    sandbox.commit();
    let began = disk(&sandbox.repo);
    let agent = sandbox.start("Work");
    write_all("agent\n");
    sandbox.sh("echo '*.log' >.gitignore; echo hidden >x.log");
    let worked = disk(&sandbox.repo);

    // Returns the safety checkpoint of a revert that was killed while it wrote.
    let killed_halfway = || {
        for _ in 0..20 {
            let mut command = sandbox.command(binary());
            let args = ["protocol", "revert", "--objective-id", objective(&agent)];
            let mut process = command.args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while sandbox.repo.join(".gitignore").exists() && process.try_wait().unwrap().is_none() {}
            process.kill().unwrap();
            process.wait().unwrap();
            let shown = sandbox.ovr(&["show", "1:1", "--json"]).json();
            let safety = shown["checkpoints"].as_array().unwrap().last().unwrap()["id"].clone();
            if !sandbox.repo.join("many/599").exists() {
                return safety;
            }
            undo(&sandbox, &safety).ok();
        }
        panic!("every revert ended before the kill");
    };
    undo(&sandbox, &killed_halfway()).ok();
    assert_eq!(disk(&sandbox.repo), worked);

    let safety = killed_halfway();
    let finished = revert(&sandbox, &agent, &[]).ok();
    assert!(
        finished.stderr.contains("stopped halfway") && finished.stderr.contains(safety.as_str().unwrap())
    );
    assert_eq!(disk(&sandbox.repo), began);
    undo(&sandbox, &safety).ok();
    assert_eq!(disk(&sandbox.repo), worked);
}

/// Format 1 has no raw copies. Its rows differ from today's in that key alone.
#[test]
fn checkpoints_without_raw_copies_still_restore() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "mine\n");
    let agent = sandbox.start("Work");
    sandbox.sh("echo agent >b/g; echo n >n; rm -r a");
    let worked = disk(&sandbox.repo);
    let forget = || {
        let store = rusqlite::Connection::open(sandbox.data.join("ovr.sqlite")).unwrap();
        store.execute("UPDATE checkpoints SET capture = json_remove(capture, '$.raw_copies')", []).unwrap();
    };
    forget();
    let response = revert(&sandbox, &agent, &[]).ok().json();
    assert_eq!(sandbox.sh("ls; cat b/g"), "a\nb\nmine\n");
    forget();
    undo(&sandbox, &response["restore"]["safetyRef"]).ok();
    assert_eq!(disk(&sandbox.repo), worked);
}

#[test]
#[ignore = "needs git-lfs"]
fn files_come_back_with_git_lfs() {
    let tracked = "git lfs install --local >/dev/null; git lfs track '*.psd' >/dev/null; \
                   echo committed >art.psd; git add -A; git commit -qm art";
    for (mine, work, expected) in [
        ("echo mine >art.psd", "echo agent >art.psd", "mine\n"),
        ("echo mine >art.psd", "rm art.psd", "mine\n"),
        ("echo mine >art.psd; git add art.psd", "echo agent >art.psd; git commit -qam agent", "mine\n"),
        ("echo mine >new.psd", "echo agent >new.psd; echo agent >other.psd", "committed\nmine\n"),
        ("true", "echo agent >art.psd", "committed\n"),
        ("true", "rm .gitattributes; echo agent >art.psd", "committed\n"),
        ("echo mine >art.psd; truncate -s 12M art.psd", "echo agent >art.psd", "mine\n"),
    ] {
        let check = "cat *.psd | tr -d '\\0'; test ! -e dev";
        let (response, checked) = there_and_back(&Sandbox::new(), &format!("{tracked}; {mine}"), work, check);
        assert_eq!((&*checked, not_restored(&response)), (expected, vec![]), "{mine}; {work}");
    }
    let lost = "echo agent >art.psd; rm -r .git/lfs/objects";
    let (response, checked) = there_and_back(&Sandbox::new(), tracked, lost, "cat art.psd");
    assert_eq!((&*checked, not_restored(&response)), ("agent\n", vec!["art.psd"]));
}
