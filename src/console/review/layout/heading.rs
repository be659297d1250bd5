//! A reason above its files.

use ratatui::text::{Line, Span};

use super::builder::Builder;
use super::{About, Inputs, Layout, Shape, boxes};
use crate::assess::FileGroup;
use crate::console::widgets::{draw, wrap};
use crate::text;

const INDENT: &str = "   ";

/// The heading above file `index`. It has no rows unless that file is the first of a group.
pub fn lay_out(index: usize, shape: Shape, inputs: Inputs<'_>) -> Layout {
    let (comparison, theme) = (&inputs.content.shown().comparison, &inputs.cx.theme);
    let Some(group) = comparison.order.heading_of(index).filter(|group| group.files.start == index) else {
        return Layout::default();
    };
    let mut builder = Builder::new(Shape { width: shape.width + shape.aside, aside: 0, ..shape });
    // A comment on the reason is kept with its first file.
    builder.layout.path = Some(comparison.outline[index].path.clone());
    let (title, is_whole) = title(group, builder.shape.width, inputs);
    let width = builder.note_width().saturating_sub(INDENT.len());
    let mut body = Vec::new();
    if let Some(rationale) = group.reason.map(|reason| &comparison.rationales[reason].rationale) {
        if !is_whole {
            body.extend(wrap::text(&rationale.label, theme.card_title, width));
        }
        body.extend(boxes::words(rationale, width, theme));
    }
    if !group.elsewhere.is_empty() {
        let paths = group.elsewhere.iter().map(|&file| comparison.outline[file].path.to_string());
        let lead = ["".into(), Span::styled("Also in ", theme.card_label)];
        body.extend(boxes::list(lead, (paths, group.elsewhere.len()), (width, 2), theme));
    }
    let lines = [vec![title], wrap::hang(body, &[INDENT.into()], &[INDENT.into()])].concat();
    builder.inline(group.reason.map_or(About::Nothing, About::Card), None, lines);
    builder.layout
}

/// A heading's first line, which is also pinned, and whether the whole label fits in it.
pub fn title(group: &FileGroup, width: usize, inputs: Inputs<'_>) -> (Line<'static>, bool) {
    let (rationales, theme) = (&inputs.content.shown().comparison.rationales, &inputs.cx.theme);
    let (label, style) = match group.reason {
        Some(reason) => (text::safe(&rationales[reason].rationale.label), theme.card_title),
        None => ("No rationale".into(), theme.strong),
    };
    let count = format!(" {}", text::count(group.files.len(), "file"));
    let shown = text::cut(&label, width.saturating_sub(count.len() + 8));
    let mut spans = vec![
        Span::styled("━━ ", theme.accent),
        Span::styled(format!("{shown} "), style),
        Span::styled(count, theme.dim),
    ];
    let rule = "━".repeat(width.saturating_sub(draw::width(&spans) + 2));
    spans.insert(2, Span::styled(rule, theme.border));
    (spans.into(), shown == label)
}
