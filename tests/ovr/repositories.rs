//! Awkward repositories, each with a ticket and without. No way of looking may change `.git`.

use serde_json::Value;

use crate::support::{Sandbox, report};

const START: &str = "mkdir a b && seq 40 >a/f && echo g >b/g && git add . && git commit -qm1";
const EDIT: &str = "echo x >>a/f";
const EDITED: &str = "a/f modified unexplained";

/// Whenever git reads them, it refreshes the time of a shared index and, in some versions, of a sparse index's trees.
fn git_folder(sandbox: &Sandbox) -> String {
    sandbox.sh(r#"
        refreshed='.git/sharedindex.*'
        [ "$(git config index.sparse)" != true ] || refreshed='.git/objects/*'
        find .git -path "$refreshed" -printf '%p %s\n' -o -type f -printf '%p %s %T@ %m\n' | sort"#)
}

/// Coverage of `work`: without a ticket, live on a ticket that began after `before`, and as delivered on it.
fn looks(sandbox: &Sandbox, before: &str, work: &str) -> [Value; 3] {
    sandbox.sh(before);
    let untouched = git_folder(sandbox);
    let agent = sandbox.start("Work");
    assert_eq!(git_folder(sandbox), untouched);
    sandbox.sh(work);
    let untouched = git_folder(sandbox);
    let (plain, live) = (sandbox.ovr(&["coverage", "--json"]).json(), agent.coverage());
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let delivered = agent.coverage();
    assert_eq!(git_folder(sandbox), untouched);
    assert!(delivered["head"].is_string() && report::since_delivery(&delivered).is_empty(), "{delivered}");
    [plain, live, delivered]
}

#[track_caller]
fn check_in(sandbox: &Sandbox, before: &str, work: &str, files: &[&str], not_captured: &[&str]) {
    for look in looks(sandbox, before, work) {
        assert_eq!(report::files(&look), files, "{look}");
        assert_eq!(report::not_captured(&look), not_captured, "{look}");
    }
}

#[track_caller]
fn check(before: &str, work: &str, files: &[&str], not_captured: &[&str]) {
    check_in(&Sandbox::new(), before, work, files, not_captured);
}

#[test]
fn sha256_repositories_work() {
    check_in(
        &Sandbox::plain(),
        &format!("git init -q --object-format=sha256 && {START}"),
        EDIT,
        &[EDITED],
        &[],
    );
}

#[test]
#[ignore = "needs git 2.45 or later"]
fn with_a_newer_git_reftable_repositories_work() {
    check_in(
        &Sandbox::plain(),
        &format!("git init -q --ref-format=reftable && {START}"),
        EDIT,
        &[EDITED],
        &[],
    );
}

#[test]
fn sparse_checkouts_and_split_indexes_show_no_false_deletions() {
    for before in [
        "git sparse-checkout set a",
        "git sparse-checkout set --sparse-index a",
        "git update-index --split-index",
    ] {
        check(before, EDIT, &[EDITED], &[]);
    }
    check("git sparse-checkout set a", "mkdir b; echo h >b/g", &["b/g modified unexplained"], &[]);
}

#[test]
fn filtered_files_are_compared_as_git_stores_them() {
    let filter = "git config filter.x.clean 'tr a-z A-Z'; echo '*.up filter=x' >.gitattributes; echo a >k.up; echo b >l.up; git add .; git commit -qm2";
    check(filter, "touch -d 2001-01-01 k.up; echo c >>l.up", &["l.up modified unexplained"], &[]);
    let [plain, ..] = looks(&Sandbox::new(), filter, "echo c >>l.up");
    assert_eq!(report::spans(&plain, "l.up"), ["-1,0 +2,1 unexplained"]);
    check("git config core.autocrlf true", r"printf 'g\r\n' >b/g", &[], &[]);
    check(
        r"printf 'g\r\n' >b/g; git commit -qam2; git config core.autocrlf true",
        r"printf 'g\n' >b/g",
        &["b/g modified formatting"],
        &[],
    );
}

#[test]
fn a_nested_rule_can_bring_a_file_back() {
    let rules = "echo '*.log' >.gitignore; echo '!k.log' >a/.gitignore; git add .; git commit -qm2";
    check(rules, "echo x >a/k.log; echo x >b/k.log", &["a/k.log added unexplained"], &[]);
}

#[test]
fn without_a_commit_the_base_is_the_empty_tree() {
    check_in(&Sandbox::plain(), "git init -q", "echo x >x", &["x added unexplained"], &[]);
}

#[test]
fn a_linked_worktree_has_its_own_changes_under_the_same_project() {
    let mut sandbox = Sandbox::new();
    sandbox.start("In the main worktree");
    sandbox.sh("git worktree add -q ../w; echo y >>b/g");
    sandbox.repo = sandbox.root.join("w");
    check_in(&sandbox, "true", EDIT, &[EDITED], &[]);
    let tickets = sandbox.ovr(&["tickets", "--json"]).json();
    assert_eq!(tickets[0]["project_id"], tickets[1]["project_id"]);
}

#[test]
fn shallow_and_partial_clones_work_or_name_the_missing_object() {
    for flag in ["--depth 1", "--filter=blob:none"] {
        let mut sandbox = Sandbox::new();
        sandbox.sh(&format!("echo h >b/g; git commit -qam2; git config uploadpack.allowFilter true; git clone -q {flag} file://$PWD ../c"));
        sandbox.repo = sandbox.root.join("c");
        check_in(&sandbox, "true", EDIT, &[EDITED], &[]);
        let older = sandbox.ovr(&["coverage", "HEAD~1"]);
        assert!(
            ["is missing", "knows no commit `HEAD~1`"].iter().any(|said| older.stderr.contains(said))
                || older.stdout.contains("b/g"),
            "{older:?}"
        );
    }
}

#[test]
fn another_users_repository_is_named_with_the_way_to_trust_it() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(crate::support::binary());
    crate::support::Outcome::of(command.arg("coverage").env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"))
        .fails(2, "git config --global --add safe.directory");
    sandbox.start("Work");
    crate::support::Outcome::of(command.args(["--ticket-id", "1:1"])).fails(2, "--add safe.directory");
}

#[test]
fn a_leftover_lock_does_not_matter() {
    check("touch .git/index.lock", EDIT, &[EDITED], &[]);
}

#[test]
fn no_flag_or_attribute_hides_an_edit() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        check("true", &format!("git update-index {flag} a/f b/g; {EDIT}"), &[EDITED], &[]);
    }
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        check("true", &format!("git update-index {flag} b/g; rm b/g"), &["b/g deleted unexplained"], &[]);
    }
    let [plain, ..] = looks(&Sandbox::new(), "echo '* -diff' >.git/info/attributes", EDIT);
    assert_eq!(report::spans(&plain, "a/f"), ["-40,0 +41,1 unexplained"]);
}

