//! Finding tickets and projects.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::Handler;
use super::limits::ITEMS;
use super::rows::{FoundTicketRow, OrganizationRow, ProjectRow};
use super::schema::{Rule, number, requests, responses};
use crate::error::Result;
use crate::model::{Status, Ticket, TicketId};

requests!(
    pub struct Search {
        /// Words in the title, objectives or newest summary.
        pub query: Option<String>,
        /// Only these statuses.
        #[serde(default)]
        pub statuses: Vec<Status>,
        /// Complete tickets too.
        #[serde(default)]
        pub include_completed: bool,
        /// The most rows to return.
        #[serde(default = "number::<8>")]
        #[schemars(range(min = 1, max = ITEMS))]
        pub limit: usize,
        /// A project's id or name.
        pub project_id: Option<String>,
        /// Only those that this delegate made.
        pub created_by: Option<String>,
        /// An ISO 8601 time.
        #[schemars(with = "Option<String>", extend("x-rule" = Rule::Time))]
        pub updated_after: Option<Timestamp>,
        /// An ISO 8601 time.
        #[schemars(with = "Option<String>", extend("x-rule" = Rule::Time))]
        pub updated_before: Option<Timestamp>,
    }
);

responses!(
    pub struct Tickets {
        pub tickets: Vec<FoundTicketRow>,
        pub count: usize,
    }

    pub struct Projects {
        pub projects: Vec<ProjectRow>,
        pub count: usize,
    }

    pub struct Organizations {
        pub organizations: [OrganizationRow; 1],
    }
);

impl Search {
    fn filters_match(&self, ticket: &Ticket) -> bool {
        let status = match &self.statuses[..] {
            [] => self.include_completed || ticket.status != Status::Complete,
            wanted => wanted.contains(&ticket.status),
        };
        status
            && self
                .project_id
                .as_ref()
                .is_none_or(|name| ticket.project_id.as_deref() == Some(name) || ticket.project == *name)
            && self.updated_after.is_none_or(|time| ticket.updated_at >= time)
            && self.updated_before.is_none_or(|time| ticket.updated_at <= time)
    }
}

/// How many of the lower-case words are in the title or id. `None` unless each is somewhere in the ticket.
fn rank(query: &str, ticket: &Ticket, objectives: &str) -> Option<usize> {
    let title = ticket.title.to_lowercase();
    let summary = ticket.summary.as_deref().unwrap_or_default().to_lowercase();
    let rank = |word: &str| {
        let named = title.contains(word) || word == ticket.short_id || word == &*ticket.id;
        (named || objectives.contains(word) || summary.contains(word)).then_some(usize::from(named))
    };
    query.split_whitespace().map(rank).sum()
}

impl Handler {
    pub fn search(&self, search: Search) -> Result<Tickets> {
        let query = search.query.as_deref().unwrap_or_default().to_lowercase();
        self.store.read(|db| {
            let mut objectives = HashMap::<TicketId, String>::new();
            if !query.is_empty() {
                for (ticket_id, objective) in db.objective_texts()? {
                    objectives.entry(ticket_id).or_default().extend([&objective.to_lowercase(), "\n"]);
                }
            }
            let mut found = Vec::new();
            for ticket in db.tickets()?.into_iter().rev().filter(|ticket| search.filters_match(ticket)) {
                if let Some(creator) = &search.created_by
                    && db.ticket_extra(&ticket.id)?.get("delegate").and_then(Value::as_str) != Some(creator)
                {
                    continue;
                }
                let rank = rank(&query, &ticket, objectives.get(&ticket.id).map_or("", String::as_str));
                found.extend(rank.map(|rank| (rank, ticket)));
            }
            found.sort_by_key(|(rank, ticket)| Reverse((*rank, ticket.updated_at)));
            let tickets = Vec::from_iter(
                found.iter().take(search.limit).map(|(_, ticket)| FoundTicketRow::new(ticket)),
            );
            Ok(Tickets { count: tickets.len(), tickets })
        })
    }

    pub fn projects(&self) -> Result<Projects> {
        let projects = Vec::from_iter(self.store.read(|db| db.projects())?.into_iter().map(ProjectRow::new));
        Ok(Projects { count: projects.len(), projects })
    }

    pub fn organizations(&self) -> Organizations {
        Organizations { organizations: [OrganizationRow::new()] }
    }
}
