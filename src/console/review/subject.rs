//! What is under review: a ticket, or a range without one.

use std::sync::Arc;

use crate::error::Result;
use crate::history::{LoadedComparison, Scope};
use crate::model::{Delivery, TicketDetail};
use crate::review::Reviewer;

/// Makes a comparison afresh. It blocks.
pub type Compare = Arc<dyn Fn() -> Result<LoadedComparison> + Send + Sync>;

/// As `Compare`, for the commit with this id alone.
pub type CompareCommit = Arc<dyn Fn(&str) -> Result<LoadedComparison> + Send + Sync>;

/// What `ovr diff` opens.
#[derive(Clone)]
pub struct DiffStart {
    /// Called again whenever the working tree changes under it.
    pub compare: Compare,
    pub compare_commit: CompareCommit,
    /// Where its marks and comments are kept.
    pub review: String,
    pub title: String,
    /// A guess at the first file, so that its grammar can be compiled while git runs.
    pub first_file: Option<String>,
    /// Print the comments, as one message, once the screen is restored.
    pub print_comments: bool,
}

pub enum Subject {
    Ticket(Arc<TicketDetail>),
    Diff(DiffStart),
}

impl Subject {
    /// The name under which the reviewer's notes are kept.
    pub fn review(&self) -> String {
        match self {
            Self::Ticket(detail) => detail.ticket.id.to_string(),
            Self::Diff(start) => start.review.clone(),
        }
    }

    pub fn ticket(&self) -> Option<&Arc<TicketDetail>> {
        match self {
            Self::Ticket(detail) => Some(detail),
            Self::Diff(_) => None,
        }
    }

    /// The delivery under review. There is none while the agent works.
    pub fn delivery(&self) -> Option<&Delivery> {
        self.ticket()?.delivery_under_review().ok()
    }

    pub fn likely_first_file(&self) -> Option<&str> {
        match self {
            Self::Ticket(detail) => {
                detail.rationales.first().map(|recorded| recorded.rationale.file_path.as_str())
            }
            Self::Diff(start) => start.first_file.as_deref(),
        }
    }

    pub fn round(&self) -> usize {
        self.ticket().map_or(0, |detail| detail.deliveries.len())
    }

    pub fn compare(&self, scope: Scope, reviewer: &Reviewer) -> Compare {
        let compare: Compare = match self {
            Self::Ticket(detail) => {
                let (detail, source) = (Arc::clone(detail), Arc::clone(&reviewer.source));
                Arc::new(move || source.comparison(&detail, &scope))
            }
            Self::Diff(start) => Arc::clone(&start.compare),
        };
        Arc::new(move || {
            let mut comparison = compare()?;
            comparison.edit().sort_for_reading();
            Ok(comparison)
        })
    }

    /// What the newest delivery changed since the last verdict, and the round that that verdict was on.
    pub fn since_verdict(&self) -> Option<(Scope, usize)> {
        let (detail, newest) = self.ticket().zip(self.delivery())?;
        let verdict = detail.standing_verdict()?;
        let judged = detail.deliveries.iter().find(|delivery| delivery.id == verdict.delivery_id)?;
        let (from, to) = judged.checkpoint_id.clone().zip(newest.checkpoint_id.clone())?;
        (judged.id != newest.id).then_some((Scope::Between { from, to }, judged.round))
    }
}
