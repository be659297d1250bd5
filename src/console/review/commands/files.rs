//! Folds, context and the editor.

use std::ops::Range;
use std::path::PathBuf;

use crate::assess::GapKind;
use crate::console::keys::Action;
use crate::console::review::Review;
use crate::console::review::compared::File;
use crate::console::review::layout::{About, Body, Layout};
use crate::console::review::sidebar::Focus;
use crate::console::review::stream::Bookmark;
use crate::console::view::{Cx, Request};
use crate::error::Error;
use crate::history::Scope;
use crate::model::{RepoPath, Side};

/// How many more lines one key shows, on each side.
const CONTEXT_STEP: usize = 10;

/// The cursor, where it is in a compared file.
pub(super) struct InFile {
    pub index: usize,
    pub file: File,
    pub layout: std::rc::Rc<Layout>,
    pub row: usize,
}

impl Review {
    /// If the cursor is in no file, tells the user and returns `None`.
    pub(super) fn in_file(&mut self, cx: &mut Cx) -> Option<InFile> {
        let (place, layout) = self.cursor(cx);
        let found = place.section.file().zip(layout.text.as_ref().map(|text| text.file.clone()));
        if found.is_none() {
            cx.say_press("This works on a file.", Action::NextFile, "for the next one");
        }
        found.map(|(index, file)| InFile { index, file, layout, row: place.row })
    }

    pub(super) fn toggle_fold(&mut self, cx: &mut Cx) {
        if let Some(InFile { file, layout, .. }) = self.in_file(cx) {
            self.folds.fold_by_key(&file, !layout.folded);
            self.stream.invalidate();
        }
    }

    pub(super) fn open_row(&mut self, cx: &mut Cx) {
        if self.focus != Focus::Stream {
            let list = std::mem::take(&mut self.focus);
            self.follow_list(list, cx);
            return self.unfold(self.stream.section());
        }
        let (place, layout) = self.cursor(cx);
        match (layout.about(place.row), layout.rows.get(place.row).map(|row| &row.body)) {
            (Some(About::Comment(_)), _) => self.comment(Action::Comment, cx),
            (Some(About::Checkout(_)), _) => _ = self.command(Action::NameCheckout, cx),
            (Some(About::Gap(gap)), _) if gap.kind == GapKind::SinceDelivery => {
                self.show(Scope::SinceDelivery, 0, cx);
                let findings = self.content.whole.findings.iter();
                let later = findings.flat_map(|findings| &findings.assessment.since_delivery);
                let path = later.map(|change| &change.path).find(|path| path.to_string() == gap.path);
                self.stream.open_at(path.cloned().map(Bookmark::of_file));
            }
            (Some(About::Abridged(lines)), _) => {
                layout.text.iter().for_each(|text| self.folds.open_lines(&text.file, lines.clone()));
                self.stream.invalidate();
            }
            (Some(About::Repeats(edit)), _) => {
                let repeats = self.folds.repeats.found(&self.content).into_iter();
                let files =
                    Vec::from_iter(repeats.flat_map(|found| &found.edits[*edit]).map(|hunk| hunk.file));
                for file in files.into_iter().filter_map(|index| self.content.shown().file(index)) {
                    self.folds.open_repeats(file, true);
                }
                self.stream.invalidate();
            }
            (Some(About::FoldedRepeats), _) => self.unfold(place.section),
            (_, Some(Body::Skip(..))) => self.change_context(Action::MoreContext, cx),
            _ if layout.folded || place.row == 0 && layout.text.is_some() => self.toggle_fold(cx),
            _ => _ = self.command(Action::Down, cx),
        }
    }

    pub(super) fn change_context(&mut self, action: Action, cx: &mut Cx) {
        let Some(InFile { index, file, layout, row }) = self.in_file(cx) else { return };
        let skipped = |row: usize| {
            if let Body::Skip(lines, _) = &layout.rows[row].body { Some(lines.old.clone()) } else { None }
        };
        let (above, below) = ((0..=row).rev().find_map(skipped), (row..layout.rows.len()).find_map(skipped));
        let lines: Vec<Range<usize>> = match action {
            Action::LessContext => Vec::new(),
            _ if above.is_none() && below.is_none() && !layout.folded && !layout.has_folded_repeats() => {
                return cx.say("The whole file is on show.");
            }
            Action::WholeFile => std::iter::once(0..file.review.old.len()).collect(),
            _ => {
                let before =
                    above.map(|lines| lines.end.saturating_sub(CONTEXT_STEP).max(lines.start)..lines.end);
                let after = below.map(|lines| lines.start..lines.end.min(lines.start + CONTEXT_STEP));
                before.into_iter().chain(after).collect()
            }
        };
        if action == Action::LessContext {
            self.folds.conceal(&file);
        } else {
            self.folds.fold(&file, false);
            self.folds.reveal(&self.content.shown().comparison, index, &file, lines);
        }
        self.stream.invalidate();
    }

    pub(super) fn edit(&mut self, cx: &mut Cx) {
        let (place, layout) = self.cursor(cx);
        let of_gap =
            || layout.gap_at(place.row).filter(|gap| gap.kind != GapKind::Orphan && !gap.path.is_empty());
        let Some(path) =
            layout.path.clone().or_else(|| of_gap().map(|gap| RepoPath::from(gap.path.as_str())))
        else {
            return cx.say("There is no file here to edit.");
        };
        // From a removed line, a card or a header, the editor opens at the next line that the file has.
        let (above, below) = layout.rows.split_at(place.row.min(layout.rows.len()));
        let code = below.iter().chain(above.iter().rev()).filter(|row| matches!(row.body, Body::Code(_)));
        let line = code.filter_map(|row| row.line_on(Side::New)).map(|line| line + 1).next();
        let is_file = |file: &PathBuf| file.symlink_metadata().is_ok_and(|found| found.is_file());
        match self.content.shown().comparison.file_on_disk(&path).filter(is_file) {
            Some(path) => cx.request(Request::Edit { path, line }),
            None => cx.show_error(Error::not_found(format!("{path} is not a file in the working tree"))),
        }
    }
}
