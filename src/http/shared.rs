//! What the server's routes share: the store, the token and the limits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, HOST, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use super::failure;
use super::throttle::Throttle;
use crate::error::Error;
use crate::protocol::secrets::Signer;
use crate::protocol::{Caller, Handler};
use crate::store::Store;

/// A client that sends nothing for this long is disconnected.
pub(super) const SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Shared {
    pub store: Arc<Store>,
    pub signer: Signer,
    pub token: String,
    pub origin: String,
    pub throttle: Throttle,
    /// Bytes of request bodies that may be in memory at once.
    pub body_bytes: Semaphore,
}

impl Shared {
    /// The refusal for a caller who is over the rate. Only callers with a token or a signed URL
    /// count, so that a stranger cannot use the rate up.
    pub fn over_rate(&self) -> Option<Response> {
        (!self.throttle.admit(Instant::now())).then(|| {
            let error = Error::refused(format!(
                "too many requests: the limit is {} a second",
                self.throttle.per_second
            ))
            .hint("Wait a second and try again, or start the server with a higher --max-rate.");
            ([(RETRY_AFTER, "1")], failure(StatusCode::TOO_MANY_REQUESTS, &error)).into_response()
        })
    }

    /// A handler whose URLs use the address that this client called, which a container or a proxy may change.
    pub fn handler(&self, headers: &HeaderMap) -> Handler {
        let scheme = if header(headers, "x-forwarded-proto") == Some("https") { "https" } else { "http" };
        let origin = header(headers, HOST.as_str())
            .map_or_else(|| self.origin.clone(), |host| format!("{scheme}://{host}"));
        Handler::new(self.store.clone(), Caller::Http { origin })
    }

    pub fn has_token(&self, headers: &HeaderMap) -> bool {
        let given = header(headers, AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && self.signer.same(token.trim(), &self.token)
        })
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn content_length(headers: &HeaderMap) -> Option<u64> {
    header(headers, CONTENT_LENGTH.as_str())?.parse().ok()
}
