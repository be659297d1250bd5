//! Small things that this source keeps in the local store.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::store::Db;

/// One that no longer parses counts as absent.
pub(super) fn recall<T: DeserializeOwned>(db: &Db<'_>, owner: &str, name: &str) -> Result<Option<T>> {
    Ok(db.memo(owner, name)?.and_then(|json| serde_json::from_str(&json).ok()))
}

pub(super) fn keep(db: &Db<'_>, owner: &str, name: &str, value: &impl Serialize) -> Result<()> {
    db.set_memo(owner, name, &serde_json::to_string(value)?)
}
