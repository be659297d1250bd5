//! What the highlighter and its worker process exchange.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::words;

words!(
    /// What a piece of code is. The theme gives each its colour.
    Syntax, "syntax role" {
        Plain = "plain",
        Comment = "comment",
        Keyword = "keyword",
        String = "string",
        Constant = "constant",
        Function = "function",
        Type = "type",
        Attribute = "attribute",
        Property = "property",
        Tag = "tag",
        Heading = "heading",
        Link = "link",
    }
);

/// The bytes of a line from the previous token's end up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub end: usize,
    pub syntax: Syntax,
}

/// One line's tokens. Whatever lies past the last one is plain.
pub type Tokens = Arc<[Token]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Urgency {
    /// It is on screen without colour.
    Now,
    /// It corrects what is on screen.
    Later,
}
