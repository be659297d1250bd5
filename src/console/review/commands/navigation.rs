//! Moving to the next or previous file, hunk, card, gap, comment or unread hunk.

use crate::console::keys::Action;
use crate::console::review::Review;
use crate::console::review::compared::File;
use crate::console::review::content::Content;
use crate::console::review::layout::{About, Body, Inputs, Layout, Section};
use crate::console::review::stream::Place;
use crate::console::view::Cx;
use crate::history::Scope;

impl Review {
    pub(super) fn go_to_file(&mut self, index: usize, cx: &Cx) {
        self.go_to_section(Section::File(index), cx);
    }

    pub(super) fn go_to_section(&mut self, section: Section, cx: &Cx) {
        if section.nearest_file().is_some_and(|index| index >= self.content.shown().files.len()) {
            return;
        }
        let (stream, inputs) = self.view(cx);
        let has_rows = !stream.layout(section, inputs).rows.is_empty();
        if let Some(file) = file_of(section, &self.content).filter(|_| !has_rows) {
            self.folds.visit(file);
            self.stream.invalidate();
        }
        let (stream, inputs) = self.view(cx);
        stream.jump(Place { section, row: 0 }, inputs);
    }

    /// Switches to the whole ticket first, because the gap may be outside the round that is showing.
    pub(super) fn go_to_gap(&mut self, index: usize, cx: &mut Cx) {
        let Some(gap) = self.content.whole.gaps().get(index).cloned() else { return };
        self.sidebar.gaps.visit(index);
        if self.content.part.is_some() && gap.file.is_some() {
            self.content.show(Scope::Current, cx);
            self.stream.open_at(None);
            cx.say("Showing everything: gaps are counted over the whole ticket.");
        }
        let sections =
            gap.file.map_or(vec![Section::Preface, Section::Appendix], |file| vec![Section::File(file)]);
        for section in sections {
            self.unfold(section);
            let (stream, inputs) = self.view(cx);
            let rows = stream
                .layout(section, inputs)
                .note_rows(|about| matches!(about, About::Gap(other) if other.key == gap.key));
            if let Some(row) = rows.first().copied().or(section.file().map(|_| 0)) {
                return stream.jump(Place { section, row }, inputs);
            }
        }
    }

    pub(super) fn next_gap(&mut self, forward: bool, cx: &mut Cx) {
        match self.sidebar.gaps.neighbour(forward, self.content.whole.gaps().len()) {
            _ if self.content.whole.findings.is_none() => cx.say("The gaps are not known yet."),
            None => cx.say("There are no gaps."),
            Some(index) => self.go_to_gap(index, cx),
        }
    }

    pub(super) fn next_file(&mut self, forward: bool, cx: &mut Cx) {
        let header = |layout: &Layout| {
            Vec::from_iter(layout.rows.iter().take(1).position(|row| matches!(row.body, Body::Header)))
        };
        if !self.go(forward, cx, |_, _| true, |layout, _| header(layout)) {
            none_left("file", forward, cx);
        }
    }

    pub(super) fn next_hunk(&mut self, forward: bool, cx: &mut Cx) {
        if !self.go(forward, cx, |_, _| true, |layout, _| hunk_stops(layout)) {
            none_left("hunk", forward, cx);
        }
    }

    pub(super) fn next_card(&mut self, forward: bool, cx: &mut Cx) {
        let has_cards = |file: &File, _: &Content| !file.review.coverage.cards.is_empty();
        let cards = |layout: &Layout, _: &Content| layout.note_rows(|about| matches!(about, About::Card(_)));
        if !self.go(forward, cx, has_cards, cards) {
            none_left("card", forward, cx);
        }
    }

    pub(super) fn next_comment(&mut self, forward: bool, cx: &mut Cx) {
        let has_comments = |file: &File, content: &Content| {
            content.notes.comments().any(|(_, at)| at.path == file.review.path)
        };
        let comments =
            |layout: &Layout, _: &Content| layout.note_rows(|about| matches!(about, About::Comment(_)));
        if !self.go_wrapping(forward, cx, has_comments, comments) {
            cx.say_press("There are no comments.", Action::Comment, "to write one");
        }
    }

    pub(super) fn next_unread(&mut self, forward: bool, cx: &mut Cx) {
        let unread = |file: &File, content: &Content| !content.notes.has_read_all(file);
        if !self.go_wrapping(forward, cx, unread, unread_stops) {
            self.say_all_read(cx);
        }
    }

    pub(super) fn say_all_read(&self, cx: &mut Cx) {
        let shown = self.content.shown();
        let (approve, send_back) = (cx.keys.name(Action::Approve), cx.keys.name(Action::SendBack));
        let read = match self.content.files_not_shown().count() {
            0 => "Every file is read.".into(),
            files => format!("Every file is marked, {files} with lines never on screen."),
        };
        cx.say(match self.content.subject.delivery() {
            _ if self.content.files_read(shown) < shown.files.len() => {
                "The other files are still being compared.".into()
            }
            Some(_) if self.content.subject.ticket().is_some_and(|it| it.is_approved()) => read,
            Some(_) => format!("{read} {approve} approves, {send_back} sends back."),
            None => read,
        });
    }

