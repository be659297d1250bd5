use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::git::{FileContent, Mode};

/// The start of the SHA-256 of a line with its line end. It is stored, so it must never change.
pub type LineHash = u64;

pub fn hash(bytes: &[u8]) -> LineHash {
    Sha256::digest(bytes).iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// A file at one moment, without its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVersion {
    /// In git's octal; empty if there is no such file.
    pub mode: String,
    /// A missing file counts as text with no lines.
    pub is_text: bool,
    /// A binary file, a link or a submodule has one, for all of it.
    #[serde(skip)]
    pub lines: Vec<LineHash>,
}

impl FileVersion {
    pub fn of(content: &FileContent) -> Self {
        let mode = content.mode.map_or("", Mode::octal);
        let lines = match content.is_text() {
            true => content.bytes.split_inclusive(|&byte| byte == b'\n').map(hash).collect(),
            // No line starts with a line end and goes on, so this equals none.
            false if content.mode.is_some_and(Mode::is_file) => {
                vec![hash(&[b"\n\n", &*content.bytes].concat())]
            }
            false => vec![hash(&[b"\n", mode.as_bytes(), &content.bytes].concat())],
        };
        Self { mode: mode.into(), is_text: content.is_text(), lines }
    }

    pub fn exists(&self) -> bool {
        !self.mode.is_empty()
    }
}
