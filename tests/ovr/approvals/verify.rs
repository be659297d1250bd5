use super::{NOTHING, approve, deliver, repository, unapproved};
use crate::support::{binary, rationale};

/// Commits what `script` does to the base, and says what `verify` names.
#[track_caller]
fn after(sandbox: &crate::support::Sandbox, script: &str) -> Vec<String> {
    sandbox.sh(&format!("git reset -q --hard base; git clean -qfd; {script}; git add -A; git commit -qm it"));
    unapproved(sandbox, "base..HEAD")
}

#[test]
fn only_whole_hunks_pass_and_only_where_they_were_approved() {
    const HUNK: &str = r"sed -i 's/^10$/10\nlock\nwork\nunlock/; /^12$/d' a/f";
    const OTHER: &str = "sed -i 's/^30$/thirty/' a/f";
    let sandbox = repository();
    approve(&sandbox, "Lock", &format!("{HUNK}; {OTHER}"));
    let tampered = |script: &str| after(&sandbox, &format!("{HUNK}; {OTHER}; {script}"));
    assert_eq!(tampered("true"), NOTHING);
    assert_eq!(tampered("sed -i s/^work/worm/ a/f"), ["a/f:12 added"]);
    assert_eq!(tampered("sed -i '/^20$/d' a/f"), ["a/f:20 removed"]);
    assert_eq!(tampered("sed -i /^unlock/d a/f"), ["a/f:13 left-out"]);
    assert_eq!(tampered("sed -i /^work/p a/f"), ["a/f:13 added"]);
    assert_eq!(tampered("sed -i 's/^lock/W/; s/^work/lock/; s/^W/work/' a/f").len(), 2);
    assert_eq!(tampered("echo work >>b/g"), ["b/g:2 added"]);
    assert_eq!(tampered("chmod +x a/f"), ["a/f mode"]);
    assert_eq!(tampered("sed -i 's/^work$/work\r/' a/f"), ["a/f:12 added"]);
    assert_eq!(tampered("truncate -s -1 a/f"), ["a/f:40 removed", "a/f:42 added"]);
    assert_eq!(tampered("touch new"), ["new content"]);
    assert_eq!(tampered("git mv b/g b/h"), ["b/h renamed"]);
    assert_eq!(tampered("cp a/f a/copy").len(), 42);
    assert_ne!(after(&sandbox, r"sed -i 's/^10$/10\nlock\nwork\nunlock/' a/f"), NOTHING);
    assert_ne!(after(&sandbox, "sed -i '/^12$/d' a/f"), NOTHING);
    assert_ne!(after(&sandbox, r"sed -i 's/^9$/9\nlock\nwork\nunlock/; /^12$/d' a/f"), NOTHING);

    assert_eq!(after(&sandbox, OTHER), NOTHING);
    let said = sandbox.ovr(&["verify", "HEAD^!"]).ok();
    assert_eq!(said.stdout, "1:1  approved by reviewer  Lock\nEvery change was approved, in 1 file.\n");
    assert_eq!(said.stderr, "note: some of what was approved on 1:1 is not here: a/f\n");
}

#[test]
fn a_long_run_does_not_pass_in_another_place_that_looks_alike_or_in_a_twin_file() {
    let sandbox = repository();
    sandbox.sh(r"printf 'a\n{\n}\nb\n{\n}\n' >one; cp one two; git add .; git commit -qm2; git tag -f base");
    approve(&sandbox, "Body", "seq 50 >../body; sed -i '2r ../body' one");
    assert_eq!(after(&sandbox, "sed -i '2r ../body' one"), NOTHING);
    assert_ne!(after(&sandbox, "sed -i '5r ../body' one"), NOTHING);
    assert_ne!(after(&sandbox, "sed -i '2r ../body' two"), NOTHING);
    sandbox.sh("git reset -q --hard base; git rm -q one; git commit -qm3; git tag -f base");
    assert_ne!(after(&sandbox, "sed -i '2r ../body' two"), NOTHING);
}

#[test]
fn changes_without_lines_pass_only_as_they_were_approved() {
    const WORK: &str = r"printf 'a\0b' >pic; ln -s a/f link; chmod +x b/g; touch empty; mv a/f a/moved";
    let sandbox = repository();
    approve(&sandbox, "Files", WORK);
    let tampered = |script: &str| after(&sandbox, &format!("{WORK}; {script}"));
    assert_eq!(tampered("true"), NOTHING);
    assert_eq!(tampered(r"printf 'a\0c' >pic"), ["pic content"]);
    assert_eq!(tampered("chmod +x pic"), ["pic mode"]);
    assert_eq!(tampered("ln -sf b/g link"), ["link content"]);
    assert_eq!(tampered("rm link; printf a/f >link"), ["link:1 added"]);
    assert_eq!(tampered("mv a/moved a/other"), ["a/other renamed"]);
    assert_eq!(tampered("rm b/g"), ["b/g:1 removed"]);
}

