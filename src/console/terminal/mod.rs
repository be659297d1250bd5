//! The terminal: what the event loop needs of one, and the real one.

mod decode;
pub(super) mod editor;
mod interface;
mod modes;
mod select;
mod signals;
mod tty;

pub use decode::Decoded;
#[cfg(test)]
pub use decode::Decoder;
pub use interface::Terminal;
pub use tty::Tty;
