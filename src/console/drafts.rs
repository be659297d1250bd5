//! Answers and new tickets that were typed and not sent. They are stored as they are typed.

use std::collections::BTreeMap;

use super::jobs::Jobs;
use super::view::Cx;
use crate::error::Result;
use crate::review::Reviewer;

/// Drafts belong to no review, so their memo has an owner of its own.
const OWNER: &str = "console";
const MEMO: &str = "drafts";

/// By `Purpose::draft_key`.
type Texts = BTreeMap<String, String>;

pub struct Drafts {
    texts: Texts,
    reviewer: Reviewer,
    /// The stored texts; `None` after a write.
    jobs: Jobs<Option<Texts>>,
}

impl Drafts {
    pub fn new(cx: &Cx) -> Self {
        let (reviewer, mut jobs) = (cx.reviewer.clone(), cx.jobs());
        // A store that cannot be read is reported by the screen that needs it.
        jobs.read("stored", "", move |_| Ok(reviewer.memo(OWNER, MEMO).unwrap_or_default()));
        Self { texts: Texts::new(), reviewer: cx.reviewer.clone(), jobs }
    }

    pub fn text(&self, key: &str) -> &str {
        self.texts.get(key).map_or("", String::as_str)
    }

    pub fn keep(&mut self, key: String, text: String) {
        if self.text(&key) != text {
            self.texts.insert(key.clone(), text.clone());
            let reviewer = self.reviewer.clone();
            self.jobs.write("", move || store(&reviewer, &key, &text).map(|()| None));
        }
    }

    /// Stops offering a text that is being sent. It stays in the store until `discard`, in case sending fails.
    pub fn withhold(&mut self, key: &str) {
        self.texts.remove(key);
    }

    pub fn discard(reviewer: &Reviewer, key: &str) -> Result<()> {
        store(reviewer, key, "")
    }

    /// True once, when the texts of an earlier run have arrived.
    pub fn update(&mut self) -> bool {
        let stored = std::iter::from_fn(|| self.jobs.next()).flatten().last();
        let Some(mut stored) = stored else { return false };
        stored.append(&mut self.texts);
        self.texts = stored;
        true
    }
}

/// Changes one text only, since another console may hold others.
fn store(reviewer: &Reviewer, key: &str, text: &str) -> Result<()> {
    let mut texts: Texts = reviewer.memo(OWNER, MEMO)?.unwrap_or_default();
    texts.insert(key.into(), text.into());
    texts.retain(|_, text| !text.trim().is_empty());
    reviewer.set_memo(OWNER, MEMO, &texts)
}
