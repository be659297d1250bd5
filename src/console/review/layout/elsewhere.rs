//! What a file's section leaves out, because the stream has it elsewhere.

use super::Inputs;
use crate::assess::FileStatus;
use crate::console::review::compared::File;
use crate::coverage::{Card, Placed};

/// Whether the heading above file `index` says all that a card would.
pub fn is_in_heading(card: &Card, index: usize, inputs: Inputs<'_>) -> bool {
    let order = &inputs.content.shown().comparison.order;
    order.heading_of(index).is_some_and(|group| group.reason == Some(order.reason_of(card.rationale)))
        && warning(card).is_none()
}

/// What is wrong with a card's place. Such a card is always drawn.
pub fn warning(card: &Card) -> Option<String> {
    match card.missed_hunks {
        _ if card.placed == Placed::None => Some("It fits no change here, and explains no line.".into()),
        0 => None,
        missed => Some(format!("No change fits {missed} of its hunks.")),
    }
}

/// The edit of the hunk that starts at `span`, if that hunk is a folded repeat.
pub fn folded_edit(index: usize, span: usize, Inputs { content, folds, .. }: Inputs<'_>) -> Option<usize> {
    let (edit, is_first) = folds.repeats.found(content)?.edit_at(index, span)?;
    (!is_first && folds.folds_repeats(content.shown().file(index)?, content)).then_some(edit)
}

/// Whether a file needs no rows: it has only repeats, which are listed under the same heading, and nothing else to say.
pub fn is_only_listed(index: usize, file: &File, inputs: Inputs<'_>) -> bool {
    let Inputs { content, folds, .. } = inputs;
    let (shown, review) = (content.shown(), &file.review);
    let Some(repeats) = folds.repeats.found(content) else { return false };
    let order = &shown.comparison.order;
    let is_listed = |edit: usize| {
        let first = repeats.edits[edit][0].file;
        let is_open = shown.file(first).is_some_and(|first| !folds.is_folded(first, content));
        order.position_of(first) == order.position_of(index) && (is_open || content.notes.has_read_all(file))
    };
    !review.runs.is_empty()
        && review.status == FileStatus::Modified
        && (review.lineless.is_none() && review.label.is_none())
        && !folds.was_visited(file)
        && review.spans_by_hunk().all(|spans| folded_edit(index, spans.start, inputs).is_some_and(is_listed))
        && !content.flags.used_patterns_alone(&review.path)
        && review.coverage.cards.iter().all(|card| is_in_heading(card, index, inputs))
}
