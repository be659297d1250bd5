//! The rules of a ticket's life cycle: which delivery counts, which verdict stands, and when a verdict
//! may be given or undone. Sources and front ends ask here instead of deciding for themselves.

use std::sync::Arc;

use super::{
    CheckRun, CheckpointId, CheckpointKind, Delivery, DeliveryId, Status, TicketDetail, Verdict, VerdictId,
    VerdictKind,
};
use crate::error::{Error, Result};

const WAIT: &str = "Wait for the agent to deliver.";

impl Status {
    /// The agent has the ticket, so a review shows the working tree instead of a delivery.
    pub fn is_being_worked_on(self) -> bool {
        self == Self::Execute
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Complete | Self::Cancelled)
    }
}

impl VerdictKind {
    /// The status to which this verdict moves a ticket.
    pub fn next_status(self) -> Status {
        if self == Self::Approve { Status::Complete } else { Status::Execute }
    }
}

impl TicketDetail {
    /// The delivery that a verdict is about: always the newest.
    pub fn delivery_to_judge(&self) -> Result<&Delivery> {
        let none = || Error::refused(format!("{} has no delivery yet", self.ticket.short_id)).hint(WAIT);
        self.deliveries.last().ok_or_else(none)
    }

    /// The delivery that a review shows. The error says why it shows the working tree instead.
    pub fn delivery_under_review(&self) -> Result<&Delivery> {
        if self.ticket.status.is_being_worked_on() {
            let cause = format!("{} is still being worked on", self.ticket.short_id);
            return Err(Error::refused(cause).hint(WAIT));
        }
        self.delivery_to_judge()
    }

    /// The newest verdict that was not undone. It may be about an earlier delivery.
    pub fn standing_verdict(&self) -> Option<&Verdict> {
        standing(&self.verdicts)
    }

    /// The standing verdict, if it approves the newest delivery.
    pub fn approval(&self) -> Option<&Verdict> {
        let newest = &self.deliveries.last()?.id;
        self.standing_verdict().filter(|it| it.kind == VerdictKind::Approve && it.delivery_id == *newest)
    }

    /// Whether the newest delivery is approved, and the ticket has not been reopened.
    pub fn is_approved(&self) -> bool {
        self.ticket.status == Status::Complete && self.approval().is_some()
    }

    /// The stored result of the checks on the delivery under review.
    pub fn current_checks(&self) -> Option<&Arc<CheckRun>> {
        self.checks.iter().rfind(|run| self.is_current(run))
    }

    /// Whether `run` is about the delivery under review. Naming another checkout gives a server's delivery a new tree.
    pub fn is_current(&self, run: &CheckRun) -> bool {
        self.delivery_under_review().is_ok_and(|delivery| delivery.id == run.delivery_id)
            && self.newest_delivered_checkpoint().is_none_or(|id| run.checkpoint_id.as_ref() == Some(id))
    }

    pub fn newest_delivered_checkpoint(&self) -> Option<&CheckpointId> {
        self.checkpoints.iter().rfind(|each| each.kind == CheckpointKind::Delivery).map(|each| &each.id)
    }

    pub fn life_cycle(&self) -> LifeCycle {
        LifeCycle {
            short_id: self.ticket.short_id.clone(),
            status: self.ticket.status,
            newest_delivery_id: self.deliveries.last().map(|newest| newest.id.clone()),
            verdicts: self.verdicts.clone(),
        }
    }
}

/// Where a ticket stands at the moment of a verdict or an undo. A source reads it just before it writes.
#[derive(Clone, Debug)]
pub struct LifeCycle {
    pub short_id: String,
    pub status: Status,
    pub newest_delivery_id: Option<DeliveryId>,
    /// Oldest first.
    pub verdicts: Vec<Verdict>,
}

impl LifeCycle {
    /// Refuses if the reviewer saw another delivery than the newest.
    pub fn check_newest(&self, shown_delivery_id: &DeliveryId) -> Result<()> {
        if self.newest_delivery_id.as_deref() != Some(shown_delivery_id) {
            let cause = format!("{} has a newer delivery than the one you saw", self.short_id);
            return Err(Error::refused(cause).hint("Review that one."));
        }
        Ok(())
    }

