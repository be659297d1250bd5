//! The way to a handler behind `ovr serve`.

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::{Body, Response};
use reqwest::header::CONTENT_TYPE;
use reqwest::{StatusCode, Url};

use crate::error::{Error, Result};
use crate::model::Json;
use crate::protocol::limits::{self, BODY_BYTES};
use crate::protocol::{Route, Transport};

/// How often a call that was over the server's rate is tried. Such a call did nothing.
const TRIES: u32 = 10;

pub struct Client {
    http: reqwest::blocking::Client,
    origin: Url,
    token: String,
    timeout: Duration,
}

impl Client {
    pub fn new(url: &str, token: &str, timeout: Duration) -> Result<Self> {
        let origin = Url::parse(url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::invalid(format!("OVR_URL is `{url}`, which is not an HTTP address")).hint(
                    "Set it to the address that `ovr serve` prints, or unset it to use the local store.",
                )
            })?;
        crate::tls::install_provider();
        let mut builder =
            reqwest::blocking::Client::builder().timeout(None).redirect(reqwest::redirect::Policy::none());
        if origin.scheme() == "http" {
            // Loading the system's certificates is slow, and a bare container has none.
            builder = builder.tls_certs_only([]);
        }
        if matches!(origin.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            builder = builder.no_proxy();
        }
        let http = builder
            .build()
            .map_err(|error| Error::failed(format!("cannot set up HTTP: {}", root_cause(&error))))?;
        Ok(Self { http, origin, token: token.trim().to_owned(), timeout })
    }

    fn answer(&self, sent: reqwest::Result<Response>) -> Result<Json> {
        let server = self.origin.origin().ascii_serialization();
        let lost = |error: reqwest::Error| {
            if error.is_connect() {
                Error::failed(format!("cannot reach {server}: {}", root_cause(&error)))
                    .hint("Start it with `ovr serve`, or unset OVR_URL to use the local store.")
            } else {
                Error::failed(format!("{server} did not answer: {}", root_cause(&error)))
                    .hint("The call may have been stored; `ovr protocol load-context` shows the ticket.")
            }
        };
        let response = sent.map_err(lost)?;
        let status = response.status();
        let body = serde_json::from_slice::<Json>(&response.bytes().map_err(lost)?).unwrap_or(().into());
        if status.is_success() && body.is_object() {
            return Ok(body);
        }
        match body.string("cause").or(body.string("error")) {
            Some(cause) => Err(Error { hint: body.string("hint"), ..Error::refused(cause) }),
            None => Err(Error::failed(format!("{server} answered {status}, but not as `ovr serve` does"))
                .hint("Check OVR_URL.")),
        }
    }
}

impl Transport for Client {
    fn call(&self, route: Route, body: &Json) -> Result<Json> {
        if body.text().len() > BODY_BYTES {
            return Err(limits::body_too_large("the request"));
        }
        let mut url = self.origin.clone();
        url.set_path(&format!("/api/protocol/{route}"));
        let send = || {
            let request = self.http.post(url.clone()).bearer_auth(&self.token).timeout(self.timeout);
            request.header(CONTENT_TYPE, "application/json").body(body.text().to_owned()).send()
        };
        let mut sent = send();
        for tried in 1..TRIES {
            if !sent.as_ref().is_ok_and(|response| response.status() == StatusCode::TOO_MANY_REQUESTS) {
                break;
            }
            std::thread::sleep(Duration::from_millis(200) * tried);
            sent = send();
        }
        self.answer(sent)
    }

    fn upload(&self, prepare: &Json, content: Box<dyn Read + Send>) -> Result<String> {
        let prepared = self.call(Route::PrepareArtifact, prepare)?;
        let part = |object: &str, key: &str| prepared.get(object)?.string(key);
        let (Some(url), Some(path)) = (part("upload", "url"), part("draft", "storagePath")) else {
            return Err(Error::failed("the server gave no upload URL").hint("Check OVR_URL."));
        };
        let body = match prepare.get("fileSize").and_then(|size| size.read()) {
            Some(size) => Body::sized(content, size),
            None => Body::new(content),
        };
        self.answer(self.http.put(url).body(body).send())?;
        Ok(path)
    }
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
