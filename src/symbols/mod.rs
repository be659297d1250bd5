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

pub use changes::{Change, Edit, changes};
pub use language::Language;
pub use patterns::{by_patterns, enclosing_line};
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
}

impl NotParsed {
    /// Completes a sentence that starts with the file's name.
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoGrammar => "is in a language that has no grammar here",
            Self::TooLarge => "is too large to parse",
            Self::TooSlow => "took too long to parse",
            Self::Syntax => "does not parse",
        }
    }
}

impl Definition {
    /// The bytes before its body: attributes, name and parameters.
    pub fn head(&self) -> Range<usize> {
        self.bytes.start..self.body.start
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

/// The index of the innermost definition that holds `line`.
pub fn enclosing(definitions: &[Definition], line: usize) -> Option<usize> {
    let last = definitions.partition_point(|each| each.lines.start <= line).checked_sub(1);
    std::iter::successors(last, |&index| definitions[index].parent)
        .find(|&index| definitions[index].lines.contains(&line))
}

/// The definitions around the one at `index`, from its parent outwards.
pub fn ancestors(definitions: &[Definition], index: usize) -> impl Iterator<Item = &Definition> {
    std::iter::successors(definitions[index].parent, |&index| definitions[index].parent)
        .map(|index| &definitions[index])
}

/// A name as it is written, on one line and without its quotes.
fn name_from(written: &[u8]) -> String {
    let name = String::from_utf8_lossy(written).split_whitespace().collect::<Vec<_>>().join(" ");
    let unquoted = ['"', '\'', '`'].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or(&name).to_owned()
}
