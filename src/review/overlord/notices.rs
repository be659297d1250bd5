//! What the reviewer must know about how a mission's diff was found.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::checkpoint::CheckoutFacts;
use super::detail::cut_off;
use super::snapshot::Snapshot;
use crate::model::{Checkpoint, RepoPath, first_lines};
use crate::overlord::IgnoreRules;
use crate::text;

/// About how long the list of paths in one notice may be.
const NOTICE_BYTES: usize = 500;

/// What coverage was measured against, and since when drift can be detected.
pub(super) fn basis(delivered: Option<&Checkpoint>, first: Option<&Checkpoint>, by_line: bool) -> String {
    let time = |of: &Checkpoint| {
        of.created_at.to_zoned_datetime(TimeZone::system()).strftime("%F %R %Z").to_string()
    };
    let level = if by_line { "line by line" } else { "file-level" };
    let against = delivered.map_or_else(
        || "the work as it is now".into(),
        |at| format!("a checkpoint that ovr took at {}", time(at)),
    );
    match first.filter(|&first| Some(first) != delivered) {
        Some(first) => {
            format!("Coverage is {level}, against {against}. Drift before {} is unknown.", time(first))
        }
        None => format!("Coverage is {level}, against {against}. Earlier drift is unknown."),
    }
}

/// `hidden` has the changed files that `.overlordignore` left out.
pub(super) fn of_place(facts: &CheckoutFacts, hidden: &BTreeSet<RepoPath>) -> Vec<String> {
    let mut notices = vec![facts.compared.clone()];
    if facts.unseen_commits > 0 {
        let commits = text::count(facts.unseen_commits, "commit");
        notices.push(format!("Not in this diff: {commits} made here since the work began."));
    }
    if !hidden.is_empty() {
        let paths = first_lines(hidden.iter().map(RepoPath::to_string), NOTICE_BYTES);
        let files = text::count(hidden.len(), "changed file");
        notices.push(format!("{} left out {files}: {}.", IgnoreRules::FILE, paths.join(", ")));
    }
    notices.retain(|notice| !notice.is_empty());
    notices
}

pub(super) fn of_mission(snapshot: &Snapshot) -> Vec<String> {
    let no_rationales =
        "This server keeps no rationales, only a list of touched files. Listed is not explained.";
    let mut notices = Vec::from_iter(snapshot.changes.paths_only.then(|| no_rationales.into()));
    notices.extend(cut_off(&snapshot.changes.list, "file changes"));
    let warnings: BTreeSet<_> = snapshot.changes.warnings.iter().collect();
    notices.extend(warnings.into_iter().map(|warning| format!("Overlord warns: {warning}")));
    notices
}
