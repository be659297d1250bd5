//! The list of files and the gap panel.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::content::Content;
use super::layout::Inputs;
use super::signs;
use crate::assess::{Gap, GapKind};
use crate::console::theme::Theme;
use crate::console::widgets::{List, draw};
use crate::text;

/// What a panel's border, its padding and an entry's sign take of its width.
const FRAME_WIDTH: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Stream,
    Files,
    Gaps,
}

#[derive(Default)]
pub struct Sidebar {
    pub files: List,
    pub gaps: List,
    /// The reader has been to the selected gap, so that "next" means the one after it.
    pub visited_gap: bool,
    /// Where each visible gap was drawn. One takes two rows if its name and its kind do not fit on one.
    drawn_gaps: Vec<(usize, Rect)>,
}

impl Sidebar {
    /// `file` is the one that the cursor is in.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        file: Option<usize>,
        focus: Focus,
        inputs: Inputs<'_>,
    ) {
        let (content, theme) = (inputs.content, &*inputs.cx.theme);
        let height = usize::from(area.height);
        let gaps = content.whole.gaps().iter().take(height);
        let gap_rows: usize = gaps.map(|gap| GapEntry::new(gap, area.width, content, theme).rows).sum();
        let for_files = content.shown().files.len().max(1) + 2;
        let for_gaps = (gap_rows.max(1) + 2).min((height * 2 / 5).max(height.saturating_sub(for_files)));
        let (upper, lower) = draw::split_top(area, draw::cells(for_files.min(height - for_gaps)));
        self.draw_files(upper, buffer, file, focus == Focus::Files, inputs);
        let lower = draw::split_top(lower, draw::cells(for_gaps)).0;
        self.draw_gaps(lower, buffer, focus == Focus::Gaps, inputs);
    }

    pub fn gap_at(&self, position: Position) -> Option<usize> {
        self.drawn_gaps.iter().find(|(_, area)| area.contains(position)).map(|&(index, _)| index)
    }

    fn draw_files(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        file: Option<usize>,
        focused: bool,
        inputs: Inputs<'_>,
    ) {
        let (content, theme) = (inputs.content, &*inputs.cx.theme);
        let shown = content.shown();
        let count = if shown.outlined { format!(" {}", shown.files.len()) } else { " …".into() };
        let inside = panel(area, buffer, "Files", Span::styled(count, theme.dim), focused, theme);
        self.files.selected = file.unwrap_or(self.files.selected);
        for (index, row) in self.files.rows(inside, shown.files.len()) {
            draw_file(draw::padded(row), buffer, index, content, theme);
            if file == Some(index) {
                select(row, buffer, focused, theme);
            }
        }
    }

    fn draw_gaps(&mut self, area: Rect, buffer: &mut Buffer, focused: bool, inputs: Inputs<'_>) {
        let (content, theme) = (inputs.content, &*inputs.cx.theme);
        let (gaps, open) = (content.whole.gaps(), content.open_gaps().count());
        let (count, style, instead) = match (&content.whole.findings, &content.whole.failure) {
            (None, Some(_)) => (" ?".into(), theme.error, "Not known"),
            (None, None) => (" …".into(), theme.dim, "Still checking…"),
            _ if open < gaps.len() => (format!(" {open} of {} open", gaps.len()), theme.dim, ""),
            _ if open > 0 => (format!(" {open}"), theme.warning, ""),
            _ => (String::new(), theme.dim, "None"),
        };
        let mut inside = panel(area, buffer, "Gaps", Span::styled(count, style), focused, theme);
        draw::put(buffer, draw::padded(inside), instead, theme.dim);

        // `List` assumes one row for each gap, so scroll further if two-row entries hide the selected one.
        let mut first = self.gaps.rows(inside, gaps.len()).next().map_or(0, |(index, _)| index);
        let entry_of = |gap: &Gap| GapEntry::new(gap, area.width, content, theme);
        let selected = self.gaps.selected;
        while first < selected
            && gaps[first..=selected].iter().map(|gap| entry_of(gap).rows).sum::<usize>()
                > inside.height.into()
        {
            first += 1;
        }
        self.drawn_gaps.clear();
        for (index, gap) in gaps.iter().enumerate().skip(first).take(inside.height.into()) {
            let entry = entry_of(gap);
            let (rows, rest) = draw::split_top(inside, draw::cells(entry.rows));
            inside = rest;
            entry.draw(draw::padded(rows), buffer, theme);
            if index == selected && (self.visited_gap || focused) {
                select(rows, buffer, focused, theme);
            }
            self.drawn_gaps.push((index, rows));
        }
    }
}

