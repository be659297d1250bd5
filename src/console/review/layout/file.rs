//! A file's section: its header, and the cards, gaps and comments around its hunks.

use ratatui::text::{Line, Span};

use super::builder::Builder;
use super::flags::FlagNotes;
use super::{About, Body, Columns, Inputs, Layout, Shape, Text, boxes, elsewhere, naming};
use crate::assess::{FileReview, FileStatus, Gap};
use crate::console::keys::Action;
use crate::console::review::compared::{File, Moved};
use crate::console::review::signs;
use crate::console::widgets::wrap;
use crate::coverage::State;
use crate::model::{AnchorLines, Comment, Side};
use crate::review::Located;
use crate::text;

/// How many rows the outline of a deleted file may take.
const OUTLINE_ROWS: usize = 6;

pub fn lay_out(index: usize, shape: Shape, inputs: Inputs<'_>) -> Layout {
    let (shown, theme) = (inputs.content.shown(), &inputs.cx.theme);
    let mut builder = Builder::new(shape);
    let Some(outline) = shown.comparison.outline.get(index) else { return builder.finish() };
    builder.layout.path = Some(outline.path.clone());
    if !shape.unfolded && shown.file(index).is_some_and(|file| elsewhere::is_only_listed(index, file, inputs))
    {
        return builder.finish();
    }
    let own_cards = shown.file(index).into_iter().flat_map(|file| &file.review.coverage.cards);
    let in_heading = own_cards.filter(|card| elsewhere::is_in_heading(card, index, inputs));
    if let Some(card) = in_heading.min_by_key(|card| card.badge()) {
        let title = boxes::card_title(
            "↑",
            &shown.comparison.rationales[card.rationale].rationale,
            card.badge(),
            theme,
        );
        builder.start_under(About::Reminder(card.rationale), title);
        builder.layout.claim.push(boxes::placement(card.badge()).into());
    }
    builder.push(Body::Header);
    let Some(file) = shown.file(index) else {
        let reason =
            if shown.failure.is_some() { "  This file cannot be compared." } else { "  Comparing…" };
        builder.remark(wrap::text(reason, theme.dim, builder.note_width()));
        return builder.finish();
    };
    let review = &*file.review;
    let text = || Text { file: file.clone(), whole: inputs.folds.whole_text(file), crlf: is_crlf(review) };
    builder.layout.text = Some(text());
    builder.layout.columns = Columns::new(shape, review.old.len().max(review.new.len()));
    builder.layout.folded = !shape.unfolded && inputs.folds.is_folded(file, inputs.content);
    let (is_generated, is_read) =
        (inputs.content.is_generated(file), inputs.content.notes.has_read_all(file));
    let shows_outline =
        builder.layout.folded && review.status == FileStatus::Deleted && !is_generated && !is_read;
    if builder.layout.folded && !shows_outline {
        if is_generated && !is_read {
            let open = inputs.cx.keys.name(Action::OpenRow);
            let words = format!(" ··· generated, so folded; {open} opens it");
            builder.remark(wrap::text(&words, theme.fold, builder.note_width()));
        }
        return builder.finish();
    }
    let moved = shown.findings.as_ref().and_then(|findings| findings.moved.get(&index));
    builder.layout.moved = moved.cloned().unwrap_or_default();
    let comments = inputs.content.notes.comments();
    let comments =
        comments.filter(|(_, at)| at.path == review.path || Some(&at.path) == review.old_path.as_ref());
    let (gaps, comments) = (review.gaps(index), comments.collect());
    let flags = FlagNotes::new(&review.path, inputs);
    let mut file_layout = FileLayout { builder, inputs, index, file, text: text(), gaps, flags, comments };
    file_layout.opening(outline.label.as_deref());
    if shows_outline {
        file_layout.deleted_outline();
    } else {
        file_layout.hunks();
    }
    for side in [Side::Old, Side::New] {
        file_layout.flags.add_up_to(&mut file_layout.builder, side, usize::MAX, false);
    }
    file_layout.comments_where(false, |_, _| true);
    let mut layout = file_layout.builder.finish();
    naming::add_to_cards(&mut layout, file, shape, inputs);
    layout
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
pub(super) struct FileLayout<'a> {
    pub builder: Builder,
    pub inputs: Inputs<'a>,
    pub index: usize,
    pub file: &'a File,
    pub text: Text,
    gaps: Vec<Gap>,
    flags: FlagNotes<'a>,
    /// The comments that are not laid out yet.
    comments: Vec<(&'a Comment, &'a Located)>,
}

