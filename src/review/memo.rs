//! Memos: small JSON values in the local store, each under an owner (such as a ticket) and a name.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::model::DeliveryId;
use crate::store::Db;

/// A memo that no longer parses counts as absent.
pub(super) fn read<T: DeserializeOwned>(db: &Db<'_>, owner: &str, name: &str) -> Result<Option<T>> {
    Ok(db.memo(owner, name)?.and_then(|json| serde_json::from_str(&json).ok()))
}

pub(super) fn write(db: &Db<'_>, owner: &str, name: &str, value: &impl Serialize) -> Result<()> {
    db.set_memo(owner, name, &serde_json::to_string(value)?)
}

/// The name of the memo that counts the files of a delivery that the reviewer has read.
pub(super) fn files_read(delivery_id: &DeliveryId) -> String {
    format!("files-read:{delivery_id}")
}

/// The name of the memo that counts the flags of a delivery.
pub(super) fn flags(delivery_id: &DeliveryId) -> String {
    format!("flags:{delivery_id}")
}
