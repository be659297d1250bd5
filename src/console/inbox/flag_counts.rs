//! Counts the flags and the read files of the deliveries on screen that have no count yet, one at a time.

use std::collections::HashSet;

use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::model::{Status, Ticket, TicketId};

/// A ticket and its round.
type Delivery = (TicketId, usize);

pub struct FlagCounts {
    jobs: Jobs<()>,
    /// One that fails keeps its `?`, and reports its error when it is opened.
    tried: HashSet<Delivery>,
}

impl FlagCounts {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), tried: HashSet::new() }
    }

    /// True if a count has been stored.
    pub fn update(&mut self) -> bool {
        std::iter::from_fn(|| self.jobs.next()).count() > 0
    }

    /// A ticket without a tally is left out: comparing a server's ticket takes a checkpoint of its checkout.
    pub fn count_next<'a>(&mut self, mut shown: impl Iterator<Item = &'a Ticket>, cx: &Cx) {
        if !self.jobs.is_idle("count") {
            return;
        }
        let lacks_count = |ticket: &Ticket| {
            ticket.status == Status::Review && ticket.tally.is_some() && ticket.flags.is_none()
        };
        if let Some(ticket) = shown.find(|it| lacks_count(it) && self.tried.insert((it.id.clone(), it.round)))
        {
            let (reviewer, id) = (cx.reviewer.clone(), ticket.id.clone());
            self.jobs.read("count", "", move |job| {
                _ = reviewer.count_for_inbox(&id, &|| !job.is_stale());
                Ok(())
            });
        }
    }
}
