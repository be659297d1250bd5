//! Repositories of other shapes: new, filtered, sparse, and with places.

use super::*;

#[test]
fn a_first_commit_leaves_out_what_was_there_and_a_plain_folder_has_none() {
    let sandbox = repository();
    sandbox.sh("rm -rf .git; git init -q -b main; git add b");
    approved(&sandbox, "echo n >n");
    commit(&sandbox, "1:1").ok();
    assert_eq!((lines(&sandbox, "show"), status(&sandbox)), ("+n".into(), "A  b/g\n?? a/\n".into()));

    let plain = Sandbox::plain();
    plain.ovr(&["init"]).ok();
    approved(&plain, "echo n >n");
    commit(&plain, "1:1").fails(1, "is not a git repository");
}

#[test]
fn filtered_files_are_committed_as_git_would_store_them() {
    let sandbox = repository();
    // Like Git LFS, it keeps the content in `lfs.storage` and gives git a pointer.
    let lfs = r#"d=$(git config lfs.storage || echo .git/lfs); mkdir -p $d; cat >$d/new; s=$(cksum <$d/new | tr ' ' -)
        mv $d/new $d/$s; echo $s"#;
    sandbox.write("../lfs", lfs);
    sandbox.write(".gitattributes", "*.big filter=lfs\n*.up filter=up\n*.txt text\n");
    sandbox.sh("git config filter.lfs.clean \"sh $PWD/../lfs\"; git config filter.up.clean 'tr a-z A-Z'");
    sandbox.commit();
    approved(&sandbox, "echo large >x.big; echo quiet >x.up; printf 'a\\r\\n' >x.txt");
    sandbox.sh("echo later >>x.up; echo other >x.big");
    commit(&sandbox, "1:1").fails(1, "x.big is in Git LFS and has changed");
    sandbox.sh("echo large >x.big");
    commit(&sandbox, "1:1").ok();
    assert_eq!(
        sandbox.sh("git show HEAD:x.up HEAD:x.txt; cat .git/lfs/$(git show HEAD:x.big)"),
        "QUIET\na\nlarge\n"
    );
    assert_eq!(status(&sandbox), " M x.up\n");
}

#[test]
fn a_sparse_checkout_and_a_files_marks_are_kept() {
    let sandbox = repository();
    sandbox.sh("git sparse-checkout init --cone --sparse-index; git sparse-checkout set a");
    sandbox.sh("git update-index --assume-unchanged a/f");
    approved(&sandbox, "echo 41 >>a/f");
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["+41", "", ""]);
    assert_eq!(sandbox.git("ls-files -v"), "h a/f\nS b/g\n");
}

#[test]
fn a_submodule_gets_a_commit_of_its_own_and_the_outer_one_points_at_it() {
    let sandbox = repository();
    sandbox.sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add $PWD/../lib lib");
    sandbox.sh("git commit -qm lib; sed -i 's/^1$/mine/' lib/a/f");
    let agent = sandbox.start("Both");
    sandbox.sh("sed -i 's/^10$/ten/' lib/a/f; echo h >b/g");
    approve(&sandbox, &agent, &["lib/a/f", "b/g"]);
    // The outer commit is refused at first, and a second run goes on from there.
    sandbox.sh("ln -s /bin/false .git/hooks/pre-commit");
    assert!(commit(&sandbox, "1:1").fails(1, "nothing was committed").stdout.contains(" in lib: 1 file."));
    sandbox.sh("rm .git/hooks/pre-commit");
    commit(&sandbox, "1:1").ok();
    assert_eq!(
        [lines(&sandbox, "-C lib show"), lines(&sandbox, "-C lib diff HEAD")],
        ["-10 +ten", "-1 +mine"]
    );
    assert!(sandbox.git("-C lib log -1").contains("File: a/f"));
    assert_eq!(sandbox.git("rev-parse HEAD:lib"), sandbox.git("-C lib rev-parse HEAD"));
    assert_eq!(sandbox.git("status --porcelain --ignore-submodules=dirty"), "");
}

#[test]
fn work_in_another_worktree_is_named_and_left() {
    let sandbox = repository();
    approved(&sandbox, "echo h >b/g; git worktree add -q side; echo s >side/s");
    commit(&sandbox, "1:1").fails(1, "another worktree or branch, which is left as it is: side");
    assert_eq!(
        (lines(&sandbox, "show"), sandbox.git("-C side status -s")),
        ("-g +h".into(), "?? s\n".into())
    );
}
