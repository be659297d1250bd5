//! Pieces that screens share. Each takes foreign text as it comes and fits any area, even an empty one.

pub mod dialog;
pub mod draw;
mod list;
pub mod markdown;
mod pager;
mod text_box;
pub mod wrap;

pub use list::List;
pub use pager::Pager;
pub use text_box::TextBox;
