//! What is remembered between runs, besides marks and comments: the view, and the place in each review.

use serde::{Deserialize, Serialize};

use super::stream::Bookmark;
use crate::error::Result;
use crate::review::Reviewer;

/// The view is the reader's, so it is kept under a name that no review has.
const EVERY_REVIEW: &str = "console";
const OPTIONS: &str = "review-view";
const POSITION: &str = "position";

/// These are stored, so a new field needs a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub split: bool,
    pub hide_sidebar: bool,
    /// Hiding anything is a choice for one review at a time.
    #[serde(skip)]
    pub hide_whitespace: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// A new delivery opens at its top.
    pub delivery: Option<String>,
    /// All the changes were on show, not only the newest round's.
    pub everything: bool,
    pub bookmark: Option<Bookmark>,
}

pub fn recall(reviewer: &Reviewer, review: &str) -> Result<(Option<Options>, Option<Position>)> {
    Ok((reviewer.memo(EVERY_REVIEW, OPTIONS)?, reviewer.memo(review, POSITION)?))
}

impl Options {
    pub fn keep(self, reviewer: &Reviewer) -> Result<()> {
        reviewer.set_memo(EVERY_REVIEW, OPTIONS, &self)
    }
}

impl Position {
    pub fn keep(&self, reviewer: &Reviewer, review: &str) -> Result<()> {
        reviewer.set_memo(review, POSITION, self)
    }
}
