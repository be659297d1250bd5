//! All that the server has on one mission, which is Overlord's word for a ticket.

use crate::model::{Choices, DeliveryId, Ticket};
use crate::overlord::{FileChanges, Rows, wire};

/// One mission as the server last sent it. Its lists are newest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Snapshot {
    pub mission: wire::Mission,
    pub project: wire::Project,
    pub resources: Vec<wire::Resource>,
    /// By position.
    pub objectives: Vec<wire::Objective>,
    pub deliveries: Rows<wire::Delivery>,
    pub events: Rows<wire::Event>,
    /// Those of the open question.
    pub choices: Option<Choices>,
    pub artifacts: Rows<wire::Artifact>,
    pub attachments: Rows<wire::Attachment>,
    pub context: Rows<wire::ContextEntry>,
    pub changes: FileChanges,
    /// `changes` may lack the newest delivery's rows, for this reason.
    pub changes_missing: Option<String>,
    /// The parts that could not be read.
    pub faults: Vec<String>,
    /// The newest delivery at the time when `mission.branch` was read.
    pub branch_read_at: Option<DeliveryId>,
}

impl Snapshot {
    pub fn newest_delivery(&self) -> Option<&wire::Delivery> {
        self.deliveries.rows.first()
    }

    /// The objective whose work is under review: the running one, else the one that was delivered last.
    pub fn worked_on(&self) -> Option<&wire::Objective> {
        let delivered = self.newest_delivery().and_then(|delivery| delivery.objective_id.as_ref());
        let running = self.objectives.iter().find(|objective| objective.is_running());
        running.or_else(|| self.objectives.iter().find(|objective| Some(&objective.id) == delivered))
    }

    pub fn agent(&self) -> Option<String> {
        let assigned = self.worked_on().and_then(|objective| objective.assigned_agent.clone());
        assigned.or_else(|| self.newest_delivery()?.agent_identifier.clone())
    }

    pub fn add_delivery_to(&self, ticket: &mut Ticket) {
        ticket.agent = self.agent();
        ticket.round = self.deliveries.total.unwrap_or(self.deliveries.rows.len());
        if let Some(delivery) = self.newest_delivery() {
            ticket.summary = Some(delivery.summary.clone());
            ticket.waiting_since = ticket.waiting_since.map(|_| delivery.delivered_at);
        }
    }
}

/// Overlord never marks a question as answered, so the newest is open until a reply or a delivery follows.
pub(super) fn open_question(newest_first: &[wire::Event]) -> Option<&wire::Event> {
    let closing = ["ask", "answer", "user_follow_up", "delivery"];
    newest_first.iter().find(|event| closing.contains(&&*event.kind)).filter(|event| event.kind == "ask")
}
