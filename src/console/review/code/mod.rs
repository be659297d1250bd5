//! What is worked out about lines of code before they are drawn. Nothing here knows the screen.

pub mod long_line;
pub mod words;
pub mod wrap;
