//! A file's section: its header, and the cards, gaps and comments around its hunks.

use ratatui::text::{Line, Span};

use super::sheet::Sheet;
use super::{About, Body, Columns, Layout, Scene, Shape, Text, boxes};
use crate::assess::{FileReview, Gap, Role};
use crate::console::keys::Action;
use crate::console::review::changes::{File, Moved};
use crate::console::review::signs;
use crate::console::widgets::wrap;
use crate::coverage::{Card, Placed, State};
use crate::model::{AnchorLines, Comment, Side};
use crate::review::Located;
use crate::text;

pub fn lay_out(index: usize, shape: Shape, scene: Scene<'_>) -> Layout {
    let (shown, theme) = (scene.dossier.shown(), &scene.cx.theme);
    let mut sheet = Sheet::new(shape);
    let Some(outline) = shown.comparison.outline.get(index) else { return sheet.finish() };
    sheet.layout.path = Some(outline.path.clone());
    sheet.push(Body::Header);
    let Some(file) = shown.file(index) else {
        let excuse =
            if shown.failure.is_some() { "  This file cannot be compared." } else { "  Comparing…" };
        sheet.remark(wrap::text(excuse, theme.dim, sheet.note_width()));
        return sheet.finish();
    };
    let review = &*file.review;
    let text = || Text { file: file.clone(), whole: scene.folds.whole_text(file), crlf: is_crlf(review) };
    sheet.layout.text = Some(text());
    sheet.layout.columns = Columns::new(shape, review.old.len().max(review.new.len()));
    sheet.layout.folded = scene.folds.is_folded(file, scene.dossier);
    if sheet.layout.folded {
        if review.role == Role::Generated && !scene.dossier.notebook.has_read_all(file) {
            let open = scene.cx.keys.name(Action::OpenRow);
            sheet.remark(wrap::text(
                &format!(" ··· generated, so folded; {open} opens it"),
                theme.fold,
                sheet.note_width(),
            ));
        }
        return sheet.finish();
    }
    let moved = shown.findings.as_ref().and_then(|findings| findings.moved.get(&index));
    sheet.layout.moved = moved.cloned().unwrap_or_default();
    let comments = scene.dossier.notebook.comments();
    let comments =
        comments.filter(|(_, at)| at.path == review.path || Some(&at.path) == review.old_path.as_ref());
    let mut page = Page {
        sheet,
        scene,
        index,
        file,
        text: text(),
        gaps: review.gaps(index),
        comments: comments.collect(),
    };
    page.opening(outline.label.as_deref());
    page.hunks();
    page.comments_where(false, |_, _| true);
    page.sheet.finish()
}

fn is_crlf(file: &FileReview) -> bool {
    let old = file.runs.iter().flat_map(|run| run.old.clone()).filter_map(|line| file.old.line(line));
    let new = file.runs.iter().flat_map(|run| run.new.start.saturating_sub(1)..run.new.end + 1);
    let mut ended =
        old.chain(new.filter_map(|line| file.new.line(line))).filter(|line| line.ends_with(b"\n")).peekable();
    // Where one side has no line end to compare with, a carriage return may be the very change.
    let comparable = file.old.len() == 0
        || (0..file.old.len())
            .filter_map(|line| file.old.line(line))
            .take(1)
            .any(|line| line.ends_with(b"\n"));
    comparable && ended.peek().is_some() && ended.all(|line| line.ends_with(b"\r\n"))
}

/// A file while it is laid out.
pub(super) struct Page<'a> {
    pub sheet: Sheet,
    pub scene: Scene<'a>,
    index: usize,
    pub file: &'a File,
    pub text: Text,
    gaps: Vec<Gap>,
    /// Those that have no rows yet.
    comments: Vec<(&'a Comment, &'a Located)>,
}

