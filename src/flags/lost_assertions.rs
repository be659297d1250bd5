//! Counts the assertions that a remaining test has lost, apart from those that went to a helper or another test.

use std::collections::{HashMap, HashSet};

use super::assertions::{self, Assertion};
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestWeakened;
use super::test_pairs::{may_touch_tests, quoted, words};
use crate::symbols::{Definition, Kind};

/// Notes each new function that asserts, with every number of lost assertions that a call of it makes up for.
pub fn add_helpers(file: &FileChange<'_>, found: &mut Found) {
    if !may_touch_tests(file) {
        return;
    }
    let is_new = |each: &&Definition| file.runs.iter().any(|run| run.new.contains(&each.line));
    for helper in file.definitions(Side::New).iter().filter(|each| each.kind == Kind::Function).filter(is_new)
    {
        let count = assertions::within(file.source(Side::New), helper.body.clone()).len();
        // The call itself counts as one.
        found.helpers.extend((1..count).map(|lost| helper_fingerprint(helper.name.as_bytes(), lost)));
    }
}

fn helper_fingerprint(name: &[u8], lost: usize) -> u64 {
    Finding::fingerprint(&format!("helper for {lost}"), name)
}

fn key(file: &FileChange<'_>, side: Side, assertion: &Assertion) -> u64 {
    Finding::fingerprint("", &file.source(side).uncommented(assertion.bytes.clone()))
}

/// For each assertion's `key`, how many more times the new side has it than the old.
pub fn gains(file: &FileChange<'_>) -> HashMap<u64, isize> {
    let mut gains = HashMap::new();
    for (side, step) in [(Side::Old, -1), (Side::New, 1)] {
        for assertion in assertions::within(file.source(side), 0..file.text(side).len()) {
            *gains.entry(key(file, side, &assertion)).or_default() += step;
        }
    }
    gains
}

pub fn lost_assertions(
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
    // They may have gone to a helper in another file.
    let code = |side, each: &Assertion| &file.source(side).code[each.bytes.clone()];
    let old_names = HashSet::<&[u8]>::from_iter(had.iter().flat_map(|each| words(code(Side::Old, each))));
    let names = has.iter().filter_map(|each| words(code(Side::New, each)).first().copied());
    let helpers = names.filter(|name| !old_names.contains(name));
    let helpers =
        Vec::from_iter(helpers.map(|name| helper_fingerprint(name, had.len().saturating_sub(has.len()))));
    Some(at_first_removal(file, lines.chain(before.lines.clone()), after, detail).unless_moved(helpers))
}

/// A finding at the first of these old lines that is gone, or else at the test.
pub fn at_first_removal(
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
