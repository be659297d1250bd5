//! Turns an agent's hook events into tickets and deliveries. It is the same for every agent program.
//!
//! A turn runs from a prompt to the stop that is not refused. The prompt notes the tree, the first change
//! makes or reopens the ticket, and the stop asks for missing rationales and then delivers.

mod active;
mod changes;
mod dispatch;
mod elsewhere;
mod event;
mod prompt;
mod stop;
mod tool_call;
mod waiting;

pub use event::{HookEvent, HookKind, Reply};
pub use tool_call::{Access, ToolCaller, ToolSession};
pub use waiting::{Waited, take_waiting_messages};
