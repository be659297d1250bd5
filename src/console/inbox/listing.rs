//! Tickets in the inbox's order, prepared off the UI thread, and the rows that a filter leaves.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use frizbee::{Config, Matcher};

use crate::model::{Status, Ticket, TicketId};
use crate::review::TicketList;

/// The matcher's work grows with the query, and a paste can be of any length.
const LONGEST_QUERY: usize = 200;

/// The inbox's sections, from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Question,
    Review,
    Blocked,
    Execute,
    Draft,
    Complete,
    Cancelled,
}

impl Group {
    pub fn of(ticket: &Ticket) -> Self {
        match ticket.status {
            _ if ticket.question.is_some() => Self::Question,
            Status::Review => Self::Review,
            Status::Blocked => Self::Blocked,
            Status::Execute => Self::Execute,
            Status::Draft => Self::Draft,
            Status::Complete => Self::Complete,
            Status::Cancelled => Self::Cancelled,
        }
    }

    pub fn glyph_and_title(self) -> (&'static str, &'static str) {
        match self {
            Self::Question => ("?", "Questions"),
            Self::Review => ("●", "To review"),
            Self::Blocked => ("■", "Blocked"),
            Self::Execute => ("▸", "Being worked on"),
            Self::Draft => ("○", "Drafts"),
            Self::Complete => ("✓", "Complete"),
            Self::Cancelled => ("×", "Cancelled"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Heading(Group, usize),
    /// An index into the listing's tickets.
    Ticket(usize),
}

#[derive(Debug, Default)]
pub struct Listing {
    pub tickets: Vec<Ticket>,
    pub notices: Vec<String>,
    /// Only the first tickets have loaded, so counts would be wrong.
    pub is_partial: bool,
    /// What the filter searches, for each ticket.
    haystacks: Vec<String>,
}

impl Listing {
    pub fn new(TicketList { mut tickets, notices }: TicketList) -> Self {
        tickets.sort_by_cached_key(|ticket| {
            let group = Group::of(ticket);
            let priority = (group < Group::Complete).then_some(ticket.priority);
            // What waits for a person is oldest first; all else, newest first.
            let waiting = (group <= Group::Review).then(|| ticket.waiting_since.unwrap_or(ticket.updated_at));
            (group, Reverse(priority), waiting, Reverse(ticket.updated_at))
        });
        let haystack = |ticket: &Ticket| {
            let mut words = vec![
                &*ticket.short_id,
                &ticket.title,
                &ticket.project,
                ticket.agent.as_deref().unwrap_or_default(),
            ];
            let conversation = ticket.conversation.iter();
            words.extend(
                conversation.flat_map(|each| [each.model.as_deref(), each.branch.as_deref()]).flatten(),
            );
            words.join(" ")
        };
        Self { haystacks: tickets.iter().map(haystack).collect(), tickets, notices, is_partial: false }
    }

    pub fn of(tickets: Vec<Ticket>, is_partial: bool) -> Self {
        Self { is_partial, ..Self::new(TicketList { tickets, notices: Vec::new() }) }
    }

    /// Where a group's tickets are.
    pub fn group(&self, group: Group) -> Range<usize> {
        let before = self.tickets.partition_point(|ticket| Group::of(ticket) < group);
        before..self.tickets.partition_point(|ticket| Group::of(ticket) <= group)
    }

    /// The tickets of `status` that match `query`: under headings, or with a query, best match first.
    /// Those that were `found` by their text follow the ones that match by name.
    pub fn rows(&self, status: Option<Status>, query: &str, found: &HashSet<TicketId>) -> Vec<Row> {
        let has_status = |index: &usize| status.is_none_or(|status| self.tickets[*index].status == status);
        if !query.trim().is_empty() {
            let query = &query[..query.floor_char_boundary(LONGEST_QUERY)];
            let mut matches = Matcher::from_query(query, &Config::default()).match_list(&self.haystacks);
            let is_named = |index: u32| self.tickets[index as usize].short_id == query.trim();
            matches.sort_by_key(|found| (!is_named(found.index), Reverse(found.score), found.index));
            let by_name = matches.iter().map(|found| found.index as usize);
            let listed = HashSet::<usize>::from_iter(by_name.clone());
            let is_found =
                |index: &usize| found.contains(&self.tickets[*index].id) && !listed.contains(index);
            let indexes = by_name.chain((0..self.tickets.len()).filter(is_found));
            return indexes.filter(has_status).map(Row::Ticket).collect();
        }
        let mut rows = Vec::new();
        let mut next = 0;
        while let Some(group) = self.tickets.get(next).map(Group::of) {
            let (all, first) = (self.group(group), rows.len());
            next = all.end;
            rows.extend(all.filter(has_status).map(Row::Ticket));
            if rows.len() > first {
                rows.insert(first, Row::Heading(group, rows.len() - first));
            }
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Priority;
    use crate::store::{NewObjective, NewTicket, Store};

    fn stocked(folder: &std::path::Path) -> Store {
        let store = Store::at(folder);
        let mut random = fastrand::Rng::with_seed(9);
        let fill = |db: &crate::store::Db<'_>| {
            for _ in 0..120 {
                let (priority, objectives) =
                    (random.choice(Priority::ALL).copied(), vec![NewObjective::new("Work")]);
                let id = db.create_ticket(NewTicket { priority, objectives, ..NewTicket::default() })?.id;
                if random.u8(..6) == 0 {
                    db.set_question(&id, "Why?")?;
                }
                db.set_status(&id, *random.choice(Status::ALL).unwrap(), None)?;
            }
            Ok(())
        };
        store.write(fill).unwrap();
        store
    }

    #[test]
    fn the_stores_top_tickets_are_the_top_of_the_whole_listing() {
        let folder = tempfile::tempdir().unwrap();
        let store = stocked(folder.path());
        let listed = |tickets| Listing::of(tickets, false).tickets;
        let all = listed(store.read(|db| db.tickets()).unwrap());
        for count in (1..120).step_by(7) {
            assert_eq!(listed(store.read(|db| db.top_tickets(count)).unwrap()), all[..count as usize]);
        }
    }

    #[test]
    fn a_whole_id_comes_first_and_any_query_keeps_to_its_status() {
        let folder = tempfile::tempdir().unwrap();
        let listing = Listing::of(stocked(folder.path()).read(|db| db.tickets()).unwrap(), false);
        let found = |status, query: &str| -> Vec<&Ticket> {
            let ticket = |row| if let Row::Ticket(index) = row { listing.tickets.get(index) } else { None };
            listing.rows(status, query, &HashSet::new()).into_iter().filter_map(ticket).collect()
        };
        assert_eq!(found(None, "1:1")[0].short_id, "1:1");
        let mut random = fastrand::Rng::with_seed(10);
        let pieces = ["!", "^", "$", "'", " ", "\\", "wor", "界", "1:"];
        for round in 0..100 {
            let query: String = (0..3).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let query = query.repeat(if round % 20 == 0 { 500 } else { 1 });
            assert!(found(Some(Status::Draft), &query).iter().all(|ticket| ticket.status == Status::Draft));
        }
    }
}
