//! Gaps as the lines of a refusal or a warning, which stay short however many there are.

use std::collections::BTreeMap;

use super::gaps::{Gap, GapKind};
use crate::model::{count_by_folder, first_lines};
use crate::text;

const BYTES: usize = 5_000;

/// A safe line for each gap. If that is too long, the kinds that take the most room are counted by folder.
pub fn list_gaps<'a>(gaps: impl IntoIterator<Item = &'a Gap>) -> Vec<String> {
    let gaps = Vec::from_iter(gaps);
    let mut lines = Vec::from_iter(gaps.iter().map(|gap| gap.describe()));
    if lines.iter().map(String::len).sum::<usize>() <= BYTES {
        return lines;
    }
    let mut kinds = BTreeMap::<GapKind, (Vec<&str>, Vec<String>)>::new();
    for (gap, line) in gaps.iter().zip(lines.drain(..)) {
        let (paths, described) = kinds.entry(gap.kind).or_default();
        paths.push(&gap.path);
        described.push(line);
    }
    let share = BYTES / kinds.len();
    for (kind, (paths, mut described)) in kinds {
        if described.len() > 1 && described.iter().map(String::len).sum::<usize>() > share {
            let line =
                |(folder, gaps)| text::safe(format!("{kind:<14}  {folder}: {}", text::count(gaps, "gap")));
            described = count_by_folder(&paths).into_iter().map(line).collect();
        }
        lines.extend(first_lines(described, share));
    }
    lines.push("`ovr coverage --ticket-id TICKET` lists every gap".into());
    lines
}