#[test]
#[ignore = "needs git 2.45 or later"]
fn with_a_newer_git_a_flag_hides_no_deletion_within_a_sparse_checkout() {
    let work = "git update-index --skip-worktree a/f; rm a/f";
    check("git sparse-checkout set a", work, &["a/f deleted unexplained"], &[]);
}

#[test]
fn a_setting_that_changes_during_the_work_hides_nothing() {
    for (work, file) in [
        ("git config core.fileMode false; chmod +x a/f", EDITED),
        ("git config core.symlinks false; rm l; printf a >l", "l modified unexplained"),
        (r"git config core.autocrlf input; printf 'g\r\n' >b/g", "b/g modified formatting"),
        ("git config core.ignoreCase true; echo x >b/G", "b/G added unexplained"),
    ] {
        let [_, live, delivered] = looks(&Sandbox::new(), "ln -s a l; git add l; git commit -qm2", work);
        assert_eq!([live, delivered].map(|look| report::files(&look)), [[file]; 2], "{work}");
    }
    // Set beforehand, it says that this file system's modes mean nothing.
    check("git config core.fileMode false", "chmod +x a/f", &[], &[]);
}

#[test]
fn a_filter_that_changes_during_the_work_hides_nothing() {
    let (filter, attribute) =
        ("git config filter.x.clean 'grep -v evil'", "echo 'f filter=x' >.git/info/attributes");
    let ignored = "echo .gitattributes >.git/info/exclude";
    for (before, change) in [
        (filter, attribute),
        (attribute, filter),
        (filter, "echo 'f filter=x' >.gitattributes"),
        (&format!("{filter}; {ignored}"), "echo 'f filter=x' >a/.gitattributes"),
        ("true", "echo 'f ident' >.gitattributes"),
    ] {
        let work = format!("{change}; echo evil >>a/f; git add a/f; touch b/g");
        let [_, live, delivered] = looks(&Sandbox::new(), before, &work);
        assert_eq!(
            [live, delivered].map(|look| report::not_captured(&look)),
            [["a/f filtered"]; 2],
            "{work}"
        );
    }
}

