//! Draws the list of files.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::rows::{Kind, Row};
use super::{Arrangement, FileList};
use crate::assess::{FileGroup, FileStatus};
use crate::console::review::compared::File;
use crate::console::review::content::Content;
use crate::console::review::panel::{draw_entry, frame, select};
use crate::console::review::signs;
use crate::console::theme::Theme;
use crate::console::widgets::draw;
use crate::text;

/// Deeper folders are not indented further, so that names keep their room.
const DEEPEST_INDENT: usize = 4;

impl FileList {
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, focused: bool, content: &Content, theme: &Theme) {
        let (shown, (_, arrangement, filter)) = (content.shown(), &self.made_for);
        let count = match arrangement {
            _ if !shown.outlined => Span::styled(" …", theme.dim),
            _ if !filter.is_empty() => Span::styled(format!(" with \"{filter}\""), theme.warning),
            Some(Arrangement::Reasons) => {
                Span::styled(format!(" {} by reason", shown.files.len()), theme.dim)
            }
            Some(Arrangement::Folders) => {
                Span::styled(format!(" {} by folder", shown.files.len()), theme.dim)
            }
            _ => Span::styled(format!(" {}", shown.files.len()), theme.dim),
        };
        let inside = frame(area, buffer, "Files", count, focused, theme);
        let is_roomy = self.width_of_reasons <= area.width.into();
        if self.all.is_empty() && !filter.is_empty() {
            draw::put(buffer, draw::padded(inside), "None", theme.dim);
        }
        for (index, area) in self.list.rows(inside, self.listed.len()) {
            let row = &self.all[self.listed[index]];
            let indent = if row.group.is_some() { 0 } else { row.depth.min(DEEPEST_INDENT) };
            let room = draw::split_left(draw::padded(area), draw::cells(indent)).1;
            match (&row.kind, row.group.and_then(|group| shown.comparison.order.groups.get(group))) {
                (Kind::Reason, Some(group)) => {
                    let is_open =
                        self.listed.get(index + 1).is_some_and(|&next| self.all[next].group == row.group);
                    draw_reason(room, buffer, (group, is_open, is_roomy), content, theme);
                }
                (Kind::Folder(name), _) => {
                    let name =
                        format!("{}/", text::cut_start(name, usize::from(room.width).saturating_sub(1)));
                    draw::put(buffer, room, name, theme.accent);
                }
                _ => self.draw_file(room, buffer, row, content, theme),
            }
            if index == self.list.selected && (focused || self.current.is_some()) {
                select(area, buffer, focused, theme);
            }
        }
    }

    /// Its sign, flag, status and read mark are always drawn, and so is the folder that tells it from its namesakes.
    fn draw_file(&self, area: Rect, buffer: &mut Buffer, row: &Row, content: &Content, theme: &Theme) {
        let shown = content.shown();
        let Some(outline) = shown.comparison.outline.get(row.file) else { return };
        let file = shown.file(row.file);
        let read = read_mark(file.into_iter(), 1, content, theme);
        let is_dim = read.is_some() || file.is_none() || row.kind == Kind::FileElsewhere;
        let sign = match file.map(|file| file.review.coverage.state) {
            None => Span::styled("…", theme.dim),
            Some(state) if state.is_gap() => Span::styled(signs::state_glyph(state), theme.state(state)),
            Some(_) if row.kind == Kind::FileElsewhere => Span::styled("↳", theme.dim),
            Some(state) => {
                Span::styled(signs::state_glyph(state), if is_dim { theme.dim } else { theme.state(state) })
            }
        };
        let status = match outline.status {
            FileStatus::Added => Some(Span::styled(" A", theme.added_sign)),
            FileStatus::Deleted => Some(Span::styled(" D", theme.removed_sign)),
            _ => None,
        };
        let counts = file.filter(|_| read.is_none()).map(|file| signs::line_counts(&file.review, theme));
        let marks =
            Vec::from_iter([flag_mark(file.into_iter(), content, theme), status, read].into_iter().flatten());
        let area = draw::spans_right(buffer, area, &marks);

        let is_in_tree = self.made_for.1 == Some(Arrangement::Folders);
        let name = text::safe(outline.path.base_name());
        let style = if is_dim { theme.dim } else { theme.text };
        // One colour for the counts sends less to the terminal: every scroll repaints this column.
        let counts = Vec::from_iter(counts.into_iter().flatten().map(|count| count.style(theme.dim)));
        let Some(folder) = self.telling_folders.get(&row.file).filter(|_| !is_in_tree) else {
            let is_flat = self.made_for.1 == Some(Arrangement::Flat);
            let path = if is_flat { text::safe(outline.path.as_bytes()) } else { name };
            return draw_entry(area, buffer, [sign, Span::styled(path, style)], &counts, theme);
        };
        let room = usize::from(area.width).saturating_sub(3);
        let cut = if folder.contains('/') { text::cut_start } else { text::cut };
        let folder = cut(folder, room.saturating_sub(text::width(&name)).max(room / 3));
        let name = text::cut_middle(&name, room.saturating_sub(text::width(&folder)));
        let folder = Span::styled(format!(" {folder}"), theme.line_number);
        let rest = draw::spans(buffer, area, &[sign, " ".into(), Span::styled(name, style), folder]);
        if draw::width(&counts) <= rest.width.into() {
            draw::spans_right(buffer, rest, &counts);
        }
    }
}

