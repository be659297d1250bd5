//! The reviewer's marks and memos. They are kept in the local store, whichever source has the tickets.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Local, Source, memo};
use crate::error::Result;
use crate::flags;
use crate::model::{Comment, DeliveryId, Mark};
use crate::store::{self, Store};

/// Everything that a reviewer can do. Every call may block.
/// A `review` argument is a ticket's id, or under `ovr diff` the result of `review_of_folder`.
#[derive(Clone)]
pub struct Reviewer {
    pub source: Arc<dyn Source>,
    pub store: Arc<Store>,
    pub flag_settings: Arc<flags::Settings>,
}

/// What a reviewer has left on one review.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// From `FileReview::read_keys`.
    pub read: HashSet<String>,
    /// From `Gap::key`.
    pub accepted: HashSet<String>,
    /// Those of `read` that have lines which were never on screen.
    pub not_shown: HashSet<String>,
    pub read_in_round: HashSet<String>,
    /// The keys of flags.
    pub seen: HashSet<String>,
    pub comments: Vec<Comment>,
}

impl Notes {
    pub fn marks_mut(&mut self, mark: Mark) -> &mut HashSet<String> {
        match mark {
            Mark::Read => &mut self.read,
            Mark::NotShown => &mut self.not_shown,
            Mark::ReadInRound => &mut self.read_in_round,
            Mark::Accepted => &mut self.accepted,
            Mark::Seen => &mut self.seen,
        }
    }
}

impl Reviewer {
    pub fn local(store: Arc<Store>) -> Self {
        Self { source: Arc::new(Local { store: Arc::clone(&store) }), store, flag_settings: Arc::default() }
    }

    pub fn review_of_folder(root: &std::path::Path, range: Option<&str>) -> String {
        format!("diff:{}:{}", root.display(), range.unwrap_or("HEAD"))
    }

    pub fn notes(&self, review: &str) -> Result<Notes> {
        self.read_store(|db| {
            Ok(Notes {
                read: db.marks(review, Mark::Read)?,
                accepted: db.marks(review, Mark::Accepted)?,
                not_shown: db.marks(review, Mark::NotShown)?,
                read_in_round: db.marks(review, Mark::ReadInRound)?,
                seen: db.marks(review, Mark::Seen)?,
                comments: db.comments(review)?,
            })
        })
    }

    /// With no store yet, returns the default: only viewing a diff must not create one.
    pub(super) fn read_store<T: Default>(
        &self,
        query: impl FnOnce(&store::Db<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.store.file().exists() { self.store.read(query) } else { Ok(T::default()) }
    }

    pub fn mark(&self, review: &str, mark: Mark, keys: &[String], on: bool) -> Result<()> {
        self.store.write(|db| keys.iter().try_for_each(|key| db.set_mark(review, mark, key, on)))
    }

    pub fn memo<T: DeserializeOwned>(&self, review: &str, name: &str) -> Result<Option<T>> {
        self.read_store(|db| memo::read(db, review, name))
    }

    pub fn set_memo(&self, review: &str, name: &str, value: &impl Serialize) -> Result<()> {
        self.store.write(|db| memo::write(db, review, name, value))
    }

    /// The read progress that the inbox shows.
    pub fn set_files_read(&self, review: &str, delivery_id: &DeliveryId, files: usize) -> Result<()> {
        self.set_memo(review, &memo::files_read(delivery_id), &files)
    }
}
