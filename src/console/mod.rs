//! The terminal console: one event loop, and screens that each own their state.

pub mod highlight;
mod jobs;
mod keys;
pub mod review;
mod theme;
mod view;
mod widgets;
