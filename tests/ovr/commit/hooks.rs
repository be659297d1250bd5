//! Hooks, signing, kills, and the console's keys.

use super::*;

fn program(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    sandbox.sh(&format!("chmod +x {path}"));
}

fn with_staged_edit() -> Sandbox {
    let sandbox = repository();
    sandbox.sh("sed -i 's/^1$/mine/' a/f; git add a/f");
    approved(&sandbox, "sed -i 's/^10$/ten/' a/f");
    sandbox
}

#[test]
fn hooks_see_only_the_approved_change_and_may_refuse_it_but_not_add_to_it() {
    let sandbox = with_staged_edit();
    program(&sandbox, ".git/hooks/pre-commit", "git diff --cached --shortstat; exit 1");
    is_refused(&sandbox, "1:1", "1 insertion(+), 1 deletion(-)\nerror: nothing was committed");
    program(&sandbox, ".git/hooks/pre-commit", "git add a/f");
    program(&sandbox, ".git/hooks/post-commit", "touch ../ran");
    is_refused(&sandbox, "1:1", "a hook staged changes that were not approved, in a/f");
    assert!(!sandbox.root.join("ran").exists());

    program(
        &sandbox,
        ".git/hooks/pre-commit",
        "git update-ref HEAD $(git commit-tree -p HEAD -m other HEAD^{tree})",
    );
    commit(&sandbox, "1:1").fails(1, "HEAD moved");
    program(&sandbox, ".git/hooks/pre-commit", "echo formatted >>a/f");
    program(&sandbox, ".git/hooks/commit-msg", "echo 'Change-Id: I1' >>\"$1\"");
    sandbox.ovr(&["commit", "1:1"]).ok();
    assert_eq!(changes(&sandbox), ["-10 +ten", "-1 +mine", "+formatted"]);
    assert!(sandbox.git("log -1").contains("Change-Id: I1") && sandbox.root.join("ran").exists());
}

#[test]
fn after_a_kill_at_any_step_a_second_run_finishes() {
    for hook in ["pre-commit", "post-commit"] {
        for signal in ["KILL $OVR_PID $PPID", "KILL $OVR_PID", "INT $OVR_PID $PPID"] {
            let sandbox = with_staged_edit();
            program(&sandbox, &format!(".git/hooks/{hook}"), &format!("rm $0; kill -{signal}"));
            commit(&sandbox, "1:1");
            commit(&sandbox, "1:1").ok();
            assert_eq!(changes(&sandbox), ["-10 +ten", "-1 +mine", ""], "{hook} {signal}");
            assert_eq!(
                sandbox.sh("git rev-list --count HEAD; ls .git | grep -c -e ovr -e lock || :"),
                "2\n0\n"
            );
        }
    }
}

#[test]
fn the_console_copies_the_report_and_hands_the_terminal_to_a_signing_prompt() {
    let sandbox = repository();
    let signer =
        "cat >/dev/null; printf 'Passphrase: ' >/dev/tty; read word </dev/tty; [ $word = sesame ] || exit 1
        printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed";
    program(&sandbox, "../signer", signer);
    sandbox.sh("git config commit.gpgSign true; git config gpg.program $PWD/../signer");
    let agent = sandbox.start("Lengthen");
    sandbox.write("b/g", "gee\n");
    agent.deliver(&[rationale("Longer", "b/g", &[])]).ok();

    let mut console = sandbox.console(&["review", "1:1"], (100, 30));
    console.wait("+ gee").keys("I").wait("1:1 is not approved");
    // The start of "# Lengthen", in Base64.
    console.keys("Y").wait("Copied the report of 1:1.").wait_output("]52;c;IyBMZW5ndGhl");
    console.keys("a").wait("y approve").keys("y").wait("Press U to undo. Press I to commit.");
    console.keys("I").wait("Commit 1:1").keys("y").wait("Passphrase:").keys("wrong\r");
    console.wait("nothing was committed").wait("Press Enter").keys("\r").wait("1:1 was not committed");
    console
        .keys("I")
        .wait("Commit 1:1")
        .keys("y")
        .wait_gone("Commit 1:1")
        .wait_until("a second prompt", |pty| pty.text().matches("Passphrase:").count() == 2);
    console.keys("sesame\r").wait("Committed 1:1 as").keys("\r").wait("Complete").quit();
    assert!(sandbox.git("cat-file commit HEAD").contains("gpgsig signed"));
}
