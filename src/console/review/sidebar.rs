//! The list of files and the gap panel.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::dossier::Dossier;
use super::signs;
use crate::assess::{Gap, GapKind};
use crate::console::theme::Theme;
use crate::console::widgets::{List, draw, wrap};
use crate::text;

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
}

impl Sidebar {
    /// `file` is the one that the cursor is in.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        file: Option<usize>,
        focus: Focus,
        dossier: &Dossier,
        theme: &Theme,
    ) {
        let (files, gaps) = (dossier.shown().files.len(), dossier.whole.gaps().len());
        let height = usize::from(area.height);
        let for_gaps = (gaps.max(1) + 2).min((height * 2 / 5).max(height.saturating_sub(files.max(1) + 2)));
        let (upper, lower) = draw::split_top(area, draw::cells((files.max(1) + 2).min(height - for_gaps)));
        let border = |own: Focus| if focus == own { theme.border_focused } else { theme.border };
        let select = |buffer: &mut Buffer, row: Rect, own: Focus| {
            if focus == own {
                draw::select(buffer, row, theme.selected, theme)
            } else {
                draw::put(buffer, row, "›", theme.accent);
                buffer.set_style(row, theme.selected_idle);
            }
        };
        let title = |name: &'static str, count: String, style: Style| {
            [Span::styled(name, theme.title), Span::styled(count, style)]
        };

        let count = if dossier.shown().outlined { format!(" {files}") } else { " …".into() };
        let inside = draw::panel(buffer, upper, &title("Files", count, theme.dim), border(Focus::Files));
        self.files.selected = file.unwrap_or(self.files.selected);
        for (index, row) in self.files.rows(inside, files) {
            draw_file(draw::padded(row), buffer, index, dossier, theme);
            if file == Some(index) {
                select(buffer, row, Focus::Files);
            }
        }

        let open = dossier.open_gaps().count();
        let (count, style, instead) = match (&dossier.whole.findings, &dossier.whole.failure) {
            (None, Some(_)) => (" ?".into(), theme.error, "Not known"),
            (None, None) => (" …".into(), theme.dim, "Still checking…"),
            _ if open < gaps => (format!(" {open} of {gaps} open"), theme.dim, ""),
            _ if gaps > 0 => (format!(" {gaps}"), theme.warning, ""),
            _ => (String::new(), theme.dim, "None"),
        };
        let lower = draw::split_top(lower, draw::cells(for_gaps)).0;
        let inside = draw::panel(buffer, lower, &title("Gaps", count, style), border(Focus::Gaps));
        draw::lines(buffer, draw::padded(inside), &wrap::text(instead, theme.dim, inside.width.into()));
        for (index, row) in self.gaps.rows(inside, gaps) {
            draw_gap(draw::padded(row), buffer, &dossier.whole.gaps()[index], dossier, theme);
            if index == self.gaps.selected && (self.visited_gap || focus == Focus::Gaps) {
                select(buffer, row, Focus::Gaps);
            }
        }
    }
}

fn draw_file(area: Rect, buffer: &mut Buffer, index: usize, dossier: &Dossier, theme: &Theme) {
    let shown = dossier.shown();
    let path = text::safe(shown.comparison.outline[index].path.as_bytes());
    let Some(file) = shown.file(index) else {
        return draw_entry(
            area,
            buffer,
            Span::styled("…", theme.dim),
            Span::styled(path, theme.dim),
            Vec::new(),
            theme,
        );
    };
    let state = file.review.coverage.state;
    let sign = Span::styled(signs::state_glyph(state), theme.state(state));
    if dossier.notebook.has_read_all(file) {
        draw_entry(
            area,
            buffer,
            sign,
            Span::styled(path, theme.dim),
            vec![Span::styled(" read", theme.dim)],
            theme,
        );
    } else {
        // One colour for the counts: this column is repainted on every scroll.
        let counts =
            signs::line_counts(&file.review, theme).into_iter().map(|count| count.style(theme.dim)).collect();
        draw_entry(area, buffer, sign, Span::styled(path, theme.text), counts, theme);
    }
}

fn draw_gap(area: Rect, buffer: &mut Buffer, gap: &Gap, dossier: &Dossier, theme: &Theme) {
    let place = if gap.kind == GapKind::Unknown { "coverage".into() } else { text::safe(gap.place()) };
    let ((glyph, style), word, place_style) = match dossier.notebook.has_accepted(gap) {
        true => ((signs::ACCEPTED, theme.dim), "accepted", theme.dim),
        false => (signs::gap_sign(gap.kind, theme), gap.kind.word(), theme.text),
    };
    let room = usize::from(area.width).saturating_sub(3 + text::width(base_name(&place)));
    let word = (room >= 5).then(|| Span::styled(format!(" {}", text::cut(word, room)), style));
    draw_entry(
        area,
        buffer,
        Span::styled(glyph, style),
        Span::styled(place, place_style),
        word.into_iter().collect(),
        theme,
    );
}

/// When room is short the folders go first, then the `facts`, and the base name last.
fn draw_entry(
    area: Rect,
    buffer: &mut Buffer,
    sign: Span<'_>,
    path: Span<'_>,
    facts: Vec<Span<'_>>,
    theme: &Theme,
) {
    let name = base_name(&path.content);
    let mut rest = draw::split_left(draw::spans(buffer, area, &[sign]), 1).1;
    if text::width(name) + draw::width(&facts) <= rest.width.into() {
        rest = draw::spans_right(buffer, rest, &facts);
    }
    // Names come first, so that the eye can run down them.
    let rest = draw::split_left(draw::spans(buffer, rest, &[Span::styled(name, path.style)]), 1).1;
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
