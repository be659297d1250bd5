//! A position that outlasts a new layout, a new comparison and a restart.

use serde::{Deserialize, Serialize};

use super::{Place, Stream};
use crate::console::review::layout::{Layout, Scene, Section};
use crate::model::{RepoPath, Side};

/// It is stored, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// `None` at either end of the stream.
    path: Option<RepoPath>,
    in_appendix: bool,
    /// The nearest line at or above the cursor; `None` for the top of the section.
    line: Option<(Side, usize)>,
    rows_below_line: usize,
    screen_row: usize,
}

impl Bookmark {
    pub fn of_file(path: RepoPath) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    pub fn path(&self) -> Option<&RepoPath> {
        self.path.as_ref()
    }

    fn row_in(&self, layout: &Layout) -> usize {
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

impl Stream {
    /// `None` while the reader is still at the top.
    pub fn bookmark(&self) -> Option<Bookmark> {
        if self.pending.is_some() || !self.moved {
            return self.pending.clone();
        }
        self.bookmark_of(self.cursor)
    }

    fn bookmark_of(&self, place: Place) -> Option<Bookmark> {
        let layout = self.layouts.get(&place.section)?;
        let above = layout.rows.get(..=place.row).unwrap_or_default();
        let line = above.iter().rev().find_map(|row| row.line());
        let line_row =
            line.and_then(|(side, line)| above.iter().position(|row| row.line_on(side) == Some(line)));
        let between =
            self.layouts.iter().filter(|(section, _)| (self.top.section..place.section).contains(section));
        Some(Bookmark {
            path: layout.path.clone(),
            in_appendix: place.section == Section::Appendix,
            line,
            rows_below_line: place.row.saturating_sub(line_row.unwrap_or(0)),
            screen_row: (between.map(|(_, layout)| layout.rows.len()).sum::<usize>() + place.row)
                .saturating_sub(self.top.row),
        })
    }

    /// What the rows are made from has changed. The cursor and the selection stay with their lines.
    pub fn invalidate(&mut self) {
        let anchor = self.pending_anchor.take().or_else(|| self.bookmark_of(self.anchor?));
        self.open_at(self.bookmark());
        self.pending_anchor = anchor;
    }

    /// Starts again at a bookmark, or at the top.
    pub fn open_at(&mut self, bookmark: Option<Bookmark>) {
        let (shape, area) = (self.shape, self.area);
        *self = Self { moved: bookmark.is_some(), pending: bookmark, shape, area, ..Self::default() };
    }

    /// Puts the cursor on a row that exists: the pending one, as soon as its file is there.
    pub(super) fn settle(&mut self, scene: Scene<'_>) {
        let Some(bookmark) = self.pending.clone() else {
            if !self.moved {
                self.top = self.end(false, scene);
                let first_file = Place { section: Section::File(0), row: 0 };
                self.cursor = self.screen_row(first_file, scene).map_or(self.top, |_| first_file);
            }
            return;
        };
        let shown = scene.dossier.shown();
        let (section, known) = match &bookmark.path {
            Some(path) => match shown.comparison.find(path) {
                Some(index) => (Section::File(index), shown.file(index).is_some()),
                None => (Section::Preface, shown.outlined),
            },
            None if bookmark.in_appendix => (Section::Appendix, scene.dossier.whole.findings.is_some()),
            None => (Section::Preface, true),
        };
        let layout = self.layout(section, scene);
        let found = layout.path.is_some() == bookmark.path.is_some();
        self.cursor = match layout.rows.len() {
            0 => self.end(section == Section::Appendix, scene),
            _ => Place { section, row: if found { bookmark.row_in(&layout) } else { 0 } },
        };
        self.top = self.step(self.cursor, -(bookmark.screen_row.min(self.height()) as isize), scene);
        self.keep_cursor_in_view(scene);
        self.pending.take_if(|_| known);
        if let Some(anchor) = self.pending_anchor.take_if(|_| known).filter(|_| found) {
            self.anchor = Some(Place { row: anchor.row_in(&layout), ..self.cursor });
        }
    }
}
