//! A position that outlasts a new layout, a new comparison and a restart.

use serde::{Deserialize, Serialize};

use crate::console::review::layout::Layout;
use crate::model::{RepoPath, Side};

/// It is stored, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// `None` at either end of the stream.
    pub(super) path: Option<RepoPath>,
    pub(super) in_appendix: bool,
    /// In the heading above the file.
    pub(super) in_heading: bool,
    /// The nearest line at or above the cursor; `None` for the top of the section.
    pub(super) line: Option<(Side, usize)>,
    pub(super) rows_below_line: usize,
    pub(super) screen_row: usize,
}

impl Bookmark {
    pub fn of_file(path: RepoPath) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    pub fn path(&self) -> Option<&RepoPath> {
        self.path.as_ref()
    }

    pub(super) fn row_in(&self, layout: &Layout) -> usize {
        let line_row = self.line.and_then(|(side, line)| {
            let rows =
                layout.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.line_on(side)?)));
            rows.filter(|&(_, other)| other <= line).min_by_key(|&(_, other)| line - other)
        });
        match line_row {
            None if self.line.is_some() && layout.folded => 0,
            _ => (line_row.map_or(0, |(index, _)| index) + self.rows_below_line)
                .min(layout.rows.len().saturating_sub(1)),
        }
    }
}