    /// Moves to the nearest of the rows that `stops` gives, skipping folded files. False if there is none.
    fn go(
        &mut self,
        forward: bool,
        cx: &Cx,
        likely: impl Fn(&File, &Content) -> bool,
        stops: impl Fn(&Layout, &Content) -> Vec<usize>,
    ) -> bool {
        let (stream, inputs) = self.view(cx);
        let (from, content) = (stream.here(inputs).0, inputs.content);
        let sections = from.section.onwards(forward, content.shown().files.len());
        let found = sections
            .filter(|&section| file_of(section, content).is_none_or(|file| likely(file, content)))
            .find_map(|section| {
                nearest(section, stops(&stream.layout(section, inputs), content), Some(from), forward)
            });
        found.map(|place| stream.jump(place, inputs)).is_some()
    }

    /// Like `go`, but unfolds a file that has such a row, and wraps around at the ends of the stream.
    pub(super) fn go_wrapping(
        &mut self,
        forward: bool,
        cx: &mut Cx,
        likely: impl Fn(&File, &Content) -> bool,
        stops: impl Fn(&Layout, &Content) -> Vec<usize>,
    ) -> bool {
        let from = self.cursor(cx).0;
        let other_end = if forward { Section::Preface } else { Section::Appendix };
        let files = self.content.shown().files.len();
        let onward = from.section.onwards(forward, files).map(|section| (section, Some(from)));
        for (section, after) in onward.chain(other_end.onwards(forward, files).map(|section| (section, None)))
        {
            let file = file_of(section, &self.content);
            if file.is_some_and(|file| !likely(file, &self.content)) {
                continue;
            }
            let folded = file.filter(|file| self.folds.is_folded(file, &self.content)).cloned();
            let with_repeats = file.filter(|_| self.has_folded_repeats(section)).cloned();
            self.unfold(section);
            let inputs = Inputs { content: &self.content, folds: &self.folds, cx };
            if let Some(place) =
                nearest(section, stops(&self.stream.layout(section, inputs), &self.content), after, forward)
            {
                self.stream.jump(place, inputs);
                if after.is_none() && place != from {
                    cx.say(if forward { "Went on from the top." } else { "Went on from the end." });
                }
                return true;
            }
            if with_repeats.is_some_and(|file| self.folds.open_repeats(&file, false)) {
                self.stream.invalidate();
            }
            if let Some(file) = folded {
                match self.content.is_flagged(&file) {
                    true => self.folds.fold_by_key(&file, true),
                    false => self.folds.fold(&file, true),
                }
                self.stream.invalidate();
            }
        }
        false
    }

    /// Opens a file, and its repeats.
    pub(super) fn unfold(&mut self, section: Section) {
        let Some(file) = file_of(section, &self.content) else { return };
        let is_folded = self.folds.is_folded(file, &self.content);
        if is_folded {
            self.folds.fold(file, false);
        }
        if self.has_folded_repeats(section) && self.folds.open_repeats(file, true) || is_folded {
            self.stream.invalidate();
        }
    }

    fn has_folded_repeats(&self, section: Section) -> bool {
        let (file, repeats) = (file_of(section, &self.content), self.folds.repeats.found(&self.content));
        file.zip(repeats).is_some_and(|(file, repeats)| {
            self.folds.folds_repeats(file, &self.content)
                && file.keys.iter().any(|key| repeats.first_key(key).is_some())
        })
    }
}

fn file_of(section: Section, content: &Content) -> Option<&File> {
    content.shown().file(section.file()?)
}

/// The first of a section's `rows` that lies beyond `from`.
fn nearest(section: Section, rows: Vec<usize>, from: Option<Place>, forward: bool) -> Option<Place> {
    let places = rows.into_iter().map(|row| Place { section, row });
    let beyond =
        places.filter(|&place| from.is_none_or(|from| if forward { place > from } else { place < from }));
    if forward { beyond.min() } else { beyond.max() }
}

/// A change without lines counts as a hunk at its file's header.
fn hunk_stops(layout: &Layout) -> Vec<usize> {
    let lineless = layout.text.as_ref().filter(|text| !layout.folded && text.file.review.lineless.is_some());
    lineless.map(|_| 0).into_iter().chain(layout.hunk_rows()).collect()
}

fn unread_stops(layout: &Layout, content: &Content) -> Vec<usize> {
    let unread = |row: &usize| layout.hunk_keys(*row).iter().any(|key| !content.notes.has_read(key));
    hunk_stops(layout).into_iter().filter(unread).collect()
}

fn none_left(thing: &str, forward: bool, cx: &mut Cx) {
    cx.say(format!("No {thing} {} this one.", if forward { "after" } else { "before" }));
}
