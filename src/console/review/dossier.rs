//! Everything that there is to show about one review, apart from where the reader is in it.

use super::changes::{Changes, File};
use super::notebook::Notebook;
use super::subject::Subject;
use crate::assess::{Gap, Scope};
use crate::console::view::Cx;
use crate::diff::Run;
use crate::model::Mark;

pub struct Dossier {
    pub subject: Subject,
    /// All the changes. Gaps and approval always come from here, whatever is on show.
    pub whole: Changes,
    /// Some of them, shown instead.
    pub part: Option<Part>,
    pub notebook: Notebook,
}

pub struct Part {
    pub scope: Scope,
    /// As in "Showing the changes …".
    pub name: String,
    pub changes: Changes,
}

impl Dossier {
    pub fn open(subject: Subject, cx: &Cx) -> Self {
        let whole = Changes::load(
            subject.compare(Scope::Current, &cx.reviewer),
            Some(subject.glimpse(&cx.reviewer)),
            true,
            cx,
        );
        let notebook = Notebook::open(subject.review(), cx);
        let mut dossier = Self { subject, whole, part: None, notebook };
        dossier.show_round(cx);
        dossier
    }

    /// Another delivery is the subject now, so nothing that was worked out still holds.
    pub fn start_over(&mut self, cx: &Cx) {
        self.whole = Changes::load(self.subject.compare(Scope::Current, &cx.reviewer), None, true, cx);
        self.show_round(cx);
    }

    /// The subject has more rationales or checkpoints now.
    pub fn compare_again(&mut self, cx: &Cx) {
        self.whole.reload(self.subject.compare(Scope::Current, &cx.reviewer));
        if let Some(part) =
            self.part.as_mut().filter(|part| part.scope == Scope::Live || part.scope == Scope::SinceDelivery)
        {
            part.changes.reload(self.subject.compare(part.scope.clone(), &cx.reviewer));
        }
    }

    /// Shows what is new since the last verdict, or everything if there was none.
    pub fn show_round(&mut self, cx: &Cx) {
        self.show(self.subject.since_verdict().map_or(Scope::Current, |(scope, _)| scope), cx);
    }

    pub fn shown(&self) -> &Changes {
        self.part.as_ref().map_or(&self.whole, |part| &part.changes)
    }

    pub fn show(&mut self, scope: Scope, cx: &Cx) {
        let name = match (&scope, self.subject.since_verdict()) {
            (Scope::Current | Scope::Delivered, _) => None,
            (_, Some((since, round))) if since == scope => Some(format!("since round {round}")),
            (Scope::Between { .. }, _) => Some("between two checkpoints".into()),
            (Scope::SinceDelivery, _) => Some("since the delivery".into()),
            (Scope::Live, _) => Some("up to the working tree".into()),
        };
        self.part = name.map(|name| {
            let follows_tree = !matches!(scope, Scope::Between { .. });
            Part {
                changes: Changes::load(
                    self.subject.compare(scope.clone(), &cx.reviewer),
                    None,
                    follows_tree,
                    cx,
                ),
                scope,
                name,
            }
        });
        if self.part.is_none() && self.whole.outlined {
            self.notebook.place_in(&self.whole.comparison);
        }
    }

    /// No checkout was found, or one in which coverage cannot be told, which may be the wrong one.
    pub fn wants_checkout(&self) -> bool {
        let comparison = &self.whole.comparison;
        comparison.no_diff.as_ref().map_or(comparison.unknown.is_some(), |no_diff| no_diff.wants_folder)
    }

    pub fn open_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.whole.gaps().iter().filter(|gap| !self.notebook.has_accepted(gap))
    }

    /// The gap of the whole review that a gap on show stands for.
    pub fn counterpart<'a>(&'a self, gap: &'a Gap) -> Option<&'a Gap> {
        if self.part.is_none() {
            return Some(gap);
        }
        let same_tree = self.shown().comparison.head == self.whole.comparison.head;
        let same_place =
            |other: &Gap| (other.kind, &other.path, other.line) == (gap.kind, &gap.path, gap.line);
        self.whole
            .gaps()
            .iter()
            .find(|other| other.key == gap.key || same_tree && gap.line.is_some() && same_place(other))
    }

    pub fn has_accepted(&self, gap: &Gap) -> bool {
        self.counterpart(gap).is_some_and(|gap| self.notebook.has_accepted(gap))
    }

    pub fn files_read(&self, changes: &Changes) -> usize {
        changes.files.iter().flatten().filter(|file| self.notebook.has_read_all(file)).count()
    }

    /// Marks some of a shown file's keys.
    pub fn mark_read(&mut self, file: &File, keys: Vec<String>, on: bool) {
        self.notebook.mark(Mark::Read, keys, on);
        self.carry_marks_to_whole(file, on);
        self.keep_progress();
    }

    /// Tells the inbox how many files are read.
    pub fn keep_progress(&mut self) {
        if let Some(delivery) = self.subject.delivery().map(|delivery| delivery.id.clone()) {
            let files = self.files_read(&self.whole);
            self.notebook.write(move |reviewer, ticket| reviewer.set_files_read(ticket, &delivery, files));
        }
    }

    /// Whoever has read all that a new round did to a run of changes is up to date with that run.
    fn carry_marks_to_whole(&mut self, file: &File, on: bool) {
        let is_round = self
            .part
            .as_ref()
            .zip(self.subject.since_verdict())
            .is_some_and(|(part, (scope, _))| part.scope == scope);
        let whole = self.whole.comparison.find(&file.review.path).and_then(|index| self.whole.file(index));
        let Some(whole) = whole.filter(|_| is_round) else { return };
        let follows = |run: &Run| {
            let touches = |other: &Run| other.new.start <= run.new.end && run.new.start <= other.new.end;
            let mut touching =
                file.review.runs.iter().zip(&*file.keys).filter(|(other, _)| touches(other)).peekable();
            touching.peek().is_some() && touching.all(|(_, key)| self.notebook.has_read(key)) == on
        };
        let runs =
            whole.review.runs.iter().zip(&*whole.keys).filter(|(run, _)| follows(run)).map(|(_, key)| key);
        let lineless = whole.review.lineless.iter().filter(|_| file.review.lineless.is_some());
        let lineless = lineless.filter(|_| self.notebook.has_read_all(file) == on).map(|part| &part.key);
        let keys = runs.chain(lineless).cloned().collect();
        self.notebook.mark(Mark::Read, keys, on);
    }
}
