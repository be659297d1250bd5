//! The glyph, word and colour of each state, so that none depends on colour alone.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::assess::{FileReview, GapKind};
use crate::console::theme::Theme;
use crate::coverage::State;

pub const ACCEPTED: &str = "✓";
/// Beside lines that are marked as read. It is no tick, since that means explained.
pub const READ: &str = "▪";
pub const FLAG: &str = "⚑";

pub fn state_glyph(state: State) -> &'static str {
    match state {
        State::Explained => "✓",
        State::OtherTicket => "=",
        State::Formatting => "·",
        State::Reverted => "↩",
        State::Listed => "•",
        State::BetweenTurns => "»",
        State::Unclaimed => "○",
        State::Drifted => "~",
        State::Unexplained => "!",
    }
}

/// The glyph beside each changed line. Explained lines get a bar that leads to their card.
pub fn line_glyph(state: State) -> &'static str {
    if state == State::Explained { "┃" } else { state_glyph(state) }
}

pub fn gap_sign(kind: GapKind, theme: &Theme) -> (&'static str, Style) {
    let of = |state: State| (state_glyph(state), theme.state(state));
    match kind {
        GapKind::Unexplained => of(State::Unexplained),
        GapKind::Drifted => of(State::Drifted),
        GapKind::Unclaimed => of(State::Unclaimed),
        GapKind::BetweenTurns => of(State::BetweenTurns),
        GapKind::Unknown => ("?", theme.unexplained),
        GapKind::Orphan => ("?", theme.orphan),
        GapKind::SinceDelivery => ("Δ", theme.drifted),
        GapKind::NotCaptured => ("×", theme.orphan),
        GapKind::Manifest => ("≠", theme.orphan),
    }
}

/// A flag is solid unless a rationale mentions it.
pub fn flag_sign(mentioned: bool, seen: bool, theme: &Theme) -> (&'static str, Style) {
    match (seen, mentioned) {
        (true, _) => (ACCEPTED, theme.dim),
        (_, true) => ("⚐", theme.flag_mentioned),
        _ => (FLAG, theme.flag),
    }
}

/// `+14 -3`; nothing for a change without lines.
pub fn line_counts(file: &FileReview, theme: &Theme) -> Vec<Span<'static>> {
    let (added, removed) = (file.added(), file.removed());
    let mut counts = Vec::new();
    counts.extend((added > 0).then(|| Span::styled(format!(" +{added}"), theme.added_sign)));
    counts.extend((removed > 0).then(|| Span::styled(format!(" -{removed}"), theme.removed_sign)));
    counts
}
