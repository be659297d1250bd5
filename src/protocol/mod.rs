//! What an agent can do. Each operation is a method of `Handler`, from a request struct to a response struct.
//!
//! A call checks its whole request, then does its slow git work, then stores everything in one
//! transaction. So a refusal stores nothing, and no writer waits for another's git.

pub mod attach;
pub mod context;
pub mod create;
pub mod deliver;
pub mod downloads;
pub mod explain;
pub mod limits;
pub mod progress;
pub mod prompt;
pub mod record;
mod refusal;
pub mod request;
pub mod revert;
mod route;
pub mod rows;
pub mod schema;
pub mod search;
pub mod secrets;
pub mod servers;
pub mod session;
pub mod ticket_context;
pub mod turn;
mod unmentioned;
pub mod uploads;
mod workspace;

use std::sync::Arc;

pub use self::prompt::GUIDE;
pub use self::route::{Route, Transport};
pub use self::workspace::register;
use crate::store::Store;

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
    pub store: Arc<Store>,
    caller: Caller,
    refuses_unexplained: bool,
}

impl Handler {
    pub fn new(store: Arc<Store>, caller: Caller) -> Self {
        Self { store, caller, refuses_unexplained: true }
    }

    /// Accepts a delivery with unexplained files. The reviewer sees its gaps, but no skipped check.
    #[must_use]
    pub fn without_deliver_check(self) -> Self {
        Self { refuses_unexplained: false, ..self }
    }
}
