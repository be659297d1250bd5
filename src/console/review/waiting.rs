//! Holds keys back until the part of the review that they need has loaded.

use super::Review;
use super::compared::File;
use super::sidebar::Focus;
use crate::console::keys::Action;
use crate::console::view::{Cx, Request};
use crate::model::RepoPath;

impl Review {
    pub(super) fn is_waiting(&self) -> bool {
        let shown = self.content.shown();
        let has_start = shown.outlined && shown.files.first().is_none_or(Option::is_some);
        let waits = !has_start || self.waiting.resumed_file.is_some() || self.waiting.deferred.is_some();
        waits && shown.failure.is_none()
    }

    /// True if `action` is kept for later.
    pub(super) fn defer(&mut self, action: Action, cx: &Cx) -> bool {
        self.waiting.deferred = Some(action).filter(|&action| self.lacks_what_it_needs(action, cx));
        self.waiting.deferred.is_some()
    }

    fn lacks_what_it_needs(&mut self, action: Action, cx: &Cx) -> bool {
        let (whole, shown) = (&self.content.whole, self.content.shown());
        match action {
            Action::NextGap | Action::PreviousGap => whole.findings.is_none() && whole.failure.is_none(),
            Action::NextFlag | Action::PreviousFlag => {
                let flags = &self.content.flags;
                !flags.is_known() && flags.failure.is_none() && whole.failure.is_none()
            }
            Action::ToggleOutline => {
                self.focus != Focus::Outline && matches!(self.outline_here(cx), (Some(_), None))
            }
            Action::Bottom => shown.files.last().is_some_and(Option::is_none) && shown.failure.is_none(),
            _ => false,
        }
    }

    /// Runs after each update. `early` is the early file that was on screen before the update.
    pub(super) fn stop_waiting(&mut self, early: Option<File>, cx: &mut Cx) {
        let whole = &mut self.content.whole;
        let is_another = |path: &RepoPath| whole.early_file().is_some_and(|file| file.review.path != *path);
        if self.waiting.resumed_file.as_ref().is_some_and(is_another) {
            whole.drop_early_file();
            self.stream.invalidate();
        }
        // Keys typed while the early file showed must not act on lines that the user has not seen.
        let is_outdated =
            |seen: File| whole.outlined && whole.file(0).is_none_or(|file| file.keys != seen.keys);
        if self.content.part.is_none() && early.is_some_and(is_outdated) {
            cx.request(Request::DropHeldInput);
        }
        let shown = self.content.shown();
        self.waiting.resumed_file.take_if(|path| {
            shown.outlined && shown.comparison.find(path).is_none_or(|index| shown.file(index).is_some())
        });
        if let Some(action) = self.waiting.deferred.filter(|&action| !self.lacks_what_it_needs(action, cx)) {
            self.waiting.deferred = None;
            self.command(action, cx);
        }
    }
}
