//! Where the work of the tickets on screen stands, and which others it overlaps. It is found out one ticket at a
//! time, after they are drawn.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ratatui::text::Span;

use super::jobs::Jobs;
use super::theme::Theme;
use super::view::Cx;
use crate::model::{Status, Ticket, TicketId};
use crate::review::{Overlap, Rivals, Standing};

/// A ticket, its round and its status.
type Key = (TicketId, usize, Status);

#[derive(Default)]
pub struct WorkState {
    pub standing: Option<Standing>,
    pub overlaps: Vec<Overlap>,
}

pub struct WorkStates {
    jobs: Jobs<(Key, WorkState)>,
    known: HashMap<Key, WorkState>,
    asked: HashSet<Key>,
}

fn key(ticket: &Ticket) -> Key {
    (ticket.id.clone(), ticket.round, ticket.status)
}

impl WorkState {
    /// A few words for the inbox. None if there is nothing to say.
    pub fn spans(&self, theme: &Theme) -> Vec<Span<'static>> {
        let style = |standing| match standing {
            Standing::Merged => theme.dim,
            Standing::Committed => theme.accent,
            _ => theme.warning,
        };
        let mut spans = Vec::from_iter(self.standing.map(|it| Span::styled(it.word(), style(it))));
        if let [first, more @ ..] = &self.overlaps[..] {
            let more = if more.is_empty() { String::new() } else { format!(" +{}", more.len()) };
            spans.extend(self.standing.map(|_| Span::styled(", ", theme.dim)));
            spans.push(Span::styled(format!("overlaps {}{more}", first.short_id), theme.warning));
        }
        spans
    }
}

impl WorkStates {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs(), known: HashMap::new(), asked: HashSet::new() }
    }

    pub fn of(&self, ticket: &Ticket) -> Option<&WorkState> {
        self.known.get(&key(ticket))
    }

    pub fn update(&mut self) {
        self.known.extend(std::iter::from_fn(|| self.jobs.next()));
    }

    /// What is known stays on screen until then. Work that is merged stays so.
    pub fn ask_again(&mut self) {
        self.asked.retain(|key| self.known.get(key).is_some_and(|it| it.standing == Some(Standing::Merged)));
    }

    pub fn ask_next<'a>(&mut self, mut shown: impl Iterator<Item = &'a Ticket>, cx: &Cx) {
        if !self.jobs.is_idle("state") {
            return;
        }
        let has_work =
            |it: &Ticket| it.status == Status::Complete || it.status == Status::Review && it.round > 0;
        let Some(ticket) = shown.find(|it| has_work(it) && self.asked.insert(key(it))).cloned() else {
            return;
        };
        let (reviewer, overlaps) = (cx.reviewer.clone(), Arc::clone(&cx.overlaps));
        // A failure leaves the state blank. `ovr verify` and the ticket's review report their own.
        self.jobs.read("state", "", move |job| {
            let is_approved = ticket.status == Status::Complete;
            let standing = is_approved.then(|| reviewer.standing(&ticket.id).ok()?).flatten();
            let overlaps = (!is_approved || standing.is_some_and(Standing::is_unmerged))
                .then(|| overlaps.of(&reviewer, &ticket, Rivals::AlsoInReview, &|| !job.is_stale()).ok())
                .flatten();
            Ok((key(&ticket), WorkState { standing, overlaps: overlaps.unwrap_or_default() }))
        });
    }
}
