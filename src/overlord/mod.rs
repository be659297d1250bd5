//! The client for an Overlord server, and the files that its own `ovld` leaves on this machine.
//!
//! Overlord says "mission" for a ticket, and so does this module.

mod api;
mod assignment;
mod fault;
mod http;
mod ignore;
mod login;
mod ovld;
mod parallel;
#[cfg(test)]
mod recordings;
mod requests;
mod rows;
mod shape;
mod stream;
pub mod wire;

pub use api::Client;
pub use assignment::Assignment;
pub use fault::{Fault, Reply};
pub use ignore::IgnoreRules;
pub use login::{Login, LoginEnvironment};
pub use ovld::{Baseline, DirtyFile, ProjectLink};
pub use parallel::each;
pub use rows::{FileChanges, Rows};
pub use stream::{Stream, StreamEvent};
