//! One side of a change, read: its bytes, and its text if it has lines.

use std::fmt;

use super::Mode;
use crate::diff;
use crate::model::RepoPath;

/// A larger file is shown as a change without lines.
const LARGEST_TEXT: usize = 64 << 20;

#[derive(Debug, Default)]
pub struct FileContent {
    /// `None` if there is no such file.
    pub mode: Option<Mode>,
    /// The content, a link's target, or a submodule's commit id.
    pub bytes: Vec<u8>,
    /// Its text, where that is not `bytes`.
    pub(super) converted: Option<(Conversion, Vec<u8>)>,
    /// One of the change's two sides is binary, so neither has lines.
    compared_as_binary: bool,
}

/// How a file's text was made from its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Decoded as its byte-order mark says. Nothing is lost.
    Encoding(&'static str),
    /// Printed by this diff driver, which may leave out any part of the file.
    Textconv(String),
}

impl fmt::Display for Conversion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoding(name) => out.write_str(name),
            Self::Textconv(driver) => write!(out, "textconv {driver}"),
        }
    }
}

impl FileContent {
    pub(super) fn new(mode: Mode, bytes: Vec<u8>) -> Self {
        Self { mode: Some(mode), bytes, ..Self::default() }
    }

    /// As in git, if either side is binary then neither has lines.
    pub(super) fn compared(sides: [Self; 2]) -> [Self; 2] {
        let compared_as_binary = sides.iter().any(Self::is_binary);
        sides.map(|side| Self { compared_as_binary, ..side })
    }

    fn readable(&self) -> &[u8] {
        self.converted.as_ref().map_or(&self.bytes, |(_, text)| text)
    }

    fn is_binary(&self) -> bool {
        self.readable().len() > LARGEST_TEXT || diff::is_binary(self.readable())
    }

    /// A missing file counts as text with no lines.
    pub fn is_text(&self) -> bool {
        !self.compared_as_binary && self.mode.is_none_or(Mode::is_file) && !self.is_binary()
    }

    pub fn text(&self) -> &[u8] {
        if self.is_text() { self.readable() } else { &[] }
    }

    pub fn into_text(self) -> Vec<u8> {
        if self.is_text() { self.converted.map_or(self.bytes, |(_, text)| text) } else { Vec::new() }
    }

    pub fn conversion(&self) -> Option<&Conversion> {
        self.converted.as_ref().map(|(conversion, _)| conversion)
    }

    /// Both have content, and one is in another encoding, or only one is encrypted.
    pub fn is_stored_unlike(&self, other: &Self) -> bool {
        !self.bytes.is_empty() && !other.bytes.is_empty() && self.conversion() != other.conversion()
    }

    /// What it is, as a phrase.
    pub fn summary(&self) -> String {
        let size = crate::text::count(self.bytes.len(), "byte");
        match (self.mode, self.conversion()) {
            (Some(Mode::Link), _) => format!("link to {}", RepoPath::from(&self.bytes[..])),
            (Some(Mode::Submodule), _) => format!("submodule at {}", String::from_utf8_lossy(&self.bytes)),
            (_, Some(Conversion::Encoding(name))) => format!("{name} file of {size}"),
            _ if self.bytes.is_empty() => "empty file".into(),
            _ if diff::is_binary(&self.bytes) => format!("binary file of {size}"),
            _ => format!("text file of {size}"),
        }
    }
}
