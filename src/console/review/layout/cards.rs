//! A file's cards. A reason is drawn in full once, in its heading or at its first lines, and is a line elsewhere.

use ratatui::text::Span;

use super::elsewhere::{is_in_heading, warning};
use super::file::FileLayout;
use super::{About, Inputs, boxes};
use crate::coverage::Card;

impl FileLayout<'_> {
    /// Adds the cards of a span, or with `None` those at the top of the file.
    pub fn cards(&mut self, span: Option<usize>) {
        let (theme, shown) = (&self.inputs.cx.theme, self.inputs.content.shown());
        for card in self.file.review.coverage.cards.iter().filter(|card| card.span == span) {
            let (rationale, warning) =
                (&shown.comparison.rationales[card.rationale].rationale, warning(card));
            if warning.is_some() || self.drawn_in(card).is_none() {
                let lines = boxes::card(
                    rationale,
                    card.badge(),
                    warning.as_deref(),
                    self.builder.card_width(),
                    theme,
                );
                let title = boxes::card_title("╭", rationale, card.badge(), theme);
                self.builder.beside(About::Card(card.rationale), Some(title), lines);
            } else if !is_in_heading(card, self.index, self.inputs) && !self.is_named_above(card.rationale) {
                self.card_reminder(card);
            }
            self.comments_where(true, |comment, _| comment.anchor.card.as_ref() == Some(&rationale.label));
        }
    }

    /// Says whose the next lines are, unless the note above them already does. `rationales` explain them.
    pub fn name_card(&mut self, rationales: &[usize]) {
        if !rationales.iter().any(|&rationale| self.is_named_above(rationale)) {
            let mut cards = self.file.review.coverage.cards.iter();
            match cards.find(|card| rationales.first() == Some(&card.rationale)) {
                Some(card) => self.card_reminder(card),
                None => self.builder.heading = None,
            }
        }
    }

    fn is_named_above(&self, rationale: usize) -> bool {
        let above = self.builder.heading.and_then(|note| self.builder.layout.notes[note].about.rationale());
        above.is_some_and(|above| self.is_same_reason(above, rationale))
    }

    fn is_same_reason(&self, one: usize, other: usize) -> bool {
        let order = &self.inputs.content.shown().comparison.order;
        order.reason_of(one) == order.reason_of(other)
    }

    /// The note that has a card's reason in full, if this file has one so far.
    fn full_card(&self, card: &Card) -> Option<usize> {
        let is_it =
            |about: &About| matches!(about, About::Card(it) if self.is_same_reason(*it, card.rationale));
        self.builder.layout.notes.iter().rposition(|note| is_it(&note.about))
    }

    /// The file at which a card's reason is drawn in full, if that is settled without this card.
    fn drawn_in(&self, card: &Card) -> Option<usize> {
        if self.full_card(card).is_some() {
            return Some(self.index);
        }
        let Inputs { content, folds, .. } = self.inputs;
        let order = &content.shown().comparison.order;
        let group = order.group_of_reason(order.reason_of(card.rationale))?;
        if order.has_headings && !group.files.is_empty() {
            return Some(group.files.start);
        }
        let first = group.first_file().filter(|&first| first < self.index)?;
        let file = content.shown().file(first).filter(|file| !folds.is_folded(file, content))?;
        let mut cards = file.review.coverage.cards.iter();
        cards.any(|other| self.is_same_reason(other.rationale, card.rationale)).then_some(first)
    }

    fn card_reminder(&mut self, card: &Card) {
        if self.builder.running() == Some(&About::Card(card.rationale)) {
            self.builder.heading = self.full_card(card);
            return;
        }
        let theme = &self.inputs.cx.theme;
        let rationale = &self.inputs.content.shown().comparison.rationales[card.rationale].rationale;
        let drawn_in = self.drawn_in(card);
        let glyph = if drawn_in.is_some_and(|file| file <= self.index) { "↑" } else { "↓" };
        let mut line = boxes::card_title(glyph, rationale, card.badge(), theme);
        let is_far =
            drawn_in.is_some_and(|file| file != self.index) && !is_in_heading(card, self.index, self.inputs);
        let summary = rationale.summary.lines().next().filter(|_| is_far);
        line.extend(summary.map(|summary| Span::styled(format!(" · {summary}"), theme.dim)));
        self.short_note(About::Reminder(card.rationale), |_| (line.clone(), vec![line]));
    }
}