fn panel(area: Rect, buffer: &mut Buffer, name: &str, count: Span<'_>, focused: bool, theme: &Theme) -> Rect {
    let border = if focused { theme.border_focused } else { theme.border };
    draw::panel(buffer, area, &[Span::styled(name, theme.title), count], border)
}

fn select(area: Rect, buffer: &mut Buffer, focused: bool, theme: &Theme) {
    if focused {
        draw::select(buffer, area, theme.selected, theme);
    } else {
        draw::put(buffer, area, "›", theme.accent);
        buffer.set_style(area, theme.selected_idle);
    }
}

struct GapEntry {
    sign: Span<'static>,
    place: Span<'static>,
    kind: Span<'static>,
    rows: usize,
}

impl GapEntry {
    fn new(gap: &Gap, panel_width: u16, content: &Content, theme: &Theme) -> Self {
        let place = if gap.kind == GapKind::Unknown && gap.path.is_empty() {
            "coverage".into()
        } else {
            text::safe(gap.place())
        };
        let ((glyph, style), word, place_style) = if content.notes.has_accepted(gap) {
            ((signs::ACCEPTED, theme.dim), "accepted", theme.dim)
        } else {
            (signs::gap_sign(gap.kind, theme), gap.kind.word(), theme.text)
        };
        let fits = FRAME_WIDTH + text::width(base_name(&place)) + word.len() < panel_width.into();
        Self {
            sign: Span::styled(glyph, style),
            place: Span::styled(place, place_style),
            kind: Span::styled(format!(" {word}"), style),
            rows: if fits { 1 } else { 2 },
        }
    }

    fn draw(self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let (beside, below) =
            if self.rows == 1 { (vec![self.kind], Vec::new()) } else { (Vec::new(), vec![self.kind]) };
        draw_entry(area, buffer, [self.sign, self.place], &beside, theme);
        draw::spans_right(buffer, draw::row(area, 1), &below);
    }
}

fn draw_file(area: Rect, buffer: &mut Buffer, index: usize, content: &Content, theme: &Theme) {
    let shown = content.shown();
    let path = text::safe(shown.comparison.outline[index].path.as_bytes());
    let (sign, style, facts) = match shown.file(index) {
        None => (Span::styled("…", theme.dim), theme.dim, Vec::new()),
        Some(file) => {
            let state = file.review.coverage.state;
            let sign = Span::styled(signs::state_glyph(state), theme.state(state));
            if content.notes.has_read_all(file) {
                let (word, style) = match content.notes.has_lines_not_shown(file) {
                    true => (" marked", theme.warning),
                    false => (" read", theme.dim),
                };
                (sign, theme.dim, vec![Span::styled(word, style)])
            } else {
                // One colour for the counts sends less to the terminal: every scroll repaints this column.
                let counts = signs::line_counts(&file.review, theme).into_iter();
                (sign, theme.text, counts.map(|count| count.style(theme.dim)).collect())
            }
        }
    };
    draw_entry(area, buffer, [sign, Span::styled(path, style)], &facts, theme);
}

/// When room is short the folders go first, then the `facts`, and the base name last.
fn draw_entry(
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
