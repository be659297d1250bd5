//! The sidebar's list of files: by reason, by folder or flat, and filtered.

mod draw;
mod rows;

use std::ops::Range;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

pub use rows::Arrangement;
use rows::{Kind, Row};

use super::content::Content;
use super::layout::Section;
use crate::assess::Comparison;
use crate::console::widgets::List;
use crate::text;

/// What a panel's border and padding, and a file's sign and counts, take of its width.
const AROUND_NAME: usize = 14;
/// The same for a reason, with two marks and `12 files`.
const AROUND_LABEL: usize = 17;
/// With less room than this for a reason's files, the whole list scrolls instead.
const FEWEST_FILES: usize = 5;

#[derive(Default)]
pub struct FileList {
    pub list: List,
    pub filter: String,
    /// What `all` was made from.
    made_for: (Weak<Comparison>, Option<Arrangement>, String),
    all: Vec<Row>,
    telling_folders: HashMap<usize, String>,
    /// The width in which no name is cut.
    pub wanted_width: usize,
    /// The same for the rows of reasons alone.
    width_of_reasons: usize,
    /// The rows that it has room for.
    pub height: usize,
    /// Indexes into `all`: the rows of `list`. Where they do not all fit, only one reason lists its files.
    listed: Vec<usize>,
    /// The index in `all` of the row that the cursor is in, and the cursor's section at that time.
    current: Option<(usize, Section)>,
}

impl FileList {
    /// Without a choice, files are by reason if the stream has headings.
    pub fn arrangement(chosen: Option<Arrangement>, content: &Content) -> Arrangement {
        let has_headings = content.shown().comparison.order.has_headings;
        chosen.unwrap_or(if has_headings { Arrangement::Reasons } else { Arrangement::Flat })
    }

    /// Makes the rows, unless they are up to date. `typed` is a filter that is still being typed.
    pub fn arrange(&mut self, chosen: Option<Arrangement>, typed: Option<String>, content: &Content) {
        let comparison: &Arc<Comparison> = &content.shown().comparison;
        let (arrangement, filter) =
            (Self::arrangement(chosen, content), typed.unwrap_or(self.filter.clone()));
        let is_same = self.made_for.0.ptr_eq(&Arc::downgrade(comparison));
        if is_same && self.made_for.1 == Some(arrangement) && self.made_for.2 == filter {
            return;
        }
        if !is_same {
            self.telling_folders = rows::telling_folders(comparison);
            let widths = comparison.outline.iter().enumerate().map(|(index, file)| {
                let folder = self.telling_folders.get(&index).map_or(0, |folder| text::width(folder) + 1);
                text::width(&text::safe(file.path.base_name())) + folder
            });
            let reasons = comparison.order.groups.iter().filter_map(|group| group.reason);
            let labels = reasons
                .map(|reason| text::width(&text::safe(&comparison.rationales[reason].rationale.label)));
            self.width_of_reasons = labels.max().unwrap_or(0) + AROUND_LABEL;
            let for_reasons = if comparison.order.has_headings { self.width_of_reasons } else { 0 };
            self.wanted_width = for_reasons.max(widths.max().unwrap_or(0) + AROUND_NAME);
        }
        self.all = rows::rows(comparison, arrangement, &filter);
        self.made_for = (Arc::downgrade(comparison), Some(arrangement), filter);
        (self.listed, self.current) = ((0..self.all.len()).collect(), None);
    }

    /// Selects the row of the cursor's section, and lists what fits.
    pub fn follow(&mut self, section: Section) {
        if self.current.is_none_or(|(_, then)| then != section) {
            let is_heading = section.file().is_none() && self.made_for.1 == Some(Arrangement::Reasons);
            let is_it = |row: &Row| Some(row.file) == section.nearest_file() && row.kind == Kind::File;
            let found = self.all.iter().position(is_it).map(|row| match is_heading {
                true => row.saturating_sub(1),
                false => row,
            });
            self.current = found.map(|row| (row, section));
        }
        let current = self.current.map(|(row, _)| row).or(self.listed.get(self.list.selected).copied());
        let is_reason = |row: usize| self.all[row].kind == Kind::Reason;
        let open = self.open_rows(current.unwrap_or(0));
        self.listed = (0..self.all.len()).filter(|&row| is_reason(row) || open.contains(&row)).collect();
        self.list.selected = self.listed.partition_point(|&row| Some(row) < current);
    }

    /// The files to list: all if they fit, else those of `current`'s reason near it, leaving a row for every reason.
    fn open_rows(&self, current: usize) -> Range<usize> {
        let Some(group) =
            self.all.get(current).and_then(|row| row.group).filter(|_| self.all.len() > self.height)
        else {
            return 0..self.all.len();
        };
        let start = self.all.partition_point(|row| row.group < Some(group)) + 1;
        let end = self.all.partition_point(|row| row.group <= Some(group));
        let reasons = self.all.iter().filter(|row| row.kind == Kind::Reason).count();
        let room = self.height.saturating_sub(reasons);
        if room < FEWEST_FILES {
            return start..end;
        }
        let first = current.saturating_sub(room / 2).min(end.saturating_sub(room)).max(start);
        first..end.min(first + room)
    }

    /// The rows that it would take with every reason's files listed.
    pub fn full_length(&self) -> usize {
        self.all.len()
    }

    pub fn length(&self) -> usize {
        self.listed.len()
    }

    /// The section that the selected row leads to. The row stays selected while the cursor is there.
    pub fn choose(&mut self, content: &Content) -> Option<Section> {
        let index = *self.listed.get(self.list.selected)?;
        let (row, order) = (&self.all[index], &content.shown().comparison.order);
        let starts_group = order.heading_of(row.file).is_some_and(|group| group.files.start == row.file);
        let is_heading =
            row.kind == Kind::Reason && starts_group && row.group == Some(order.position_of(row.file));
        let section = if is_heading { Section::Heading(row.file) } else { Section::File(row.file) };
        self.current = Some((index, section));
        Some(section)
    }
}
