//! Tickets on an Overlord server. The diff, the checkpoints and the verdicts stay on this machine.

mod answer;
mod checkout;
mod checkpoint;
mod compare;
mod connection;
mod detail;
mod dirty;
mod edit;
mod inbox;
mod progress;
mod read;
mod report;
mod revisions;
mod send_back;
mod snapshot;
mod source;
mod verdict;
mod watch;

pub use connection::Overlord;
