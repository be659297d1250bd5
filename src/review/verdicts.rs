//! Approving, sending back and undoing, with the checks that every front end and source shares.

use super::{Feedback, Reviewer, VerdictRequest, reviewer_name};
use crate::assess::{Assessment, Gap, list_gaps};
use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::history::LoadedComparison;
use crate::model::{TicketDetail, TicketId, Verdict};
use crate::text;

/// What an approval does about gaps that the reviewer has not accepted one by one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenGaps {
    Refuse,
    /// Accepts those in the assessment, which the reviewer has seen.
    AcceptListed,
    /// Also goes ahead while the working tree keeps changing.
    AcceptAll,
}

impl Reviewer {
    /// Approves the newest delivery of `shown`. `listed` is the assessment of its `comparison`.
    pub fn approve(
        &self,
        shown: &TicketDetail,
        (comparison, listed): (&LoadedComparison, &Assessment),
        flags: Option<&Flags>,
        open_gaps: OpenGaps,
        message: Option<String>,
    ) -> Result<Verdict> {
        let (request, short_id) = (self.request(shown, flags, message)?, &shown.ticket.short_id);
        shown.life_cycle().check_approval()?;
        if request.tree.is_some() && request.tree != listed.comparison.head {
            let cause = format!("what was shown is not the newest delivery of {short_id}");
            return Err(Error::refused(cause).hint("Wait for the agent to deliver, and review that."));
        }
        let (gaps, accepted) = (listed.gaps(), self.notes(&shown.ticket.id)?.accepted);
        let open = Vec::from_iter(gaps.iter().filter(|gap| !accepted.contains(&gap.key)));
        if open_gaps == OpenGaps::Refuse && !open.is_empty() {
            let list = list_gaps(open.iter().copied()).join("\n  ");
            let cause = format!("{short_id} has {}:\n  {list}", text::count(open.len(), "open gap"));
            return Err(Error::refused(cause).hint("Send it back, or approve it with --accept-gaps."));
        }
        // Last, because a file may have been edited since the gaps were listed.
        if open_gaps != OpenGaps::AcceptAll
            && comparison.since_delivery()?.iter().any(|change| !listed.since_delivery.contains(change))
        {
            let cause = "nothing was approved: the working tree has just changed";
            return Err(Error::refused(cause).hint("Look at the gaps again."));
        }
        let accepted_gaps = gaps.iter().map(Gap::accepted).collect();
        let places = match listed.comparison.joined.is_empty() {
            true => request.places.clone(),
            false => listed.comparison.place_commits(),
        };
        // An earlier round's approval is recorded first.
        _ = self.record_approvals_of(&shown.ticket.id);
        let tree = listed.comparison.head.clone();
        let verdict = self.source.approve(&VerdictRequest { places, accepted_gaps, tree, ..request })?;
        // The approval stands even if this fails. Whatever needs the record tries again, and reports that.
        _ = self.record(shown, &verdict.id, listed);
        Ok(verdict)
    }

    /// Sends the newest delivery of `shown` back. `feedback` comes from `Feedback::compose`.
    pub fn send_back(
        &self,
        shown: &TicketDetail,
        message: Option<String>,
        feedback: &Feedback,
        flags: Option<&Flags>,
    ) -> Result<Verdict> {
        let request = self.request(shown, flags, message)?;
        if feedback.text.is_empty() {
            return Err(
                Error::invalid("there is nothing to send").hint("Write a message or a comment first.")
            );
        }
        let verdict = self.source.send_back(&request, feedback)?;
        self.store
            .write(|db| feedback.comments.iter().try_for_each(|row| db.mark_sent(&row.id, &verdict)))?;
        Ok(verdict)
    }

    pub fn undo(&self, ticket_id: &TicketId, verdict: &Verdict) -> Result<()> {
        self.source.undo(ticket_id, &verdict.id)?;
        self.store.write(|db| db.mark_unsent(ticket_id, verdict))
    }

    pub(super) fn request(
        &self,
        shown: &TicketDetail,
        flags: Option<&Flags>,
        message: Option<String>,
    ) -> Result<VerdictRequest> {
        let delivery = shown.delivery_to_judge()?;
        let checkpoint =
            shown.checkpoints.iter().find(|each| Some(&each.id) == delivery.checkpoint_id.as_ref());
        Ok(VerdictRequest {
            ticket_id: shown.ticket.id.clone(),
            delivery_id: delivery.id.clone(),
            tree: checkpoint.map(|checkpoint| checkpoint.capture.git_commit_id.clone()),
            places: checkpoint.map(|checkpoint| checkpoint.capture.places.clone()).unwrap_or_default(),
            reviewer: reviewer_name(),
            message: message.map(|message| message.trim().to_owned()).filter(|message| !message.is_empty()),
            accepted_gaps: Vec::new(),
            flags: flags.map(|flags| self.recorded_flags(&shown.ticket.id, flags)).transpose()?,
        })
    }
}
