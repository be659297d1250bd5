//! A git that fails, or is too old, gives an error and never a smaller answer.

use crate::support::{Outcome, Sandbox, binary, report};

fn printed(outcome: &Outcome) -> String {
    format!("{} {}", outcome.code, outcome.stdout)
}

#[track_caller]
fn assert_called(called: &[String], commands: &[&str]) {
    assert!(commands.iter().all(|command| called.iter().any(|each| each == command)), "{called:?}");
}

#[test]
fn no_failure_hides_a_file_of_the_working_tree() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q s; git -C s commit -qm1 --allow-empty; git clone -q s empty; : >.gitmodules
        git config filter.x.clean 'tr a-z A-Z'; echo '*.up filter=x' >.gitattributes
        git add . 2>/dev/null; git commit -qm2; rm -rf empty/.git
        echo x >empty/x; echo x >s/x; git -C s commit -qm2 --allow-empty; echo x >k.up
        git update-index --assume-unchanged a/f; echo x >>a/f");
    let found = sandbox.ovr(&["coverage", "--json"]).json();
    assert_eq!(
        report::files(&found),
        ["a/f modified unexplained", "k.up added unexplained", "s/x added unexplained"]
    );
    assert_eq!(report::not_captured(&found), ["empty nested-repository"]);
    let called = sandbox.fail_each_git_call(sandbox.command(binary()).args(["coverage", "--json"]), printed);
    assert_called(&called, &["status", "config", "ls-files", "check-attr", "hash-object"]);
    let range = ["coverage", "HEAD~...HEAD^{commit}", "--json"];
    assert_called(
        &sandbox.fail_each_git_call(sandbox.command(binary()).args(range), printed),
        &["merge-base"],
    );
}

#[test]
fn no_failure_makes_own_commits_incoming() {
    let sandbox = Sandbox::new();
    sandbox.sh("git clone -q --bare . ../origin; git remote add origin ../origin; git push -qu origin main; git clone -q ../origin ../team");
    let agent = sandbox.start("Work");
    sandbox.sh("git checkout -qb work; echo x >>a/f; git commit -qam one; git push -q origin work
        (cd ../team; git fetch -q; git merge -q --squash origin/work; echo t >t; git add t; git commit -qm squash; git push -q)
        git checkout -qb next main; git pull -q origin main");
    assert_eq!(report::files(&agent.coverage()), ["a/f modified unexplained"]);
    let args = ["coverage", "--json", "--ticket-id", &agent.ticket];
    let called = sandbox.fail_each_git_call(sandbox.command(binary()).args(args), printed);
    assert_called(&called, &["rev-list", "log", "for-each-ref", "merge-base"]);
}

#[test]
fn no_failure_hides_a_change_since_the_delivery() {
    let sandbox = Sandbox::new();
    sandbox.git("checkout -qb work");
    let agent = sandbox.start("Work");
    agent.deliver(&[]).ok();
    sandbox.sh("echo x >>a/f; git commit -qam later; git checkout -q main");
    assert_eq!(report::since_delivery(&agent.coverage()), ["a/f"]);
    let args = ["coverage", "--strict", "--ticket-id", &agent.ticket];
    let called = sandbox.fail_each_git_call(sandbox.command(binary()).args(args), printed);
    assert_called(&called, &["rev-parse", "merge-base"]);
    // A note alone would let `--strict` pass.
    let path = sandbox.path_with_git("exit 128");
    Outcome::of(sandbox.command(binary()).args(args).env("PATH", path)).fails(1, "1 gap left");
}

#[test]
fn no_failure_passes_for_a_missing_object() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo x >>a/f; git commit -qam2");
    // A tree is first asked for as a commit, which only git can rule out.
    let args = ["coverage", "--json", "HEAD~^{tree}"];
    assert_eq!(report::files(&sandbox.ovr(&args).json()), ["a/f modified unexplained"]);
    assert_called(&sandbox.fail_each_git_call(sandbox.command(binary()).args(args), printed), &["cat-file"]);
}

#[test]
fn an_older_git_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let path =
        sandbox.path_with_git(r#"if [ "$command" = --version ]; then echo git version 2.33.8; exit; fi"#);
    let ranges = [(&["coverage", "HEAD^!"][..], 2), (&["verify", "HEAD^!"], 2)];
    for (args, code) in
        [[(&["coverage"][..], 2), (&["protocol", "create", "--objective", "Work"], 1)], ranges].concat()
    {
        Outcome::of(sandbox.command(binary()).args(args).env("PATH", &path))
            .fails(code, "`git version 2.33.8` is too old")
            .fails(code, "git 2.34 or later");
    }
}

#[test]
fn a_partial_clone_fetches_nothing_with_a_git_that_cannot_be_told_not_to() {
    let mut sandbox = Sandbox::new();
    sandbox.sh("echo h >b/g; git commit -qam2; git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../c");
    sandbox.repo = sandbox.root.join("c");
    let (path, packs) =
        (sandbox.path_with_git("unset GIT_NO_LAZY_FETCH"), sandbox.sh("ls .git/objects/pack"));
    Outcome::of(sandbox.command(binary()).args(["coverage", "HEAD~"]).env("PATH", path))
        .fails(2, "is missing");
    assert_eq!(sandbox.sh("ls .git/objects/pack"), packs);
}
