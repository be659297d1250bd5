//! The reviewer's own state, which always lives in the local store, and the verdicts made from it.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Feedback, Ruling, Source};
use crate::assess::{Assessment, Gap};
use crate::error::{Error, Result};
use crate::model::{Comment, Delivery, Mark, TicketDetail, Verdict};
use crate::store::{self, Store};
use crate::text;

/// Every call may block. A `review` is a ticket's id, or `Desk::review_of_folder` under `ovr diff`.
#[derive(Clone)]
pub struct Desk {
    pub source: Arc<dyn Source>,
    pub store: Arc<Store>,
}

/// What a reviewer has left on one review.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// From `FileReview::read_keys`.
    pub read: HashSet<String>,
    /// From `Gap::key`.
    pub accepted: HashSet<String>,
    pub comments: Vec<Comment>,
}

impl Desk {
    pub fn review_of_folder(root: &std::path::Path, range: Option<&str>) -> String {
        format!("diff:{}:{}", root.display(), range.unwrap_or("HEAD"))
    }

    pub fn notes(&self, review: &str) -> Result<Notes> {
        self.look(|db| {
            Ok(Notes {
                read: db.marks(review, Mark::Read)?,
                accepted: db.marks(review, Mark::Accepted)?,
                comments: db.comments(review)?,
            })
        })
    }

    /// Reads without making a store, so that looking at a diff leaves nothing behind.
    pub(super) fn look<T: Default>(&self, query: impl FnOnce(&store::Db<'_>) -> Result<T>) -> Result<T> {
        if self.store.file().exists() { self.store.read(query) } else { Ok(T::default()) }
    }

    pub fn mark(&self, review: &str, mark: Mark, keys: &[String], on: bool) -> Result<()> {
        self.store.write(|db| keys.iter().try_for_each(|key| db.set_mark(review, mark, key, on)))
    }

    /// A small thing kept for a review, such as the position. One that no longer parses counts as absent.
    pub fn memo<T: DeserializeOwned>(&self, review: &str, name: &str) -> Result<Option<T>> {
        Ok(self.look(|db| db.memo(review, name))?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub fn set_memo(&self, review: &str, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)?;
        self.store.write(|db| db.set_memo(review, name, &json))
    }

    /// The read progress that the inbox shows.
    pub fn set_files_read(&self, ticket_id: &str, delivery_id: &str, files: usize) -> Result<()> {
        self.set_memo(ticket_id, &format!("files-read:{delivery_id}"), &files)
    }

    /// Approves the newest delivery of `shown`, which `assessment` is of. Gaps that were not accepted
    /// one by one refuse it, unless `accept_gaps`.
    pub fn approve(
        &self,
        shown: &TicketDetail,
        assessment: &Assessment,
        accept_gaps: bool,
        message: Option<String>,
    ) -> Result<Verdict> {
        let mut ruling = ruling(shown, message)?;
        if ruling.tree.is_some() && ruling.tree != assessment.head {
            return Err(Error::refused(format!(
                "what was shown is not the newest delivery of {}",
                shown.ticket.short_id
            ))
            .hint("Wait for the agent to deliver, and review that."));
        }
        let gaps = assessment.gaps();
        let accepted = self.notes(&shown.ticket.id)?.accepted;
        let open: Vec<&Gap> =
            gaps.iter().filter(|gap| !accept_gaps && !accepted.contains(&gap.key)).collect();
        if !open.is_empty() {
            let list: String = crate::assess::list_gaps(open.iter().copied())
                .iter()
                .map(|line| format!("\n  {line}"))
                .collect();
            let cause =
                format!("{} has {}:{list}", shown.ticket.short_id, text::count(open.len(), "open gap"));
            return Err(Error::refused(cause).hint("Send it back, or approve it with --accept-gaps."));
        }
        ruling.accepted_gaps = gaps.iter().map(Gap::accepted).collect();
        ruling.tree = assessment.head.clone();
        self.source.approve(&ruling)
    }

    /// Sends the newest delivery of `shown` back. `feedback` comes from `Feedback::compose`.
    pub fn send_back(
        &self,
        shown: &TicketDetail,
        message: Option<String>,
        feedback: &Feedback,
    ) -> Result<Verdict> {
        let ruling = ruling(shown, message)?;
        if feedback.text.is_empty() {
            return Err(
                Error::invalid("there is nothing to send").hint("Write a message or a comment first.")
            );
        }
        let verdict = self.source.send_back(&ruling, feedback)?;
        self.store
            .write(|db| feedback.comments.iter().try_for_each(|row| db.mark_sent(&row.id, &verdict)))?;
        Ok(verdict)
    }

    pub fn undo(&self, ticket_id: &str, verdict: &Verdict) -> Result<()> {
        self.source.undo(ticket_id, &verdict.id)?;
        self.store.write(|db| db.mark_unsent(ticket_id, verdict))
    }
}

/// The delivery that a verdict on `shown` is about.
pub fn delivery_to_judge(shown: &TicketDetail) -> Result<&Delivery> {
    shown.deliveries.last().ok_or_else(|| {
        Error::refused(format!("{} has no delivery yet", shown.ticket.short_id))
            .hint("Wait for the agent to deliver.")
    })
}

fn ruling(shown: &TicketDetail, message: Option<String>) -> Result<Ruling> {
    let delivery = delivery_to_judge(shown)?;
    let checkpoint = shown.checkpoints.iter().find(|each| Some(&each.id) == delivery.checkpoint_id.as_ref());
    Ok(Ruling {
        ticket_id: shown.ticket.id.clone(),
        delivery_id: delivery.id.clone(),
        tree: checkpoint.map(|checkpoint| checkpoint.capture.git_commit_id.clone()),
        reviewer: reviewer(),
        message: message.map(|message| message.trim().to_owned()).filter(|message| !message.is_empty()),
        accepted_gaps: Vec::new(),
    })
}

/// The name on verdicts, answers and status changes.
pub fn reviewer() -> String {
    let named = |variable: &str| std::env::var(variable).ok().filter(|name| !name.trim().is_empty());
    ["OVR_REVIEWER", "USER", "LOGNAME"].into_iter().find_map(named).unwrap_or_else(|| "reviewer".into())
}