/// It shows the worst gap and any flag of its files, since those may not be listed.
fn draw_reason(
    area: Rect,
    buffer: &mut Buffer,
    (group, is_open, is_roomy): (&FileGroup, bool, bool),
    content: &Content,
    theme: &Theme,
) {
    let shown = content.shown();
    let own = if group.files.is_empty() { group.elsewhere.clone() } else { group.files.clone().collect() };
    let files = || own.iter().filter_map(|&file| shown.file(file));
    let label =
        group.reason.map_or("No rationale", |reason| &shown.comparison.rationales[reason].rationale.label);
    let gap = files().map(|file| file.review.coverage.state).max().filter(|state| state.is_gap());
    let gap = gap.map(|state| Span::styled(format!(" {}", signs::state_glyph(state)), theme.state(state)));
    let mut marks = Vec::from_iter(gap.into_iter().chain(flag_mark(files(), content, theme)));
    let read = read_mark(files(), own.len(), content, theme);
    let style = if read.is_some() { theme.dim } else { theme.card_title };
    let count = match files().filter(|file| content.notes.has_read_all(file)).count() {
        0 if is_roomy => format!(" {}", text::count(own.len(), "file")),
        0 => format!(" {}", own.len()),
        read => format!(" {read}/{}", own.len()),
    };
    marks.push(read.unwrap_or(Span::styled(count, theme.dim)));
    let left = draw::spans_right(buffer, area, &marks);
    let fold = Span::styled(if is_open { "▾ " } else { "▸ " }, theme.dim);
    draw::spans(buffer, left, &[fold, Span::styled(label, style)]);
}

/// The word for `count` files that are all read.
fn read_mark<'a>(
    files: impl Iterator<Item = &'a File>,
    count: usize,
    content: &Content,
    theme: &Theme,
) -> Option<Span<'static>> {
    let read = Vec::from_iter(files.take_while(|file| content.notes.has_read_all(file)));
    (read.len() == count).then(|| match read.iter().any(|file| content.notes.has_lines_not_shown(file)) {
        true => Span::styled(" marked", theme.warning),
        false => Span::styled(" read", theme.accent),
    })
}

/// The sign of the first flag that is not seen.
fn flag_mark<'a>(
    files: impl Iterator<Item = &'a File>,
    content: &Content,
    theme: &Theme,
) -> Option<Span<'static>> {
    let flags = files.flat_map(|file| content.flags.of_file(&file.review.path));
    let mentioned = flags.filter(|flag| !content.notes.has_seen(flag)).map(|flag| flag.mentioned).min()?;
    let (glyph, style) = signs::flag_sign(mentioned, false, theme);
    Some(Span::styled(format!(" {glyph}"), style))
}
