//! The protocol over HTTP: the server, the client, and the signed URLs that carry files.

mod client;
mod connections;
mod ovld;
mod server;
mod shared;
mod throttle;
mod transfer;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub use self::client::Client;
pub use self::server::Server;
use crate::error::{Error, Kind};
use crate::model::Json;

fn respond(status: StatusCode, body: impl Into<Json>) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], Bytes::from_owner(body.into())).into_response()
}

/// `ovld` prints only `error`, so that holds the hint too. Our client takes the parts.
fn failure(status: StatusCode, error: &Error) -> Response {
    respond(status, json!({"error": error.to_string(), "cause": error.cause, "hint": error.hint}))
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.kind {
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::Denied => StatusCode::FORBIDDEN,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Refused => StatusCode::CONFLICT,
            Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Kind::BrokenPipe | Kind::MissingObject | Kind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        failure(status, &self)
    }
}

/// Runs work that blocks on git, the store or the disk.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::failed("the server failed on this request"))?
}
