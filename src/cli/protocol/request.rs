//! What a request holds beyond its flags: defaults, the caller's folder, a payload, a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::json;

use super::flag::DEFAULT_AGENT;
use super::parse::{CommandLine, Fields};
use crate::config::agent_shell;
use crate::error::{Context, Error, Result};
use crate::model::{Json, spelling};
use crate::protocol::Route;
use crate::protocol::request::same_field;

/// Returns the route to call, which the fields can change.
pub fn complete(mut route: Route, fields: &mut Fields, line: &CommandLine) -> Result<Route> {
    let folder = fields.get("workingDirectory").and_then(Json::read::<String>).unwrap_or(".".into());
    let folder = std::path::absolute(folder).context(|| "cannot find the working directory")?;
    fields.insert("workingDirectory".into(), spelling::spelt(&folder).into());
    fields.insert("client".into(), "ovr".into());

    if matches!(route, Route::Deliver | Route::RecordWork) {
        unpack_payload(fields)?;
        // A server treats a request without this field as one from `ovld`.
        fields.entry("skipFileChangeCheck".into()).or_insert(false.into());
        require(fields, &["summary"], "--summary is required, or a payload with a `summary`")?;
    }
    if matches!(route, Route::Create | Route::Prompt | Route::RecordWork | Route::Attach | Route::Connect) {
        describe_agent(fields);
    }
    if matches!(route, Route::Create | Route::Prompt | Route::RecordWork) {
        require(fields, &["objective", "objectives"], "--objective or --objectives-json is required")?;
    }
    match route {
        Route::Create if fields.contains_key("sessionKey") && fields.contains_key("ticketId") => {
            route = Route::CreateFollowUp
        }
        Route::Create if line.has("session-key") || line.has("ticket-id") => {
            return Err(Error::invalid("a follow-up needs both --session-key and --ticket-id")
                .hint("Pass both, or neither for a ticket of its own."));
        }
        Route::Revert => {
            let cause = "--objective-id or --checkpoint-id is required";
            require(fields, &["objectiveId", "checkpointId"], cause)?;
            // A server that is too old to know `dryRun` then changes nothing.
            fields.insert("restore".into(), (!fields.contains_key("dryRun")).into());
        }
        _ => {}
    }
    Ok(route)
}

fn require(fields: &Fields, one_of: &[&str], cause: &str) -> Result<()> {
    if one_of.iter().any(|&name| fields.contains_key(name)) { Ok(()) } else { Err(Error::invalid(cause)) }
}

fn describe_agent(fields: &mut Fields) {
    if !fields.contains_key("agentIdentifier") && agent_shell().is_none() {
        fields.insert("keepAgent".into(), serde_json::Value::Bool(true).into());
    }
    let default = agent_shell().unwrap_or(DEFAULT_AGENT);
    let agent = fields.entry("agentIdentifier".into()).or_insert(default.into()).clone();
    fields.entry("connectionMethod".into()).or_insert("cli".into());
    let model = fields.remove("model");
    fields.entry("delegate".into()).or_insert(model.clone().unwrap_or(agent));
    let metadata = fields.entry("metadata".into()).or_default();
    if let Some(model) = model.filter(|_| metadata.is_object()) {
        *metadata = metadata.with(json!({"model": model}));
    }
}

/// Copies a payload's parts into the request, over those from flags. Lists cannot come both ways, as one would be lost.
fn unpack_payload(fields: &mut Fields) -> Result<()> {
    let Some(payload) = fields.remove("payload") else { return Ok(()) };
    if !payload.is_object() {
        let error =
            Error::invalid("the payload must be a JSON object: {summary, artifacts, changeRationales}");
        return Err(error.hint("A list of rationales goes in --change-rationales-file."));
    }
    for (part, flag) in [("artifacts", "--artifacts"), ("changeRationales", "--change-rationales")] {
        if fields.contains_key(part) {
            let cause = format!("a payload cannot be combined with {flag}-json or {flag}-file");
            return Err(Error::invalid(cause).hint(format!("Put them in the payload, under `{part}`.")));
        }
    }
    let delivery = ["summary", "artifacts", "changeRationales", "snapshot", "checkpoint"];
    let parts = [&delivery[..], &["objective", "objectives", "title"]].concat();
    for (key, value) in payload.members().filter(|(_, value)| !value.is_null()) {
        let key = if same_field(&key, "rationales") { "changeRationales" } else { &key };
        let Some(&part) = parts.iter().find(|part| same_field(key, part)) else { continue };
        match fields.get_mut(part) {
            Some(flagged) if flagged.is_object() && value.is_object() => *flagged = flagged.with(value),
            _ => _ = fields.insert(part.into(), value),
        }
    }
    Ok(())
}

/// Opens the file of a one-call upload, and adds its name and size to the request.
pub fn open_upload(path: &Path, fields: &mut Fields) -> Result<Box<dyn Read + Send>> {
    let file = File::open(path).context(|| format!("cannot read {}", path.display()))?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(
            Error::invalid(format!("{} is a folder", path.display())).hint("Upload an archive of it.")
        );
    }
    fields.entry("fileName".into()).or_insert(path.file_name().unwrap_or_default().to_string_lossy().into());
    // A pipe has no size.
    if metadata.is_file() {
        fields.entry("fileSize".into()).or_insert(metadata.len().into());
    }
    Ok(Box::new(file))
}
