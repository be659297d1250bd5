//! The terminal console.

pub mod highlight;
pub mod review;
