//! The arguments and variables of `git diff`.

use serde_json::{Value, json};

use super::coverage;
use crate::support::report::{files, not_captured, orphans, spans};
use crate::support::{Outcome, Sandbox, binary, rationale};

fn paths(report: &Value) -> Vec<String> {
    files(report).iter().map(|file| file.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn they_select_the_files_that_git_diff_lists() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 41 >>a/f; echo c >a/c.rs; echo d >b/d.rs; git add .; git commit -qm two; git tag two
        git rm -q a/c.rs; echo staged >b/g; git add b/g; echo edited >>a/f");
    for (folder, args) in [
        (".", "--staged"),
        (".", "--cached HEAD~"),
        (".", "--staged -- b"),
        (".", "HEAD~ two"),
        (".", "HEAD~ two -- *.rs"),
        (".", "HEAD~..two a"),
        (".", "HEAD -- :!a/f"),
        (".", "a/f"),
        (".", "-- nothing"),
        ("a", "HEAD -- ."),
        ("a", "HEAD~ -- ../b"),
        ("a", "HEAD~ HEAD -- f :/b/d.rs"),
    ] {
        let run = |program: &std::ffi::OsStr, first: [&str; 2]| {
            Outcome::of(
                sandbox
                    .command(program)
                    .current_dir(sandbox.repo.join(folder))
                    .args(first)
                    .args(args.split(' ')),
            )
        };
        let by_git = run("git".as_ref(), ["diff", "--name-only"]).ok().stdout;
        let report = run(binary().as_ref(), ["coverage", "--json"]).json();
        assert_eq!(paths(&report), Vec::from_iter(by_git.lines()), "{args}");
    }
    assert_eq!(files(&coverage(&sandbox, &["HEAD~^!"])), ["a/f added unexplained", "b/g added unexplained"]);
    assert_eq!(paths(&coverage(&sandbox, &["HEAD~^!", "--", "b"])), ["b/g"]);
    sandbox.console(&["diff", "--staged", "--", "b"], (100, 30)).wait("staged · b").wait("+ staged").quit();
    sandbox
        .ovr(&["coverage", "--staged", "HEAD~..HEAD"])
        .fails(2, "--staged compares the index with one commit");
    sandbox.ovr(&["coverage", "HEAD", "HEAD", "HEAD"]).fails(2, "more than two revisions");
    sandbox.ovr(&["coverage", "--staged", "--ticket-id", "1:1"]).fails(2, "cannot be used with");
}

#[test]
fn paths_keep_their_untracked_and_hidden_files_and_make_no_orphans() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 41 >>a/f; echo new >b/new; echo '*.x' >.gitignore; touch a/1.x b/2.x");
    sandbox.write("../r.json", json!([rationale("More", "a/f", &[])]).to_string());
    let report = coverage(&sandbox, &["--rationales", "../r.json", "--", "b"]);
    assert_eq!((paths(&report), orphans(&report).len()), (vec!["b/new".to_owned()], 0));
    assert_eq!(not_captured(&report), ["b/2.x ignored"]);
    assert_eq!(report["notices"], json!(["The paths given leave out 2 changed files."]));
}

#[test]
fn staged_is_what_the_commit_will_hold() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 41 >>a/f; git add a/f; echo 42 >>a/f; echo h >b/g; echo i >intent; git add -N intent");
    let report = coverage(&sandbox, &["--staged"]);
    assert_eq!(
        (paths(&report).len(), spans(&report, "a/f")),
        (1, vec!["-40,0 +41,1 unexplained".to_owned()])
    );
    sandbox.write(
        ".git/hooks/pre-commit",
        format!("#!/bin/sh\n'{}' coverage --staged --json >../seen", binary().display()),
    );
    sandbox.sh("chmod +x .git/hooks/pre-commit; ! git commit -qm only b/g");
    assert_eq!(paths(&serde_json::from_str(&sandbox.read("../seen")).unwrap()), ["b/g"]);
}

#[test]
fn the_oldest_commit_of_a_shallow_clone_is_no_root() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 41 >>a/f; git commit -qam two; git rev-parse HEAD >.git/shallow");
    sandbox.ovr(&["coverage", "HEAD^!"]).fails(2, "git fetch --unshallow");
}

#[test]
fn a_hook_that_goes_into_another_repository_gets_that_one() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::plain());
    other.git("init -q");
    sandbox.write("b/g", "gee\n");
    let mut command = sandbox.command(binary());
    let report =
        Outcome::of(command.env("GIT_DIR", other.repo.join(".git")).args(["coverage", "--json"])).json();
    assert_eq!(paths(&report), ["b/g"]);
}

#[test]
fn dotfiles_in_a_bare_repository_have_a_diff() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mv .git .dotfiles; git --git-dir=.dotfiles config core.bare true; echo 41 >>a/f; echo x >diary");
    let (git_dir, root) = (sandbox.repo.join(".dotfiles"), sandbox.repo.display().to_string());
    let variables = [("GIT_DIR", git_dir.to_str().unwrap()), ("GIT_WORK_TREE", &root)];
    let run = |variables: &[(&str, &str)]| {
        let mut command = sandbox.command(binary());
        Outcome::of(
            command.current_dir(sandbox.repo.join("b")).envs(variables.to_vec()).args(["coverage", "--json"]),
        )
    };
    assert_eq!(paths(&run(&variables).json()), ["a/f", "diary"]);
    sandbox.git("--git-dir=.dotfiles config status.showUntrackedFiles no");
    assert_eq!(paths(&run(&[("GIT_DIR", "../.dotfiles"), ("GIT_WORK_TREE", "..")]).json()), ["a/f"]);
    run(&variables[..1]).fails(2, "name no repository with a working tree");
    sandbox.console_with(&["diff"], (100, 30), &variables).wait("+ 41").quit();
}
