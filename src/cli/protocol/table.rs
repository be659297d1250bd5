//! The protocol's commands. Their flags come from the requests' schemas; this adds what only the command line knows.

use super::flag::{Flag, Form};
use crate::protocol::Route;
use crate::protocol::schema::strings;

pub struct Command {
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    pub route: Route,
    pub about: &'static str,
}

const fn command(names: &'static [&'static str], route: Route, about: &'static str) -> Command {
    Command { names, route, about }
}

const UPLOAD_FILE: &str = "artifact-upload-file";

pub const COMMANDS: &[Command] = &[
    command(&["create"], Route::Create, "Make a draft ticket; with a session, a follow-up"),
    command(&["prompt", "spawn"], Route::Prompt, "Make a ticket and start a session on it"),
    command(&["attach"], Route::Attach, "Start a session, and print the task, feedback and context"),
    command(&["connect"], Route::Connect, "Start a session, and print only its key"),
    command(&["load-context"], Route::LoadContext, "Print a ticket, and change nothing"),
    command(&["search-tickets"], Route::Search, "Find tickets"),
    command(&["projects"], Route::Projects, "List the registered projects"),
    command(&["update"], Route::Update, "Report progress, and take a checkpoint"),
    command(&["record-change-rationales"], Route::RecordRationales, "Explain changes, and take a checkpoint"),
    command(&["gaps"], Route::Gaps, "Print a rationale skeleton for what is still unexplained"),
    command(&["heartbeat"], Route::Heartbeat, "Say that the session is alive"),
    command(&["ask"], Route::Ask, "Put a question to the reviewer"),
    command(&["reply"], Route::Reply, "Answer one of the reviewer's comments"),
    command(&["deliver"], Route::Deliver, "Hand the work in for review"),
    command(&["record-work"], Route::RecordWork, "Make a ticket for uncommitted work, and deliver it"),
    command(&["revert"], Route::Revert, "Put the files back as they were when an objective began"),
    command(&["write-context"], Route::WriteContext, "Keep a fact for later sessions"),
    command(&["read-context"], Route::ReadContext, "Print each key's newest value"),
    command(&[UPLOAD_FILE, "attachment-upload-file"], Route::FinalizeArtifact, "Attach a file to the ticket"),
    command(
        &["artifact-prepare-upload", "attachment-prepare-upload"],
        Route::PrepareArtifact,
        "Get a signed URL to PUT a file to",
    ),
    command(
        &["artifact-finalize-upload", "attachment-finalize-upload"],
        Route::FinalizeArtifact,
        "Attach the file that was PUT",
    ),
    command(
        &["artifact-download-url", "attachment-download-url"],
        Route::ArtifactUrl,
        "Get a signed URL for an uploaded file",
    ),
    command(
        &["attachment-list", "artifact-list"],
        Route::ListAttachments,
        "List the ticket's uploaded files",
    ),
];

/// `ovld` has these, and they mean nothing here: a store is one organization, and a review needs its baseline.
pub const IGNORED: &[&str] = &["organization-id", "skip-checkpoint", "parent-session-key"];

impl Command {
    /// Whether it prepares, sends and finalizes an upload in one call.
    pub fn uploads_file(&self) -> bool {
        self.names[0] == UPLOAD_FILE
    }

    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = flags_of(self.route);
        let optional = |route, fields: &[&str]| {
            let wanted = flags_of(route).into_iter().filter(|flag| fields.contains(&flag.field.as_str()));
            Vec::from_iter(wanted.map(|flag| Flag { required: false, ..flag }))
        };
        match self.route {
            Route::Create => {
                flags.extend(optional(Route::Attach, &["agentIdentifier", "connectionMethod", "metadata"]));
                flags.extend(optional(Route::CreateFollowUp, &["sessionKey", "ticketId"]));
            }
            Route::Deliver | Route::RecordWork => {
                // The payload may hold the summary.
                flags.iter_mut().for_each(|flag| flag.required &= flag.field != "summary");
                let help = "All of it at once: {summary, artifacts, changeRationales}";
                flags.push(Flag::new("payload", Form::Payload, help));
            }
            Route::FinalizeArtifact if self.uploads_file() => {
                flags.retain(|flag| flag.field != "storagePath");
                flags.push(Flag { required: true, ..Flag::new("file", Form::Text, "The file to upload") });
                flags.extend(optional(Route::PrepareArtifact, &["fileName"]));
            }
            Route::ArtifactUrl => flags.extend(optional(Route::PrepareArtifact, &["objectiveId"])),
            Route::Revert => {
                let objective = flags.iter_mut().filter(|flag| flag.field == "objectiveId");
                objective.for_each(|flag| flag.variables = &["OVERLORD_OBJECTIVE_ID"]);
            }
            _ => {}
        }
        if let Some(agent) = flags.iter().position(|flag| flag.field == "agentIdentifier") {
            flags.insert(agent + 1, Flag::new("model", Form::Text, "The model's name"));
        }
        flags.push(Flag::new("workingDirectory", Form::Text, "The folder to work in, if not this one"));
        flags.push(Flag::new("timeout", Form::Number, "Milliseconds to wait for a server"));
        flags
    }
}

/// A flag for each field of a route's request, except those that the command fills in itself.
fn flags_of(route: Route) -> Vec<Flag> {
    let schema = route.operation().request.to_value();
    let fields = schema["properties"].as_object().into_iter().flatten();
    let fields =
        fields.filter(|(name, _)| !["workingDirectory", "client", "restore"].contains(&name.as_str()));
    let is_required = |name: &str| strings(&schema["required"]).any(|required| required == name);
    fields.map(|(name, field)| Flag::of_field(name, field, is_required(name))).collect()
}
