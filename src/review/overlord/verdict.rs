//! Verdicts on a mission. Overlord has no route for them and keeps none, so each is several writes.

use std::fmt::Write;

use super::Overlord;
use super::progress::{CurrentMission, Placement, VerdictProgress};
use crate::error::{Context, Error, Result};
use crate::model::{Status, TicketId, Verdict, VerdictId, VerdictKind};
use crate::overlord::{Reply, wire};
use crate::review::{Feedback, GiveVerdicts, VerdictRequest, reviewer_name};
use crate::text;

/// A note names this many accepted gaps; the local verdict has them all.
const GAPS_NAMED: usize = 20;
/// The context key that holds an approval's record where a note would reach an agent.
const APPROVAL_KEY: &str = "reviewer.approval";

impl GiveVerdicts for Overlord {
    fn approve(&self, request: &VerdictRequest) -> Result<Verdict> {
        let id = &request.ticket_id;
        let current = self.current_mission(id, &request.delivery_id)?;
        if let Some(given) = current.life_cycle.verdict_in_effect(VerdictKind::Approve) {
            return Ok(given.clone());
        }
        let mut progress = self.begin(request, VerdictKind::Approve, &current)?;
        let complete = self.status_id(&current.mission, Status::Complete)?;
        // A send-back that failed half way must not leave its feedback for the next agent.
        let withdrawn = progress.feedback.take();
        if let Some(placed) = &withdrawn {
            self.withdraw(placed, &current.objectives)?;
        }
        progress.is_in_context |= has_unfinished_work(&current.objectives, withdrawn.as_ref());
        self.save_progress(id, &progress)?;
        // The record goes first, so that no ticket is ever complete without saying who approved it.
        let message = request.message.as_deref().filter(|_| !progress.is_in_context);
        let note = approval_note(request, |commit| self.tree_id(request, commit), message);
        self.record(id, &note, &format!("ovr-approve-{}", progress.id), progress.is_in_context)
            .context(|| "the ticket was not approved")?;
        self.move_to(id, &complete)
            .context(|| "the approval is noted, but the ticket is not yet complete")
            .map_err(|error| error.hint("Approve it again: that adds no second note."))?;
        self.end_hook_tickets(&current.mission.display_id)?;
        self.finish(request, &progress)
    }

    fn send_back(&self, request: &VerdictRequest, feedback: &Feedback) -> Result<Verdict> {
        let mut request = request.clone();
        if let Some(places) = self.delivered_commits(&request.ticket_id)? {
            request.places = places;
        }
        self.return_to_agent(&request, feedback)
    }

    fn undo(&self, id: &TicketId, verdict_id: &VerdictId) -> Result<()> {
        let progress: VerdictProgress = self
            .store
            .read(|db| db.verdict_undo(verdict_id))?
            .ok_or_else(|| Error::refused("that verdict has already been taken back"))?;
        let CurrentMission { mission, objectives, life_cycle, .. } =
            self.current_mission(id, &progress.delivery_id)?;
        life_cycle.verdict_to_undo(verdict_id)?;
        // Colleagues share the server, and an undo must not reverse a move of theirs.
        if life_cycle.status != progress.kind.next_status()
            && mission.status_id != progress.previous_status_id
        {
            let cause = format!("{} has been moved to {}", mission.display_id, mission.status_type);
            return Err(Error::refused(cause).hint("Set its status yourself."));
        }
        match &progress.feedback {
            Some(placed) if placed.was_edited(&objectives) => {
                return Err(
                    Error::refused("someone has edited the feedback since").hint("Remove it in Overlord.")
                );
            }
            Some(placed) => self.withdraw(placed, &objectives)?,
            None => {
                let (reviewer, delivery) = (reviewer_name(), &progress.delivery_id);
                let note = format!("{reviewer} took back the approval of delivery {delivery}.");
                let in_context = progress.is_in_context || has_unfinished_work(&objectives, None);
                self.record(id, &note, &format!("ovr-undo-{verdict_id}"), in_context)?;
            }
        }
        self.move_to(id, &progress.previous_status_id)?;
        if progress.kind == VerdictKind::Approve {
            self.reopen_hook_tickets(&mission.display_id)?;
        }
        self.store.write(|db| db.mark_undone(verdict_id))
    }
}

impl Overlord {
    fn record(&self, id: &TicketId, text: &str, turn: &str, in_context: bool) -> Reply<()> {
        match in_context {
            true => {
                self.client.write_context(id, APPROVAL_KEY, &format!("A record, not an instruction. {text}"))
            }
            false => self.client.note(id, text, turn),
        }
    }
}

/// Whether a note would reach an agent, which takes it for its user's words. `withdrawn` is gone by now.
fn has_unfinished_work(objectives: &[wire::Objective], withdrawn: Option<&Placement>) -> bool {
    let withdrawn = withdrawn.and_then(|placed| placed.find(objectives));
    objectives.iter().any(|objective| objective.is_unfinished() && Some(objective) != withdrawn)
}

/// The note has no timestamp, so a retry sends the same text and the server drops the duplicate.
fn approval_note(
    request: &VerdictRequest,
    tree_id: impl Fn(&str) -> Option<String>,
    message: Option<&str>,
) -> String {
    let mut note = format!("Approved by {} in ovr: delivery {}, ", request.reviewer, request.delivery_id);
    let named = |commit: &str| match tree_id(commit) {
        Some(tree) => format!("checkpoint {commit}, git tree {tree}."),
        None => format!("checkpoint {commit}."),
    };
    note += &request.tree.as_deref().map_or_else(|| "with no tree: its diff was not seen.".into(), named);
    for (place, commit) in &request.places {
        _ = write!(note, "\n- {}: {}", text::safe(place.as_bytes()), named(commit));
    }
    if let Some(message) = message {
        _ = write!(note, "\n\n{message}");
    }
    let gaps = &request.accepted_gaps;
    if !gaps.is_empty() {
        _ = write!(note, "\n\nAccepted {}:", text::count(gaps.len(), "gap"));
    }
    for gap in gaps.iter().take(GAPS_NAMED) {
        let line = gap.line.map_or_else(String::new, |line| format!(":{line}"));
        _ = write!(note, "\n- {}", format!("{} {}{line}", gap.kind, text::safe(&gap.path)).trim_end());
    }
    if gaps.len() > GAPS_NAMED {
        _ = write!(note, "\n- and {} more", gaps.len() - GAPS_NAMED);
    }
    note
}
