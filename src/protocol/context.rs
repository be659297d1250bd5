//! Shared context: facts that one session leaves for the next.

use serde_json::json;

use super::Handler;
use super::limits::ITEMS;
use super::rows::ContextRow;
use super::schema::{Answer, Raw, Success, number, requests, responses};
use super::session::Credentials;
use crate::error::Result;
use crate::model::{ContextEntry, EventKind, Json};
use crate::store::NewEvent;

requests!(
    pub struct WriteContext {
        /// A short, stable name.
        pub key: String,
        /// JSON, or else a string.
        pub value: Raw<Json>,
        /// Words to find it by.
        #[serde(default)]
        pub tags: Vec<String>,
    }

    pub struct ReadContext {
        /// Part of a key, or a whole tag.
        pub query: Option<String>,
        /// The most rows to return.
        #[serde(default = "number::<20>")]
        #[schemars(range(min = 1, max = ITEMS))]
        pub limit: usize,
    }
);

responses!(
    pub struct Written {
        pub context: ContextRow,
    }

    #[derive(Default)]
    pub struct Found {
        pub context: Vec<ContextRow>,
        pub count: usize,
    }
);

impl Handler {
    pub fn write_context(&self, credentials: &Credentials, request: WriteContext) -> Answer<Written> {
        let WriteContext { key, value, tags } = request;
        self.store.write_often(|db| {
            let attached = credentials.check(db)?;
            let (ticket_id, objective_id) = (&attached.ticket.id, &attached.session.objective_id);
            let (summary, payload) = (format!("Wrote context `{key}`."), json!({"key": key, "tags": tags}));
            attached.log(db, NewEvent { payload, ..attached.event(EventKind::ContextWrite, &summary) })?;
            let entry = db.add_context(ticket_id, objective_id, key, value.0, tags)?;
            let context = ContextRow::new(ticket_id, entry, Some(objective_id.clone()));
            Ok(Success::new(Written { context }))
        })
    }

    pub fn read_context(&self, credentials: &Credentials, request: ReadContext) -> Result<Found> {
        let query = request.query.unwrap_or_default().to_lowercase();
        let matches = |entry: &ContextEntry| {
            entry.key.to_lowercase().contains(&query)
                || entry.tags.iter().any(|tag| tag.to_lowercase() == query)
        };
        self.store.read(|db| {
            let ticket_id = credentials.check(db)?.ticket.id;
            let current = db.current_context(&ticket_id)?;
            let found = current.into_iter().filter(|(entry, _)| matches(entry)).take(request.limit);
            let context = Vec::from_iter(found.map(|(entry, of)| ContextRow::new(&ticket_id, entry, of)));
            Ok(Found { count: context.len(), context })
        })
    }
}
