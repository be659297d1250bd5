//! What a card says of the definitions that its words never name. It adds no row, so no text moves when it arrives.

use ratatui::text::{Line, Span};

use super::{About, Inputs, Layout, Note, Shape, boxes};
use crate::console::review::compared::File;
use crate::console::review::outline::Naming;
use crate::console::theme::Theme;
use crate::text;

/// A name is not cut shorter than this.
const SHORTEST_NAME: usize = 8;

pub fn add_to_cards(layout: &mut Layout, file: &File, shape: Shape, inputs: Inputs<'_>) {
    let Some(outline) = inputs.content.outlines.of(file) else { return };
    let (theme, comparison) = (&inputs.cx.theme, &inputs.content.shown().comparison);
    let naming = |index: usize| {
        let is_own = |other: usize| comparison.order.reason_of(other) == comparison.order.reason_of(index);
        outline.naming(&file.review, is_own, &comparison.rationales[index].rationale)
    };
    // Under a heading, the first note stands for the heading's reason.
    let in_heading = layout.notes.first().filter(|_| !layout.claim.is_empty());
    layout.claim.extend(in_heading.and_then(|note| naming(note.about.rationale()?)).map(|it| count(&it)));
    for note in 0..layout.notes.len() {
        let About::Card(index) = layout.notes[note].about else { continue };
        if let Some(naming) = naming(index) {
            let is_below = below_card(layout, note, &naming, shape.aside, theme);
            boxes::write_on_edge(&mut layout.notes[note].lines, |room| {
                on_edge(&naming, !is_below, room, theme)
            });
        }
    }
}

fn count(naming: &Naming<'_>) -> String {
    format!("names {} of {}", naming.changed - naming.unnamed.len(), naming.changed)
}

/// For a card's lower edge, in at most `width` cells: "names 2 of 17", and with `listed` the others too.
fn on_edge(naming: &Naming<'_>, listed: bool, width: usize, theme: &Theme) -> Vec<Span<'static>> {
    let count = count(naming);
    let Some(room) = width.checked_sub(count.len()) else { return Vec::new() };
    let list = unnamed(naming, " · not ", room).filter(|_| listed);
    std::iter::once(count).chain(list).map(|words| Span::styled(words, theme.dim)).collect()
}

/// `start` and as many of the names as fit, as in "not a, b +3".
fn unnamed(naming: &Naming<'_>, start: &str, width: usize) -> Option<String> {
    let names =
        Vec::from_iter(naming.unnamed.iter().take(width).map(|entry| text::safe(&entry.definition.name)));
    let list = |shown: usize, longest: usize| {
        let names = Vec::from_iter(names[..shown].iter().map(|name| text::cut(name, longest))).join(", ");
        let others = naming.unnamed.len() - shown;
        format!("{start}{names}{}", if others > 0 { format!(" +{others}") } else { String::new() })
    };
    let whole = (1..=names.len()).rev().map(|shown| list(shown, width));
    let cut = (SHORTEST_NAME..width).rev().filter(|_| !names.is_empty()).map(|longest| list(1, longest));
    whole.chain(cut).find(|list| text::width(list) <= width)
}

/// Lists the names under a card that stands beside the code, if the row there is free. `note` is the card.
fn below_card(layout: &mut Layout, note: usize, naming: &Naming<'_>, width: usize, theme: &Theme) -> bool {
    let first_row = layout.notes[note].first_row + layout.notes[note].lines.len();
    let row = layout.rows.get_mut(first_row).filter(|row| row.aside.is_none());
    let Some((row, list)) = row.zip(unnamed(naming, "  not named: ", width)) else { return false };
    row.aside = Some((layout.notes.len(), 0));
    let lines = vec![Line::from(Span::styled(list, theme.dim))];
    layout.notes.push(Note { about: About::Nothing, lines, title: None, first_row });
    true
}