impl FileLayout<'_> {
    fn opening(&mut self, label: Option<&str>) {
        let (theme, review) = (&self.inputs.cx.theme, &self.file.review);
        let width = self.builder.note_width();
        let by_patterns = self.inputs.content.flags.used_patterns_alone(&review.path);
        let by_patterns =
            by_patterns.then_some("This file could not be parsed, so its flags come from patterns alone.");
        let converted = review.conversion.as_ref().map(|conversion| format!("converted: {conversion}"));
        for label in label.into_iter().chain(converted.as_deref()).chain(by_patterns) {
            self.builder.remark(wrap::labelled(Span::styled("i ", theme.accent), label, theme.dim, width));
        }
        self.comments_where(true, |comment, at| at.lines.is_none() && comment.anchor.card.is_none());
        self.cards(None);
        if review.coverage.state == State::Listed {
            for said in &self.inputs.content.shown().comparison.outline[self.index].summaries {
                let lines = boxes::objective_card(said, self.builder.card_width(), theme);
                self.builder.beside(About::Nothing, None, lines);
            }
        }
        self.gap(None);
        if let Some((part, state)) = review.lineless.as_ref().zip(review.coverage.lineless) {
            let sign = Span::styled(format!("{} ", signs::state_glyph(state)), theme.state(state));
            for phrase in &part.phrases {
                self.builder.remark(wrap::labelled(sign.clone(), &text::safe(phrase), theme.strong, width));
            }
        }
        self.flags.add_at_top(&mut self.builder);
    }

    /// What a folded, deleted file shows instead of its lines.
    fn deleted_outline(&mut self) {
        let (Inputs { content, cx, .. }, review) = (self.inputs, &self.file.review);
        (0..review.coverage.spans.len()).for_each(|span| self.cards(Some(span)));
        let width = self.builder.note_width();
        let entries = content.outlines.of(self.file).map_or(&[][..], |outline| &outline.entries);
        if !entries.is_empty() {
            let names = entries.iter().map(|entry| entry.definition.qualified.clone());
            let lead = [Span::styled("   - ", cx.theme.removed_sign), "".into()];
            self.builder.remark(boxes::list(lead, (names, entries.len()), (width, OUTLINE_ROWS), &cx.theme));
        }
        if review.removed() > 0 {
            let lines = text::count(review.removed(), "deleted line");
            let words = format!(" ··· {lines}, folded; {} opens it", cx.keys.name(Action::OpenRow));
            self.builder.remark(wrap::text(&words, cx.theme.fold, width));
        }
    }

    /// Adds a note that gives a span's state, unless the note above it already does.
    pub fn caption(&mut self, index: usize) {
        let coverage = &self.file.review.coverage;
        let span = &coverage.spans[index];
        match span.state {
            State::Unexplained | State::Drifted | State::Unclaimed | State::BetweenTurns => {
                let earlier =
                    self.builder.layout.notes.iter().rposition(|note| matches!(note.about, About::Gap(_)));
                self.builder.heading = earlier;
                self.gap(Some(index));
            }
            State::Explained => self.name_card(&span.rationales),
            State::OtherTicket | State::Formatting | State::Listed | State::Reverted => {
                let words = match span.state {
                    State::OtherTicket => "explained on another ticket",
                    State::Formatting => "formatting only",
                    State::Reverted => "reverted · as it was before the work",
                    _ => "listed as touched, with no rationale",
                };
                let parts = [format!("{} ", signs::state_glyph(span.state)), words.into()];
                let line = Line::from_iter(
                    parts.map(|part| Span::styled(part, self.inputs.cx.theme.state(span.state))),
                );
                let is_repeat = self
                    .builder
                    .heading
                    .is_some_and(|note| self.builder.layout.notes[note].title.as_ref() == Some(&line));
                if !is_repeat {
                    self.short_note(About::Nothing, |_| (line.clone(), vec![line]));
                }
            }
        }
    }

    fn gap(&mut self, span: Option<usize>) {
        if let Some(found) = self.gaps.iter().position(|gap| gap.span == span) {
            let (gap, inputs) = (self.gaps[found].clone(), self.inputs);
            self.short_note(About::Gap(Box::new(gap.clone())), |width| {
                boxes::gap(&gap, &gap.detail, width, inputs)
            });
        }
    }

    /// A short heading: beside the next row if no card is in the way, else above it.
    pub fn short_note(
        &mut self,
        about: About,
        words: impl FnOnce(usize) -> (Line<'static>, Vec<Line<'static>>),
    ) {
        if self.builder.aside_is_free() {
            let (title, mut lines) = words(self.builder.card_width());
            // Omit the note's glyph if the line next to it shows the same one.
            let state = self.builder.span.map(|span| self.file.review.coverage.spans[span].state);
            let is_repeat =
                |sign: &&mut Span<'_>| state.map(signs::line_glyph) == Some(sign.content.trim_end());
            if let Some(sign) = lines.first_mut().and_then(|line| line.spans.first_mut()).filter(is_repeat) {
                *sign = "  ".into();
            }
            self.builder.beside(about, Some(title), lines);
        } else {
            let (title, lines) = words(self.builder.note_width());
            self.builder.inline(about, Some(title), lines);
        }
    }

    /// Adds the caption of a moved block that starts at this line.
    pub fn moved_from(&mut self, side: Side, line: usize) {
        let starts_here = |moved: &&Moved| moved.side == side && moved.lines.start == line;
        if let Some(moved) = self.builder.layout.moved.iter().find(starts_here) {
            let words = format!("{:1$}⇅ {2}", "", self.builder.layout.columns.digits + 1, moved.caption);
            self.builder.remark(vec![Span::styled(words, self.inputs.cx.theme.accent).into()]);
        }
    }

    /// The comments that end before line `end` of a side, after the flags there.
    pub fn comments_up_to(&mut self, side: Side, end: usize, beside_their_code: bool) {
        self.flags.add_up_to(&mut self.builder, side, end, beside_their_code);
        let due = |lines: AnchorLines| lines.side == side && lines.last <= end;
        self.comments_where(beside_their_code, |_, at| at.lines.is_some_and(due));
    }

    pub fn comments_where(&mut self, beside_their_code: bool, due: impl Fn(&Comment, &Located) -> bool) {
        for (comment, at) in self.comments.extract_if(.., |(comment, at)| due(comment, at)) {
            let lines =
                boxes::comment(comment, at, beside_their_code, self.builder.note_width(), self.inputs);
            self.builder.inline(About::Comment(comment.id.clone()), None, lines);
        }
    }
}
