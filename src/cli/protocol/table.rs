//! The protocol's commands and their flags. Parsing, help and completions all come from here.

use self::Form::{Json, Lenient, List, Number, Payload, Rationales, Switch, Text, TextOrFile};
use crate::protocol::Route;

/// How a flag's words become a request's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// `--NAME TEXT` or `--NAME-file FILE`.
    TextOrFile,
    Number,
    Switch,
    /// Split on commas.
    List,
    /// `--NAME-json JSON` or `--NAME-file FILE`.
    Json,
    /// As `Json`, in any form that rationales are saved in.
    Rationales,
    /// As `Json`: an object that may hold rationales.
    Payload,
    /// JSON if it parses, else a string; or `--NAME-file FILE`.
    Lenient,
}

#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub name: &'static str,
    pub field: &'static str,
    pub form: Form,
    pub help: &'static str,
    /// Variables that stand in for it, the first one first.
    pub variables: &'static [&'static str],
    pub required: bool,
}

const fn flag(name: &'static str, field: &'static str, form: Form, help: &'static str) -> Flag {
    Flag { name, field, form, help, variables: &[], required: false }
}

impl Flag {
    const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    const fn or(self, variables: &'static [&'static str]) -> Self {
        Self { variables, ..self }
    }

    /// Its name for a value on the command line, and for one in a file.
    pub fn spellings(&self) -> (String, Option<String>) {
        let file = Some(format!("{}-file", self.name));
        match self.form {
            Json | Rationales | Payload => (format!("{}-json", self.name), file),
            TextOrFile | Lenient => (self.name.into(), file),
            Text | Number | Switch | List => (self.name.into(), None),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Command {
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    pub route: Route,
    pub about: &'static str,
    groups: &'static [&'static [Flag]],
}

impl Command {
    pub fn flags(&self) -> impl Iterator<Item = &'static Flag> {
        self.groups.iter().copied().flatten().chain(EVERYWHERE)
    }
}

const KEY: Flag =
    flag("session-key", "sessionKey", Text, "The key that `attach` printed").or(&["SESSION_KEY"]);
const TICKET: Flag = flag("ticket-id", "ticketId", Text, "The ticket's UUID or short id").or(&["TICKET_ID"]);
const PHASE: Flag =
    flag("phase", "phase", Text, "draft, execute, review, deliver, complete, blocked or cancelled");
const SUMMARY: Flag = flag("summary", "summary", TextOrFile, "What was done, in Markdown");
const RATIONALES: Flag = flag(
    "change-rationales",
    "changeRationales",
    Rationales,
    "Rationales: [{label, file_path, summary, why, impact, hunks}]",
);
const SNAPSHOT: Flag =
    flag("snapshot", "snapshot", Json, "The caller's own git state, kept with the checkpoint")
        .or(&["OVERLORD_SNAPSHOT_JSON"]);
const CHECKPOINT: Flag = flag("checkpoint", "checkpoint", Json, "The checkpoint's {kind, summary}");
const PAYLOAD: Flag = flag("payload", "payload", Json, "An object to keep with the event");
const METADATA: Flag = flag("metadata", "metadata", Json, "An object to keep with it");
const OBJECTIVE: Flag = flag("objective-id", "objectiveId", Text, "An objective's UUID");
const PROJECT: Flag = flag("project-id", "projectId", Text, "A project's id or name");
const LIMIT: Flag = flag("limit", "limit", Number, "The most rows to print");
const EXPIRES: Flag =
    flag("expires-in", "expiresIn", Number, "Seconds for which the URL works, 3600 unless given");
const FILE_NAME: Flag = flag("file-name", "fileName", Text, "The name to download it under");
const STORAGE_PATH: Flag =
    flag("storage-path", "storagePath", Text, "The `draft.storagePath` of a prepared upload");
const EXTERNAL_ID: Flag =
    flag("external-session-id", "externalSessionId", Text, "The agent's own id for this session");
const EXTERNAL: &[Flag] =
    &[EXTERNAL_ID, flag("external-url", "externalUrl", Text, "Where the session can be watched")];

const SESSION: &[Flag] = &[KEY.required(), TICKET.required()];
const FILE_SESSION: &[Flag] = &[KEY.required(), TICKET, OBJECTIVE];

const EVERYWHERE: &[Flag] = &[
    flag("working-directory", "workingDirectory", Text, "The folder to work in, if not this one")
        .or(&["OVERLORD_WORKSPACE_PATH"]),
    flag("timeout", "timeout", Number, "Milliseconds to wait for a server").or(&["OVERLORD_TIMEOUT"]),
];

