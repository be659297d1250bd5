//! New entries in a checker's lists of what to ignore. `rules/lines.toml` has the comments and attributes.

use std::collections::HashSet;

use serde_json::Value;

use super::document::{ChangedLines, leaves};
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::CheckSilenced;
use super::rules::PATHS;

/// `old` and `new` are the checker's settings in `file`. A checker that had none loses nothing.
pub fn in_settings(file: &FileChange<'_>, old: &Value, new: &Value, found: &mut Found) {
    let (before, lines) = (ignored(old), ChangedLines::of(file, Side::New));
    if leaves(old).is_empty() {
        return;
    }
    let before = HashSet::<_>::from_iter(before);
    for (key, value) in ignored(new).into_iter().filter(|entry| !before.contains(entry)) {
        let finding = Finding::of_file(CheckSilenced, format!("adds {value} to {key}"));
        found.add(Finding { place: lines.with(&[&value]), ..finding }.named([value]));
    }
}

fn ignored(settings: &Value) -> Vec<(&str, String)> {
    let is_silencing = |key: &&str| PATHS.silencing.keys.0.iter().any(|known| known == key);
    let entries = leaves(settings).into_iter();
    entries.filter_map(|(keys, value)| Some((keys.into_iter().find(is_silencing)?, value))).collect()
}
