//! The review screen.

mod code;