#[test]
fn a_file_that_is_reviewed_through_a_conversion_passes_by_its_bytes() {
    let sandbox = repository();
    let write = |word: &str| format!(r"printf '\377\376a\0\n\0{word}\0\n\0' >wide");
    sandbox.sh(&format!("{}; git add .; git commit -qm2; git tag -f base", write("x")));
    approve(&sandbox, "Wide", &write("y"));
    assert_eq!(after(&sandbox, &write("y")), NOTHING);
    assert_eq!(after(&sandbox, &write("z")), ["wide content"]);
}

#[test]
fn a_submodules_files_are_verified_in_both_repositories() {
    let sandbox = repository();
    sandbox.sh("git init -q -b main ../up; cd ../up; seq 30 >l.c; git add .; git commit -qm1");
    sandbox
        .sh("git -c protocol.file.allow=always submodule -q add ../up lib; git commit -qm2; git tag -f base");
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' lib/l.c");
    sandbox.sh("git -C lib commit -qam3; git commit -qam4");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), NOTHING);
    sandbox.sh(&format!("cd lib; {} verify 'HEAD^!'", binary().display()));
    assert_eq!(super::credited(&sandbox, "lib/l.c:5"), "1:1");
    sandbox.sh("echo more >>lib/l.c; git -C lib commit -qam5; git commit -qam6");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), ["lib/l.c:31 added"]);
    sandbox.sh("git reset -q base; git -C lib reset -q --hard HEAD~2; git -C lib commit -qm7 --allow-empty; git commit -qam8");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), ["lib content"]);
}

#[test]
fn a_merge_passes_with_both_sides_kept_and_not_with_a_line_of_its_own() {
    let sandbox = repository();
    for name in ["x", "y", "z"] {
        sandbox.git(&format!("checkout -qb {name} base"));
        approve(&sandbox, name, &format!(r"printf '\nfn {name}() {{\n}}\n' >>b/g"));
        sandbox.commit();
    }
    sandbox.sh("git checkout -q x; git merge -q y || true");
    sandbox.write("b/g", "g\n\nfn y() {\n}\n\nfn x() {\n}\n");
    sandbox.sh("git commit -qam merged; git merge -q z || true");
    assert!(sandbox.ovr(&["verify", "base..HEAD"]).ok().stderr.contains("A merge is in progress"));
    sandbox.write("b/g", "g\n\nfn y() {\n}\n\nfn z() {\n}\n\nfn x() {\n}\n");
    sandbox.git("commit -qam merged");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), NOTHING);
    sandbox.sh("echo evil >>a/f; git commit -qa --amend --no-edit");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), ["a/f:41 added"]);
}

