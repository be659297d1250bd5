//! What keys wait for while a review arrives piece by piece.

use super::Review;
use super::changes::File;
use crate::console::keys::Action;
use crate::console::view::{Cx, Request};
use crate::model::RepoPath;

#[derive(Default)]
pub struct Arrival {
    /// The file in which the reader left off, until it is there.
    pub resumed_file: Option<RepoPath>,
    /// An action that needs more than has arrived. Later keys wait behind it.
    deferred: Option<Action>,
}

impl Review {
    pub(super) fn is_arriving(&self) -> bool {
        let shown = self.dossier.shown();
        let has_start = shown.outlined && shown.files.first().is_none_or(Option::is_some);
        let waits = !has_start || self.arrival.resumed_file.is_some() || self.arrival.deferred.is_some();
        waits && shown.failure.is_none()
    }

    /// True if `action` is kept for later.
    pub(super) fn defer(&mut self, action: Action) -> bool {
        self.arrival.deferred = Some(action).filter(|&action| self.lacks_what_it_needs(action));
        self.arrival.deferred.is_some()
    }

    fn lacks_what_it_needs(&self, action: Action) -> bool {
        let (whole, shown) = (&self.dossier.whole, self.dossier.shown());
        match action {
            Action::NextGap | Action::PreviousGap => whole.findings.is_none() && whole.failure.is_none(),
            Action::Bottom => shown.files.last().is_some_and(Option::is_none) && shown.failure.is_none(),
            _ => false,
        }
    }

    /// Follows each update. `glimpsed` is the glimpse that was on show before it.
    pub(super) fn go_on(&mut self, glimpsed: Option<File>, cx: &mut Cx) {
        let whole = &mut self.dossier.whole;
        let is_another = |path: &RepoPath| whole.glimpse().is_some_and(|file| file.review.path != *path);
        if self.arrival.resumed_file.as_ref().is_some_and(is_another) {
            whole.drop_glimpse();
            self.stream.invalidate();
        }
        // Keys that were typed at a glimpse must not act on lines that it did not have.
        let is_outdated =
            |seen: File| whole.outlined && whole.file(0).is_none_or(|file| file.keys != seen.keys);
        if self.dossier.part.is_none() && glimpsed.is_some_and(is_outdated) {
            cx.request(Request::DropHeldInput);
        }
        let shown = self.dossier.shown();
        self.arrival.resumed_file.take_if(|path| {
            shown.outlined && shown.comparison.find(path).is_none_or(|index| shown.file(index).is_some())
        });
        if let Some(action) = self.arrival.deferred.filter(|&action| !self.lacks_what_it_needs(action)) {
            self.arrival.deferred = None;
            self.command(action, cx);
        }
    }
}
