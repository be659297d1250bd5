//! What a file is cut into, whatever its language.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// An operator, a bracket or a separator.
    Mark,
    /// Text in which every byte counts. It never spans lines.
    Literal,
    Comment,
}

/// What the white space before a token means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// There is none, or it means nothing.
    Nothing,
    /// It matters that there is some.
    Space,
    /// It ends a statement.
    Break,
    /// It means something more particular, such as the structure of a document, of which this is a hash.
    Shape(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub at: usize,
    pub text: &'a [u8],
    pub kind: Kind,
    pub gap: Gap,
    /// A trailing comma that the list means the same without.
    pub spare: bool,
}

impl Gap {
    pub fn and(self, meaning: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (self, meaning).hash(&mut hasher);
        Self::Shape(hasher.finish())
    }
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }

    /// Adds to what the white space before this token means.
    pub fn also_means(&mut self, meaning: impl Hash) {
        self.gap = self.gap.and(meaning);
    }

    pub fn means_the_same(&self, other: &Self) -> bool {
        (self.text, self.kind, self.gap) == (other.text, other.kind, other.gap)
    }

    /// Whether this is code, and one of the space-separated `choices`.
    #[inline(always)]
    pub fn is(&self, choices: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Mark) && is_among(self.text, choices)
    }
}

/// Most tokens fail at their first byte, which costs a few comparisons once `choices` is a constant.
#[inline(always)]
pub fn is_among(text: &[u8], choices: &str) -> bool {
    text.first().is_some_and(|&first| choices.bytes().fold(false, |seen, byte| seen | (byte == first)))
        && is_one_of(text, choices.as_bytes())
}

fn is_one_of(text: &[u8], choices: &[u8]) -> bool {
    choices.split(|&byte| byte == b' ').any(|choice| choice.first() == text.first() && choice == text)
}

/// A file and its tokens so far.
pub struct Tokens<'a> {
    pub source: &'a [u8],
    pub list: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, list: Vec::with_capacity(source.len() / 8) }
    }

    pub fn push(&mut self, range: Range<usize>, kind: Kind, gap: Gap) {
        self.list.push(Token { at: range.start, text: &self.source[range], kind, gap, spare: false });
    }

    /// Adds `range` without the white space at its end, unless that is all of it.
    pub fn push_trimmed(&mut self, range: Range<usize>, kind: Kind, gap: Gap) {
        let length =
            self.source[range.clone()].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |at| at + 1);
        if length > 0 {
            self.push(range.start..range.start + length, kind, gap);
        }
    }

    /// Adds text in which every byte counts, but for the CR of a line end unless `keep_cr`.
    pub fn push_literal(&mut self, range: Range<usize>, mut gap: Gap, keep_cr: bool) {
        for line in lines(self.source, range) {
            let text = &self.source[line.clone()];
            if !keep_cr && text.ends_with(b"\r\n") {
                self.push(line.start..line.end - 2, Kind::Literal, gap);
                self.push(line.end - 1..line.end, Kind::Literal, Gap::Nothing);
            } else if text.ends_with(b"\n") {
                self.push(line.start..line.end - 1, Kind::Literal, gap);
                self.push(line.end - 1..line.end, Kind::Literal, Gap::Nothing);
            } else {
                self.push(line, Kind::Literal, gap);
            }
            gap = Gap::Nothing;
        }
    }
}

/// The lines of `source[range]`, each with its line end.
pub fn lines(source: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = range.start;
    source[range].split_inclusive(|&byte| byte == b'\n').map(move |line| {
        at += line.len();
        at - line.len()..at
    })
}

/// Where the line that holds `at` ends, before its `\n`.
pub fn line_end(source: &[u8], at: usize) -> usize {
    find(source, at, b"\n").unwrap_or(source.len())
}

pub fn find(source: &[u8], from: usize, needle: &[u8]) -> Option<usize> {
    Some(from + memchr::memmem::find(source.get(from..)?, needle)?)
}

/// Where the bytes from `from` on stop being `wanted`.
pub fn skip(source: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    from + source.get(from..).unwrap_or_default().iter().take_while(|&&byte| wanted(byte)).count()
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
