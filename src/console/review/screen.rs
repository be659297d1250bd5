//! Divides the screen, and makes the text of its header and footer.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Review;
use super::layout::{About, Body, Inputs, Shape};
use super::sidebar::Focus;
use super::signs;
use super::stream::Frame;
use crate::console::keys::Action;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, hints};
use crate::console::widgets::draw;
use crate::text;

/// Cards go beside their hunks only if this many columns remain for the code: 80, and its gutter.
const CODE_WIDTH: u16 = 88;
const NARROWEST_CARD: u16 = 30;
const WIDEST_CARD: u16 = 52;
/// It holds the panels' titles.
const NARROWEST_SIDEBAR: u16 = 25;
const WIDEST_SIDEBAR: u16 = 44;
/// In the split view, cards go beside their hunks only if this many columns remain for the code.
const SPLIT_CODE_WIDTH: u16 = 130;
/// Below this many columns, the sidebar shows only while it has the focus.
const SIDEBAR_FROM: u16 = 70;

impl Review {
    pub(super) fn draw_screen(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let shown = self.content.shown();
        if !shown.outlined
            && let Some(file) = self.content.subject.likely_first_file()
        {
            cx.highlighter.warm_up(file);
        }
        let typed = self.dialog.as_ref().and_then(|dialog| dialog.filter());
        let is_in_use = self.focus != Focus::Stream || typed.is_some();
        self.sidebar.files.arrange(self.options.arrangement, typed, &self.content);
        let is_hidden = self.options.hide_sidebar || area.width < SIDEBAR_FROM;
        let widest = (area.width / 6 + 10).clamp(NARROWEST_SIDEBAR, WIDEST_SIDEBAR);
        let wanted = draw::cells(self.sidebar.files.wanted_width).clamp(NARROWEST_SIDEBAR, widest);
        let (sidebar, main) = draw::split_left(area, if is_hidden && !is_in_use { 0 } else { wanted });
        let spare = main.width.saturating_sub(if self.options.split { SPLIT_CODE_WIDTH } else { CODE_WIDTH });
        let comparison = &self.content.shown().comparison;
        let has_cards = !comparison.rationales.is_empty() || comparison.lists_files_only;
        // The code gets half of what neither needs.
        let aside = if has_cards && spare >= NARROWEST_CARD {
            spare.midpoint(NARROWEST_CARD).min(WIDEST_CARD)
        } else {
            0
        };
        let shape = Shape {
            width: (main.width - aside).into(),
            aside: aside.into(),
            split: self.options.split,
            hide_whitespace: self.options.hide_whitespace,
            unfolded: false,
            theme: cx.theme.id,
        };
        let docked = self.dialog.as_ref().map_or(0, |dialog| dialog.docked_rows(main.width.into()));
        let (main, dock) = draw::split_top(main, main.height.saturating_sub(draw::cells(docked)));

        let typed = self.dialog.as_ref().and_then(|dialog| dialog.pattern());
        let inputs = Inputs { content: &self.content, folds: &self.folds, cx };
        let pattern = typed.as_ref().or(self.search.as_ref().map(|search| &search.pattern));
        let focused = self.focus == Focus::Stream;
        self.stream.draw(main, buffer, shape, Frame { inputs, pattern, focused });
        let file = self.stream.section().file();
        let for_outline = if self.sidebar.outline.is_open { sidebar.height * 2 / 5 } else { 0 };
        let (sidebar, outline) = draw::split_top(sidebar, sidebar.height - for_outline);
        self.sidebar.draw(sidebar, buffer, self.stream.section(), self.focus, inputs);
        self.follow_in_outline();
        let focused = self.focus == Focus::Outline;
        self.sidebar.outline.draw(outline, buffer, self.content.outline_of(file), focused, &cx.theme);
        self.content.ask_for_outlines(self.stream.files_looked_at());
        self.note_shown_lines();
        if let Some(dialog) = &mut self.dialog {
            dialog.draw(if docked > 0 { dock } else { area }, buffer, &self.content, cx);
        }
    }

