//! `test-weakened`: a test has fewer cases, fewer or looser assertions, or only what it expects has changed.

use std::cell::LazyCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestWeakened;
use super::lost_assertions::{add_helpers, at_first_removal, gains, lost_assertions};
use super::test_pairs::{TestPairs, quoted};
use super::{expected_values, test_cases};
use crate::symbols::pattern;

const SNAPSHOT_MARKS: &[&str] = &[".snap", ".golden", ".ambr", ".approved", ".verified"];
/// insta's notes on where a snapshot comes from.
const SNAPSHOT_HEADERS: &[&str] =
    &["assertion_line:", "source:", "expression:", "snapshot_kind:", "// Jest Snap"];

/// With one of these, a failed assertion no longer fails its test.
static ACCEPTS_FAILURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#\[should_panic|\b(?:except|catch|suppress)[ (]+AssertionError\b"));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    add_helpers(file, found);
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
