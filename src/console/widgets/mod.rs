//! Pieces that screens share. Each makes text from agents and files safe to draw, and fits any area, even an empty one.

pub mod bars;
mod browser;
pub mod dialog;
pub mod draw;
pub mod json;
mod list;
pub mod markdown;
mod pager;
mod text_box;
pub mod time;
pub mod wrap;

pub use browser::Browser;
pub use list::List;
pub use pager::Pager;
pub use text_box::TextBox;
