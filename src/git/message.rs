//! Who wrote a commit, and what they said.

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use git2::{ObjectType, Oid};

use super::Objects;
use crate::error::Result;

/// All of it is untrusted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommitMessage {
    pub id: String,
    pub author: String,
    pub text: String,
}

impl CommitMessage {
    pub fn short_id(&self) -> &str {
        &self.id[..8]
    }

    /// The first line, and the rest.
    pub fn subject_and_body(&self) -> (&str, &str) {
        let (subject, body) = self.text.split_once('\n').unwrap_or((&self.text, ""));
        (subject.trim(), body.trim())
    }
}

impl Objects {
    pub fn message(&self, id: Oid) -> Result<CommitMessage> {
        let commit = self.read(id, ObjectType::Commit)?;
        let (header, text) = commit.split_once_str("\n\n").unwrap_or((&commit, b""));
        let field = |name: &[u8]| header.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let encoding = Encoding::for_label(field(b"encoding ")).unwrap_or(UTF_8);
        let decode = |bytes: &[u8]| encoding.decode(bytes).0.trim().to_owned();
        let author = field(b"author ").split_str("<").next().unwrap_or_default();
        Ok(CommitMessage { id: id.to_string(), author: decode(author), text: decode(text) })
    }
}
