//! The data of one review: its subject, its comparisons and the reviewer's notes.

use super::compared::File;
use super::comparison::ComparisonState;
use super::flag_search::FlagSearch;
use super::notes::CachedNotes;
use super::origin::Origin;
use super::outline::{FileOutline, Outlines};
use super::subject::Subject;
use crate::assess::{FileCategory, Gap};
use crate::console::view::Cx;
use crate::flags::Flag;
use crate::history::Scope;
use crate::model::RepoPath;

pub struct Content {
    pub subject: Subject,
    /// All the changes. Gaps and approval always come from here, even while `part` is showing.
    pub whole: ComparisonState,
    /// A narrower scope, such as one round, that is showing instead.
    pub part: Option<Part>,
    /// Of `whole`.
    pub flags: FlagSearch,
    pub notes: CachedNotes,
    pub outlines: Outlines,
}

pub struct Part {
    pub scope: Scope,
    /// As in "Showing the changes …".
    pub name: String,
    pub changes: ComparisonState,
    /// Where `Back` leads, if it was opened from another place in the ticket.
    pub origin: Option<Origin>,
}

impl Content {
    pub fn open(subject: Subject, cx: &Cx) -> Self {
        let compare = subject.compare(Scope::Current, &cx.reviewer);
        let whole = ComparisonState::load(compare, true, cx);
        let notes = CachedNotes::open(subject.review(), cx);
        let mut content = Self {
            subject,
            whole,
            part: None,
            flags: FlagSearch::new(cx),
            notes,
            outlines: Outlines::new(cx),
        };
        content.show_round(cx);
        content
    }

    /// Discards the comparisons and loads new ones, after a new delivery.
    pub fn start_over(&mut self, cx: &Cx) {
        self.whole = ComparisonState::load(self.subject.compare(Scope::Current, &cx.reviewer), true, cx);
        self.flags = FlagSearch::new(cx);
        self.show_round(cx);
    }

    /// Refreshes the comparisons, after new rationales or checkpoints.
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

    pub fn shown(&self) -> &ComparisonState {
        self.part.as_ref().map_or(&self.whole, |part| &part.changes)
    }

    /// A shown file, and its outline once that has arrived.
    pub fn outline_of(&self, index: Option<usize>) -> (Option<&File>, Option<&FileOutline>) {
        let file = index.and_then(|index| self.shown().file(index));
        (file, file.and_then(|file| self.outlines.of(file)))
    }

    /// Starts on the outlines of some shown files.
    pub fn ask_for_outlines(&mut self, indexes: impl Iterator<Item = usize>) {
        self.outlines.ask(self.part.as_ref().map_or(&self.whole, |part| &part.changes), indexes);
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
            let compare = self.subject.compare(scope.clone(), &cx.reviewer);
            Part { changes: ComparisonState::load(compare, follows_tree, cx), scope, name, origin: None }
        });
        if self.part.is_none() && self.whole.outlined {
            self.notes.place_in(&self.whole.comparison);
        }
    }

    /// The places whose checkout the user may name. The only place of a review has an empty name.
    pub fn places_without_checkout(&self) -> Vec<RepoPath> {
        let whole = &self.whole.comparison;
        let joined = whole.joined.iter().filter(|place| place.comparison.wants_folder());
        let only = (whole.joined.is_empty() && whole.wants_folder()).then(RepoPath::default);
        joined.map(|place| place.name.clone()).chain(only).collect()
    }

    pub fn open_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.whole.gaps().iter().filter(|gap| !self.notes.has_accepted(gap))
    }

    pub fn unseen_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.list().iter().filter(|flag| !self.notes.has_seen(flag))
    }

    pub fn is_flagged(&self, file: &File) -> bool {
        self.flags.of_file(&file.review.path).next().is_some()
    }

    /// Here, or in the whole review. While that is not known, it may have one.
    pub fn has_gap(&self, file: &File) -> bool {
        let has_gap = |file: &File| file.review.coverage.state.is_gap();
        has_gap(file) || self.in_whole(file).map_or(self.whole.findings.is_none(), has_gap)
    }

    pub fn has_comments(&self, file: &File) -> bool {
        let review = &file.review;
        self.notes
            .comments()
            .any(|(_, at)| at.path == review.path || Some(&at.path) == review.old_path.as_ref())
    }

    /// Tells the inbox how many flags there are. A server's inbox shows no counts.
    pub fn save_flag_count(&mut self) {
        let has_counts = self.subject.ticket().is_some_and(|detail| detail.ticket.tally.is_some());
        let delivery = self.subject.delivery().filter(|_| has_counts).map(|delivery| delivery.id.clone());
        if let Some((delivery, flags)) = delivery.zip(self.flags.current().cloned()) {
            // The review goes on without it, as in a store that cannot be written.
            self.notes
                .write(move |reviewer, review| reviewer.set_flag_count(review, &delivery, &flags).or(Ok(())));
        }
    }

    /// The gap in `whole` that corresponds to a gap on screen.
    pub fn counterpart<'a>(&'a self, gap: &'a Gap) -> Option<&'a Gap> {
        if self.part.is_none() {
            return Some(gap);
        }
        let same_tree = self.shown().comparison.head == self.whole.comparison.head;
        let same_place =
            |other: &Gap| (other.kind, &other.path, other.line) == (gap.kind, &gap.path, gap.line);
        let mut gaps = self.whole.gaps().iter();
        gaps.find(|other| other.key == gap.key || same_tree && gap.line.is_some() && same_place(other))
    }

    pub fn has_accepted(&self, gap: &Gap) -> bool {
        self.counterpart(gap).is_some_and(|gap| self.notes.has_accepted(gap))
    }

    /// The file of `whole` that a shown file is a part of.
    pub fn in_whole<'a>(&'a self, file: &'a File) -> Option<&'a File> {
        self.part
            .as_ref()
            .map_or(Some(file), |_| self.whole.file(self.whole.comparison.find(&file.review.path)?))
    }

    /// It asks `whole`, since a later round's base is the agent's own work.
    pub fn is_generated(&self, file: &File) -> bool {
        self.in_whole(file).is_some_and(|file| file.review.category == FileCategory::Generated)
    }
}