    /// For the header: how far the reader is, and what is showing.
    pub fn progress_facts(&self, theme: &Theme) -> Vec<Span<'static>> {
        let (content, shown) = (&self.content, self.content.shown());
        let mut facts = Vec::new();
        let comments = content.notes.open_comments().count();
        facts.extend((comments > 0).then(|| Span::styled(text::count(comments, "comment"), theme.comment)));
        if shown.outlined && !shown.files.is_empty() {
            let read = format!("{} of {} read", content.files_read(shown), shown.files.len());
            facts.push(Span::styled(read, theme.dim));
        }
        facts.extend(self.options.hide_whitespace.then(|| Span::styled("whitespace hidden", theme.warning)));
        facts.extend(content.part.as_ref().map(|part| Span::styled(part.name.clone(), theme.accent)));
        facts
    }

    /// For the end of the header, which stays when room is short: the flags and the gaps.
    pub fn finding_facts(&self, theme: &Theme) -> Vec<Span<'static>> {
        let (content, mut facts) = (&self.content, Vec::new());
        let (flags, unseen) = (&content.flags, content.unseen_flags().count());
        facts.extend(match (flags.list().len(), unseen) {
            _ if flags.failure.is_some() => Some(Span::styled("flags not known", theme.error)),
            _ if content.whole.findings.is_none() => None,
            _ if !flags.is_known() => Some(Span::styled("checking flags…", theme.dim)),
            (0, _) => None,
            (all, 0) => Some(Span::styled(format!("{} seen", text::count(all, "flag")), theme.dim)),
            _ => Some(Span::styled(format!("{} {}", signs::FLAG, text::count(unseen, "flag")), theme.flag)),
        });
        let no_gaps = if flags.is_known() && unseen == 0 { theme.good } else { theme.dim };
        let gaps = match (&content.whole.findings, content.open_gaps().count()) {
            (None, _) if content.whole.failure.is_some() => Span::styled("gaps not known", theme.error),
            (None, _) => Span::styled("checking for gaps…", theme.dim),
            (Some(findings), 0) if findings.gaps.is_empty() => Span::styled("no gaps", no_gaps),
            (Some(findings), 0) => {
                Span::styled(format!("{} accepted", text::count(findings.gaps.len(), "gap")), theme.dim)
            }
            (Some(_), open) => Span::styled(text::count(open, "gap"), theme.error),
        };
        // They are one fact, so that a narrow header never shows the count alone.
        facts.push(
            match content.whole.findings.as_ref().and_then(|found| found.assessment.missing_rationales()) {
                Some(missing) if gaps.style == theme.error => {
                    Span::styled(format!("{missing} · {gaps}"), theme.error)
                }
                Some(missing) => Span::styled(format!("{missing} · {gaps}"), theme.warning),
                None => gaps,
            },
        );
        facts
    }

    /// What applies to the row under the cursor comes first.
    pub(super) fn footer(&self) -> Vec<Hint> {
        let has_gaps = !self.content.whole.gaps().is_empty();
        let on_gap = [Hint(Action::Settle, "accept"), Action::AskToExplain.into()];
        let on_flag = [Hint(Action::Settle, "seen"), Action::AskToExplain.into()];
        let mut offered = match (self.focus, self.stream.row()) {
            (Focus::Files, _) => [
                vec![Hint(Action::OpenRow, "go there")],
                hints(&[Action::ArrangeFiles, Action::FilterFiles, Action::NextPane]),
            ]
            .concat(),
            (Focus::Outline, _) => {
                vec![Hint(Action::OpenRow, "go there"), Hint(Action::ToggleOutline, "close")]
            }
            (Focus::Gaps, _) if has_gaps => [&[Hint(Action::OpenRow, "go there")], &on_gap[..]].concat(),
            (Focus::Flags, _) => [&[Hint(Action::OpenRow, "go there")], &on_flag[..]].concat(),
            _ if self.stream.selection().is_some() => {
                return vec![Hint(Action::Comment, "comment on these lines"), Hint(Action::Back, "cancel")];
            }
            (_, Some((layout, row))) => match (layout.about(row), &layout.rows[row].body) {
                (Some(About::Comment(_)), _) => vec![
                    Hint(Action::Settle, "resolve"),
                    Hint(Action::OpenRow, "edit"),
                    Action::DeleteComment.into(),
                ],
                (Some(About::Checkout(_)), _) => hints(&[Action::NameCheckout]),
                (Some(About::Repeats(_) | About::FoldedRepeats), _) => vec![Hint(Action::OpenRow, "unfold")],
                (_, Body::Skip(..)) => vec![Hint(Action::OpenRow, "show more")],
                _ if layout.folded => vec![Hint(Action::OpenRow, "unfold")],
                _ if layout.flag_at(row).is_some() => on_flag.into(),
                _ if layout.gap_at(row).is_some() => on_gap.into(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        offered.extend(self.search.as_ref().map(|_| Hint::from(Action::NextMatch)));
        offered.extend(has_gaps.then(|| Hint::from(Action::NextGap)));
        offered.extend(self.content.flags.list().first().map(|_| Hint::from(Action::NextFlag)));
        offered.extend(hints(&[Action::MarkRead, Action::Comment]));
        match self.content.subject.ticket() {
            Some(_) if self.content.subject.delivery().is_none() => {}
            Some(detail) if detail.is_approved() => offered.push(Action::Why.into()),
            Some(_) => offered.extend(hints(&[Action::Approve, Action::SendBack])),
            None => offered.extend([Action::CopyComments.into(), Hint(Action::Close, "quit")]),
        }
        if self.content.part.is_some() {
            offered.push(Hint(Action::ToggleRound, "everything"));
        } else if self.content.subject.since_verdict().is_some() {
            offered.push(Hint(Action::ToggleRound, "this round"));
        }
        let has_headings = self.content.shown().comparison.order.has_headings;
        offered.extend(has_headings.then(|| Hint::from(Action::MarkReasonRead)));
        offered.extend(hints(&[Action::NextFile, Action::Search]));
        offered.extend((self.focus != Focus::Outline).then(|| Hint::from(Action::ToggleOutline)));
        offered
    }
}
