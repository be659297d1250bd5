//! The ways in which a request fails, each in plain words.

use serde_json::Value;

use super::Login;
use crate::error::{Error, Kind};
use crate::text;

pub type Reply<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault {
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// What answered does not have this route: a page, a redirect, or JSON of another shape.
    pub(super) is_wrong_api: bool,
    error: Error,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.error
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { status: None, is_wrong_api: false, error }
    }
}

const CHECK_URL: &str =
    "Check that this is the URL of Overlord's backend; `ovr doctor` shows where it comes from.";

impl Fault {
    pub fn cause(&self) -> &str {
        &self.error.cause
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self.status, Some(404 | 410))
    }

    /// No whole answer came.
    pub(super) fn transport(login: &Login, error: &(dyn std::error::Error + 'static)) -> Self {
        let url = &login.url;
        // An `io::Error` hides what it wraps from `source`.
        let causes: Vec<_> = std::iter::successors(Some(error), |error| {
            match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
                Some(inner) => Some(inner as &(dyn std::error::Error + 'static)),
                None => error.source(),
            }
        })
        .collect();
        let library = |test: fn(&reqwest::Error) -> bool| {
            causes.iter().any(|cause| cause.downcast_ref::<reqwest::Error>().is_some_and(test))
        };
        let deepest = causes.last().map(|cause| login.redact(&cause.to_string())).unwrap_or_default();
        let deepest = match deepest.split_once(" (os error") {
            Some((words, _)) => words.to_lowercase(),
            None => deepest,
        };
        let error = if library(reqwest::Error::is_timeout) {
            Error::failed(format!("{url} timed out"))
                .hint("Check the server and the network, then try again.")
        } else if causes.iter().any(|cause| cause.is::<rustls::Error>()) {
            Error::failed(format!("no secure connection to {url}: {deepest}"))
                .hint("Check that it speaks https. For a private certificate authority, set SSL_CERT_FILE.")
        } else if library(reqwest::Error::is_connect) {
            Error::failed(format!("cannot connect to {url}: {deepest}"))
                .hint("Start the Overlord server, or set OVERLORD_BACKEND_URL to where it runs.")
        } else {
            Error::failed(format!("the connection to {url} broke: {deepest}")).hint("Try again.")
        };
        error.into()
    }

    /// The server answered with an error status.
    pub(super) fn refusal(login: &Login, status: u16, body: &[u8]) -> Self {
        let url = &login.url;
        let json = serde_json::from_slice::<Value>(body).unwrap_or_default();
        let words = ["error", "message"].iter().find_map(|key| json[key].as_str());
        let said = words.map_or_else(String::new, |words| format!(": {}", quote(login, words)));
        let (kind, cause, hint) = match (status, &login.credential) {
            (401, Err(missing)) => {
                let error = Error { kind: Kind::Denied, ..missing.clone() };
                let error =
                    Error { cause: format!("Overlord wants a login (401): {}", error.cause), ..error };
                return Self { status: Some(status), is_wrong_api: false, error };
            }
            (401, Ok(credential)) => (
                Kind::Denied,
                format!("{url} refused the login from {} (401){said}", credential.origin),
                "The token may have expired. Run `ovld auth login`, or set OVERLORD_USER_TOKEN to a new one.",
            ),
            (403, _) => (
                Kind::Denied,
                format!("Overlord does not allow this (403){said}"),
                "Use a token with the `mission_lifecycle` scope or a wider one, or ask for a wider role.",
            ),
            (404 | 410, _) if words.is_some() => (
                Kind::NotFound,
                format!("Overlord did not find it ({status}){said}"),
                "It may have been deleted or moved.",
            ),
            (404 | 405 | 410, _) => (Kind::Failed, format!("{url} has no such route ({status})"), CHECK_URL),
            (409, _) => (
                Kind::Failed,
                format!("Overlord reports a conflict (409){said}"),
                "Look at the ticket as it is now, then try again.",
            ),
            (413, _) => {
                (Kind::TooLarge, format!("Overlord takes nothing that large (413){said}"), "Shorten it.")
            }
            (429, _) => {
                (Kind::Failed, format!("Overlord is busy (429){said}"), "Wait a little, then try again.")
            }
            (500.., _) => (
                Kind::Failed,
                format!("the server at {url} failed ({status}){said}"),
                "Try again; if it goes on, look at the server's log.",
            ),
            _ => (
                Kind::Failed,
                format!("Overlord rejected the request ({status}){said}"),
                "Look at the ticket as it is now, then try again.",
            ),
        };
        let is_wrong_api = words.is_none() && status < 500;
        Self { status: Some(status), is_wrong_api, error: Error::new(kind, cause).hint(hint) }
    }

    /// The server answered, but not as Overlord's API does. `how` goes on from its URL.
    pub(super) fn unexpected(login: &Login, status: u16, how: &str) -> Self {
        let error = Error::failed(format!("{} {}", login.url, quote(login, how))).hint(CHECK_URL);
        Self { status: Some(status), is_wrong_api: true, error }
    }
}

fn quote(login: &Login, words: &str) -> String {
    // Cutting first could leave half a token.
    text::cut(&text::safe(login.redact(words)), 300).into_owned()
}
