//! `test-weakened`: a test has fewer cases, fewer or looser assertions, or only what it expects has changed.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::assertions::{self, Assertion};
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestWeakened;
use super::test_pairs::{TestPairs, quoted, words};
use super::{expected_values, test_cases};
use crate::symbols::{Definition, Kind, pattern};

const SNAPSHOT_MARKS: &[&str] = &[".snap", ".golden", ".ambr", ".approved", ".verified"];
/// insta's notes on where a snapshot comes from.
const SNAPSHOT_HEADERS: &[&str] =
    &["assertion_line:", "source:", "expression:", "snapshot_kind:", "// Jest Snap"];

/// With one of these, a failed assertion no longer fails its test.
static ACCEPTS_FAILURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#\[should_panic|\b(?:except|catch|suppress)[ (]+AssertionError\b"));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    if file.is_added || file.is_deleted {
        return;
    }
    if is_changed_snapshot(file) {
        found.add(Finding::of_file(TestWeakened, "changes a snapshot").named(["snapshot", "golden"]));
    }
    let gains = LazyCell::new(|| gains(file));
    for (before, after) in TestPairs::of(file).kept {
        let (old, new) = (file.source(Side::Old), file.source(Side::New));
        if old.text[before.bytes.clone()] == new.text[after.bytes.clone()] {
            continue;
        }
        let new_values = || {
            let at = expected_values::only_change((old, before.body.clone()), (new, after.body.clone()))?;
            let detail = format!("changes only what {} expects", quoted(after));
            Some(Finding::at(TestWeakened, Side::New, new.line_of(at), detail))
        };
        let (was, is) = (&old.code[before.bytes.clone()], &new.code[after.bytes.clone()]);
        let fewer_cases = || {
            let (had, has) = (test_cases::count(was), test_cases::count(is));
            // Rows may go to another test, or to a table that is no longer written inside this one.
            let is_lost = 0 < has && has < had && test_cases::count(&new.code) < test_cases::count(&old.code);
            let detail =
                format!("{} has {}, down from {had}", quoted(after), crate::text::count(has, "case"));
            is_lost.then(|| at_first_removal(file, before.lines.clone(), after, detail))
        };
        let accepts_failure = || {
            let at = ACCEPTS_FAILURE.find(is).filter(|_| !ACCEPTS_FAILURE.is_match(was))?.start();
            let detail = format!("{} now accepts a failure", quoted(after));
            Some(Finding::at(TestWeakened, Side::New, new.line_of(after.bytes.start + at), detail))
        };
        let lost = lost_assertions(file, before, after, &gains).or_else(fewer_cases);
        if let Some(finding) = lost.or_else(accepts_failure).or_else(new_values) {
            found.add(finding.named(after.names()).with_content(&new.text[after.body.clone()]));
        }
    }
}

fn is_changed_snapshot(file: &FileChange<'_>) -> bool {
    let name = file.path.base_name();
    let has = |mark: &&str| {
        name.ends_with_str(mark) || name.len() > mark.len() && name.contains_str(format!("{mark}."))
    };
    let is_content = |line: &[u8]| {
        !line.trim_ascii().is_empty() && !SNAPSHOT_HEADERS.iter().any(|header| line.starts_with_str(header))
    };
    SNAPSHOT_MARKS.iter().any(has) && file.changed(Side::Old).any(|(_, line)| is_content(line))
}

fn key(file: &FileChange<'_>, side: Side, assertion: &Assertion) -> u64 {
    Finding::fingerprint("", &file.source(side).uncommented(assertion.bytes.clone()))
}

/// For each assertion's `key`, how many more times the new side has it than the old.
fn gains(file: &FileChange<'_>) -> HashMap<u64, isize> {
    let mut gains = HashMap::new();
    for (side, step) in [(Side::Old, -1), (Side::New, 1)] {
        for assertion in assertions::within(file.source(side), 0..file.text(side).len()) {
            *gains.entry(key(file, side, &assertion)).or_default() += step;
        }
    }
    gains
}

fn lost_assertions(
    file: &FileChange<'_>,
    before: &Definition,
    after: &Definition,
    gains: &HashMap<u64, isize>,
) -> Option<Finding> {
    let (had, has) = (reached(file, Side::Old, before), reached(file, Side::New, after));
    let exact = |all: &[Assertion]| all.iter().filter(|each| !each.is_loose).count();
    if has.len() >= had.len() && exact(&has) >= exact(&had) {
        return None;
    }
    let kept: HashSet<u64> = has.iter().map(|each| key(file, Side::New, each)).collect();
    // An assertion that the file has as often as before went to another test, as when one is split.
    let (moved, lost): (Vec<_>, Vec<_>) = had
        .iter()
        .filter(|each| !kept.contains(&key(file, Side::Old, each)))
        .partition(|each| gains.get(&key(file, Side::Old, each)).is_some_and(|&gain| gain >= 0));
    let detail = if has.len() + moved.len() < had.len() {
        let left = crate::text::count(has.len(), "assertion");
        format!("{} has {left}, down from {}", quoted(after), had.len())
    } else if exact(&has) + moved.len() < exact(&had) {
        format!("loosens an assertion of {}", quoted(after))
    } else {
        return None;
    };
    let lines = lost.into_iter().chain(&had).map(|each| file.source(Side::Old).line_of(each.bytes.start));
    Some(at_first_removal(file, lines.chain(before.lines.clone()), after, detail))
}

/// A finding at the first of these old lines that is gone, or else at the test.
fn at_first_removal(
    file: &FileChange<'_>,
    mut lines: impl Iterator<Item = usize>,
    test: &Definition,
    detail: String,
) -> Finding {
    match lines.find(|line| file.runs.iter().any(|run| run.old.contains(line))) {
        Some(line) => Finding::at(TestWeakened, Side::Old, line, detail),
        None => Finding::at(TestWeakened, Side::New, test.line, detail),
    }
}

/// A test's own assertions, and those of the file's helpers once for each call.
fn reached(file: &FileChange<'_>, side: Side, test: &Definition) -> Vec<Assertion> {
    let source = file.source(side);
    let is_helper =
        |each: &&Definition| each.kind == Kind::Function && !test.bytes.contains(&each.bytes.start);
    let helpers = Vec::from_iter(file.definitions(side).iter().filter(is_helper));
    let called = words(&source.code[test.body.clone()])
        .into_iter()
        .filter_map(|word| helpers.iter().find(|helper| helper.name.as_bytes() == word))
        .map(|helper| helper.body.clone());
    // The test's own name may look like an assertion, as `test_assert_fails(` does.
    let attributes = test.bytes.start..source.line(test.line).start.max(test.bytes.start);
    let parts = [attributes, test.body.clone()].into_iter().chain(called);
    parts.flat_map(|part| assertions::within(source, part)).collect()
}
