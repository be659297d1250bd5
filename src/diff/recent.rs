//! The last few diffs of long files. One call needs the same diff for a checkpoint's size, for the review and
//! for each rationale, and those are far apart in the code.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::Run;
use crate::error::Result;

const KEPT: usize = 8;

static RECENT: Mutex<VecDeque<(String, Vec<Run>)>> = Mutex::new(VecDeque::new());

/// `key` stands for the content of both sides.
pub(super) fn or_compute(key: String, compute: impl FnOnce() -> Result<Vec<Run>>) -> Result<Vec<Run>> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, runs)) = recent().iter().find(|(known, _)| *known == key) {
        return Ok(runs.clone());
    }
    let runs = compute()?;
    let mut recent = recent();
    recent.truncate(KEPT - 1);
    recent.push_front((key, runs.clone()));
    Ok(runs)
}
