//! The selected ticket's summary and agent, where the list came without them.

use std::collections::HashMap;
use std::time::Duration;

use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::model::{Ticket, TicketId};
use crate::review::DeliverySummary;

/// The wait before a request, so that scrolling past a row sends none.
const DELAY: Duration = Duration::from_millis(120);

/// A ticket and its round.
type Delivery = (TicketId, usize);

pub struct Summaries {
    jobs: Jobs<(Delivery, Option<DeliverySummary>)>,
    asked: Option<Delivery>,
    known: HashMap<Delivery, DeliverySummary>,
}

impl Summaries {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), asked: None, known: HashMap::new() }
    }

    pub fn update(&mut self) {
        while let Some((delivery, summary)) = self.jobs.next() {
            self.known.extend(summary.map(|summary| (delivery, summary)));
        }
    }

    /// Adds the summary to `ticket` if it has loaded, and otherwise starts loading it.
    pub fn fill(&mut self, mut ticket: Ticket, cx: &Cx) -> Ticket {
        if ticket.summary.is_some() || ticket.round == 0 {
            return ticket;
        }
        let delivery = (ticket.id.clone(), ticket.round);
        if let Some(DeliverySummary { text, agent }) = self.known.get(&delivery).cloned() {
            (ticket.summary, ticket.agent) = (Some(text), ticket.agent.or(agent));
        } else if self.asked.replace(delivery.clone()).as_ref() != Some(&delivery) {
            let source = cx.reviewer.source.clone();
            self.jobs.read("summary", "", move |job| {
                std::thread::sleep(DELAY);
                // An error is ignored here, and reported when the ticket is opened.
                let summary = if job.is_stale() { None } else { source.summary(&delivery.0).ok().flatten() };
                Ok((delivery, summary))
            });
        }
        ticket
    }
}
