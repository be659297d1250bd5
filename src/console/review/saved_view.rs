//! The view options and the position in each review, which are saved between runs.

use serde::{Deserialize, Serialize};

use super::file_list::Arrangement;
use super::stream::Bookmark;
use crate::error::Result;
use crate::model::DeliveryId;
use crate::review::Reviewer;

/// The options apply to all reviews, so their memo has an owner of its own.
const EVERY_REVIEW: &str = "console";
const OPTIONS: &str = "review-view";
const POSITION: &str = "position";

/// These are stored, so a new field needs a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub split: bool,
    pub hide_sidebar: bool,
    /// Of the list of files, once the reader has chosen one.
    pub arrangement: Option<Arrangement>,
    /// Not saved, so that no review opens with changes hidden.
    #[serde(skip)]
    pub hide_whitespace: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// The position applies only to this delivery; a newer one opens at the top.
    pub delivery: Option<DeliveryId>,
    /// All the changes were showing, not only the newest round's.
    pub everything: bool,
    pub bookmark: Option<Bookmark>,
}

pub fn load(reviewer: &Reviewer, review: &str) -> Result<(Option<Options>, Option<Position>)> {
    Ok((reviewer.memo(EVERY_REVIEW, OPTIONS)?, reviewer.memo(review, POSITION)?))
}

impl Options {
    pub fn save(self, reviewer: &Reviewer) -> Result<()> {
        reviewer.set_memo(EVERY_REVIEW, OPTIONS, &self)
    }
}

impl Position {
    pub fn save(&self, reviewer: &Reviewer, review: &str) -> Result<()> {
        reviewer.set_memo(review, POSITION, self)
    }
}
