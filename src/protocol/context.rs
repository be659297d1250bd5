//! Shared context: facts that one session leaves for the next.

use serde::Serialize;
use serde_json::json;

use super::fields::{Fields, Request};
use super::limits::{ITEMS, SHORT_TEXT};
use super::session::Credentials;
use super::{Handler, rows};
use crate::error::Result;
use crate::model::{ContextEntry, Json};
use crate::store::NewEvent;

pub(super) struct WriteContext {
    credentials: Credentials,
    key: String,
    value: Json,
    tags: Vec<String>,
}

impl Request for WriteContext {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            credentials: Credentials::read(fields),
            key: fields.text("key", SHORT_TEXT),
            value: fields
                .raw("value")
                .cloned()
                .or_else(|| fields.fault("value", "is missing"))
                .unwrap_or_default(),
            tags: fields.texts("tags"),
        }
    }
}

pub(super) struct ReadContext {
    credentials: Credentials,
    query: String,
    limit: usize,
}

impl Request for ReadContext {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            credentials: Credentials::read(fields),
            query: fields.optional_text("query", SHORT_TEXT).unwrap_or_default().to_lowercase(),
            limit: fields.number("limit", 1..=ITEMS as u64).unwrap_or(20) as usize,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Written {
    ok: bool,
    context: rows::ContextRow,
}

#[derive(Serialize)]
pub(super) struct Found {
    context: Vec<rows::ContextRow>,
    count: usize,
}

impl Handler {
    pub(super) fn write_context(
        &self,
        WriteContext { credentials, key, value, tags }: WriteContext,
    ) -> Result<Written> {
        self.store.write_often(|db| {
            let attached = credentials.check(db)?;
            let (ticket_id, objective_id) = (&attached.ticket.id, &attached.session.objective_id);
            let (summary, payload) = (format!("Wrote context `{key}`."), json!({"key": key, "tags": tags}));
            attached.log(db, NewEvent { payload, ..attached.event("context_write", &summary) })?;
            let entry = db.add_context(ticket_id, objective_id, key, value, tags)?;
            Ok(Written { ok: true, context: rows::context(ticket_id, (entry, Some(objective_id.clone()))) })
        })
    }

    pub(super) fn read_context(
        &self,
        ReadContext { credentials, query, limit }: ReadContext,
    ) -> Result<Found> {
        let matches = |entry: &ContextEntry| {
            entry.key.to_lowercase().contains(&query)
                || entry.tags.iter().any(|tag| tag.to_lowercase() == query)
        };
        self.store.read(|db| {
            let ticket_id = credentials.check(db)?.ticket.id;
            let current = db.current_context(&ticket_id)?;
            let found = current.into_iter().filter(|(entry, _)| matches(entry)).take(limit);
            let found: Vec<_> = found.map(|entry| rows::context(&ticket_id, entry)).collect();
            Ok(Found { count: found.len(), context: found })
        })
    }
}