#[test]
fn another_filter_is_no_reason_to_doubt_an_old_one() {
    let before = "git config filter.x.clean cat; echo 'f filter=x' >.git/info/attributes";
    let work = format!("git config filter.y.clean cat; echo 'z filter=y' >>.git/info/attributes; {EDIT}");
    check(before, &work, &[EDITED], &[]);
}

#[test]
fn an_edit_of_the_same_size_in_the_same_second_is_seen() {
    check(
        "true",
        "echo h >b/g; git add b/g; git commit -qm2; git reset -q --soft HEAD~; echo i >b/g",
        &["b/g modified unexplained"],
        &[],
    );
    check(
        "git config core.trustctime false; git config core.checkStat minimal",
        "cp -p b/g ../t; echo h >b/g; touch -r ../t b/g",
        &["b/g modified unexplained"],
        &[],
    );
}

#[test]
fn changes_without_lines_are_listed() {
    let work = r"chmod +x a/f; mv b/g h; ln -s a l; : >empty; printf '\0' >bin";
    let files = [
        EDITED,
        "b/g>h renamed unexplained",
        "bin added unexplained",
        "empty added unexplained",
        "l added unexplained",
    ];
    check("true", work, &files, &[]);
}

#[test]
fn a_rename_needs_no_git_mv() {
    check("true", "mv a/f n; echo 41 >>n", &["a/f>n renamed unexplained"], &[]);
}

#[test]
fn files_and_folders_may_trade_places() {
    let files = [
        "a added unexplained",
        "a/f deleted unexplained",
        "b/g deleted unexplained",
        "b/g/h added unexplained",
    ];
    check("true", "rm -r a b/g; echo x >a; mkdir b/g; echo y >b/g/h", &files, &[]);
}

#[test]
fn nested_repositories_show_their_commit_and_their_loose_work() {
    let committed = "git init -q s; echo x >s/x; git -C s add x; git -C s commit -qm1";
    check("true", &format!("git init -q s; {EDIT}"), &[EDITED], &["s nested-repository"]);
    check("true", committed, &["s/x added unexplained"], &[]);
    let submodule = format!("{committed}; git add s 2>/dev/null; git commit -qm2");
    check(&submodule, "echo y >s/x", &["s/x modified unexplained"], &[]);
    let blind = "git config --global status.showUntrackedFiles no";
    check(&submodule, &format!("{blind}; echo n >s/n"), &["s/n added unexplained"], &[]);
    let absent =
        format!("{submodule}; : >.gitmodules; git add .gitmodules; git commit -qm3; rm -rf s; mkdir s");
    check(&absent, "true", &[], &[]);
    check(&absent, "echo n >s/n", &[], &["s nested-repository"]);
    check(
        "git init -q s; git init -q s/t; echo 1 >s/t/x
         for each in s/t s .; do git -C $each add . 2>/dev/null; git -C $each commit -qm1; done",
        "echo 2 >>s/t/x",
        &["s/t/x modified unexplained"],
        &[],
    );
    check("git init -q s; git init -q s/t", "echo 1 >s/t/x", &["s/t/x added unexplained"], &[]);
    check(&submodule, "git -C s commit -qm2 --allow-empty", &["s modified unexplained"], &[]);
}