#[test]
fn an_approval_counts_once_and_only_for_its_round_and_while_it_stands() {
    let sandbox = repository();
    let ticket = deliver(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.commit();
    assert_eq!(unapproved(&sandbox, "base..HEAD"), ["a/f:5 removed", "a/f:5 added"]);
    sandbox.ovr(&["approve", &ticket]).ok();
    assert_eq!(unapproved(&sandbox, "base..HEAD"), NOTHING);

    let agent = sandbox.attach(&ticket);
    sandbox.replace("a/f", "five", "FIVE");
    agent.deliver(&[rationale("Louder", "a/f", &[])]).ok();
    sandbox.commit();
    assert_eq!(unapproved(&sandbox, "HEAD^!"), ["a/f:5 removed", "a/f:5 added"]);
    sandbox.ovr(&["approve", &ticket, "--accept-gaps"]).ok();
    assert_eq!([unapproved(&sandbox, "HEAD^!"), unapproved(&sandbox, "base..HEAD")], [NOTHING; 2]);

    sandbox.sh("git tag landed; git checkout base a/f; git commit -qm back; git checkout landed a/f; git commit -qm again");
    assert_eq!(unapproved(&sandbox, "HEAD^!"), ["a/f:5 removed", "a/f:5 added"]);

    sandbox.ovr(&["send-back", &ticket, "-m", "On second thought, no."]).ok();
    assert_ne!(unapproved(&sandbox, "base..landed"), NOTHING);
}

#[test]
fn an_approval_does_not_cover_another_tickets_lines_or_earlier_edits_in_its_worktree() {
    let sandbox = repository();
    sandbox.replace("a/f", "\n20\n", "\nmine\n");
    let (first, second) = (sandbox.start("First"), sandbox.start("Second"));
    sandbox.replace("a/f", "\n5\n", "\nfive\n");
    first.record(&[rationale("Five", "a/f", &["@@ -5 +5 @@"])]);
    sandbox.sh("sed -i 's/^35$/late/' a/f");
    second.record(&[rationale("Late", "a/f", &["@@ -35 +35 @@"])]);
    first.deliver(&[]).ok();
    second.deliver(&[]).ok();
    sandbox.ovr(&["approve", "1:1", "--accept-gaps"]).ok();
    sandbox.commit();
    let mine = ["a/f:20 removed", "a/f:20 added"];
    assert_eq!(unapproved(&sandbox, "HEAD^!"), [mine, ["a/f:35 removed", "a/f:35 added"]].concat());
    sandbox.ovr(&["approve", "1:2", "--accept-gaps"]).ok();
    assert_eq!(unapproved(&sandbox, "HEAD^!"), mine);
    assert_eq!(["a/f:5", "a/f:20", "a/f:35"].map(|at| super::credited(&sandbox, at)), ["1:1", "", "1:2"]);
}

#[test]
fn a_new_file_passes_under_another_name_but_not_twice() {
    let sandbox = repository();
    approve(&sandbox, "New", "seq 100 120 >new");
    assert_eq!(after(&sandbox, "seq 100 120 >other"), NOTHING);
    assert_eq!(after(&sandbox, "touch new"), ["new content"]);
    assert_eq!(after(&sandbox, "seq 100 120 | tee one >two").len(), 21);
    assert_eq!(after(&sandbox, "seq 100 120 | tee copy >new").len(), 21);
}

#[test]
fn the_manuals_hook_stops_a_push_with_an_amended_character() {
    let manual = include_str!("../../../docs/tracing.md");
    let hook = manual.split("```").find(|block| block.contains("#!/bin/sh")).unwrap();
    let sandbox = repository();
    sandbox.write(".git/hooks/pre-push", hook.trim_start_matches("sh\n"));
    sandbox.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main; chmod +x .git/hooks/pre-push");
    let push = |what: &str| {
        let folder = binary().parent().unwrap().display().to_string();
        sandbox.sh(&format!("PATH={folder}:$PATH git push -q origin {what} 2>&1 || echo refused"))
    };
    sandbox.git("checkout -qb topic");
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.commit();
    assert!(push("topic").ends_with("Every change was approved, in 1 file.\n"));
    sandbox.sh("sed -i s/five/fivE/ a/f; git commit -qa --amend --no-edit");
    let said = push("+topic");
    assert!(said.contains("a/f:5: added: fivE\n") && said.ends_with("refused\n"), "{said}");
    assert_eq!(push(":topic"), "");
}

#[test]
fn bad_ranges_get_a_plain_message() {
    let sandbox = repository();
    sandbox.ovr(&["verify", "HEAD"]).fails(2, "`HEAD` is no range");
    sandbox.ovr(&["verify", "nothing..HEAD"]).fails(2, "git knows no commit `nothing`");
    assert_eq!(sandbox.ovr(&["verify", "HEAD..HEAD"]).ok().stdout, "This range changes nothing.\n");
    sandbox.ovr(&["verify", "HEAD^!"]).fails(1, "41 changes that nobody approved");
    assert!(!sandbox.data.exists());
    sandbox.sh("git commit -qm2 --allow-empty; git rev-parse HEAD >.git/shallow");
    sandbox.ovr(&["verify", "HEAD^!"]).fails(2, "git fetch --unshallow");
    sandbox.ovr(&["verify", "base..HEAD"]).fails(2, "git fetch --unshallow");
}

#[test]
fn an_approval_counts_once_under_whichever_name_it_landed() {
    for (work, landing) in [
        ("seq 70 79 >new", "mv new moved"),
        ("sed -i '5a x\\ny\\nz' a/f", "mv a/f moved"),
        (
            "sed -i '5a x\\ny\\nz' a/f",
            "mv a/f ../f; git show HEAD:a/f >moved; git add .; git commit -qm mv; mv ../f moved",
        ),
    ] {
        let sandbox = repository();
        approve(&sandbox, "Work", work);
        sandbox.sh(landing);
        sandbox.commit();
        assert_eq!(unapproved(&sandbox, "HEAD^!"), NOTHING, "{landing}");
        for copying in
            ["cp moved copy", "git rm -q moved copy; git commit -qm rm; git show HEAD~:copy >again"]
        {
            sandbox.sh(copying);
            let copy = format!("{}:6", copying.rsplit([' ', '>']).next().unwrap());
            assert_eq!(super::credited(&sandbox, &copy), "", "{landing}; {copying}");
            sandbox.commit();
            assert!(
                unapproved(&sandbox, "HEAD^!").contains(&format!("{copy} added")),
                "{landing}; {copying}"
            );
            assert_eq!(super::credited(&sandbox, &copy), "", "{landing}; {copying}");
        }
    }
}
