//! The list of files, the gap panel and the panel of flags.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::content::Content;
use super::file_list::FileList;
use super::layout::{Inputs, Section};
use super::outline::OutlinePane;
use super::panel::{Entry, Panel, frame};
use super::signs;
use crate::assess::{Gap, GapKind};
use crate::console::theme::Theme;
use crate::console::widgets::draw;
use crate::flags::Flag;
use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Stream,
    Files,
    Gaps,
    Flags,
    Outline,
}

#[derive(Default)]
pub struct Sidebar {
    pub files: FileList,
    pub gaps: Panel,
    pub flags: Panel,
    pub outline: OutlinePane,
}

impl Sidebar {
    /// `section` is the one that the cursor is in.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        section: Section,
        focus: Focus,
        inputs: Inputs<'_>,
    ) {
        let (content, theme) = (inputs.content, &*inputs.cx.theme);
        let height = usize::from(area.height);
        let gaps = content.whole.gaps().iter().take(height);
        let gap_rows =
            gaps.map(|gap| gap_entry(gap, area.width, content, theme).rows).sum::<usize>().max(1) + 2;
        let flags = content.flags.list().iter().take(height);
        let flag_rows: usize = flags.map(|flag| flag_entry(flag, area.width, content, theme).rows).sum();
        let (flag_rows, share) =
            if flag_rows > 0 { (flag_rows + 2, height * 2 / 3) } else { (0, height * 2 / 5) };
        let for_files = self.files.full_length().max(1) + 2;
        let for_both = (gap_rows + flag_rows).min(share.max(height.saturating_sub(for_files)));
        let for_gaps = gap_rows.min(for_both.div_ceil(2).max(for_both.saturating_sub(flag_rows)));
        let (files, rest) = draw::split_top(area, draw::cells(for_files.min(height - for_both)));
        self.files.height = files.height.saturating_sub(2).into();
        self.files.follow(section);
        self.files.draw(files, buffer, focus == Focus::Files, content, theme);
        let (gaps, rest) = draw::split_top(rest, draw::cells(for_gaps));
        self.draw_gaps(gaps, buffer, focus == Focus::Gaps, inputs);
        let flags = draw::split_top(rest, draw::cells(for_both - for_gaps)).0;
        self.draw_flags(flags, buffer, focus == Focus::Flags, inputs);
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
        let inside = frame(area, buffer, "Gaps", Span::styled(count, style), focused, theme);
        draw::put(buffer, draw::padded(inside), instead, theme.dim);
        let entry = |index: usize| gap_entry(&gaps[index], area.width, content, theme);
        self.gaps.draw(inside, buffer, (gaps.len(), &entry), focused, theme);
    }

    fn draw_flags(&mut self, area: Rect, buffer: &mut Buffer, focused: bool, inputs: Inputs<'_>) {
        let (content, theme) = (inputs.content, &*inputs.cx.theme);
        let flags = content.flags.list();
        let count = match content.unseen_flags().count() {
            unseen if unseen == flags.len() => Span::styled(format!(" {unseen}"), theme.flag),
            unseen => Span::styled(format!(" {} of {} seen", flags.len() - unseen, flags.len()), theme.dim),
        };
        let inside = frame(area, buffer, "Look here", count, focused, theme);
        let entry = |index: usize| flag_entry(&flags[index], area.width, content, theme);
        self.flags.draw(inside, buffer, (flags.len(), &entry), focused, theme);
    }
}

fn gap_entry(gap: &Gap, panel_width: u16, content: &Content, theme: &Theme) -> Entry {
    let place = if gap.kind == GapKind::Unknown && gap.path.is_empty() {
        "coverage".into()
    } else {
        text::safe(gap.place())
    };
    let (sign, word, style) = if content.notes.has_accepted(gap) {
        ((signs::ACCEPTED, theme.dim), "accepted", theme.dim)
    } else {
        (signs::gap_sign(gap.kind, theme), gap.kind.word(), theme.text)
    };
    Entry::new(sign, Span::styled(place, style), word, panel_width)
}

/// It leaves the line out, since a flag stands for all its findings in the file.
fn flag_entry(flag: &Flag, panel_width: u16, content: &Content, theme: &Theme) -> Entry {
    let seen = content.notes.has_seen(flag);
    let path = Span::styled(text::safe(flag.path.as_bytes()), if seen { theme.dim } else { theme.text });
    Entry::new(signs::flag_sign(flag.mentioned, seen, theme), path, flag.kind.word(), panel_width)
}
