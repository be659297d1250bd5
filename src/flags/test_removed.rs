//! `test-removed`: a test is gone, commented out or no longer collected.

use std::collections::HashSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::assertions;
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestRemoved;
use super::test_pairs::{TestPairs, quoted};
use crate::symbols::{Definition, Language, pattern};

/// Rust compiles a file of tests only while such a line names it.
static TEST_MODULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:#\[cfg\(test\)\]\s*)?(?:pub\S* )?mod ((?:\w+_)?tests?)\s*([;{])"));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    if Language::of(file.path) == Some(Language::Rust) {
        dropped_modules(file, found);
    }
    let pairs = TestPairs::of(file);
    for test in &pairs.added {
        let [whole, body, name] = fingerprints(file, Side::New, test);
        found.add_counterpart(TestRemoved, [whole, body, name, name_fingerprint(test, false)]);
    }
    if pairs.gone.is_empty() {
        return;
    }
    let defined: HashSet<&str> = file.definitions(Side::New).iter().map(|each| &*each.qualified).collect();
    // A test without a body, such as `it.todo("…")`, checked nothing.
    for test in pairs.gone.iter().filter(|test| !test.body.is_empty()) {
        let run = file.runs.iter().find(|run| run.old.contains(&test.line));
        let successor = pairs
            .added
            .iter()
            .find(|new| run.is_some_and(|run| run.old.start == test.line && run.new.start == new.line));
        let detail = if defined.contains(&*test.qualified) || file.runs.is_empty() {
            format!("{} is no longer collected", quoted(test))
        } else if is_commented_out(file, test) {
            format!("comments out {}", quoted(test))
        } else if let Some(successor) = successor {
            format!("replaces {} with {}", quoted(test), quoted(successor))
        } else {
            format!("removes {}", quoted(test))
        };
        let is_removed = |line: &usize| file.runs.iter().any(|run| run.old.contains(line));
        let finding = match std::iter::once(test.line).chain(test.lines.clone()).find(is_removed) {
            Some(line) => Finding::at(TestRemoved, Side::Old, line, detail),
            None => Finding::of_file(TestRemoved, detail),
        };
        // Where all of a file's tests go, naming the file says so.
        let whole_file = file.is_deleted.then(|| file.path.base_name().to_str_lossy());
        let finding = finding.named(test.names()).named(whole_file);
        found.add(finding.unless_moved(fingerprints(file, Side::Old, test)));
    }
}

/// A test has moved if another file gains its body, or its name on a test that still asserts something.
fn fingerprints(file: &FileChange<'_>, side: Side, test: &Definition) -> [u64; 3] {
    let body = file.source(side).uncommented(test.body.clone());
    let asserts = !assertions::within(file.source(side), test.body.clone()).is_empty();
    [
        Finding::fingerprint("test", &[test.name.as_bytes(), &body].concat()),
        Finding::fingerprint("body", &body),
        name_fingerprint(test, asserts),
    ]
}

fn name_fingerprint(test: &Definition, asserts: bool) -> u64 {
    Finding::fingerprint(if asserts { "name that asserts" } else { "name" }, test.name.as_bytes())
}

fn is_commented_out(file: &FileChange<'_>, test: &Definition) -> bool {
    let (old, new) = (file.source(Side::Old), file.source(Side::New));
    let first = old.text[old.line(test.line)].trim_ascii();
    new.text.find_iter(first).any(|at| matches!(new.code[at], b' ' | b'"'))
}

/// A removed `mod tests;`. Any such line that is added, in any file, may be the same module under a new name.
fn dropped_modules(file: &FileChange<'_>, found: &mut Found) {
    let fingerprint = [Finding::fingerprint("module", b"")];
    for side in [Side::Old, Side::New] {
        for (line, text) in file.changed(side).filter(|(_, text)| text.contains_str("mod ")) {
            let is_code = |_: &_| TEST_MODULE.is_match(&file.source(side).code[file.source(side).line(line)]);
            let Some(module) = TEST_MODULE.captures(text).filter(is_code) else { continue };
            let name = module[1].to_str_lossy();
            if side == Side::New {
                found.add_counterpart(TestRemoved, fingerprint);
            } else if &module[2] == b";" {
                let finding =
                    Finding::at(TestRemoved, side, line, format!("no longer compiles the module `{name}`"));
                found.add(finding.named([format!("mod {name}")]).unless_moved(fingerprint));
            }
        }
    }
}
