//! Which bytes of a file are code, and which are comments or strings.

use super::format::Format;
use super::lexer;
use super::token::{Kind, Tokens, find, is_word, lines};
use crate::model::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Code,
    Comment,
    /// With its quotes.
    String,
}

/// A part for each byte. `None` if the file does not read as its language.
pub fn parts(path: &RepoPath, source: &[u8]) -> Option<Vec<Part>> {
    let Format::Code(language) = Format::named(path.base_name(), source) else {
        return Some(parts_by_line(path, source));
    };
    let mut parts = vec![Part::Code; source.len()];
    for token in lexer::lex(language, Tokens::new(source))? {
        match token.kind {
            Kind::Comment => parts[token.at..token.end()].fill(Part::Comment),
            // Python's indentation is a literal too, since every byte of it counts.
            Kind::Literal if token.text.iter().all(|byte| b" \t".contains(byte)) => {}
            Kind::Literal => parts[token.at..token.end()].fill(Part::String),
            Kind::Word | Kind::Number | Kind::Symbol => {}
        }
    }
    Some(parts)
}

/// A guess that needs no lexer: it knows only the comments and strings that end on their line.
pub fn parts_by_line(path: &RepoPath, source: &[u8]) -> Vec<Part> {
    let markers = match Format::named(path.base_name(), source) {
        Format::Code(language) => language.line_comments,
        Format::Html | Format::Xml => &["<!--"],
        _ => &["#", "//"],
    };
    let mut parts = vec![Part::Code; source.len()];
    for line in lines(source, 0..source.len()) {
        let mut at = line.start;
        while at < line.end {
            let before = if at == line.start { b' ' } else { source[at - 1] };
            let rest = &source[at..line.end];
            if before.is_ascii_whitespace() && markers.iter().any(|mark| rest.starts_with(mark.as_bytes())) {
                parts[at..line.end].fill(Part::Comment);
                break;
            }
            let opens = b"\"'`".contains(&rest[0]) && !is_word(before);
            let length = opens.then(|| find(rest, 1, &rest[..1])).flatten().map_or(0, |close| close + 1);
            parts[at..at + length].fill(Part::String);
            at += length.max(1);
        }
    }
    parts
}
