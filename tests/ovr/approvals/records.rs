//! What was approved stays known.

use sha2::{Digest, Sha256};

use super::{NOTHING, approve, credited, repository, unapproved};
use crate::support::Sandbox;

#[test]
fn it_outlives_a_prune_a_collection_and_a_move() {
    let mut sandbox = repository();
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.commit();
    assert!(sandbox.ovr(&["prune", "--yes", "--days", "0"]).ok().stdout.contains("Dropped"));
    sandbox.sh("git gc -q --prune=now; mv ../shop ../store");
    sandbox.repo = sandbox.root.join("store");
    assert_eq!(credited(&sandbox, "a/f:5"), "1:1");
    assert_eq!(unapproved(&sandbox, "base..HEAD"), NOTHING);
}

#[test]
fn another_projects_approval_does_not_count() {
    let mut sandbox = repository();
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.sh("git commit -qam1; git clone -q . ../other");
    sandbox.repo = sandbox.root.join("other");
    assert_ne!(unapproved(&sandbox, "HEAD^!"), NOTHING);
}

#[test]
fn an_approval_of_format_1_is_found_with_or_without_a_prune_first() {
    for prunes in [false, true] {
        let sandbox = Sandbox::plain();
        let fixture = format!("{}/tests/fixtures/format-1/data", env!("CARGO_MANIFEST_DIR"));
        sandbox.sh(&format!("cp -R '{fixture}' ../data && chmod -R u+w ../data"));
        // Its plain folder, as if it had been moved here and made a repository.
        let vault = "../data/checkpoints/fa037db4b4ddfbb750df";
        let name = hex::encode(&Sha256::digest(sandbox.repo.to_str().unwrap())[..10]);
        sandbox.write(format!("../data/checkpoints/{name}.alias"), "fa037db4b4ddfbb750df");
        sandbox.sh(&format!("mkdir {vault}/refs; git init -q"));
        for commit in ["4c35e787", "51ffb5b7"] {
            sandbox.sh(&format!("git -C {vault} archive {commit} | tar x; git add .; git commit -qm work"));
        }
        if prunes {
            sandbox.ovr(&["prune", "--yes", "--days", "0"]).ok();
        }
        let why = sandbox.ovr(&["why", "b:1"]).ok().stdout;
        assert!(why.contains("1:2  Add a note") && why.contains("approved without a rationale"), "{why}");
        assert_eq!(unapproved(&sandbox, "HEAD^!"), NOTHING);
    }
}

#[test]
fn a_plain_folder_has_its_reasons_too() {
    let sandbox = Sandbox::plain();
    sandbox.write("notes", "old\n");
    sandbox.ovr(&["init"]).ok();
    approve(&sandbox, "More", "echo new >>notes");
    assert_eq!(["notes:1", "notes:2"].map(|at| credited(&sandbox, at)), ["", "1:1"]);
}

#[test]
fn prune_warns_of_approved_work_that_is_not_committed_before_it_asks() {
    let sandbox = repository();
    approve(&sandbox, "Five", "sed -i 's/^5$/five/' a/f");
    sandbox.commit();
    approve(&sandbox, "Nine", "sed -i 's/^9$/nine/' a/f");
    approve(&sandbox, "Two", "seq 70 79 >>b/g; echo x >new");
    sandbox.git("commit -qm part b/g");
    let said = sandbox.ovr(&["prune", "--days", "0"]).stderr;
    assert!(
        said.starts_with("warning: 1:2 is approved but uncommitted, and `ovr commit 1:2` needs"),
        "{said}"
    );
    assert!(said.contains("1:3 is approved but partly merged"), "{said}");
    sandbox.ovr(&["commit", "1:2"]).ok();
}

#[test]
fn committing_a_ticket_is_no_later_change_of_the_next_one_in_the_same_file() {
    for next in ["sed -i 's/^20$/far/' a/f", "sed -i /two/d a/f"] {
        let sandbox = repository();
        approve(&sandbox, "First", r"sed -i '3a one\ntwo' a/f");
        super::deliver(&sandbox, "Next", next);
        sandbox.ovr(&["commit", "1:1"]).ok();
        let later = || {
            sandbox.ovr(&["coverage", "--ticket-id", "1:2", "--json"]).json()["since_delivery"].to_string()
        };
        assert_eq!(later(), "[]", "{next}");
        for hidden in ["sed -i '9a key' a/f", "sed -i 9d a/f", "chmod +x a/f"] {
            sandbox.sh(&format!("cp -p a/f ../f; git checkout a/f; {hidden}; git add a/f; mv ../f a/f"));
            assert!(later().contains("a/f"), "{next}; {hidden}");
            sandbox.git("reset -q");
        }
        sandbox.ovr(&["approve", "1:2"]).ok();
        sandbox.ovr(&["commit", "1:2"]).ok();
        assert_eq!(unapproved(&sandbox, "base..HEAD"), NOTHING);
    }
}
