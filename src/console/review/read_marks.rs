//! Read marks: setting them, carrying them from a round to the whole review, and noting what was never on screen.

use super::compared::File;
use super::comparison::ComparisonState;
use super::content::Content;
use crate::diff::Run;
use crate::model::Mark;

impl Content {
    pub fn files_read(&self, changes: &ComparisonState) -> usize {
        changes.files.iter().flatten().filter(|file| self.notes.has_read_all(file)).count()
    }

    /// The files of `whole` that are marked as read although some of their lines were never on screen.
    pub fn files_not_shown(&self) -> impl Iterator<Item = &File> {
        let files = self.whole.files.iter().flatten();
        files.filter(|file| self.notes.has_lines_not_shown(file) && self.notes.has_read_all(file))
    }

    /// Marks some keys of shown files. `not_shown` are those of them whose lines were not all on screen.
    pub fn mark_read(&mut self, files: &[File], keys: Vec<String>, not_shown: Vec<String>, on: bool) {
        self.notes.mark(Mark::NotShown, if on { not_shown } else { keys.clone() }, on);
        self.notes.mark(Mark::Read, keys, on);
        files.iter().for_each(|file| self.carry_marks_to_whole(file, on));
        self.save_progress();
    }

    /// Takes `Mark::NotShown` off the runs whose lines have all been on screen by now.
    pub fn mark_shown(&mut self, is_complete: impl Fn(&str) -> bool) {
        let keys = Vec::from_iter(self.notes.not_shown().filter(|key| is_complete(key)).cloned());
        if keys.is_empty() {
            return;
        }
        let files = self.shown().files.iter().flatten();
        let files =
            Vec::from_iter(files.filter(|file| keys.iter().any(|key| file.keys.contains(key))).cloned());
        self.notes.mark(Mark::NotShown, keys, false);
        files.iter().for_each(|file| self.carry_marks_to_whole(file, true));
        self.save_progress();
    }

    /// Tells the inbox how many files are read, and the next round which.
    pub fn save_progress(&mut self) {
        let Some((delivery, round)) = self.subject.delivery().map(|it| (it.id.clone(), it.round)) else {
            return;
        };
        let [mut lost, mut gained] = [Vec::new(), Vec::new()];
        for file in self.whole.files.iter().flatten() {
            let key = round_key(round, file);
            let is_read = self.notes.has_read_all(file) && !self.notes.has_lines_not_shown(file);
            match (self.notes.was_read_in_round(&key), is_read) {
                (true, false) => lost.push(key),
                (false, true) => gained.push(key),
                _ => {}
            }
        }
        self.notes.mark(Mark::ReadInRound, lost, false);
        self.notes.mark(Mark::ReadInRound, gained, true);
        let files = self.files_read(&self.whole);
        self.notes.write(move |reviewer, review| reviewer.set_files_read(review, &delivery, files));
    }

    /// Marks a run in `whole` as read once all of the newest round's changes to it are read.
    fn carry_marks_to_whole(&mut self, file: &File, on: bool) {
        let is_showing =
            |(scope, _): &(_, usize)| self.part.as_ref().is_some_and(|part| part.scope == *scope);
        let Some((_, judged)) = self.subject.since_verdict().filter(is_showing) else { return };
        let Some(whole) = self.in_whole(file) else { return };
        let read_before = self.notes.was_read_in_round(&round_key(judged, whole));
        let (mut shown, mut not_shown) = (Vec::new(), Vec::new());
        for (run, key) in whole.review.runs.iter().zip(&*whole.keys) {
            let touches = |other: &Run| other.new.start <= run.new.end && run.new.start <= other.new.end;
            let touching = || file.review.runs.iter().zip(&*file.keys).filter(|(other, _)| touches(other));
            if touching().next().is_some() && touching().all(|(_, key)| self.notes.has_read(key)) == on {
                // A run that differs from the round's own also holds changes of earlier rounds.
                let was_shown = (read_before || touching().any(|(_, own)| own == key))
                    && !touching().any(|(_, own)| self.notes.was_not_shown(own));
                if on && !was_shown { &mut not_shown } else { &mut shown }.push(key.clone());
            }
        }
        let lineless = whole.review.lineless.iter().filter(|_| file.review.lineless.is_some());
        let lineless = lineless.filter(|_| self.notes.has_read_all(file) == on).map(|part| &part.key);
        let keys = shown.iter().chain(&not_shown).chain(lineless).cloned().collect();
        self.notes.mark(Mark::Read, keys, on);
        self.notes.mark(Mark::NotShown, shown, false);
        self.notes.mark(Mark::NotShown, not_shown, true);
    }
}

fn round_key(round: usize, file: &File) -> String {
    format!("{round}:{}", file.review.path)
}
