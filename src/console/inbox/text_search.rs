//! The tickets whose text has the filter's words, found in the background.

use std::collections::HashSet;

use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::error::Result;
use crate::model::TicketId;

pub struct TextSearch {
    jobs: Jobs<Result<HashSet<TicketId>>>,
    /// The last answer. It stays until the next, so that the list does not flicker while the user types.
    pub found: HashSet<TicketId>,
    /// The words of the last search, which is `None` once the tickets have changed.
    asked: Option<String>,
    pub is_running: bool,
}

impl TextSearch {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), found: HashSet::new(), asked: None, is_running: false }
    }

    pub fn tickets_changed(&mut self) {
        self.asked = None;
    }

    /// Searches for `words`, unless that is done. Returns whether `found` has changed.
    pub fn update(&mut self, words: &str, cx: &mut Cx) -> bool {
        // These signs of the filter are about a ticket's name.
        let has_sign = |word: &str| word.starts_with(['!', '^']) || word.ends_with('$');
        if words.trim().is_empty() || words.split_whitespace().any(has_sign) {
            self.jobs.cancel("search");
            (self.asked, self.found, self.is_running) = Default::default();
        } else if self.asked.as_deref() != Some(words) {
            let (source, words) = (cx.reviewer.source.clone(), self.asked.insert(words.to_owned()).clone());
            self.is_running = true;
            self.jobs.read("search", "Searching", move |_| {
                Ok(source.search(&words).map(|found| found.into_iter().flatten().map(|it| it.id).collect()))
            });
        }
        let mut has_changed = false;
        while let Some(answer) = self.jobs.next() {
            self.is_running = false;
            match answer {
                Ok(found) => has_changed |= std::mem::replace(&mut self.found, found) != self.found,
                Err(error) => cx.show_error(error),
            }
        }
        has_changed
    }
}
