//! The lists that a server sends, in both the old and the new format.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::wire;

/// Where the server stops a mission's lists without saying so.
pub(super) const CAP: usize = 200;

/// A list, in the server's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows<T> {
    pub rows: Vec<T>,
    /// How many there are in all, where the server says.
    pub total: Option<usize>,
    /// There may be more than `rows`.
    pub cut_off: bool,
}

impl<T: DeserializeOwned> Rows<T> {
    /// Reads a bare array, or the `{items, total}` of later servers.
    pub(super) fn read(mut reply: Value) -> serde_json::Result<Self> {
        let total = reply["total"].as_u64().and_then(|total| usize::try_from(total).ok());
        let truncated = reply["truncated"] == true;
        let rows: Vec<T> = serde_json::from_value(reply.get_mut("items").map(Value::take).unwrap_or(reply))?;
        let cut_off = truncated || total.map_or(rows.len() == CAP, |total| total > rows.len());
        Ok(Self { rows, total, cut_off })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileChanges {
    pub list: Rows<wire::FileChange>,
    /// The server keeps no rationales: its rows are only paths that were touched.
    pub paths_only: bool,
    /// What the server says it may have missed, in words.
    pub warnings: Vec<String>,
}

impl FileChanges {
    pub(super) fn read(reply: Value) -> serde_json::Result<Self> {
        let paths_only = match reply.as_array() {
            Some(rows) if rows.is_empty() => false,
            bare => !bare
                .or(reply["items"].as_array())
                .is_some_and(|rows| rows.iter().any(|row| row.get("why").is_some())),
        };
        let warnings =
            reply["capture"]["warnings"].as_array().into_iter().flatten().map(capture_warning).collect();
        Ok(Self { list: Rows::read(reply)?, paths_only, warnings })
    }
}

/// The server sends bare codes.
fn capture_warning(code: &Value) -> String {
    let cause = match code.as_str() {
        Some("unbound") => "file tracking was off in a session",
        Some("bound_no_callback") => "file tracking was set up, but no hook ever reported",
        Some("unknown_binding") => "it is not known whether file tracking was on",
        Some("tool_activity_uncaptured") => "some tool calls could not be traced to files",
        _ => &format!("it gives the code {code}"),
    };
    format!("its list of files may be incomplete, as {cause}.")
}
