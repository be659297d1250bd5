//! What a round did that its diff cannot show: rationales that are new or changed, and files that were put back.

use std::collections::HashSet;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::builder::Builder;
use super::{About, Inputs, boxes};
use crate::assess::{RationaleChange, RoundRationale};
use crate::console::review::content::Content;
use crate::console::review::signs;
use crate::console::theme::Theme;
use crate::console::widgets::wrap;
use crate::coverage::{Placed, State};
use crate::model::{Rationale, RecordedRationale};
use crate::text;

/// A sentence for the notice above a round's diff.
pub fn count_rationales(content: &Content) -> String {
    let all = &content.shown().comparison.round_rationales;
    let new = all.iter().filter(|each| each.change == RationaleChange::New).count();
    match (new, all.len() - new) {
        (0, 0) => String::new(),
        (new, 0) => format!(" {}.", text::count(new, "new rationale")),
        (0, changed) => format!(" {}.", text::count(changed, "changed rationale")),
        (new, changed) => format!(" {}, {changed} changed.", text::count(new, "new rationale")),
    }
}

/// The round's changed rationales, and those of its new ones that no file of its diff has a card for.
pub fn add_rationales(builder: &mut Builder, inputs: Inputs<'_>) {
    let (content, theme) = (inputs.content, &inputs.cx.theme);
    let (shown, whole, width) = (content.shown(), &content.whole.comparison, builder.note_width());
    let all = &shown.comparison.rationales;
    if shown.findings.is_none() || shown.comparison.round_rationales.is_empty() {
        return;
    }
    let cards = shown.files.iter().flatten().flat_map(|file| &file.review.coverage.cards);
    let with_cards = HashSet::<usize>::from_iter(cards.map(|card| card.rationale));
    let of_reverted = whole.reverted.iter().flat_map(|file| &file.rationales);
    let listed_apart = whole.orphans.iter().map(|orphan| &orphan.rationale).chain(of_reverted);
    let listed_apart = HashSet::<_>::from_iter(listed_apart.map(|&index| &whole.rationales[index].id));
    for &RoundRationale { rationale, change } in &shown.comparison.round_rationales {
        let RecordedRationale { id, rationale: said, .. } = &all[rationale];
        let (kind, detail) = match change {
            _ if listed_apart.contains(id) => continue,
            RationaleChange::New if with_cards.contains(&rationale) => continue,
            RationaleChange::New => ("new rationale", "no change in this round"),
            RationaleChange::Reworded(_) => ("changed rationale", "in other words"),
            RationaleChange::Widened => ("changed rationale", "it claims more lines"),
        };
        let words = format!("{}: {detail}", said.file_path);
        builder.remark(heading("+", kind, &words, theme.accent, width));
        let index = whole.rationales.iter().position(|each| each.id == *id);
        let mut cards = content.whole.files.iter().flatten().flat_map(|file| &file.review.coverage.cards);
        let placed =
            cards.find(|card| Some(card.rationale) == index).map_or(Placed::None, |card| card.badge());
        builder.inline(
            index.map_or(About::Nothing, About::Card),
            None,
            boxes::card(said, placed, None, width, theme),
        );
        if let RationaleChange::Reworded(earlier) = change {
            builder.remark(earlier_words(&all[earlier].rationale, said, width, theme));
        }
    }
}

/// The files that were put back, with all that was said of them. None of it explains a change.
pub fn add_reverted(builder: &mut Builder, inputs: Inputs<'_>) {
    let (whole, theme, width) = (&inputs.content.whole.comparison, &inputs.cx.theme, builder.note_width());
    let mut drawn = HashSet::new();
    for file in &whole.reverted {
        let words = format!("{} is as it was before the work", file.path);
        let (sign, style) = (signs::state_glyph(State::Reverted), theme.state(State::Reverted));
        builder.remark(heading(sign, "reverted", &words, style, width));
        for &index in file.rationales.iter().filter(|&&index| drawn.insert(index)) {
            let (said, warning) =
                (&whole.rationales[index].rationale, "No change to this file is delivered.");
            let lines = boxes::card(said, Placed::None, Some(warning), width, theme);
            builder.inline(About::Card(index), None, lines);
        }
    }
}

fn heading(sign: &str, kind: &str, words: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let words = [Span::styled(kind, style.bold()), Span::styled(format!(" · {words}"), style)];
    let sign = Span::styled(format!("{sign} "), style.bold());
    wrap::hang(wrap::spans(&words, width.saturating_sub(2)), &[sign], &["  ".into()])
}

/// The parts of `earlier` that `now` words differently.
fn earlier_words(earlier: &Rationale, now: &Rationale, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let parts = [
        ("What", &earlier.summary, &now.summary),
        ("Why", &earlier.why, &now.why),
        ("Impact", &earlier.impact, &now.impact),
    ];
    let lines = |(name, was, _): (&str, &String, _)| {
        wrap::labelled(
            Span::styled(format!("  {name} was: "), theme.card_label),
            was.trim(),
            theme.dim,
            width,
        )
    };
    parts.into_iter().filter(|(_, was, is)| was != is).flat_map(lines).collect()
}
