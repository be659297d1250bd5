//! What a file is cut into, whatever its language.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// An operator, a bracket or a separator.
    Symbol,
    /// Text in which every byte counts. It never spans lines.
    Literal,
    Comment,
}

/// What the white space before a token means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spacing {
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
    pub spacing: Spacing,
    /// A trailing comma that does not change the list's meaning.
    pub optional: bool,
}

/// A bracket that is still open.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub open: u8,
    pub at: usize,
    /// It follows an operand: a call or a subscript.
    pub applied: bool,
    /// It holds the condition of a statement, or a block of statements.
    pub statement: bool,
    /// The commas that are certain to separate its items.
    pub commas: usize,
    /// A later comma may belong to a lambda or to type arguments.
    pub unsure: bool,
    /// It holds a comprehension or the body of a function, and so no list.
    pub no_list: bool,
    /// A brace that holds a list even if that has one item, and not a block.
    pub surely_list: bool,
    /// It is the input of a macro or a pattern of Ruby, which may tell `a` from `a,`.
    pub in_macro: bool,
}

/// A heredoc whose body starts on the next line.
pub struct Heredoc<'a> {
    pub tag: &'a [u8],
    /// Its last line may be indented.
    pub indented: bool,
}

impl Spacing {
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
        self.spacing = self.spacing.and(meaning);
    }

    pub fn means_the_same(&self, other: &Self) -> bool {
        (self.text, self.kind, self.spacing) == (other.text, other.kind, other.spacing)
    }

    /// Whether this is code, and one of the space-separated `choices`.
    #[inline(always)]
    pub fn is(&self, choices: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && is_among(self.text, choices)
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

    pub fn push(&mut self, range: Range<usize>, kind: Kind, spacing: Spacing) {
        self.list.push(Token { at: range.start, text: &self.source[range], kind, spacing, optional: false });
    }

    /// Adds `range` without its trailing white space, unless it is all white space.
    pub fn push_trimmed(&mut self, range: Range<usize>, kind: Kind, spacing: Spacing) {
        let length =
            self.source[range.clone()].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |at| at + 1);
        if length > 0 {
            self.push(range.start..range.start + length, kind, spacing);
        }
    }

    /// Adds text in which every byte counts, but for the CR of a line end unless `keep_cr`.
    pub fn push_literal(&mut self, range: Range<usize>, mut spacing: Spacing, keep_cr: bool) {
        for line in lines(self.source, range) {
            let text = &self.source[line.clone()];
            if !keep_cr && text.ends_with(b"\r\n") {
                self.push(line.start..line.end - 2, Kind::Literal, spacing);
                self.push(line.end - 1..line.end, Kind::Literal, Spacing::Nothing);
            } else if text.ends_with(b"\n") {
                self.push(line.start..line.end - 1, Kind::Literal, spacing);
                self.push(line.end - 1..line.end, Kind::Literal, Spacing::Nothing);
            } else {
                self.push(line, Kind::Literal, spacing);
            }
            spacing = Spacing::Nothing;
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
