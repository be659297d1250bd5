//! Errors with a kind, a cause and a hint.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as far as exit codes and HTTP statuses care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A check said no.
    Refused,
    /// Bad usage or bad input.
    Invalid,
    NotFound,
    /// A missing or wrong credential.
    Denied,
    /// Input past a limit.
    TooLarge,
    /// Whoever read our output went away.
    BrokenPipe,
    /// The repository lacks an object, as a partial clone may, or any after `git gc`.
    MissingObject,
    /// The disk, git, the store or the network failed.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: Kind,
    pub cause: String,
    /// The next step for the user.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(kind: Kind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), hint: None }
    }

    pub fn refused(cause: impl Into<String>) -> Self {
        Self::new(Kind::Refused, cause)
    }

    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, cause)
    }

    pub fn not_found(cause: impl Into<String>) -> Self {
        Self::new(Kind::NotFound, cause)
    }

    pub fn failed(cause: impl Into<String>) -> Self {
        Self::new(Kind::Failed, cause)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

/// The cause, then the hint, on one line.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(out, "{}. {hint}", self.cause.trim_end_matches('.')),
            None => out.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{
            BrokenPipe, FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        let failed = Self::failed(error.to_string());
        match error.kind() {
            BrokenPipe => Self { kind: Kind::BrokenPipe, ..failed },
            StorageFull | QuotaExceeded | FileTooLarge => failed.hint("Free some disk space and try again."),
            PermissionDenied | ReadOnlyFilesystem => failed.hint("Check its owner and permissions."),
            _ => failed,
        }
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::failed(error.message())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() { std::io::Error::from(error).into() } else { Self::invalid(error.to_string()) }
    }
}

pub trait Context<T> {
    /// Puts what was being done in front of the cause: `cannot read x: permission denied`.
    fn context<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn context<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            Error { cause: format!("{}: {}", doing(), error.cause), ..error }
        })
    }
}
