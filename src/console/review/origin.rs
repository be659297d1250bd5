//! A look at other changes, such as a checkpoint's, and the way back from it.

use super::state::{Review, Waiting};
use super::stream::Bookmark;
use crate::console::view::Cx;
use crate::history::Scope;

/// What the review showed before, and the tab from which it was left.
pub struct Origin {
    scope: Scope,
    bookmark: Option<Bookmark>,
    tab: usize,
}

impl Review {
    /// Shows some of the ticket's changes, from their top. `tab` is the tab that asked for them.
    pub fn show(&mut self, scope: Scope, tab: usize, cx: &Cx) {
        self.jobs.cancel("saved view");
        self.waiting = Waiting::default();
        let origin = match self.content.part.take() {
            Some(part) => match part.origin {
                Some(first) => Origin { tab, ..first },
                None => Origin { scope: part.scope, bookmark: self.stream.bookmark(), tab },
            },
            None => Origin { scope: Scope::Current, bookmark: self.stream.bookmark(), tab },
        };
        self.content.show(scope, cx);
        if let Some(part) = &mut self.content.part {
            part.origin = Some(origin);
        }
        self.stream.open_at(None);
    }

    /// The tab that going back leads to.
    pub fn origin_tab(&self) -> Option<usize> {
        Some(self.content.part.as_ref()?.origin.as_ref()?.tab)
    }

    /// False if there is nothing to go back to within the ticket.
    pub(super) fn go_back(&mut self, cx: &Cx) -> bool {
        let Some(origin) = self.content.part.as_mut().and_then(|part| part.origin.take()) else {
            return false;
        };
        self.waiting = Waiting::default();
        self.content.show(origin.scope, cx);
        self.stream.open_at(origin.bookmark);
        true
    }
}
