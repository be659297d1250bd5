//! The definitions in a text: its functions, types and tests. Nothing here decides a coverage state.

mod changes;
mod grammar;
mod language;
mod patterns;
mod test_rules;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

pub use changes::{Edit, changes};
pub use language::Language;
pub use patterns::{by_patterns, indentation};
pub use test_rules::{is_named_as_test, is_test_path, pattern};
pub use tree::parse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A function or a method.
    Function,
    Type,
    Test,
    /// A `describe` block, which groups tests.
    Suite,
    /// A module, a namespace or an `impl` block. It only gives its name to what it holds.
    Scope,
}

/// A text's definitions are listed in the order in which they start, so a parent comes before its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub kind: Kind,
    /// An identifier, or the title of a block such as `it("…")`.
    pub name: String,
    /// The name after those of its parents: `Queue::push`, `Queue.push` or `queue › drops the oldest`.
    pub qualified: String,
    pub parent: Option<usize>,
    /// Its lines, counted from 0, with the attributes and comments right above it.
    pub lines: Range<usize>,
    /// The line that has its name.
    pub line: usize,
    pub bytes: Range<usize>,
    /// The bytes of its body, with the braces if it has any. Empty for a declaration.
    pub body: Range<usize>,
}

/// Why a text has no definitions from a grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotParsed {
    NoGrammar,
    TooLarge,
    TooSlow,
    Syntax,
    Unread,
}

impl NotParsed {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoGrammar => "This kind of file has no outline.",
            Self::TooLarge => "This file is too large to parse.",
            Self::TooSlow => "This file took too long to parse.",
            Self::Syntax => "This file does not parse.",
            Self::Unread => "This file could not be read.",
        }
    }
}

impl Definition {
    /// The bytes before its body: attributes, name and parameters.
    pub fn head(&self) -> Range<usize> {
        self.bytes.start..self.body.start
    }

    /// What a rationale may call it: its name, and for a test also that without the word "test" before it.
    pub fn names(&self) -> [&str; 2] {
        let short = ["test_", "test", "Test"].iter().find_map(|start| self.name.strip_prefix(start));
        // One word that is left over, such as "login", is more likely said of the code than of its test.
        let has_words = |short: &&str| short.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        [&self.name, short.filter(|short| self.kind == Kind::Test && has_words(short)).unwrap_or(&self.name)]
    }

    /// Puts the name of `outer`, which is a parent or the receiver of a Go method, before its own.
    fn qualify(&mut self, outer: &str, language: Language) {
        let separator = match language {
            _ if matches!(self.kind, Kind::Test | Kind::Suite) && language.has_titled_tests() => " › ",
            Language::Rust => "::",
            _ => ".",
        };
        self.qualified = format!("{outer}{separator}{}", self.name);
    }
}

/// The indexes of the definitions that hold `line`, from the innermost outwards.
pub fn around(definitions: &[Definition], line: usize) -> impl Iterator<Item = usize> {
    let last = definitions.partition_point(|each| each.lines.start <= line).checked_sub(1);
    std::iter::successors(last, |&index| definitions[index].parent)
        .filter(move |&index| definitions[index].lines.contains(&line))
}

/// A name as it is written, on one line and without its quotes.
fn name_from(written: &[u8]) -> String {
    let name = String::from_utf8_lossy(written).split_whitespace().collect::<Vec<_>>().join(" ");
    let unquoted = ['"', '\'', '`'].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or(&name).to_owned()
}
