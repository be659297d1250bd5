//! What a reviewer does, whichever source the tickets come from.

mod source;

pub use source::*;
