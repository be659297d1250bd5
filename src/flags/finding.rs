//! What the rules find in one file.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::file::Side;
use super::kind::FlagKind;

/// One thing that deserves a look.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FlagKind,
    /// Its side, and its line from 0. `None` if it is about the whole file.
    pub place: Option<(Side, usize)>,
    /// A short phrase, such as "removes `test_login`". It holds no line number and no secret.
    pub detail: String,
    /// A rationale mentions it by using any one of these. Case and punctuation do not count.
    pub names: Vec<String>,
    /// What the reviewer must see again once it changes, if that is more than the line.
    pub content: Vec<u8>,
    /// It only moved if a counterpart of its kind, in any file, has one of these. Earlier ones are tried first.
    pub fingerprints: Vec<u64>,
}

impl Finding {
    pub fn at(kind: FlagKind, side: Side, line: usize, detail: impl Into<String>) -> Self {
        Self { place: Some((side, line)), ..Self::of_file(kind, detail) }
    }

    /// It is shown at the file's first change, and all the changes are its content.
    pub fn of_file(kind: FlagKind, detail: impl Into<String>) -> Self {
        let (names, content, fingerprints) = Default::default();
        Self { kind, place: None, detail: detail.into(), names, content, fingerprints }
    }

    pub fn named(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names.extend(names.into_iter().map(Into::into));
        self
    }

    pub fn with_content(self, content: impl Into<Vec<u8>>) -> Self {
        Self { content: content.into(), ..self }
    }

    pub fn unless_moved(self, fingerprints: impl Into<Vec<u64>>) -> Self {
        Self { fingerprints: fingerprints.into(), ..self }
    }

    /// The same for texts that differ only in white space. Texts of different `class` never match.
    pub fn fingerprint(class: &str, text: &[u8]) -> u64 {
        let mut hasher = DefaultHasher::new();
        class.hash(&mut hasher);
        hasher.write(&Vec::from_iter(text.iter().copied().filter(|byte| !byte.is_ascii_whitespace())));
        hasher.finish()
    }
}

#[derive(Debug, Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    /// The other ends of moves: a test that was added, or a silencing comment that was removed. Each has its
    /// fingerprints, and cancels at most one finding.
    pub counterparts: Vec<(FlagKind, Vec<u64>)>,
    /// The fingerprints of new helpers for tests. Each cancels any number of findings, since many tests may call it.
    pub helpers: Vec<u64>,
    /// The file did not parse or took too long, so patterns were used instead.
    pub by_patterns: bool,
}

impl Found {
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn add_counterpart(&mut self, kind: FlagKind, fingerprints: impl Into<Vec<u64>>) {
        self.counterparts.push((kind, fingerprints.into()));
    }
}
