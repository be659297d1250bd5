//! Loads the selected ticket's preview, and keeps the last few.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;

use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::model::{Ticket, TicketId};
use crate::review::Preview;

/// The waits before loading, so that scrolling past a row loads nothing.
const DELAY: Duration = Duration::from_millis(40);
const REMOTE_DELAY: Duration = Duration::from_millis(120);
const KEPT: usize = 16;

/// A ticket, its round, and when it last changed.
type Version = (TicketId, usize, Timestamp);

pub struct Previews {
    jobs: Jobs<Option<(Version, Preview)>>,
    asked: Option<Version>,
    /// Newest first.
    known: VecDeque<(Version, Preview)>,
}

impl Previews {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), asked: None, known: VecDeque::new() }
    }

    pub fn update(&mut self) {
        while let Some(loaded) = self.jobs.next() {
            loaded.into_iter().for_each(|loaded| self.known.push_front(loaded));
            self.known.truncate(KEPT);
        }
    }

    /// Starts loading unless it is up to date. Meanwhile, an earlier preview of the same round stands in.
    pub fn of(&mut self, ticket: &Ticket, cx: &Cx) -> Option<&Preview> {
        let version = (ticket.id.clone(), ticket.round, ticket.updated_at);
        let is_new = self.asked.replace(version.clone()).as_ref() != Some(&version);
        if is_new && self.known.iter().all(|(known, _)| *known != version) {
            let reviewer = cx.reviewer.clone();
            self.jobs.read("preview", "", move |job| {
                std::thread::sleep(if reviewer.source.is_remote() { REMOTE_DELAY } else { DELAY });
                // An error is ignored here, and reported when the ticket is opened.
                let load = || reviewer.preview(&version.0, &|| !job.is_stale()).ok();
                let preview = (!job.is_stale()).then(load).flatten().filter(|_| !job.is_stale());
                Ok(preview.map(|preview| (version, preview)))
            });
        }
        let mut known = self.known.iter();
        known
            .find(|((id, round, _), _)| *id == ticket.id && *round == ticket.round)
            .map(|(_, preview)| preview)
    }
}
