//! The review screen: the first tab of a ticket, and the whole of `ovr diff`.
//!
//! `Content` holds the data, `layout` turns it into rows, and `Stream` scrolls through the rows of all
//! files. `commands` holds what each key does.

mod code;
mod commands;
mod compared;
mod comparison;
mod content;
mod dialogs;
mod file_list;
mod flag_search;
mod folds;
mod layout;
mod loader;
mod matches;
mod notes;
mod origin;
mod outline;
mod panel;
mod read_marks;
mod repeats;
mod saved_view;
mod screen;
mod search;
mod sidebar;
pub(super) mod signs;
mod state;
mod stream;
mod subject;
mod view;
mod waiting;

pub use state::Review;
pub use subject::{Compare, DiffStart, Subject};
