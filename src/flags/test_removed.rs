//! `test-removed`: a test is gone, commented out or no longer collected.

use bstr::ByteSlice;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestRemoved;
use super::test_pairs::{TestPairs, quoted};
use crate::symbols::Definition;

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let pairs = TestPairs::of(file);
    for test in &pairs.added {
        found.add_counterpart(TestRemoved, fingerprints(file, Side::New, test));
    }
    // A test without a body, such as `it.todo("…")`, checked nothing.
    for test in pairs.gone.iter().filter(|test| !test.body.is_empty()) {
        let remains = file.definitions(Side::New).iter().find(|each| each.qualified == test.qualified);
        let detail = match remains {
            Some(_) => format!("{} is no longer collected", quoted(test)),
            None if file.runs.is_empty() => format!("{} is no longer collected", quoted(test)),
            None if is_commented_out(file, test) => format!("comments out {}", quoted(test)),
            None => format!("removes {}", quoted(test)),
        };
        let changed = file.changed(Side::Old).map(|(line, _)| line);
        let line =
            changed.filter(|line| test.lines.contains(line)).min_by_key(|line| line.abs_diff(test.line));
        let finding = match line {
            Some(line) => Finding::at(TestRemoved, Side::Old, line, detail),
            None => Finding::of_file(TestRemoved, detail),
        };
        // Where all of a file's tests go, naming the file says so.
        let whole_file = file.is_deleted.then(|| file.path.base_name().to_str_lossy());
        found.add(finding.named(test.names()).named(whole_file).unless_moved(fingerprints(
            file,
            Side::Old,
            test,
        )));
    }
}

/// A test that turns up in another file with its name, or with its body, has moved.
fn fingerprints(file: &FileChange<'_>, side: Side, test: &Definition) -> [u64; 3] {
    let (name, body) = (test.name.as_bytes(), file.source(side).uncommented(test.body.clone()));
    [("test", &[name, &body].concat()[..]), ("body", &body), ("name", name)]
        .map(|(class, text)| Finding::fingerprint(class, text))
}

fn is_commented_out(file: &FileChange<'_>, test: &Definition) -> bool {
    let (old, new) = (file.source(Side::Old), file.source(Side::New));
    let first = old.text[old.line(test.line)].trim_ascii();
    new.text.find_iter(first).any(|at| matches!(new.code[at], b' ' | b'"'))
}
