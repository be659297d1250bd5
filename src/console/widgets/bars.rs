//! The two rows at the top of a screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::draw;
use crate::console::theme::Theme;

/// Facts are dropped until the title has this many cells.
const LEAST_TITLE: usize = 24;

/// A title on the left and facts on the right. When there is no room, the first facts go first.
pub fn header(buffer: &mut Buffer, area: Rect, title: &[Span<'_>], facts: &[Span<'_>], theme: &Theme) {
    buffer.set_style(area, theme.header);
    let area = draw::padded(area);
    let room = usize::from(area.width).saturating_sub(draw::width(title).min(LEAST_TITLE));
    let joined = |first: usize| {
        let gaps =
            std::iter::once("  ").chain(std::iter::repeat(" · ")).map(|gap| Span::styled(gap, theme.dim));
        gaps.zip(&facts[first..]).flat_map(|(gap, fact)| [gap, fact.clone()]).collect::<Vec<_>>()
    };
    let facts = (0..facts.len()).map(joined).find(|facts| draw::width(facts) <= room).unwrap_or_default();
    let left = draw::spans_right(buffer, area, &facts);
    draw::spans(buffer, left, title);
}

/// A row of tabs, scrolled to show the active one. Returns where each is, for the mouse.
pub fn tabs(buffer: &mut Buffer, area: Rect, labels: &[String], active: usize, theme: &Theme) -> Vec<Rect> {
    let needed = |labels: &[String], around: usize| -> usize {
        labels.iter().map(|label| crate::text::width(label) + around).sum()
    };
    let room = usize::from(area.width);
    let around = [3, 2].into_iter().find(|around| needed(labels, *around) <= room).unwrap_or(1);
    let first = (0..active).find(|first| needed(&labels[*first..=active], around) <= room).unwrap_or(active);
    let mut places = vec![Rect::default(); first];
    let mut rest = area;
    for (index, label) in labels.iter().enumerate().skip(first) {
        let style = if index == active { theme.tab_active } else { theme.tab };
        if around == 1 {
            rest = draw::split_left(rest, 1).1;
        }
        let after =
            draw::put(buffer, rest, if around == 1 { label.clone() } else { format!(" {label} ") }, style);
        places.push(Rect { width: rest.width - after.width, ..rest });
        rest = draw::split_left(after, u16::from(around == 3)).1;
    }
    places
}
