//! The person's edits and other tickets' work, in the same file as the approved change.

use super::*;

#[test]
fn staged_earlier_and_later_edits_stay_as_they_were() {
    let sandbox = repository();
    sandbox.sh("sed -i 's/^9$/staged/; s/^20$/only staged/' a/f; echo s >s; git add -A");
    sandbox.sh("sed -i 's/^only staged$/20/; s/^11$/earlier/' a/f; echo last >>a/f; echo u >u");
    approved(&sandbox, "sed -i 's/^10$/ten/; s/^30$/thirty/' a/f; echo 41 >>a/f");
    sandbox.sh("sed -i 's/^thirty$/later/' a/f");
    commit(&sandbox, "1:1").ok();
    let unstaged = "-11 +earlier -only staged +20 -thirty +later +last";
    assert_eq!(changes(&sandbox), ["-10 +ten -30 +thirty +41", "-9 +staged -20 +only staged +s", unstaged]);
    assert_eq!(status(&sandbox), "MM a/f\nA  s\n?? u\n");
}

#[test]
fn a_later_edit_that_is_staged_over_an_approved_line_stays_staged() {
    let sandbox = repository();
    approved(&sandbox, "sed -i 's/^10$/ten/; s/^30$/thirty/' a/f");
    sandbox.sh("sed -i 's/^ten$/mine/' a/f; git add a/f; sed -i 's/^mine$/ten/' a/f");
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["-10 +ten -30 +thirty", "-ten +mine", "-mine +ten"]);
}

#[test]
fn two_tickets_in_one_file_are_two_commits() {
    let sandbox = repository();
    let (one, other) = (sandbox.start("One"), sandbox.start("Other"));
    sandbox.sh("sed -i 's/^10$/other/' a/f; echo o >>a/f; echo o >o");
    other.record(&[rationale("Other", "a/f", &[]), rationale("Other", "o", &[])]);
    sandbox.sh("sed -i 's/^20$/one/' a/f");
    one.record(&[rationale("One", "a/f", &["@@ -20 +20 @@"])]);
    approve(&sandbox, &one, &[]);
    approve(&sandbox, &other, &[]);
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["-20 +one", "", "-10 +other +o"]);
    commit(&sandbox, "1:2").ok();
    assert_eq!((lines(&sandbox, "show"), status(&sandbox)), ("-10 +other +o +o".into(), String::new()));
}

#[test]
fn tickets_that_follow_each_other_are_committed_in_any_order_that_applies() {
    let sandbox = repository();
    for script in ["echo one >>a/f; seq 3 >n", "echo two >>a/f", "sed -i s/2/three/ n"] {
        approved(&sandbox, script);
    }
    is_refused(&sandbox, "1:3", "does not apply to HEAD, in n");
    for (ticket, committed) in [("1:2", "+two"), ("1:1", "+one +1 +2 +3"), ("1:3", "-2 +three")] {
        commit(&sandbox, ticket).ok();
        assert_eq!(lines(&sandbox, "show"), committed);
    }
    assert_eq!(status(&sandbox), "");
}

#[test]
fn a_staged_edit_outlives_the_deletion_of_its_file() {
    let sandbox = repository();
    sandbox.sh("echo mine >>b/g; git add b/g");
    approved(&sandbox, "rm b/g");
    commit(&sandbox, "1:1").ok();
    assert_eq!(changes(&sandbox), ["-g", "+g +mine", "-g -mine"]);
}

#[test]
fn a_shared_file_whose_lines_are_not_its_bytes_is_refused() {
    let sandbox = repository();
    let write = |text: &str| {
        let text = format!("\u{FEFF}{}", text.replace(' ', &"\n-".repeat(9)));
        sandbox.write("wide", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    };
    write("a b");
    sandbox.commit();
    let (one, other) = (sandbox.start("One"), sandbox.start("Other"));
    write("other b");
    other.record(&[rationale("Other", "wide", &[])]);
    write("other one");
    one.record(&[rationale("One", "wide", &["@@ -10 +10 @@"])]);
    approve(&sandbox, &one, &[]);
    is_refused(&sandbox, "1:1", "does not apply to HEAD, in wide");
}

#[test]
fn a_line_that_another_ticket_explained_first_stays_that_tickets() {
    for (line, hunks) in [(20, &[][..]), (11, &["@@ -11 +11 @@"])] {
        let sandbox = repository();
        let (first, second) = (sandbox.start("First"), sandbox.start("Second"));
        sandbox.sh("sed -i 's/^10$/first/' a/f");
        first.record(&[rationale("First", "a/f", &[])]);
        sandbox.sh(&format!("sed -i 's/^{line}$/second/' a/f"));
        second.record(&[rationale("Second", "a/f", hunks)]);
        approve(&sandbox, &second, &[]);
        assert!(sandbox.ovr(&["why", "a/f:10"]).ok().stdout.contains("no approved ticket has it"));
        commit(&sandbox, "1:2").ok();
        assert_eq!(changes(&sandbox), [&format!("-{line} +second"), "", "-10 +first"]);
    }
}

#[test]
fn an_unrelated_edit_does_not_bring_reverted_work_back() {
    let sandbox = repository();
    approved(&sandbox, "sed -i 's/^10$/ten/' a/f");
    commit(&sandbox, "1:1").ok();
    sandbox.sh("git revert --no-edit HEAD; echo note >>a/f");
    is_refused(&sandbox, "1:1", "neither HEAD nor the files");
}

#[test]
fn work_that_was_committed_and_then_changed_is_committed_already() {
    let sandbox = repository();
    approved(&sandbox, "sed -i 's/^10$/ten/' a/f");
    commit(&sandbox, "1:1").ok();
    sandbox.sh("sed -i s/ten/later/ a/f; git commit -qam later");
    assert_eq!(commit(&sandbox, "1:1").ok().stdout, "All of 1:1 is committed already.\n");
}
