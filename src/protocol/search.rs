//! Finding tickets and projects.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Handler;
use super::fields::{Fields, Request};
use super::limits::{ITEMS, SHORT_TEXT};
use super::rows::{self, ORGANIZATION};
use crate::error::Result;
use crate::model::{Status, Ticket};

const ORGANIZATION_NAME: &str = "local";

pub(super) struct Search {
    /// In lower case.
    words: Vec<String>,
    statuses: Vec<Status>,
    include_completed: bool,
    limit: usize,
    project: Option<String>,
    created_by: Option<String>,
    after: Option<Timestamp>,
    before: Option<Timestamp>,
}

impl Request for Search {
    fn read(fields: &Fields<'_>) -> Self {
        let query = fields.optional_text("query", SHORT_TEXT).unwrap_or_default().to_lowercase();
        Self {
            words: query.split_whitespace().map(str::to_owned).collect(),
            statuses: fields
                .texts("statuses")
                .iter()
                .filter_map(|word| fields.as_word("statuses", word))
                .collect(),
            include_completed: fields.flag("includeCompleted").unwrap_or_default(),
            limit: fields.number("limit", 1..=ITEMS as u64).unwrap_or(8) as usize,
            project: fields.optional_text("projectId", SHORT_TEXT),
            created_by: fields.optional_text("createdBy", SHORT_TEXT),
            after: time(fields, "updatedAfter"),
            before: time(fields, "updatedBefore"),
        }
    }
}

/// A date or time with no offset is in UTC.
fn time(fields: &Fields<'_>, name: &str) -> Option<Timestamp> {
    let text = fields.optional_text(name, SHORT_TEXT)?;
    let in_utc = || jiff::tz::TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
    text.parse()
        .ok()
        .or_else(in_utc)
        .or_else(|| fields.fault(name, "must be an ISO 8601 time, such as 2026-06-13T09:00:00Z"))
}

impl Search {
    fn admits(&self, ticket: &Ticket) -> bool {
        let status = match &self.statuses[..] {
            [] => self.include_completed || ticket.status != Status::Complete,
            wanted => wanted.contains(&ticket.status),
        };
        status
            && self
                .project
                .as_ref()
                .is_none_or(|name| ticket.project_id.as_ref() == Some(name) || ticket.project == *name)
            && self.after.is_none_or(|time| ticket.updated_at >= time)
            && self.before.is_none_or(|time| ticket.updated_at <= time)
    }

    /// How many of the words are in the title or id, if all of them are somewhere.
    fn rank(&self, ticket: &Ticket, objectives: &str) -> Option<usize> {
        let title = ticket.title.to_lowercase();
        let summary = ticket.summary.as_deref().unwrap_or_default().to_lowercase();
        let rank = |word: &String| {
            let named = title.contains(word) || *word == ticket.short_id || *word == ticket.id;
            (named || objectives.contains(word) || summary.contains(word)).then_some(usize::from(named))
        };
        self.words.iter().map(rank).sum()
    }
}

impl Handler {
    pub(super) fn search(&self, search: Search) -> Result<Value> {
        self.store.read(|db| {
            let mut objectives = HashMap::<String, String>::new();
            if !search.words.is_empty() {
                for (ticket_id, objective) in db.objective_texts()? {
                    objectives.entry(ticket_id).or_default().extend([&objective.to_lowercase(), "\n"]);
                }
            }
            let mut found = Vec::new();
            for ticket in db.tickets()?.into_iter().rev().filter(|ticket| search.admits(ticket)) {
                if let Some(creator) = &search.created_by
                    && db.ticket_extra(&ticket.id)?.get("delegate").and_then(Value::as_str) != Some(creator)
                {
                    continue;
                }
                let rank = search.rank(&ticket, objectives.get(&ticket.id).map_or("", String::as_str));
                found.extend(rank.map(|rank| (rank, ticket)));
            }
            found.sort_by_key(|(rank, ticket)| Reverse((*rank, ticket.updated_at)));
            let tickets: Vec<_> =
                found.iter().take(search.limit).map(|(_, ticket)| rows::found_ticket(ticket)).collect();
            Ok(json!({"tickets": tickets, "count": tickets.len()}))
        })
    }

    pub(super) fn projects(&self) -> Result<Value> {
        let projects = self.store.read(|db| db.projects())?.into_iter().map(|project| {
            json!({
                "id": project.id,
                "name": project.name,
                "organizationId": ORGANIZATION,
                "organizationName": ORGANIZATION_NAME,
                "root": project.root.to_string_lossy(),
                "versionControl": project.version_control,
            })
        });
        let projects: Vec<_> = projects.collect();
        Ok(json!({"projects": projects, "count": projects.len()}))
    }
}

pub(super) fn organizations() -> Value {
    json!({"organizations": [{"id": ORGANIZATION, "name": ORGANIZATION_NAME}]})
}
