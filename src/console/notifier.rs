//! Tells the user of each delivery and question that arrives while the console is open.

use std::collections::HashMap;

use super::jobs::Jobs;
use super::view::{Cx, Request};
use crate::config::Notify;
use crate::model::{Status, Ticket, TicketId};

pub struct Notifier {
    how: Notify,
    jobs: Jobs<Option<Vec<Ticket>>>,
    /// The last round and the open question of each ticket. `None` until the first listing.
    known: Option<HashMap<TicketId, (usize, Option<String>)>>,
}

impl Notifier {
    pub fn new(how: Notify, cx: &Cx) -> Self {
        let mut notifier = Self { how, jobs: cx.jobs(), known: None };
        notifier.reload(cx);
        notifier
    }

    pub fn reload(&mut self, cx: &Cx) {
        if self.how != Notify::Off {
            let source = cx.reviewer.source.clone();
            // The screen reports a source that fails.
            self.jobs.refresh("tickets", move |_| Ok(source.tickets().ok().map(|list| list.tickets)));
        }
    }

    pub fn update(&mut self, cx: &mut Cx) {
        while let Some(tickets) = self.jobs.next() {
            let Some(tickets) = tickets else { continue };
            let is_first = self.known.is_none();
            let known = self.known.get_or_insert_default();
            let mut news = Vec::new();
            for Ticket { id, short_id, title, status, round, question, .. } in tickets {
                let (last_round, last_question) = known.entry(id).or_default();
                if question.is_some() && question != *last_question {
                    news.push(format!("{short_id} has a question: {title}"));
                } else if status == Status::Review && round > *last_round {
                    news.push(format!("{short_id} is ready for review: {title}"));
                }
                (*last_round, *last_question) = (round.max(*last_round), question);
            }
            if !is_first && !news.is_empty() {
                cx.request(Request::Notify(self.how, news.join("; ")));
            }
        }
    }
}
