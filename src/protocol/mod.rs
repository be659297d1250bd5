//! What an agent does: typed requests and one handler, reached directly or over HTTP.
//!
//! A call checks its whole request, then does its slow git work, then stores everything in one
//! transaction. So a refusal stores nothing, and no writer waits for another's git.

mod attach;
mod briefing;
mod context;
mod create;
mod deliver;
mod downloads;
mod fields;
mod files;
pub mod limits;
pub mod presence;
mod progress;
mod prompt;
mod record;
mod refusal;
mod revert;
mod rows;
mod search;
pub mod secrets;
mod session;
mod workspace;

use std::io::Read;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use self::fields::Request;
pub use self::fields::same_field;
pub use self::prompt::GUIDE;
pub use self::workspace::register;
use crate::error::Result;
use crate::model::{Json, words};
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
    fn call(&self, route: Route, body: &Json) -> Result<Json>;

    /// Takes the body of a prepare request, stores `content`, and returns the storage path to finalize.
    fn upload(&self, prepare: &Json, content: Box<dyn Read + Send>) -> Result<String>;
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

    fn run<R: Request, A: Serialize>(
        &self,
        operation: fn(&Self, R) -> Result<A>,
        body: &Json,
    ) -> Result<Json> {
        Ok(Json::of(&operation(self, R::parse(body)?)?)?)
    }
}

impl Transport for Handler {
    fn call(&self, route: Route, body: &Json) -> Result<Json> {
        limits::check_depth(body)?;
        match route {
            Route::Create => self.run(Self::create, body),
            Route::CreateFollowUp => self.run(Self::create_follow_up, body),
            Route::Prompt | Route::Spawn => self.run(Self::prompt, body),
            Route::RecordWork => self.run(Self::record_work, body),
            Route::Attach => self.run(Self::attach, body),
            Route::Connect => self.run(Self::connect, body),
            Route::LoadContext => self.run(Self::load_context, body),
            Route::Search => self.run(Self::search, body),
            Route::Organizations => Ok(search::organizations().into()),
            Route::Projects => Ok(self.projects()?.into()),
            Route::Update => self.run(Self::update, body),
            Route::Heartbeat => self.run(Self::heartbeat, body),
            Route::Ask => self.run(Self::ask, body),
            Route::Reply => self.run(Self::reply, body),
            Route::RecordRationales => self.run(Self::record_rationales, body),
            Route::Gaps => self.run(Self::gaps, body),
            Route::Deliver => self.run(Self::deliver, body),
            Route::Revert => self.run(Self::revert, body),
            Route::WriteContext => self.run(Self::write_context, body),
            Route::ReadContext => self.run(Self::read_context, body),
            Route::PrepareArtifact | Route::PrepareAttachment => self.run(Self::prepare_upload, body),
            Route::FinalizeArtifact | Route::FinalizeAttachment => self.run(Self::finalize_upload, body),
            Route::ArtifactUrl | Route::AttachmentUrl => self.run(Self::download_url, body),
            Route::ListAttachments => self.run(Self::list_attachments, body),
        }
    }

    fn upload(&self, prepare: &Json, mut content: Box<dyn Read + Send>) -> Result<String> {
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
