//! Tickets on an Overlord server. The diff, the checkpoints and the verdicts stay on this machine.

mod answer;
mod checkout;
mod checkpoint;
mod compare;
mod compare_place;
mod connection;
mod detail;
mod dirty;
mod edit;
mod hook_tickets;
mod inbox;
mod notices;
mod places;
mod progress;
mod rationales;
mod read;
mod report;
mod revisions;
mod rounds;
mod runs;
mod send_back;
mod snapshot;
mod source;
mod verdict;
mod watch;

pub use connection::Overlord;
