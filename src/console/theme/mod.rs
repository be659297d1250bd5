//! Themes: their roles, their files, and which one is in use.

mod choice;
mod depth;
mod file;
mod roles;

pub use choice::ThemeChoice;
pub use depth::Depth;
pub use roles::Theme;