    /// The verdict of this kind on the newest delivery, if the ticket is still where that verdict put it.
    /// A source answers a repeated request with it, and writes nothing.
    pub fn verdict_in_effect(&self, kind: VerdictKind) -> Option<&Verdict> {
        self.verdict_on_newest().filter(|verdict| verdict.kind == kind && self.status == kind.next_status())
    }

    /// Refuses to approve a delivery that was sent back, while the agent has the ticket. A delivery after
    /// which the agent only went on to a queued objective may be approved.
    pub fn check_approval(&self) -> Result<()> {
        if self.verdict_in_effect(VerdictKind::SendBack).is_some() {
            let cause =
                format!("{} is no longer in review: it was sent back, and is being worked on", self.short_id);
            return Err(Error::refused(cause)
                .hint("Wait for the agent to deliver, or undo the send-back in the console."));
        }
        Ok(())
    }

    /// The stricter rule for a shared server, where a colleague's verdict shows only as the status.
    pub fn check_in_review(&self) -> Result<()> {
        if self.status.is_being_worked_on() || self.status.is_closed() {
            let cause = format!("{} is no longer in review: its status is {}", self.short_id, self.status);
            return Err(Error::refused(cause).hint("Set its status to review to give another verdict."));
        }
        Ok(())
    }

    /// Only the standing verdict can be undone, and only until the next delivery.
    pub fn verdict_to_undo(&self, verdict_id: &VerdictId) -> Result<&Verdict> {
        let gone = || Error::refused("that verdict was undone already, or the ticket has moved on since");
        self.verdict_on_newest().filter(|verdict| verdict.id == *verdict_id).ok_or_else(gone)
    }

    fn verdict_on_newest(&self) -> Option<&Verdict> {
        standing(&self.verdicts).filter(|last| Some(&last.delivery_id) == self.newest_delivery_id.as_ref())
    }
}

fn standing(verdicts: &[Verdict]) -> Option<&Verdict> {
    verdicts.iter().rfind(|verdict| verdict.undone_at.is_none())
}

#[cfg(test)]
mod tests {
    use super::VerdictKind::{Approve, SendBack};
    use super::*;

    /// A ticket whose newest delivery is `second`. Each verdict's id is its index.
    fn ticket(status: Status, given: &[(VerdictKind, &str)]) -> LifeCycle {
        let verdicts = given.iter().enumerate().map(|(index, &(kind, delivery_id))| Verdict {
            id: index.to_string().into(),
            kind,
            delivery_id: delivery_id.into(),
            ..Verdict::default()
        });
        let (short_id, newest_delivery_id) = ("1:1".into(), Some("second".into()));
        LifeCycle { short_id, status, newest_delivery_id, verdicts: verdicts.collect() }
    }

    #[test]
    fn a_send_back_blocks_an_approval_only_while_the_agent_works_on_it() {
        let sent_back = ticket(Status::Execute, &[(SendBack, "second")]);
        assert!(sent_back.check_approval().is_err());
        assert!(ticket(Status::Review, &[(SendBack, "second")]).check_approval().is_ok());
        let queued = ticket(Status::Execute, &[(SendBack, "first")]);
        assert!(queued.check_approval().is_ok() && queued.check_in_review().is_err());
    }

    #[test]
    fn only_the_standing_verdict_on_the_newest_delivery_is_repeated_or_undone() {
        let mut twice = ticket(Status::Complete, &[(SendBack, "second"), (Approve, "second")]);
        assert!(twice.verdict_in_effect(Approve).is_some() && twice.verdict_in_effect(SendBack).is_none());
        assert!(twice.verdict_to_undo(&"0".into()).is_err() && twice.verdict_to_undo(&"1".into()).is_ok());
        twice.verdicts[1].undone_at = Some(jiff::Timestamp::UNIX_EPOCH);
        assert!(twice.verdict_to_undo(&"0".into()).is_ok() && twice.verdict_in_effect(Approve).is_none());
        let stale = ticket(Status::Complete, &[(Approve, "first")]);
        assert!(stale.verdict_to_undo(&"0".into()).is_err() && stale.check_newest(&"first".into()).is_err());
    }
}
