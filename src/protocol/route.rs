//! The operations by name, with JSON in and out, for the command line and HTTP.

use std::io::Read;

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Handler;
use super::request::{read, read_with};
use super::schema::{requests, require, schema_of};
use super::session::Credentials;
use crate::error::Result;
use crate::model::{Json, words};

/// Declares each route with its path and its operation.
macro_rules! routes {
    ($($name:ident = $path:literal => $operation:expr,)*) => {
        words!(#[doc = "What follows `/api/protocol/`."] Route, "route" { $($name = $path),* });

        impl Route {
            pub fn operation(self) -> Operation {
                match self { $(Self::$name => $operation),* }
            }
        }
    };
}

routes! {
    Create = "tickets" => open(Handler::create),
    CreateFollowUp = "create-ticket" => with_key_and_ticket(Handler::create_follow_up),
    Prompt = "prompt" => open(Handler::prompt),
    Spawn = "spawn" => open(Handler::prompt),
    RecordWork = "record-work" => open(Handler::record_work),
    Attach = "attach" => open(Handler::attach),
    Connect = "connect" => open(Handler::connect),
    LoadContext = "load-context" => open(Handler::load_context),
    Search = "search-tickets" => open(Handler::search),
    Organizations = "organizations" => open(|handler, NoFields {}| Ok(handler.organizations())),
    Projects = "projects" => open(|handler, NoFields {}| handler.projects()),
    Update = "update" => with_key_and_ticket(Handler::update),
    Heartbeat = "heartbeat" => with_key_and_ticket(Handler::heartbeat),
    Ask = "ask" => with_key_and_ticket(Handler::ask),
    Reply = "reply" => with_key_and_ticket(Handler::reply),
    RecordRationales = "record-change-rationales" => with_key_and_ticket(Handler::record_rationales),
    Gaps = "gaps" => with_key_and_ticket(|handler, credentials, NoFields {}| handler.gaps(credentials)),
    Deliver = "deliver" => with_key_and_ticket(Handler::deliver),
    Revert = "revert" => open(Handler::revert),
    WriteContext = "write-context" => with_key_and_ticket(Handler::write_context),
    ReadContext = "read-context" => with_key_and_ticket(Handler::read_context),
    PrepareArtifact = "artifacts/prepare-upload" => with_key(Handler::prepare_upload),
    FinalizeArtifact = "artifacts/finalize-upload" => with_key(Handler::finalize_upload),
    ArtifactUrl = "artifacts/get-download-url" => with_key(Handler::download_url),
    PrepareAttachment = "attachments/prepare-upload" => with_key(Handler::prepare_upload),
    FinalizeAttachment = "attachments/finalize-upload" => with_key(Handler::finalize_upload),
    AttachmentUrl = "attachments/get-download-url" => with_key(Handler::download_url),
    ListAttachments = "attachments/list" => with_key(Handler::list_attachments),
}

requests!(
    struct NoFields {}

    struct WithCredentials<R> {
        #[serde(flatten)]
        credentials: Credentials,
        #[serde(flatten)]
        request: R,
    }
);

type Run = dyn Fn(&Handler, &Schema, &Json) -> Result<Json>;

pub struct Operation {
    pub request: Schema,
    run: Box<Run>,
}

/// An operation that needs no session.
fn open<R: DeserializeOwned + JsonSchema, A: Serialize + JsonSchema>(
    method: impl Fn(&Handler, R) -> Result<A> + 'static,
) -> Operation {
    let run: Box<Run> =
        Box::new(move |handler, schema, body| Ok(Json::of(&method(handler, read_with(schema, body)?)?)?));
    Operation { request: schema_of::<R>(), run }
}

fn with_key<R: DeserializeOwned + JsonSchema, A: Serialize + JsonSchema>(
    method: impl Fn(&Handler, &Credentials, R) -> Result<A> + 'static,
) -> Operation {
    open(move |handler, call: WithCredentials<R>| method(handler, &call.credentials, call.request))
}

fn with_key_and_ticket<R: DeserializeOwned + JsonSchema, A: Serialize + JsonSchema>(
    method: impl Fn(&Handler, &Credentials, R) -> Result<A> + 'static,
) -> Operation {
    let mut operation = with_key(method);
    require(&mut operation.request, "ticketId");
    operation
}

/// A way to the handler: in this process, or over HTTP.
pub trait Transport {
    fn call(&self, route: Route, body: &Json) -> Result<Json>;

    /// Takes the body of a prepare request, stores `content`, and returns the storage path to finalize.
    fn upload(&self, prepare: &Json, content: Box<dyn Read + Send>) -> Result<String>;
}

impl Transport for Handler {
    fn call(&self, route: Route, body: &Json) -> Result<Json> {
        let Operation { request, run } = route.operation();
        run(self, &request, body)
    }

    fn upload(&self, prepare: &Json, mut content: Box<dyn Read + Send>) -> Result<String> {
        let WithCredentials { credentials, request } = read(prepare)?;
        let (upload, _) = self.reserve(&credentials, &request)?;
        self.receive(&upload.storage_path, None, &mut content)?;
        Ok(upload.storage_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_described(path: &str, schema: &serde_json::Value) {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let path = format!("{path}.{name}");
            assert!(field["description"].as_str().is_some_and(|text| !text.is_empty()), "{path}");
            assert_described(&path, field.get("items").unwrap_or(field));
        }
    }

    #[test]
    fn every_field_of_every_request_has_a_description() {
        for route in Route::ALL {
            let schema = route.operation().request.to_value();
            let has_fields = !matches!(route, Route::Projects | Route::Organizations);
            assert_eq!(schema["properties"].is_object(), has_fields, "{route}");
            assert_described(route.word(), &schema);
        }
    }
}
