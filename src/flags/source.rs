//! A file's code and definitions, for the rules about tests and bodies.

use std::ops::Range;

use crate::formatting::Part;
use crate::model::RepoPath;
use crate::symbols::{self, Definition, Language, NotParsed};

/// One side of a file.
pub struct Source {
    pub text: Vec<u8>,
    /// The text with spaces over its comments and `"` over its strings, so that every offset and line stays.
    pub code: Vec<u8>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(text: &[u8], parts: &[Part]) -> Self {
        let cover = |(&byte, part): (&u8, &Part)| match part {
            _ if matches!(byte, b'\n' | b'\r') => byte,
            Part::Code => byte,
            Part::Comment => b' ',
            Part::String => b'"',
        };
        let line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
        Self {
            text: text.to_vec(),
            code: text.iter().zip(parts).map(cover).collect(),
            line_starts: line_starts.collect(),
        }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, with its line end.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start(line)..start(line + 1)
    }

    /// The text of `range` with its strings, and without its comments.
    pub fn uncommented(&self, range: Range<usize>) -> Vec<u8> {
        range.map(|at| if self.code[at] == b'"' { self.text[at] } else { self.code[at] }).collect()
    }
}

/// The definitions of the old side and of the new, and whether a grammar failed on either.
///
/// Then both sides go by patterns, so that a definition never seems gone because only one method sees it.
pub fn definitions(sides: [(&RepoPath, &Source); 2]) -> ([Vec<Definition>; 2], bool) {
    let parsed = sides.map(|(path, source)| match Language::of(path) {
        None => Ok(Vec::new()),
        // Most frameworks for C define a test with a macro, which the grammar cannot read.
        Some(Language::C) if symbols::is_test_path(path) => Err(NotParsed::NoGrammar),
        Some(_) => symbols::parse(path, &source.text),
    });
    let failed = parsed.iter().any(|side| side.as_ref().is_err_and(|&why| why != NotParsed::NoGrammar));
    let by_patterns = |(path, source): (&RepoPath, &Source)| match Language::of(path) {
        Some(_) => symbols::by_patterns(path, &source.text, &source.code),
        None => Vec::new(),
    };
    match parsed {
        [Ok(old), Ok(new)] => ([old, new], false),
        _ => (sides.map(by_patterns), failed),
    }
}
