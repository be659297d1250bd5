//! The two ends of the stream: the brief and the notices at the top, and at the bottom what belongs to no changed file.

use ratatui::text::{Line, Span};

use super::builder::Builder;
use super::{About, Body, Inputs, Layout, Shape, boxes, brief, round};
use crate::assess::{Gap, GapKind};
use crate::console::keys::Action;
use crate::console::widgets::wrap;
use crate::coverage::Placed;

/// These sections have no code, so they have no column of cards and use the full width.
fn builder(shape: Shape) -> Builder {
    Builder::new(Shape { width: shape.width + shape.aside, aside: 0, ..shape })
}

pub fn preface(shape: Shape, inputs: Inputs<'_>) -> Layout {
    let Inputs { content, cx, .. } = inputs;
    let (theme, shown) = (&cx.theme, content.shown());
    let mut builder = builder(shape);
    let width = builder.note_width();
    let notice =
        |words: &str| wrap::labelled(Span::styled("i ", theme.accent.bold()), words, theme.text, width);
    brief::add(&mut builder, inputs);
    if let Some(part) = &content.part {
        let what =
            if shown.outlined && shown.files.is_empty() { "Nothing changed" } else { "Showing the changes" };
        let key = cx.keys.name(Action::ToggleRound);
        let said = round::count_rationales(content);
        builder.remark(notice(&format!("{what} {}.{said} Press {key} for everything.", part.name)));
    }
    let mut notices: Vec<&String> = Vec::new();
    for words in content.whole.comparison.notices.iter().chain(&shown.comparison.notices) {
        if !notices.contains(&words) {
            notices.push(words);
            builder.remark(notice(words));
        }
    }
    if let Some(error) = shown.failure.as_ref().or(content.whole.failure.as_ref()) {
        let words = format!("{error}\nPress {} to compare again.", cx.keys.name(Action::Redraw));
        builder.remark(wrap::labelled(Span::styled("! ", theme.error), &words, theme.error, width));
    }
    for gap in content.whole.gaps().iter().filter(|gap| gap.kind == GapKind::Unknown) {
        let place = if gap.path.is_empty() { String::new() } else { format!("{}: ", gap.path) };
        add_gap(&mut builder, gap, &(place + &gap.detail), inputs);
    }
    let (places, key) = (content.places_without_checkout(), cx.keys.name(Action::NameCheckout));
    for (at, place) in places.iter().enumerate() {
        let words = match place.as_bytes() {
            [] => format!("Press {key} to name the folder of its checkout."),
            _ => format!(
                "Press {key}{} to name the folder of {place}.",
                if at > 0 { " on this line" } else { "" }
            ),
        };
        builder.inline(About::Checkout(place.clone()), None, notice(&words));
    }
    if places.is_empty()
        && shown.outlined
        && shown.files.is_empty()
        && shown.comparison.no_diff.is_none()
        && content.part.is_none()
    {
        let next = match (content.subject.ticket(), shown.comparison.is_live()) {
            (_, true) => "Edits appear here as they are made.",
            (Some(_), false) => "The Summary tab says what the agent did.",
            (None, false) => "Name another range, as in `ovr diff main...HEAD`.",
        };
        builder.remark(notice(&format!("No file has changed. {next}")));
    }
    builder.finish()
}

pub fn appendix(shape: Shape, inputs: Inputs<'_>) -> Layout {
    let Inputs { content, cx, .. } = inputs;
    let (theme, whole, shown) = (&cx.theme, &content.whole.comparison, content.shown());
    let mut builder = builder(shape);
    let width = builder.note_width();
    builder.push(Body::Header);
    let add_card = |builder: &mut Builder, index: usize| {
        let lines = boxes::card(&whole.rationales[index].rationale, Placed::None, None, width, theme);
        builder.inline(About::Card(index), None, lines);
    };
    for gap in content.whole.gaps().iter().filter(|gap| gap.file.is_none() && gap.kind != GapKind::Unknown) {
        let detail = match gap.kind {
            GapKind::SinceDelivery => {
                format!("{} {}; {} shows how", gap.path, gap.detail, cx.keys.name(Action::OpenRow))
            }
            GapKind::Orphan => format!("{}: {}", gap.path, gap.detail),
            _ => format!("{} {}", gap.path, gap.detail),
        };
        add_gap(&mut builder, gap, &detail, inputs);
        gap.rationale.into_iter().for_each(|index| add_card(&mut builder, index));
    }
    builder.heading = None;
    round::add_rationales(&mut builder, inputs);
    round::add_reverted(&mut builder, inputs);
    let path_row =
        |path: String| -> Vec<Line<'static>> { wrap::spans(&[Span::styled(path, theme.strong)], width) };
    // Without a diff, the rationales are all that there is to read.
    for index in whole.rationales_without_diff() {
        builder.remark(path_row(whole.rationales[index].rationale.file_path.clone()));
        add_card(&mut builder, index);
    }
    for (comment, at) in content.notes.comments() {
        if shown.outlined && shown.comparison.find(&at.path).is_none() {
            builder.remark(path_row(at.path.to_string()));
            let lines = boxes::comment(comment, at, false, width, inputs);
            builder.inline(About::Comment(comment.id.clone()), None, lines);
        }
    }
    if builder.layout.notes.is_empty() { Layout::default() } else { builder.finish() }
}

fn add_gap(builder: &mut Builder, gap: &Gap, detail: &str, inputs: Inputs<'_>) {
    let (title, lines) = boxes::gap(gap, detail, builder.note_width(), inputs);
    builder.inline(About::Gap(Box::new(gap.clone())), Some(title), lines);
}
