//! What an agent does: typed requests and one handler, reached directly or over HTTP.
//!
//! A call checks its whole request, then does its slow git work, then stores everything in one
//! transaction. So a refusal stores nothing, and no writer waits for another's git.

mod attach;
mod context;
mod create;
mod deliver;
mod fields;
mod files;
pub mod http;
pub mod limits;
mod progress;
mod prompt;
mod record;
mod revert;
mod rows;
mod search;
mod session;
mod workspace;

use std::io::Read;
use std::sync::Arc;

use serde_json::Value;

use self::fields::Request;
pub use self::fields::same_field;
pub use self::prompt::GUIDE;
pub use self::workspace::register;
use crate::error::Result;
use crate::model::words;
use crate::store::Store;

words!(
    /// What follows `/api/protocol/`.
    Route, "route" {
        Create = "tickets",
        CreateFollowUp = "create-ticket",
        Prompt = "prompt",
        Spawn = "spawn",
        RecordWork = "record-work",
        Attach = "attach",
        Connect = "connect",
        LoadContext = "load-context",
        Search = "search-tickets",
        Organizations = "organizations",
        Projects = "projects",
        Update = "update",
        Heartbeat = "heartbeat",
        Ask = "ask",
        Reply = "reply",
        RecordRationales = "record-change-rationales",
        Gaps = "gaps",
        Deliver = "deliver",
        Revert = "revert",
        WriteContext = "write-context",
        ReadContext = "read-context",
        PrepareArtifact = "artifacts/prepare-upload",
        FinalizeArtifact = "artifacts/finalize-upload",
        ArtifactUrl = "artifacts/get-download-url",
        PrepareAttachment = "attachments/prepare-upload",
        FinalizeAttachment = "attachments/finalize-upload",
        AttachmentUrl = "attachments/get-download-url",
        ListAttachments = "attachments/list",
    }
);

/// A way to the handler. Both ways take and give the JSON of the HTTP routes.
pub trait Transport {
    fn call(&self, route: Route, body: &Value) -> Result<Value>;

    /// Takes the body of a prepare request, stores `content`, and returns the storage path to finalize.
    fn upload(&self, prepare: &Value, content: Box<dyn Read + Send>) -> Result<String>;
}

/// Who is calling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The user's own process, which may register the folder that it runs in.
    Direct,
    /// A client of `ovr serve`, which reached the server at this origin.
    Http { origin: String },
}

#[derive(Clone, Debug)]
pub struct Handler {
    store: Arc<Store>,
    caller: Caller,
}

impl Handler {
    pub fn new(store: Arc<Store>, caller: Caller) -> Self {
        Self { store, caller }
    }
}

impl Transport for Handler {
    fn call(&self, route: Route, body: &Value) -> Result<Value> {
        limits::check_depth(body)?;
        match route {
            Route::Create => self.create(Request::parse(body)?),
            Route::CreateFollowUp => self.create_follow_up(Request::parse(body)?),
            Route::Prompt | Route::Spawn => self.prompt(Request::parse(body)?),
            Route::RecordWork => self.record_work(Request::parse(body)?),
            Route::Attach => self.attach(Request::parse(body)?),
            Route::Connect => self.connect(Request::parse(body)?),
            Route::LoadContext => self.load_context(Request::parse(body)?),
            Route::Search => self.search(Request::parse(body)?),
            Route::Organizations => Ok(search::organizations()),
            Route::Projects => self.projects(),
            Route::Update => self.update(Request::parse(body)?),
            Route::Heartbeat => self.heartbeat(Request::parse(body)?),
            Route::Ask => self.ask(Request::parse(body)?),
            Route::Reply => self.reply(Request::parse(body)?),
            Route::RecordRationales => self.record_rationales(Request::parse(body)?),
            Route::Gaps => self.gaps(Request::parse(body)?),
            Route::Deliver => self.deliver(Request::parse(body)?),
            Route::Revert => self.revert(Request::parse(body)?),
            Route::WriteContext => self.write_context(Request::parse(body)?),
            Route::ReadContext => self.read_context(Request::parse(body)?),
            Route::PrepareArtifact | Route::PrepareAttachment => self.prepare_upload(Request::parse(body)?),
            Route::FinalizeArtifact | Route::FinalizeAttachment => {
                self.finalize_upload(Request::parse(body)?)
            }
            Route::ArtifactUrl | Route::AttachmentUrl => self.download_url(Request::parse(body)?),
            Route::ListAttachments => self.list_attachments(Request::parse(body)?),
        }
    }

    fn upload(&self, prepare: &Value, mut content: Box<dyn Read + Send>) -> Result<String> {
        let (upload, _) = self.reserve(&Request::parse(prepare)?)?;
        self.receive(&upload.storage_path, None, &mut content)?;
        Ok(upload.storage_path)
    }
}

/// Adds what the agent should know, though the call succeeded, to a response.
fn warn(mut response: Value, warnings: Vec<String>) -> Value {
    if !warnings.is_empty() {
        response["warnings"] = warnings.into();
    }
    response
}