const AGENT: &[Flag] = &[
    flag("agent", "agentIdentifier", Text, "The agent's name, claude-code unless given")
        .or(&["AGENT_IDENTIFIER"]),
    flag("model", "model", Text, "The model's name").or(&[
        "OVERLORD_MODEL_IDENTIFIER",
        "MODEL_IDENTIFIER",
        "AGENT_MODEL",
    ]),
    flag("method", "connectionMethod", Text, "How the agent connects"),
    METADATA,
];

const NEW_TICKET: &[Flag] = &[
    flag("objective", "objective", TextOrFile, "What is to be done"),
    flag("objectives", "objectives", Json, "Several objectives, in order: [{objective, title, autoAdvance}]"),
    flag("title", "title", Text, "The title, if not the start of the objective"),
    flag("priority", "priority", Text, "low, medium, high or urgent"),
    flag("acceptance-criteria", "acceptanceCriteria", TextOrFile, "When the work counts as done"),
    flag("available-tools", "availableTools", Text, "What the agent may use"),
    flag("delegate", "delegate", Text, "Who asks for it"),
    PROJECT,
    flag("personal", "personal", Switch, "In no project, so with no diff"),
    flag("execution-target", "executionTarget", Text, "agent or human"),
    flag("for-human", "forHuman", Switch, "Meant for a person"),
    flag("assigned-to", "assignedTo", Text, "Who is to do it"),
];

const WORK: &[Flag] = &[
    SUMMARY,
    flag("artifacts", "artifacts", Json, "Artifacts: [{type, label, content, uri}]"),
    RATIONALES,
    flag("payload", "payload", Payload, "All of it at once: {summary, artifacts, changeRationales}"),
    SNAPSHOT,
    CHECKPOINT,
    flag(
        "skip-file-change-check",
        "skipFileChangeCheck",
        Switch,
        "Deliver with unexplained files. The reviewer is told",
    ),
];

const FILE: &[Flag] = &[
    flag("label", "label", Text, "What to call it, if not by its name"),
    flag("artifact-type", "artifactType", Text, "Any word, document unless given"),
    flag("content-type", "contentType", Text, "Its media type"),
    flag("file-size", "fileSize", Number, "Its size in bytes, which is then checked"),
    METADATA,
];

const fn command(
    names: &'static [&'static str],
    route: Route,
    about: &'static str,
    groups: &'static [&'static [Flag]],
) -> Command {
    Command { names, route, about, groups }
}

pub const UPLOAD_FILE: &str = "artifact-upload-file";

