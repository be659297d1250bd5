//! Rationales with their words left blank, for an agent to fill in.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Assessment, FileReview};
use crate::coverage::State;
use crate::diff::{self, Run};
use crate::model::RepoPath;

impl Assessment {
    /// A JSON array with an entry for each file that has a gap. Filled in as it stands, it closes them all.
    /// `folder` is the caller's, relative to the root.
    pub fn skeleton(&self, folder: &str) -> Value {
        let changed: HashSet<&RepoPath> =
            self.files.iter().flat_map(|file| file.old_path.iter().chain([&file.path])).collect();
        // From there, a path from the root could also mean a namesake below it.
        let spell = |path: &RepoPath| {
            let has_namesake =
                !folder.is_empty() && changed.contains(&RepoPath::from(folder).join(path.as_bytes()));
            format!("{}{path}", "../".repeat(if has_namesake { folder.split('/').count() } else { 0 }))
        };
        let open = self.files.iter().filter(|file| file.coverage.state.is_gap());
        open.map(|file| {
            let hunks: Vec<Value> = open_hunks(file).iter().map(|hunk| json!({"header": hunk.header()})).collect();
            json!({"label": "", "file_path": spell(&file.path), "summary": "", "why": "", "impact": "", "hunks": hunks})
        })
        .collect()
    }
}

/// None where only a claim on the whole file would do.
fn open_hunks(file: &FileReview) -> Vec<Run> {
    let coverage = &file.coverage;
    if coverage.lineless.is_some_and(State::is_gap) {
        return Vec::new();
    }
    let mut open: Vec<Run> = Vec::new();
    for span in coverage.spans.iter().filter(|span| span.state.is_gap()) {
        match open.last_mut() {
            Some(last) if (last.old.end, last.new.end) == (span.lines.old.start, span.lines.new.start) => {
                (last.old.end, last.new.end) = (span.lines.old.end, span.lines.new.end);
            }
            _ => open.push(span.lines.clone()),
        }
    }
    // Context lines would reach into changes that have their rationales already.
    if open == file.runs { diff::hunks(&open, file.old.len()) } else { open }
}
