//! Holds keys back until the part of the review that they need has loaded.

use super::Review;
use super::sidebar::Focus;
use crate::console::keys::Action;
use crate::console::view::Cx;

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

    /// Runs after each update.
    pub(super) fn stop_waiting(&mut self, cx: &mut Cx) {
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
