//! The paths and patterns that the user listed, and migrations. `rules/lines.toml` has the other patterns.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Sensitive;
use super::rules::regex;
use crate::diff::Lines;

/// Where a migration's two directions start.
static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)(?:\b(?:def|function|func|fn|async|const|void) +(?:self\.)?|exports\.|^\s*|--.*(?:goose |migrate[: ]))(?:(?<undo>down(?:grade)?)|up(?:grade)?)\b",
    )
});
/// Where the body of a trigger or a stored function starts or ends. It does not run with the migration.
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)\bend\s*(?:;|\$|$)|^\s*\$\w*\$.*;|(?<start>\bcreate (?:or replace )?(?:trigger|function|procedure)\b)|\bexecute (?:function|procedure)\b",
    )
});

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let listed =
        [Side::New, Side::Old].into_iter().find_map(|side| file.settings.listing(file.path_on(side)));
    if let Some(pattern) = listed {
        let detail = format!("changes a path that you listed: {pattern}");
        found.add(Finding::of_file(Sensitive, detail).named(file.names()));
    }
    for pattern in &file.settings.sensitive_patterns {
        let matches = |side| {
            file.changed(side).filter_map(move |(line, text)| {
                let matched = pattern.find(text.trim_ascii_end())?;
                Some((line, matched, Finding::fingerprint(pattern.as_str(), text)))
            })
        };
        for (side, verb) in [(Side::New, "adds"), (Side::Old, "removes")] {
            // An added line cancels a removed one and the other way round, but never one of its own side.
            let salt = |fingerprint: u64, is_added: bool| [fingerprint ^ u64::from(is_added)];
            for (line, matched, fingerprint) in matches(side) {
                let detail = format!("{verb} a line that matches your pattern {pattern}");
                let finding = Finding::at(Sensitive, side, line, detail);
                let finding = finding.named([String::from_utf8_lossy(matched.as_bytes())]);
                found.add(finding.unless_moved(salt(fingerprint, side == Side::New)));
                found.add_counterpart(Sensitive, salt(fingerprint, side == Side::Old));
            }
        }
    }
}

/// False in a trigger, in the part that undoes a migration, and for a table that the same file makes or replaces.
pub fn destroys_data(file: &FileChange<'_>, side: Side, line: usize, name: &str) -> bool {
    let lines = Lines::new(file.text(side));
    let direction = (0..=line).rev().find_map(|line| DIRECTION.captures(lines.line(line)));
    let routine =
        (0..line).rev().find_map(|line| ROUTINE.captures_iter(lines.line(line).trim_ascii()).last());
    let name = regex::escape(name);
    let before = regex(&format!(r#"(?i)create (?:temp\w* )?table (?:if not exists )?["`]?{name}\b"#));
    let after = regex(&format!(r#"(?i)rename to ["`]?{name}\b"#));
    direction.is_none_or(|groups| groups.name("undo").is_none())
        && routine.is_none_or(|groups| groups.name("start").is_none())
        && !(file.line(side, line).to_ascii_lowercase().contains_str("drop table")
            && (before.is_match(lines.slice(0..line)) || after.is_match(lines.bytes())))
}
