//! Marking a hunk, a file or a reason as read.

use std::collections::{BTreeSet, HashSet};

use super::files::InFile;
use crate::console::keys::Action;
use crate::console::review::Review;
use crate::console::review::compared::File;
use crate::console::review::layout::Section;
use crate::console::view::Cx;
use crate::text;

impl Review {
    pub(super) fn mark_file(&mut self, cx: &mut Cx) {
        match self.cursor(cx).0.section {
            // The notices cannot be marked as read, so the key moves on to the first unread file.
            Section::Preface => self.next_unread_file(0, cx),
            Section::Heading(_) => self.mark_reason(cx),
            _ => {
                let Some(InFile { index, file, .. }) = self.in_file(cx) else { return };
                self.mark_files(index, vec![file], cx);
            }
        }
    }

    /// Marks the files that stand under the same reason as the cursor's.
    pub(super) fn mark_reason(&mut self, cx: &mut Cx) {
        let Some(index) = self.cursor(cx).0.section.nearest_file() else {
            return cx.say_press("This works on a reason.", Action::NextCard, "for the next one");
        };
        let shown = self.content.shown();
        let order = &shown.comparison.order;
        let Some(group) = order.groups.get(order.position_of(index)) else { return };
        match group.files.clone().map(|index| shown.file(index).cloned()).collect() {
            Some(files) => self.mark_files(index, files, cx),
            None => cx.say("Its files are still being compared."),
        }
    }

    fn mark_files(&mut self, index: usize, files: Vec<File>, cx: &mut Cx) {
        let on = !files.iter().all(|file| self.content.notes.has_read_all(file));
        let keys = files.iter().flat_map(|file| file.keys.iter().cloned()).collect();
        let not_shown = self.mark(files, keys, on);
        if on {
            self.next_unread_file(index, cx);
        }
        not_shown.into_iter().for_each(|words| cx.say(words));
    }

    fn next_unread_file(&mut self, from: usize, cx: &mut Cx) {
        let shown = self.content.shown();
        let unread =
            |&index: &usize| shown.file(index).is_none_or(|file| !self.content.notes.has_read_all(file));
        match (from..shown.files.len()).chain(0..from).find(unread) {
            Some(index) => self.go_to_file(index, cx),
            None => self.say_all_read(cx),
        }
    }

    pub(super) fn mark_hunk(&mut self, cx: &mut Cx) {
        let Some(InFile { index, file, layout, row }) = self.in_file(cx) else { return };
        let keys = layout.hunk_keys(row);
        if keys.is_empty() {
            return cx.say_press("This works on a hunk.", Action::NextHunk, "for the next one");
        }
        let on = !keys.iter().all(|key| self.content.notes.has_read(key));
        let not_shown = self.mark(vec![file.clone()], keys.into_iter().collect(), on);
        match self.content.notes.has_read_all(&file) {
            true => self.next_unread_file(index, cx),
            false if on => self.next_unread(true, cx),
            false => {}
        }
        not_shown.into_iter().for_each(|words| cx.say(words));
    }

    /// Adds the folded repeats of `keys` to them, and their files to `files`.
    fn add_repeats(&self, files: &mut Vec<File>, keys: &mut BTreeSet<String>) {
        let Some(repeats) = self.folds.repeats.found(&self.content) else { return };
        let mut known: HashSet<u64> = files.iter().map(|file| file.version).collect();
        for hunk in repeats.edits.iter().flat_map(|hunks| &hunks[1..]) {
            let file = self.content.shown().file(hunk.file);
            let Some(file) = file.filter(|file| self.folds.folds_repeats(file, &self.content)) else {
                continue;
            };
            for key in &file.keys[hunk.runs.clone()] {
                if repeats.first_key(key).is_some_and(|first| keys.contains(first)) {
                    keys.insert(key.clone());
                    files.extend(known.insert(file.version).then(|| file.clone()));
                }
            }
        }
    }

    /// Returns what to tell the reader, if it marked lines that were never on screen.
    fn mark(&mut self, mut files: Vec<File>, mut keys: BTreeSet<String>, on: bool) -> Option<String> {
        self.add_repeats(&mut files, &mut keys);
        let (notes, shown_lines) = (&self.content.notes, &self.stream.shown_lines);
        let repeats = self.folds.repeats.found(&self.content);
        // A repeat has been on screen if the first hunk with its edit has.
        let is_known_repeat = |key: &str| {
            let is_known =
                |key| shown_lines.is_complete(key) || notes.has_read(key) && !notes.was_not_shown(key);
            repeats.and_then(|repeats| repeats.first_key(key)).is_some_and(is_known)
        };
        let (mut not_shown, mut lines, mut unseen_files) = (Vec::new(), 0, Vec::new());
        for file in files.iter().filter(|_| on) {
            let before = lines;
            for (key, missing) in shown_lines.missing(file) {
                if keys.contains(key) && !notes.has_read(key) && !is_known_repeat(key) {
                    not_shown.push(key.clone());
                    lines += missing;
                }
            }
            unseen_files.extend((lines > before).then_some(file));
        }
        self.content.mark_read(&files, keys.into_iter().collect(), not_shown, on);
        for file in &files {
            // A gap folds only when its own file is marked.
            let may_fold = files.len() == 1 || !self.content.has_gap(file);
            self.folds.fold(file, may_fold && self.content.notes.has_read_all(file));
        }
        self.stream.invalidate();
        self.note_shown_lines();
        let has_earlier_lines = |file: &&File| {
            self.content.in_whole(file).is_some_and(|whole| self.content.notes.has_lines_not_shown(whole))
        };
        let lines = if lines > 0 {
            text::count(lines, "changed line")
        } else {
            unseen_files
                .extend(files.iter().filter(|_| on && self.content.part.is_some()).filter(has_earlier_lines));
            "an earlier round's lines".into()
        };
        let name = match unseen_files[..] {
            [] => return None,
            [file] => text::safe(file.review.path.as_bytes()),
            _ => text::count(unseen_files.len(), "file"),
        };
        Some(format!("Marked as read, with {lines} of {name} never on screen."))
    }

    /// Clears the warning from the marked runs that have been on screen by now, and from their repeats.
    pub(in crate::console::review) fn note_shown_lines(&mut self) {
        let (shown_lines, repeats) = (&self.stream.shown_lines, self.folds.repeats.found(&self.content));
        self.content.mark_shown(|key| {
            let first = repeats.and_then(|repeats| repeats.first_key(key));
            shown_lines.is_complete(key) || first.is_some_and(|first| shown_lines.is_complete(first))
        });
    }
}
