//! The front end for agent programs: their set-up, their hooks, and the MCP server.

mod activation;
mod event;
pub mod hook;
mod hook_log;
pub mod mcp;
pub mod moved_project;
pub mod setup;
mod tools;
pub mod waiter;