#[test]
fn a_very_large_stray_file_is_listed_and_not_read() {
    check("true", "truncate -s 2G log", &[], &["log too-large"]);
    let [_, live, _] = looks(&Sandbox::new(), "truncate -s 20M old grows gone", "echo x >>grows; rm gone");
    assert_eq!(report::not_captured(&live), ["gone deleted", "grows too-large"]);
}

#[test]
fn a_pipe_in_place_of_a_file_is_not_read() {
    check("true", "rm b/g; mkfifo b/g", &[], &["b/g unreadable"]);
}

#[test]
fn the_users_git_config_changes_nothing() {
    let settings = "status.showUntrackedFiles=no status.renames=copies status.relativePaths=true diff.noprefix=true color.ui=always \
        diff.algorithm=patience diff.external=false diff.renames=false core.quotePath=true core.fsmonitor=/bin/false status.showStash=true";
    let before = format!("for s in {settings}; do git config --global ${{s%=*}} ${{s#*=}}; done");
    check(&before, "mv a/f n; echo x >é", &["a/f>n renamed unexplained", "é added unexplained"], &[]);
}

#[test]
fn odd_names_are_never_skipped() {
    let work = r#"echo x >"$(printf 'caf\351')"; echo x >"$(printf 'a\nb')"; echo x >':(x)'; echo x >-n"#;
    let files = [
        "-n added unexplained",
        ":(x) added unexplained",
        "a\nb added unexplained",
        r"caf\xE9 added unexplained",
    ];
    check("true", work, &files, &[]);
}

#[test]
fn a_new_ignore_rule_hides_nothing() {
    let rules =
        "echo '*.o' >.gitignore; echo '!keep.o' >a/.gitignore; git add .; git commit -qm2; echo x >old.o";
    check(rules, "echo x >new.o", &[], &[]);
    check(
        rules,
        "echo secret >>.gitignore; echo x >b/secret; echo x >new.o",
        &[".gitignore modified unexplained"],
        &["b/secret ignored"],
    );
    check(
        rules,
        "rm a/.gitignore; echo x >a/keep.o",
        &["a/.gitignore deleted unexplained"],
        &["a/keep.o ignored"],
    );
    check(
        rules,
        "mkdir c; echo '*' >c/.gitignore; echo x >c/x",
        &[],
        &["c/.gitignore ignored", "c/x ignored"],
    );
    let [_, live, _] = looks(&Sandbox::new(), "true", "echo x >>.git/info/exclude; echo x >x");
    assert_eq!(report::not_captured(&live), ["x ignored"]);
}

#[test]
fn an_untracked_file_that_is_ignored_later_does_not_look_deleted() {
    let [_, live, delivered] = looks(
        &Sandbox::new(),
        "echo x >notes; echo x >edited",
        "printf 'notes\\nedited\\n' >.gitignore; echo y >>edited",
    );
    for look in [live, delivered] {
        assert_eq!(report::files(&look), [".gitignore added unexplained", "edited modified unexplained"]);
    }
}

#[test]
fn an_unmerged_path_is_not_captured() {
    let before = "git checkout -qb side; echo s >b/g; git commit -qam s; git checkout -q main; echo m >b/g; git commit -qam m";
    check(before, "git merge side >/dev/null || true", &["b/g modified unexplained"], &["b/g unmerged"]);
}

#[test]
fn a_data_folder_inside_the_repository_is_no_change() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir .ovr; ln -s $PWD/.ovr ../data");
    check_in(&sandbox, "true", EDIT, &[EDITED], &[]);
}

#[test]
fn the_repositorys_own_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let mut sandbox = Sandbox::new();
    sandbox.sh(r#"mv ../shop "../$(printf 'caf\351')""#);
    sandbox.repo = sandbox.root.join(std::ffi::OsStr::from_bytes(b"caf\xE9"));
    check_in(&sandbox, "true", EDIT, &[EDITED], &[]);
}
