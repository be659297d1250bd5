//! The two ends of the stream: what to know first, and what belongs to no changed file.

use ratatui::text::{Line, Span};

use super::sheet::Sheet;
use super::{About, Body, Layout, Scene, Shape, boxes};
use crate::assess::{Gap, GapKind};
use crate::console::keys::Action;
use crate::console::widgets::wrap;
use crate::coverage::Placed;

/// Neither end has code for cards to stand beside.
fn sheet(shape: Shape) -> Sheet {
    Sheet::new(Shape { width: shape.width + shape.aside, aside: 0, ..shape })
}

pub fn preface(shape: Shape, scene: Scene<'_>) -> Layout {
    let Scene { dossier, cx, .. } = scene;
    let (theme, shown) = (&cx.theme, dossier.shown());
    let mut sheet = sheet(shape);
    let width = sheet.note_width();
    let notice =
        |words: &str| wrap::labelled(Span::styled("i ", theme.accent.bold()), words, theme.text, width);
    if let Some(part) = &dossier.part {
        let what =
            if shown.outlined && shown.files.is_empty() { "Nothing changed" } else { "Showing the changes" };
        sheet.remark(notice(&format!(
            "{what} {}. Press {} for everything.",
            part.name,
            cx.keys.name(Action::ToggleRound)
        )));
    }
    let mut notices: Vec<&String> = Vec::new();
    for words in dossier.whole.comparison.notices.iter().chain(&shown.comparison.notices) {
        if !notices.contains(&words) {
            notices.push(words);
            sheet.remark(notice(words));
        }
    }
    if let Some(error) = shown.failure.as_ref().or(dossier.whole.failure.as_ref()) {
        let words = format!("{error}\nPress {} to compare again.", cx.keys.name(Action::Redraw));
        sheet.remark(wrap::labelled(Span::styled("! ", theme.error), &words, theme.error, width));
    }
    for gap in dossier.whole.gaps().iter().filter(|gap| gap.kind == GapKind::Unknown) {
        add_gap(&mut sheet, gap, &gap.detail, scene);
    }
    if dossier.wants_checkout() {
        let words =
            format!("Press {} to name the folder of its checkout.", cx.keys.name(Action::NameCheckout));
        sheet.inline(About::Checkout, None, notice(&words));
    } else if shown.outlined
        && shown.files.is_empty()
        && shown.comparison.no_diff.is_none()
        && dossier.part.is_none()
    {
        let next = match (dossier.subject.ticket(), shown.comparison.is_live()) {
            (_, true) => "Edits appear here as they are made.",
            (Some(_), false) => "The Summary tab says what the agent did.",
            (None, false) => "Name another range, as in `ovr diff main...HEAD`.",
        };
        sheet.remark(notice(&format!("No file has changed. {next}")));
    }
    sheet.finish()
}

pub fn appendix(shape: Shape, scene: Scene<'_>) -> Layout {
    let Scene { dossier, cx, .. } = scene;
    let (theme, whole, shown) = (&cx.theme, &dossier.whole.comparison, dossier.shown());
    let mut sheet = sheet(shape);
    let width = sheet.note_width();
    sheet.push(Body::Header);
    for gap in dossier.whole.gaps().iter().filter(|gap| gap.file.is_none() && gap.kind != GapKind::Unknown) {
        let detail = match gap.kind {
            GapKind::SinceDelivery => {
                format!("{} {}; {} shows how", gap.path, gap.detail, cx.keys.name(Action::OpenRow))
            }
            GapKind::Orphan => format!("{}: {}", gap.path, gap.detail),
            _ => format!("{} {}", gap.path, gap.detail),
        };
        add_gap(&mut sheet, gap, &detail, scene);
        if let Some(index) = gap.rationale {
            sheet.inline(
                About::Card(index),
                None,
                boxes::card(&whole.rationales[index].rationale, Placed::None, None, width, theme),
            );
        }
    }
    sheet.heading = None;
    let path_row =
        |path: String| -> Vec<Line<'static>> { wrap::spans(&[Span::styled(path, theme.strong)], width) };
    // Without a diff, the rationales are all that there is to read.
    for (index, recorded) in whole.rationales.iter().enumerate().filter(|_| whole.no_diff.is_some()) {
        sheet.remark(path_row(recorded.rationale.file_path.clone()));
        sheet.inline(
            About::Card(index),
            None,
            boxes::card(&recorded.rationale, Placed::None, None, width, theme),
        );
    }
    for (comment, at) in dossier
        .notebook
        .comments()
        .filter(|(_, at)| shown.outlined && shown.comparison.find(&at.path).is_none())
    {
        sheet.remark(path_row(at.path.to_string()));
        sheet.inline(
            About::Comment(comment.id.clone()),
            None,
            boxes::comment(comment, at, false, width, scene),
        );
    }
    if sheet.layout.notes.is_empty() { Layout::default() } else { sheet.finish() }
}

fn add_gap(sheet: &mut Sheet, gap: &Gap, detail: &str, scene: Scene<'_>) {
    let (title, lines) = boxes::gap(gap, detail, sheet.note_width(), scene);
    sheet.inline(About::Gap(Box::new(gap.clone())), Some(title), lines);
}