pub const COMMANDS: &[Command] = &[
    command(
        &["create"],
        Route::Create,
        "Make a draft ticket; with a session, a follow-up",
        &[NEW_TICKET, AGENT, &[KEY, TICKET]],
    ),
    command(
        &["prompt", "spawn"],
        Route::Prompt,
        "Make a ticket and start a session on it",
        &[
            NEW_TICKET,
            AGENT,
            &[flag("parent-ticket-id", "parentTicketId", Text, "The ticket that it follows up on")],
        ],
    ),
    command(
        &["attach"],
        Route::Attach,
        "Start a session, and print the task, feedback and context",
        &[&[TICKET.required(), EXTERNAL_ID], AGENT],
    ),
    command(
        &["connect"],
        Route::Connect,
        "Start a session, and print only its key",
        &[&[TICKET.required(), EXTERNAL_ID], AGENT],
    ),
    command(
        &["load-context"],
        Route::LoadContext,
        "Print a ticket, and change nothing",
        &[&[TICKET.required()]],
    ),
    command(
        &["search-tickets"],
        Route::Search,
        "Find tickets",
        &[&[
            flag("query", "query", Text, "Words in the title, objectives or newest summary"),
            flag("status", "statuses", List, "Only these statuses"),
            flag("include-completed", "includeCompleted", Switch, "Complete tickets too"),
            LIMIT,
            PROJECT,
            flag("created-by", "createdBy", Text, "Only those that this delegate made"),
            flag("updated-after", "updatedAfter", Text, "An ISO 8601 time"),
            flag("updated-before", "updatedBefore", Text, "An ISO 8601 time"),
        ]],
    ),
    command(&["projects"], Route::Projects, "List the registered projects", &[]),
    command(
        &["update"],
        Route::Update,
        "Report progress, and take a checkpoint",
        &[
            SESSION,
            &[
                SUMMARY.required(),
                PHASE,
                RATIONALES,
                SNAPSHOT,
                CHECKPOINT,
                PAYLOAD,
                flag(
                    "event-type",
                    "eventType",
                    Text,
                    "update, user_follow_up, alert, discussion_summary or decision",
                ),
                flag(
                    "begin-follow-up-work",
                    "beginFollowUpWork",
                    Switch,
                    "Take a delivered ticket back to execute",
                ),
                flag("follow-up-intent", "followUpIntent", Text, "Kept with the event"),
            ],
            EXTERNAL,
        ],
    ),
    command(
        &["record-change-rationales"],
        Route::RecordRationales,
        "Explain changes, and take a checkpoint",
        &[SESSION, &[RATIONALES.required(), SUMMARY, PHASE, SNAPSHOT, CHECKPOINT]],
    ),
    command(&["gaps"], Route::Gaps, "Print a rationale skeleton for what is still unexplained", &[SESSION]),
    command(
        &["heartbeat"],
        Route::Heartbeat,
        "Say that the session is alive",
        &[
            SESSION,
            &[
                PHASE,
                flag("percent", "percent", Number, "From 0 to 100"),
                flag("note", "note", Text, "What is under way"),
            ],
            EXTERNAL,
        ],
    ),
    command(
        &["ask"],
        Route::Ask,
        "Put a question to the reviewer",
        &[SESSION, &[flag("question", "question", TextOrFile, "The question").required(), PHASE, PAYLOAD]],
    ),
    command(
        &["reply"],
        Route::Reply,
        "Answer one of the reviewer's comments",
        &[
            SESSION,
            &[
                flag("comment-id", "commentId", Text, "An id from `feedback.comments`").required(),
                flag("body", "body", TextOrFile, "The answer").required(),
            ],
        ],
    ),
    command(&["deliver"], Route::Deliver, "Hand the work in for review", &[SESSION, WORK]),
    command(
        &["record-work"],
        Route::RecordWork,
        "Make a ticket for uncommitted work, and deliver it",
        &[NEW_TICKET, WORK, AGENT],
    ),
    command(
        &["revert"],
        Route::Revert,
        "Put the files back as they were when an objective began",
        &[&[
            OBJECTIVE.or(&["OVERLORD_OBJECTIVE_ID"]),
            flag(
                "checkpoint-id",
                "checkpointId",
                Text,
                "Restore this checkpoint instead; a safety checkpoint undoes a revert",
            ),
            flag("dry-run", "dryRun", Switch, "List what would change, and change nothing"),
            flag("force", "force", Switch, "Go on although another ticket's work would be reverted too"),
        ]],
    ),
    command(
        &["write-context"],
        Route::WriteContext,
        "Keep a fact for later sessions",
        &[
            SESSION,
            &[
                flag("key", "key", Text, "A short, stable name").required(),
                flag("value", "value", Lenient, "JSON, or else a string").required(),
                flag("tags", "tags", List, "Tags, with commas between"),
            ],
        ],
    ),
    command(
        &["read-context"],
        Route::ReadContext,
        "Print each key's newest value",
        &[SESSION, &[flag("query", "query", Text, "Part of a key, or a whole tag"), LIMIT]],
    ),
    command(
        &[UPLOAD_FILE, "attachment-upload-file"],
        Route::FinalizeArtifact,
        "Attach a file to the ticket",
        &[FILE_SESSION, &[flag("file", "file", Text, "The file to upload").required(), FILE_NAME], FILE],
    ),
    command(
        &["artifact-prepare-upload", "attachment-prepare-upload"],
        Route::PrepareArtifact,
        "Get a signed URL to PUT a file to",
        &[FILE_SESSION, &[FILE_NAME.required(), EXPIRES], FILE],
    ),
    command(
        &["artifact-finalize-upload", "attachment-finalize-upload"],
        Route::FinalizeArtifact,
        "Attach the file that was PUT",
        &[FILE_SESSION, &[STORAGE_PATH.required()], FILE],
    ),
    command(
        &["artifact-download-url", "attachment-download-url"],
        Route::ArtifactUrl,
        "Get a signed URL for an uploaded file",
        &[
            FILE_SESSION,
            &[
                flag("artifact-id", "artifactId", Text, "The file's id"),
                flag("attachment-id", "attachmentId", Text, "The same"),
                STORAGE_PATH,
                EXPIRES,
            ],
        ],
    ),
    command(
        &["attachment-list", "artifact-list"],
        Route::ListAttachments,
        "List the ticket's uploaded files",
        &[FILE_SESSION],
    ),
];

/// `ovld` has these, and they mean nothing here: a store is one organization, and a review needs its baseline.
pub const IGNORED: &[&str] = &["organization-id", "skip-checkpoint", "parent-session-key"];
