//! The pane that lists the outline of the file that the cursor is in.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::FileOutline;
use super::file::Entry;
use crate::console::review::compared::File;
use crate::console::review::panel::{frame, select};
use crate::console::theme::Theme;
use crate::console::widgets::{List, draw, wrap};
use crate::model::Side;
use crate::symbols::{Edit, Kind};
use crate::text;

#[derive(Default)]
pub struct OutlinePane {
    pub is_open: bool,
    pub list: List,
    /// The version of the file that the selection is in.
    file: Option<u64>,
}

impl OutlinePane {
    /// Selects the entry of the cursor's line. In another file, and on no entry's line, that is the first.
    pub fn follow(&mut self, file: &File, outline: &FileOutline, line: Option<(Side, usize)>) {
        let earlier =
            if self.file.replace(file.version) == Some(file.version) { self.list.selected } else { 0 };
        self.list.selected = line.and_then(|(side, line)| outline.entry_at(side, line)).unwrap_or(earlier);
    }

    /// `outline` is `None` while the file is parsed, and `file` outside any file.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        (file, outline): (Option<&File>, Option<&FileOutline>),
        focused: bool,
        theme: &Theme,
    ) {
        let entries = outline.map_or(&[][..], |outline| &outline.entries);
        let count = if entries.is_empty() { String::new() } else { format!(" {}", entries.len()) };
        let inside = frame(area, buffer, "Outline", Span::styled(count, theme.dim), focused, theme);
        let instead = match (file, outline.map(|outline| outline.not_parsed)) {
            (None, _) => "Go to a file to see its outline.",
            (_, None) => "Parsing…",
            (_, Some(Some(why))) => why.reason(),
            (_, Some(None)) if entries.is_empty() => "No function, type or test changed.",
            _ => "",
        };
        let room = draw::padded(inside);
        draw::lines(buffer, room, &wrap::text(instead, theme.dim, room.width.into()));
        for (index, row) in self.list.rows(inside, entries.len()) {
            draw_entry(draw::padded(row), buffer, &entries[index], theme);
            if index == self.list.selected {
                select(row, buffer, focused, theme);
            }
        }
    }
}

/// The name comes first, so that the names line up, and then as much of its parent's as fits.
fn draw_entry(area: Rect, buffer: &mut Buffer, entry: &Entry, theme: &Theme) {
    let sign = match entry.edit {
        Edit::Added => Span::styled("+ ", theme.added_sign),
        Edit::Removed => Span::styled("- ", theme.removed_sign),
        Edit::Changed => Span::styled("± ", theme.accent),
    };
    let definition = &entry.definition;
    let kind = match definition.kind {
        Kind::Function => " fn",
        Kind::Type | Kind::Scope => " type",
        Kind::Test => " test",
        Kind::Suite => " suite",
    };
    let rest = draw::spans(buffer, area, &[sign]);
    let rest = draw::spans_right(buffer, rest, &[Span::styled(kind, theme.dim)]);
    let name = text::safe(&definition.name);
    let rest = draw::put(buffer, rest, &*text::cut(&name, rest.width.into()), theme.text);
    let outer = definition.qualified.strip_suffix(&definition.name).unwrap_or_default();
    let outer = format!(" {}", text::safe(outer.trim_end_matches([' ', '›', ':', '.'])));
    if text::width(&outer) <= rest.width.into() {
        draw::put(buffer, rest, outer, theme.line_number);
    }
}
