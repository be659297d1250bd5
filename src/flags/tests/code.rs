//! The kinds about tests and stubs, on the cases in `code/`.
//!
//! A case starts with `=== title`. `--- path` or `--- old => new` starts a file, whose lines are marked as in
//! a diff. Each `>>> kind: detail` is a finding that it must give, and it must give no other of these kinds.

use crate::diff::{Excerpt, runs};
use crate::flags::FlagKind::{Stub, TestRemoved, TestSkipped, TestWeakened};
use crate::flags::{Input, ReviewedFile, Settings, find};
use crate::model::RepoPath;

fn findings(case: &str, line_end: &str) -> Vec<String> {
    let mut files: Vec<([RepoPath; 2], [Vec<u8>; 2])> = Vec::new();
    for line in case.lines().skip(1).filter(|line| !line.starts_with(">>> ")) {
        if let Some(paths) = line.strip_prefix("--- ") {
            let (old, new) = paths.split_once(" => ").unwrap_or((paths, paths));
            files.push(([old.into(), new.into()], Default::default()));
        } else if let Some((mark, text)) = line.split_at_checked(1) {
            let sides = files.last_mut().unwrap().1.iter_mut().zip(["+", "-"]);
            sides
                .filter(|(_, other)| mark != *other)
                .for_each(|(side, _)| side.extend([text, line_end].concat().bytes()));
        }
    }
    let diffs = Vec::from_iter(
        files
            .iter()
            .map(|(_, [old, new])| (runs(old, new).unwrap(), [Excerpt::whole(old), Excerpt::whole(new)])),
    );
    let reviewed =
        files.iter().zip(&diffs).map(|(([old_path, path], [old, new]), (runs, excerpts))| ReviewedFile {
            path,
            old_path: (old_path != path).then_some(old_path),
            shown_path: path,
            is_added: old.is_empty(),
            is_deleted: new.is_empty(),
            is_test: false,
            runs,
            excerpts: excerpts.each_ref(),
            lineless_key: None,
            is_binary: false,
            spans: Vec::new(),
            rationales: Vec::new(),
        });
    let read = |index: usize| Ok(files[index].1.clone());
    let input = Input {
        files: &Vec::from_iter(reviewed),
        rationales: &[],
        read: &read,
        settings: &Settings::default(),
    };
    let flags = find(&input, 1, &|| true).unwrap();
    let ours =
        flags.list.iter().filter(|flag| [TestRemoved, TestSkipped, TestWeakened, Stub].contains(&flag.kind));
    let found =
        ours.flat_map(|flag| flag.findings.iter().map(|line| format!("{}: {}", flag.kind, line.detail)));
    found.chain(flags.by_patterns.iter().map(|path| format!("by patterns: {path}"))).collect()
}

fn check(cases: &str) {
    let mut failures = Vec::new();
    for (case, line_end) in
        cases["=== ".len()..].split("\n=== ").flat_map(|case| [(case, "\n"), (case, "\r\n")])
    {
        let expected = Vec::from_iter(case.lines().filter_map(|line| line.strip_prefix(">>> ")));
        let found = findings(case, line_end);
        if found != expected {
            failures.push(format!("{} ({line_end:?}): {found:?}", case.lines().next().unwrap()));
        }
    }
    assert!(cases.contains(">>> ") && failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn removed_tests_are_flagged_and_their_twins_are_not() {
    check(include_str!("code/test_removed.txt"));
}

#[test]
fn skipped_tests_are_flagged_and_their_twins_are_not() {
    check(include_str!("code/test_skipped.txt"));
}

#[test]
fn weakened_tests_are_flagged_and_their_twins_are_not() {
    check(include_str!("code/test_weakened.txt"));
}

#[test]
fn stubs_are_flagged_and_their_twins_are_not() {
    check(include_str!("code/stub.txt"));
}
