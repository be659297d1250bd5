//! One changed file, as the rules read it.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::{Deref, Range};

use serde::Serialize;

use super::rules::RulePath;
use super::settings::Settings;
use super::source::{self, Source};
use crate::diff::{Excerpt, Lines, Run};
use crate::error::{Error, Result};
use crate::formatting::{self, Part};
use crate::model::RepoPath;
use crate::symbols::Definition;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn of(self, run: &Run) -> Range<usize> {
        if self == Self::Old { run.old.clone() } else { run.new.clone() }
    }
}

/// What the review already holds of a changed file. None of it costs a read.
pub struct ReviewedFile<'a> {
    /// Within its own checkout.
    pub path: &'a RepoPath,
    pub old_path: Option<&'a RepoPath>,
    /// As the review shows it: in a review of several checkouts, after the name of its own.
    pub shown_path: &'a RepoPath,
    pub is_added: bool,
    pub is_deleted: bool,
    /// Its path says that it holds tests or their data.
    pub is_test: bool,
    pub runs: &'a [Run],
    /// The old and the new lines of its hunks.
    pub excerpts: [&'a Excerpt; 2],
    /// Stands for what changed without lines, such as a mode or binary content.
    pub lineless_key: Option<&'a str>,
    /// Its new content could not be compared as text, so it has no runs.
    pub is_binary: bool,
    /// Every changed line, in order, with the rationales that explain it.
    pub spans: Vec<(&'a Run, &'a [usize])>,
    /// The rationales that explain any part of it.
    pub rationales: Vec<usize>,
}

impl<'a> ReviewedFile<'a> {
    /// The removed or the added lines, each with its index from 0 and its line end.
    pub fn changed(&self, side: Side) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let excerpt = self.excerpts[side as usize];
        let lines = self.runs.iter().flat_map(move |run| side.of(run));
        lines.filter_map(move |line| Some((line, excerpt.line(line)?)))
    }

    /// The text of the removed or the added lines, a run at a time. Searching it is cheaper than searching lines.
    pub fn changed_text(&self, side: Side) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let excerpt = self.excerpts[side as usize];
        self.runs.iter().map(move |run| excerpt.slice(side.of(run)))
    }

    /// A changed line or one near it; empty for any other.
    pub fn line(&self, side: Side, line: usize) -> &'a [u8] {
        self.excerpts[side as usize].line(line).unwrap_or_default()
    }

    /// The runs that change more than white space, quotes and the commas and semicolons that formatters move.
    /// Each has its index.
    pub fn edits(&self) -> impl Iterator<Item = (usize, &'a Run)> + use<'a> {
        let [old, new] = self.excerpts;
        let kept =
            |text: &'a [u8]| text.iter().filter(|it| !it.is_ascii_whitespace() && !b",;'\"".contains(it));
        let is_edit = move |run: &Run| !kept(old.slice(run.old.clone())).eq(kept(new.slice(run.new.clone())));
        self.runs.iter().enumerate().filter(move |(_, run)| is_edit(run))
    }

    /// What a rationale might call the file: its name, with and without its endings.
    pub fn names(&self) -> [String; 2] {
        let name = String::from_utf8_lossy(self.path.base_name());
        [name.split('.').find(|part| !part.is_empty()).unwrap_or_default().to_owned(), name.into_owned()]
    }

    pub fn path_on(&self, side: Side) -> &'a RepoPath {
        self.old_path.filter(|_| side == Side::Old).unwrap_or(self.path)
    }
}

/// A `ReviewedFile` that reads and lexes its whole texts when they are first asked for.
pub struct FileChange<'a> {
    file: &'a ReviewedFile<'a>,
    pub settings: &'a Settings,
    pub(super) rule_path: RulePath,
    read: &'a dyn Fn() -> Result<[Vec<u8>; 2]>,
    texts: OnceCell<[Vec<u8>; 2]>,
    parts: [OnceCell<Parts>; 2],
    sources: [OnceCell<Source>; 2],
    definitions: OnceCell<[Vec<Definition>; 2]>,
    failure: RefCell<Option<Error>>,
    did_not_lex: Cell<bool>,
}

struct Parts {
    of_bytes: Vec<Part>,
    line_starts: Vec<usize>,
}

impl<'a> Deref for FileChange<'a> {
    type Target = ReviewedFile<'a>;

    fn deref(&self) -> &Self::Target {
        self.file
    }
}

impl<'a> FileChange<'a> {
    pub(super) fn new(
        file: &'a ReviewedFile<'a>,
        read: &'a dyn Fn() -> Result<[Vec<u8>; 2]>,
        settings: &'a Settings,
    ) -> Self {
        let (texts, parts, sources, definitions, failure, did_not_lex) = Default::default();
        let rule_path = RulePath::of(file.path);
        Self { file, settings, rule_path, read, texts, parts, sources, definitions, failure, did_not_lex }
    }

    /// A whole side; empty if it is missing or not text. Reading is most of the cost of flags, so ask only
    /// once the changed lines give a reason.
    pub fn text(&self, side: Side) -> &[u8] {
        let read = || (self.read)().map_err(|error| self.failure.replace(Some(error))).unwrap_or_default();
        &self.texts.get_or_init(read)[side as usize]
    }

    /// Whether each byte of a side is code, a comment or a string.
    pub fn parts(&self, side: Side) -> &[Part] {
        &self.lexed(side).of_bytes
    }

    /// The same for one byte of a line.
    pub fn part_at(&self, side: Side, line: usize, column: usize) -> Part {
        let Parts { of_bytes, line_starts } = self.lexed(side);
        line_starts.get(line).and_then(|start| of_bytes.get(start + column)).copied().unwrap_or(Part::Code)
    }

    pub(super) fn source(&self, side: Side) -> &Source {
        self.sources[side as usize].get_or_init(|| Source::new(self.text(side), self.parts(side)))
    }

    /// This parses both sides, which costs far more than reading them.
    pub fn definitions(&self, side: Side) -> &[Definition] {
        &self.definitions.get_or_init(|| {
            let sides = [Side::Old, Side::New].map(|side| (self.path_on(side), self.source(side)));
            let (definitions, failed) = source::definitions(sides);
            self.did_not_lex.set(self.did_not_lex.get() || failed);
            definitions
        })[side as usize]
    }

    fn lexed(&self, side: Side) -> &Parts {
        self.parts[side as usize].get_or_init(|| {
            let (path, text) = (self.path_on(side), self.text(side));
            let of_bytes = formatting::parts(path, text).unwrap_or_else(|| {
                self.did_not_lex.set(true);
                formatting::parts_by_line(path, text)
            });
            let lines = Lines::new(text);
            Parts { of_bytes, line_starts: (0..lines.len()).map(|line| lines.slice(0..line).len()).collect() }
        })
    }

    /// Fails if a text could not be read. Otherwise it tells whether a side did not read as its language.
    pub(super) fn finish(self) -> Result<bool> {
        self.failure.into_inner().map_or(Ok(self.did_not_lex.get()), Err)
    }
}
