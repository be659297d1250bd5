//! `ovr setup`: puts the hooks and the MCP server in the user's settings of an agent, or takes them out.

mod document;
mod plan;
mod settings;
mod status;

pub use plan::{Action, FileChange, Plan};
pub use status::{Status, trust_advice};
