//! A box over the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::draw;
use crate::console::keys::Keymap;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint};

/// The width of the inside of a dialog that would like `wanted`, for wrapping its text beforehand.
pub fn inner_width(area: Rect, wanted: usize) -> usize {
    wanted.min(area.width.saturating_sub(6).into())
}

/// Draws an empty dialog in the middle of `area`, with its keys on the lower border. Returns the
/// inside, which is `width` by `height` if there is room.
pub fn open(
    buffer: &mut Buffer,
    area: Rect,
    title: &str,
    (width, height): (usize, usize),
    keys: &[Hint],
    cx: &Cx,
) -> Rect {
    let width = draw::cells(inner_width(area, width) + 4).min(area.width);
    let height = draw::cells(height.saturating_add(2)).min(area.height);
    let outside =
        Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height);
    // A blank margin separates it from the screen, and removes any wide character that its edge would cut.
    let margin = Rect { x: outside.x.saturating_sub(1), width: width.saturating_add(2), ..outside };
    draw::clear(buffer, margin.intersection(area));
    let inside =
        draw::panel(buffer, outside, &[Span::styled(title, cx.theme.title)], cx.theme.border_focused);
    let edge = draw::padded(draw::padded(draw::row(outside, usize::from(height.saturating_sub(1)))));
    let mut keys = hint_spans(keys, edge.width.saturating_sub(2).into(), &cx.keys, &cx.theme);
    if !keys.is_empty() {
        keys.insert(0, " ".into());
        keys.push(" ".into());
        draw::spans_right(buffer, edge, &keys);
    }
    draw::padded(inside)
}

/// `y approve   Esc cancel`: as many of `hints` as fit in `width`.
pub fn hint_spans(hints: &[Hint], width: usize, keys: &Keymap, theme: &Theme) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for Hint(action, word) in hints {
        let Some(chord) = keys.chords(*action).next() else { continue };
        let gap = Span::raw(if spans.is_empty() { "" } else { "   " });
        let hint =
            [gap, Span::styled(chord.to_string(), theme.key), Span::styled(format!(" {word}"), theme.dim)];
        if draw::width(&spans) + draw::width(&hint) > width {
            break;
        }
        spans.extend(hint);
    }
    spans
}
