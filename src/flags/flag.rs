//! Flags as the reviewer and the agent get them.

use serde::Serialize;

use super::file::Side;
use super::kind::FlagKind;
use crate::model::RepoPath;
use crate::text;

/// All the findings of one kind in one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Flag {
    pub kind: FlagKind,
    pub path: RepoPath,
    /// The file's index in the review.
    #[serde(skip)]
    pub file: usize,
    /// The line and the side of its first finding.
    pub line: Option<usize>,
    pub side: Side,
    /// Its findings in a phrase. It holds untrusted text, and never a secret.
    pub detail: String,
    /// Every one of its findings is mentioned.
    pub mentioned: bool,
    /// Never empty. Those that are not mentioned come first.
    pub findings: Vec<FlaggedLine>,
    /// For the mark "seen". It survives a line shift, but not a change of the findings or of their content.
    #[serde(skip)]
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FlaggedLine {
    /// From 1. `None` in a file whose change has no lines.
    pub line: Option<usize>,
    /// `Old` for something that was removed.
    pub side: Side,
    pub detail: String,
    /// The test, package or rule, as a rationale might name it.
    #[serde(skip)]
    pub names: Vec<String>,
    /// A rationale that covers the line uses one of the names.
    pub mentioned: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// Those that are not mentioned come first; then by kind, and in the order of the files.
    pub list: Vec<Flag>,
    /// The files that did not parse or took too long, and were searched by patterns alone.
    pub by_patterns: Vec<RepoPath>,
}

impl Flag {
    /// `path:line`, or the path alone. It holds untrusted text.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.to_string(), |line| format!("{}:{line}", self.path))
    }

    /// One safe line.
    pub fn describe(&self) -> String {
        let mentioned = if self.mentioned { " (mentioned)" } else { "" };
        text::safe(format!("{:<14}  {}: {}{mentioned}", self.kind, self.place(), self.detail))
    }
}

impl Flags {
    pub fn unmentioned(&self) -> impl Iterator<Item = &Flag> {
        self.list.iter().filter(|flag| !flag.mentioned)
    }

    /// A sentence on the files that were searched by patterns alone, if there are any.
    pub fn notice(&self) -> Option<String> {
        let (first, others) = self.by_patterns.split_first()?;
        let others = match others.len() {
            0 => String::new(),
            count => format!(" and {}", text::count(count, "other file")),
        };
        Some(format!("{first}{others} could not be parsed, so flags there come from patterns alone."))
    }
}
