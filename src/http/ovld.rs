//! Adapts the requests of `ovld`, which leaves out two fields that `ovr` always sends.

use serde_json::json;

use crate::error::Result;
use crate::model::Json;
use crate::protocol::request::Fields;
use crate::protocol::{Handler, Route, Transport};

pub(super) fn call(mut handler: Handler, route: Route, mut body: Json) -> Result<Json> {
    let fields = Fields::of(&body);
    // `ovld` runs a weaker check of its own, and does not say whether the agent skipped it.
    if fields.get("skipFileChangeCheck").is_none() {
        handler = handler.without_deliver_check();
    }
    if fields.get("workingDirectory").is_none()
        && let Some(folder) = fields.get("metadata").and_then(|metadata| metadata.string("cwd"))
    {
        body = body.with(json!({"workingDirectory": folder}));
    }
    drop(fields);
    handler.call(route, &body)
}