impl Page<'_> {
    fn opening(&mut self, label: Option<&str>) {
        let (theme, review) = (&self.scene.cx.theme, &self.file.review);
        let width = self.sheet.note_width();
        if let Some(label) = label {
            self.sheet.remark(wrap::labelled(Span::styled("i ", theme.accent), label, theme.dim, width));
        }
        self.comments_where(true, |comment, at| at.lines.is_none() && comment.anchor.card.is_none());
        self.cards(None);
        self.gap(None);
        if let Some((part, state)) = review.lineless.as_ref().zip(review.coverage.lineless) {
            let sign = Span::styled(format!("{} ", signs::state_glyph(state)), theme.state(state));
            for phrase in &part.phrases {
                self.sheet.remark(wrap::labelled(sign.clone(), &text::safe(phrase), theme.strong, width));
            }
        }
    }

    /// The cards that stand at a span, or at the top of the file.
    pub fn cards(&mut self, span: Option<usize>) {
        let (theme, shown) = (&self.scene.cx.theme, self.scene.dossier.shown());
        for card in self.file.review.coverage.cards.iter().filter(|card| card.span == span) {
            let said = &shown.comparison.rationales[card.rationale].rationale;
            let previous = self.index.checked_sub(1).and_then(|index| shown.file(index));
            let repeats = |file: &File| {
                file.review.coverage.cards.iter().any(|other| other.rationale == card.rationale)
            };
            if card.placed == Placed::Folder && previous.is_some_and(repeats) {
                self.remind_of(card);
                continue;
            }
            let warning = match card.missed_hunks {
                _ if card.placed == Placed::None => {
                    Some("It fits no change here, and explains no line.".into())
                }
                0 => None,
                missed => Some(format!("No change fits {missed} of its hunks.")),
            };
            let lines = boxes::card(said, card.placed, warning.as_deref(), self.sheet.card_width(), theme);
            self.sheet.beside(
                About::Card(card.rationale),
                Some(boxes::card_title("╭", said, card.placed, theme)),
                lines,
            );
            self.comments_where(true, |comment, _| comment.anchor.card.as_ref() == Some(&said.label));
        }
    }

    /// Says what a span is, unless the note above it already does.
    pub fn caption(&mut self, index: usize) {
        let coverage = &self.file.review.coverage;
        let span = &coverage.spans[index];
        let heading = self.sheet.heading.map(|note| &self.sheet.layout.notes[note].about);
        match span.state {
            State::Unexplained | State::Drifted | State::Unclaimed => {
                let earlier =
                    self.sheet.layout.notes.iter().rposition(|note| matches!(note.about, About::Gap(_)));
                self.sheet.heading = earlier;
                self.gap(Some(index));
            }
            State::Explained => {
                let is_its_card = |about: &About| matches!(about, About::Card(n) | About::Reminder(n) if span.rationales.contains(n));
                if !heading.is_some_and(is_its_card) {
                    match coverage.cards.iter().find(|card| span.rationales.first() == Some(&card.rationale))
                    {
                        Some(card) => self.remind_of(card),
                        None => self.sheet.heading = None,
                    }
                }
            }
            State::OtherTicket | State::Formatting | State::Listed => {
                let words = match span.state {
                    State::OtherTicket => "explained on another ticket",
                    State::Formatting => "formatting only",
                    _ => "listed as touched, with no rationale",
                };
                let parts = [format!("{} ", signs::state_glyph(span.state)), words.into()];
                let line = Line::from_iter(
                    parts.map(|part| Span::styled(part, self.scene.cx.theme.state(span.state))),
                );
                let said = self
                    .sheet
                    .heading
                    .is_some_and(|note| self.sheet.layout.notes[note].title.as_ref() == Some(&line));
                if !said {
                    self.brief(About::Nothing, |_| (line.clone(), vec![line]));
                }
            }
        }
    }

    fn remind_of(&mut self, card: &Card) {
        if self.sheet.running() == Some(&About::Card(card.rationale)) {
            self.sheet.heading =
                self.sheet.layout.notes.iter().rposition(|note| note.about == About::Card(card.rationale));
            return;
        }
        let said = &self.scene.dossier.shown().comparison.rationales[card.rationale].rationale;
        let below = card.placed != Placed::Folder
            && !self.sheet.layout.notes.iter().any(|note| note.about == About::Card(card.rationale));
        let line = boxes::card_title(if below { "↓" } else { "↑" }, said, card.placed, &self.scene.cx.theme);
        self.brief(About::Reminder(card.rationale), |_| (line.clone(), vec![line]));
    }

    fn gap(&mut self, span: Option<usize>) {
        if let Some(found) = self.gaps.iter().position(|gap| gap.span == span) {
            let (gap, scene) = (self.gaps[found].clone(), self.scene);
            self.brief(About::Gap(Box::new(gap.clone())), |width| {
                boxes::gap(&gap, &gap.detail, width, scene)
            });
        }
    }

    /// A short heading: beside the next row if no card is in the way, else above it.
    fn brief(&mut self, about: About, words: impl FnOnce(usize) -> (Line<'static>, Vec<Line<'static>>)) {
        if self.sheet.aside_is_free() {
            let (title, mut lines) = words(self.sheet.card_width());
            // Its line's own sign stands right before it.
            let state = self.sheet.span.map(|span| self.file.review.coverage.spans[span].state);
            let is_repeat =
                |sign: &&mut Span<'_>| state.map(signs::line_glyph) == Some(sign.content.trim_end());
            if let Some(sign) = lines.first_mut().and_then(|line| line.spans.first_mut()).filter(is_repeat) {
                *sign = "  ".into();
            }
            self.sheet.beside(about, Some(title), lines);
        } else {
            let (title, lines) = words(self.sheet.note_width());
            self.sheet.inline(about, Some(title), lines);
        }
    }

    /// Announces a moved block that starts at this line.
    pub fn moved_from(&mut self, side: Side, line: usize) {
        let starts_here = |moved: &&Moved| moved.side == side && moved.lines.start == line;
        if let Some(moved) = self.sheet.layout.moved.iter().find(starts_here) {
            let words = format!("{:1$}⇅ {2}", "", self.sheet.layout.columns.digits + 1, moved.caption);
            self.sheet.remark(vec![Span::styled(words, self.scene.cx.theme.accent).into()]);
        }
    }

    /// The comments that end before line `end` of a side.
    pub fn comments_up_to(&mut self, side: Side, end: usize, beside_their_code: bool) {
        let due = |lines: AnchorLines| lines.side == side && lines.last <= end;
        self.comments_where(beside_their_code, |_, at| at.lines.is_some_and(due));
    }

    fn comments_where(&mut self, beside_their_code: bool, due: impl Fn(&Comment, &Located) -> bool) {
        for (comment, at) in self.comments.extract_if(.., |(comment, at)| due(comment, at)) {
            let lines = boxes::comment(comment, at, beside_their_code, self.sheet.note_width(), self.scene);
            self.sheet.inline(About::Comment(comment.id.clone()), None, lines);
        }
    }
}
