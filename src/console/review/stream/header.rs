//! A file's header row.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use crate::assess::FileStatus;
use crate::console::review::layout::{Inputs, Layout, Section};
use crate::console::review::signs;
use crate::console::widgets::draw;
use crate::text;

/// How much of a file's folder is worth more than what its reason claims.
const FOLDER_WIDTH: usize = 14;

pub fn draw_header(area: Rect, buffer: &mut Buffer, section: Section, layout: &Layout, inputs: Inputs<'_>) {
    let (theme, shown) = (&inputs.cx.theme, inputs.content.shown());
    buffer.set_style(area, Style { bg: theme.file_header.bg, ..Style::new() });
    let area = draw::padded(area);
    let Some(outline) = section.file().and_then(|index| shown.comparison.outline.get(index)) else {
        draw::put(buffer, area, "Outside this diff", theme.file_header);
        return;
    };
    let path = text::safe(outline.path.as_bytes());
    // `facts` stand before the state, and the counts after it.
    let (mut facts, mut state, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    let fact = |words: String, style: Style| Span::styled(format!("  {words}"), style);
    if outline.status != FileStatus::Modified {
        facts.push(fact(outline.status.to_string(), theme.dim));
    }
    if let Some(text) = &layout.text {
        let review = &text.file.review;
        let notes = &inputs.content.notes;
        let comments = notes.comments().filter(|(each, at)| at.path == review.path && !each.resolved).count();
        facts.extend(text.crlf.then(|| fact("CRLF".into(), theme.dim)));
        facts.extend((comments > 0).then(|| fact(text::count(comments, "comment"), theme.comment)));
        let flags = inputs.content.flags.of_file(&review.path).filter(|flag| !notes.has_seen(flag)).count();
        facts.extend((flags > 0).then(|| fact(format!("{} {flags}", signs::FLAG), theme.flag)));
        facts.extend(notes.has_read_all(&text.file).then(|| match notes.has_lines_not_shown(&text.file) {
            true => fact("marked read, not all shown".into(), theme.warning),
            false => fact("read".into(), theme.accent),
        }));
        let worst = review.coverage.state;
        state.push(fact(format!("{} {worst}", signs::state_glyph(worst)), theme.state(worst)));
        counts = [vec![" ".into()], signs::line_counts(review, theme)].concat();
    }
    // When room is short the folders go first, then the facts, the counts and the middle of the name.
    let name_width = text::width(&text::safe(outline.path.base_name()));
    let room =
        |parts: [&[Span<'_>]; 3]| usize::from(area.width).saturating_sub(2 + draw::width(&parts.concat()));
    let wanted = text::width(&path).min(name_width + FOLDER_WIDTH);
    for (at, claim) in layout.claim.iter().enumerate() {
        if room([&facts, &state, &counts]) >= wanted + text::width(claim) + 2 {
            facts.insert(at.min(facts.len()), fact(claim.clone(), theme.line_number));
        }
    }
    while !facts.is_empty() && room([&facts, &state, &counts]) <= name_width {
        facts.remove(0);
    }
    if room([&facts, &state, &counts]) <= name_width {
        counts.clear();
    }
    let path = match room([&facts, &state, &counts]) {
        room if room > name_width => text::cut_start(&path, room).into_owned(),
        room => text::cut_middle(&text::safe(outline.path.base_name()), room).into_owned(),
    };
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let left = draw::spans_right(buffer, area, &[facts, state, counts].concat());
    let fold = Span::styled(if layout.folded { "▸ " } else { "▾ " }, theme.dim);
    let name = Span::styled(name, theme.file_header);
    draw::spans(buffer, left, &[fold, Span::styled(folder, theme.dim), name]);
}
