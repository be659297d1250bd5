//! Tickets, rationales and checkpoints as plain data. Field names are the keys of `--json` output.

mod activity;
mod checkpoint;
mod choices;
mod conversation;
mod id;
mod json;
mod json_size;
mod json_tokens;
mod kinds;
mod life_cycle;
mod listing;
mod notes;
mod path;
mod rationale;
mod rationale_file;
mod ticket;
mod validate;
mod words;

pub use checkpoint::*;
pub use choices::Choices;
pub use conversation::*;
pub use id::*;
pub use json::*;
pub use json_size::*;
pub use json_tokens::JsonLine;
pub use kinds::*;
pub use life_cycle::LifeCycle;
pub use listing::*;
pub use notes::*;
pub use path::*;
pub use rationale::*;
pub use rationale_file::*;
pub use ticket::*;
pub use validate::*;
pub(crate) use words::words;
