//! A panel of the sidebar that lists places to visit, such as gaps or flags.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use crate::console::theme::Theme;
use crate::console::widgets::{List, draw};
use crate::text;

/// What a panel's border, its padding and an entry's sign take of its width.
const FRAME_WIDTH: usize = 6;

#[derive(Default)]
pub struct Panel {
    pub list: List,
    /// The reader has been to the selected entry, so that "next" means the one after it.
    visited: bool,
    /// Where each visible entry was drawn.
    drawn: Vec<(usize, Rect)>,
}

impl Panel {
    pub fn visit(&mut self, index: usize) {
        (self.list.selected, self.visited) = (index, true);
    }

    /// The entry to visit next, among `count`. It wraps around at the ends.
    pub fn neighbour(&self, forward: bool, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)?;
        Some(match self.visited {
            false if forward => 0,
            false => last,
            true => (self.list.selected + if forward { 1 } else { last }) % count,
        })
    }

    pub fn entry_at(&self, position: Position) -> Option<usize> {
        self.drawn.iter().find(|(_, area)| area.contains(position)).map(|&(index, _)| index)
    }

    /// Draws those of `count` entries that fit `inside` the frame.
    pub fn draw(
        &mut self,
        mut inside: Rect,
        buffer: &mut Buffer,
        (count, entry): (usize, &dyn Fn(usize) -> Entry),
        focused: bool,
        theme: &Theme,
    ) {
        // `List` assumes one row for each entry, so scroll further if two-row entries hide the selected one.
        let mut first = self.list.rows(inside, count).next().map_or(count, |(index, _)| index);
        let selected = self.list.selected;
        while first < selected
            && (first..=selected).map(|index| entry(index).rows).sum::<usize>() > inside.height.into()
        {
            first += 1;
        }
        self.drawn.clear();
        for index in (first..count).take(inside.height.into()) {
            let entry = entry(index);
            let (rows, rest) = draw::split_top(inside, draw::cells(entry.rows));
            inside = rest;
            entry.draw(draw::padded(rows), buffer, theme);
            if index == selected && (self.visited || focused) {
                select(rows, buffer, focused, theme);
            }
            self.drawn.push((index, rows));
        }
    }
}

pub struct Entry {
    sign: Span<'static>,
    place: Span<'static>,
    kind: Span<'static>,
    /// Two if its name and its kind do not fit on one.
    pub rows: usize,
}

impl Entry {
    pub fn new(
        (glyph, style): (&'static str, Style),
        place: Span<'static>,
        kind: &str,
        panel_width: u16,
    ) -> Self {
        let fits = FRAME_WIDTH + text::width(base_name(&place.content)) + kind.len() < panel_width.into();
        let kind = Span::styled(format!(" {kind}"), style);
        Self { sign: Span::styled(glyph, style), place, kind, rows: if fits { 1 } else { 2 } }
    }

    fn draw(self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let (beside, below) =
            if self.rows == 1 { (vec![self.kind], Vec::new()) } else { (Vec::new(), vec![self.kind]) };
        draw_entry(area, buffer, [self.sign, self.place], &beside, theme);
        draw::spans_right(buffer, draw::row(area, 1), &below);
    }
}

pub fn frame(
    area: Rect,
    buffer: &mut Buffer,
    name: &str,
    count: Span<'_>,
    focused: bool,
    theme: &Theme,
) -> Rect {
    let border = if focused { theme.border_focused } else { theme.border };
    draw::panel(buffer, area, &[Span::styled(name, theme.title), count], border)
}

pub fn select(area: Rect, buffer: &mut Buffer, focused: bool, theme: &Theme) {
    if focused {
        draw::select(buffer, area, theme.selected, theme);
    } else {
        draw::put(buffer, area, "›", theme.accent);
        buffer.set_style(area, theme.selected_idle);
    }
}

/// When room is short the folders go first, then the `facts`, and the base name last.
pub fn draw_entry(
    area: Rect,
    buffer: &mut Buffer,
    [sign, path]: [Span<'_>; 2],
    facts: &[Span<'_>],
    theme: &Theme,
) {
    let name = base_name(&path.content);
    let mut rest = draw::split_left(draw::spans(buffer, area, &[sign]), 1).1;
    if text::width(name) + draw::width(facts) <= rest.width.into() {
        rest = draw::spans_right(buffer, rest, facts);
    }
    // The base name comes before its folders, so that the names line up.
    let shown = Span::styled(text::cut_middle(name, rest.width.into()), path.style);
    let rest = draw::split_left(draw::spans(buffer, rest, &[shown]), 1).1;
    let folders = path.content[..path.content.len() - name.len()].trim_end_matches('/');
    let starts = std::iter::once(0).chain(folders.match_indices('/').map(|(slash, _)| slash + 1));
    let fitting =
        starts.map(|start| &folders[start..]).find(|folders| text::width(folders) <= rest.width.into());
    draw::put(buffer, rest, fitting.unwrap_or_default(), theme.line_number);
}

/// A folder keeps its slash.
fn base_name(path: &str) -> &str {
    &path[path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)..]
}
