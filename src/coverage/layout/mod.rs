//! Whether an edit changed only layout.

use crate::diff::{Lines, Run};
use crate::model::RepoPath;

/// For each run of the diff from `old` to `new`, whether it leaves the meaning of the file at `path` alone.
pub fn only_layout(_path: &RepoPath, old: &Lines<'_>, new: &Lines<'_>, runs: &[Run]) -> Vec<bool> {
    let bare = |lines: &Lines<'_>, range: std::ops::Range<usize>| -> Vec<Vec<u8>> {
        range.map(|line| lines.line(line).trim_ascii_end().to_vec()).filter(|line| !line.is_empty()).collect()
    };
    runs.iter().map(|run| bare(old, run.old.clone()) == bare(new, run.new.clone())).collect()
}
