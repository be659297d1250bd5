//! Converts Overlord's missions to tickets.

use std::collections::BTreeSet;

use serde_json::json;

use super::checkpoint::checkpoint_of;
use super::places::Place;
use super::snapshot::{Snapshot, open_question};
use super::{Overlord, report};
use crate::error::Result;
use crate::model::{
    Artifact, ArtifactFile, ArtifactKind, Checkpoint, Choices, ContextEntry, Delivery, Event, EventKind,
    Objective, Priority, Status, Ticket, TicketDetail, Verdict, Word,
};
use crate::overlord::{Rows, wire};
use crate::review::memo;

impl Overlord {
    pub(super) fn detail(&self, snapshot: &Snapshot) -> Result<TicketDetail> {
        let mission = &snapshot.mission;
        let id = &mission.id;
        let mut ticket = ticket(mission, &snapshot.project.name);
        self.add_delivery(&mut ticket, snapshot)?;
        if !ticket.status.is_closed() {
            add_question(&mut ticket, &snapshot.events.rows, snapshot.choices.clone());
        }
        let (checkpoints, comments, verdicts, checks) = self
            .store
            .read(|db| Ok((db.checkpoints(id)?, db.comments(id)?, db.verdicts(id)?, db.check_runs(id)?)))?;
        let branch = (snapshot.worked_on().and_then(|objective| objective.branch.clone()))
            .or_else(|| checkpoints.last()?.capture.branch.clone());
        Ok(TicketDetail {
            ticket,
            branch,
            objectives: objectives(snapshot),
            deliveries: deliveries(snapshot, &checkpoints),
            rationales: self.rationales(snapshot)?.into(),
            context: snapshot.context.rows.iter().rev().map(context_entry).collect(),
            artifacts: artifacts(snapshot),
            events: snapshot.events.rows.iter().rev().map(event).collect(),
            notices: notices(snapshot, &verdicts),
            checkpoints,
            comments,
            verdicts,
            checks,
        })
    }

    /// Adds what the server and this machine know of the newest delivery.
    pub(super) fn add_delivery(&self, ticket: &mut Ticket, snapshot: &Snapshot) -> Result<()> {
        snapshot.add_delivery_to(ticket);
        let (id, Some(newest)) = (&snapshot.mission.id, snapshot.newest_delivery()) else { return Ok(()) };
        ticket.files_read =
            self.store.read(|db| memo::read(db, id, &memo::files_read(&newest.id)))?.unwrap_or(0);
        if ticket.status != Status::Review || ticket.round < 2 {
            return Ok(());
        }
        let standing = self.store.read(|db| db.verdicts(id))?.into_iter().rfind(|it| it.undone_at.is_none());
        let Some(verdict) = standing.filter(|verdict| verdict.delivery_id != newest.id) else {
            return Ok(());
        };
        let places = self.places(snapshot)?;
        let is_as_judged = |place: &Place| {
            let judged =
                if places.len() == 1 { verdict.tree.as_ref() } else { verdict.places.get(&place.name) };
            let capture = place.delivered().map(|kept| &kept.checkpoint.capture);
            capture.is_some_and(|it| Some(&it.git_commit_id) == judged && it.not_captured.is_empty())
        };
        ticket.is_unchanged = !places.is_empty() && places.iter().all(is_as_judged);
        Ok(())
    }
}

fn known_status(word: &str) -> Option<Status> {
    if word == "next" { Some(Status::Draft) } else { word.parse().ok() }
}

pub(super) fn status_of(mission: &wire::Mission) -> Status {
    known_status(&mission.status_type).unwrap_or(Status::Draft)
}

fn known_priority(word: Option<&str>) -> Option<Priority> {
    word.filter(|&word| word != "normal").map_or(Some(Priority::Medium), |word| word.parse().ok())
}

/// A ticket with only the fields that a project's list of missions has.
pub(super) fn ticket(mission: &wire::Mission, project: &str) -> Ticket {
    let status = status_of(mission);
    Ticket {
        conversation: None,
        message: None,
        id: mission.id.clone(),
        short_id: mission.display_id.clone(),
        title: mission.title.clone(),
        status,
        priority: known_priority(mission.priority.as_deref()).unwrap_or(Priority::Medium),
        project_id: Some(mission.project_id.clone().into()),
        project: project.to_owned(),
        agent: listed_agent(&mission.objectives),
        round: mission.completed_objective_count,
        question: None,
        choices: None,
        summary: None,
        tally: None,
        flags: None,
        is_unchanged: false,
        files_read: 0,
        waiting_since: matches!(status, Status::Review | Status::Blocked).then_some(mission.updated_at),
        created_at: mission.created_at,
        updated_at: mission.updated_at,
    }
}

/// The agent of the running objective, else of the last one that was completed.
fn listed_agent(objectives: &[wire::Objective]) -> Option<String> {
    let started = objectives.iter().filter(|row| row.is_running() || row.state == "complete");
    started.max_by_key(|row| (row.is_running(), row.position))?.assigned_agent.clone()
}

pub(super) fn add_question(ticket: &mut Ticket, events: &[wire::Event], choices: Option<Choices>) {
    if let Some(asked) = open_question(events) {
        ticket.choices = choices;
        ticket.question = Some(asked.summary.clone());
        ticket.waiting_since = Some(asked.created_at);
    }
}

/// A notice for each status and priority that this version does not know.
pub(super) fn unknown_words<'a>(missions: impl IntoIterator<Item = &'a wire::Mission>) -> BTreeSet<String> {
    let mut notices = BTreeSet::new();
    for wire::Mission { status_type, priority, .. } in missions {
        if known_status(status_type).is_none() {
            notices.insert(format!(
                "Overlord's status `{status_type}` is unknown to ovr, and is shown as draft."
            ));
        }
        if let Some(word) = priority.as_deref().filter(|&word| known_priority(Some(word)).is_none()) {
            notices
                .insert(format!("Overlord's priority `{word}` is unknown to ovr, and is shown as medium."));
        }
    }
    notices
}

pub(super) fn cut_off<T>(list: &Rows<T>, what: &str) -> Option<String> {
    let count = list.rows.len();
    list.cut_off.then(|| match list.total {
        Some(total) => format!("The {what} are cut off: Overlord sent {count} of {total}."),
        None => format!("The {what} are possibly cut off: Overlord sent {count}, which is its limit."),
    })
}

fn notices(snapshot: &Snapshot, verdicts: &[Verdict]) -> Vec<String> {
    let mut notices = snapshot.faults.clone();
    let cut = [
        cut_off(&snapshot.deliveries, "deliveries"),
        cut_off(&snapshot.changes.list, "file changes"),
        cut_off(&snapshot.events, "events"),
        cut_off(&snapshot.artifacts, "artifacts"),
        cut_off(&snapshot.attachments, "attachments"),
        cut_off(&snapshot.context, "context keys"),
    ];
    notices.extend(cut.into_iter().flatten());
    notices.extend(unknown_words([&snapshot.mission]));
    if snapshot.mission.schedule_id.is_some() {
        notices.push(
            "This ticket recurs: approving it makes the next one, and undo does not remove that.".into(),
        );
    }
    let objectives = &snapshot.objectives;
    let sent = verdicts.last().and_then(|verdict| verdict.objective_id.as_ref());
    if objectives.iter().any(|objective| objective.is_waiting() && Some(&objective.id) == sent)
        && objectives.iter().any(|objective| matches!(&*objective.state, "submitted" | "launching"))
    {
        notices.push(
            "Another objective was submitted earlier, so an agent gets it before your feedback.".into(),
        );
    }
    if status_of(&snapshot.mission) == Status::Review
        && objectives.iter().any(|objective| objective.is_waiting() && !objective.is_blank())
    {
        notices.push(
            "Another objective waits. An approval's message stays on this machine, so that its agent does not act on it."
                .into(),
        );
    }
    if objectives.iter().any(|objective| objective.state != "complete" && !objective.queue_entry.is_null()) {
        notices.push("This ticket is in a run queue: launching it may start other work too.".into());
    }
    notices
}

fn objectives(snapshot: &Snapshot) -> Vec<Objective> {
    let criteria =
        snapshot.mission.acceptance_criteria.as_deref().map(str::trim).filter(|text| !text.is_empty());
    let real = snapshot.objectives.iter().filter(|objective| !objective.is_blank());
    real.enumerate()
        .map(|(position, row)| Objective {
            id: row.id.clone(),
            position,
            title: row.title.clone(),
            objective: match criteria.filter(|_| position == 0) {
                Some(criteria) => format!("{}\n\nAcceptance criteria:\n\n{criteria}", row.instruction_text),
                None => row.instruction_text.clone(),
            },
            state: row.state.clone().into(),
            created_at: row.created_at,
        })
        .collect()
}

fn deliveries(snapshot: &Snapshot, checkpoints: &[Checkpoint]) -> Vec<Delivery> {
    let Rows { rows, total, .. } = &snapshot.deliveries;
    let first_round = total.unwrap_or(0).saturating_sub(rows.len()) + 1;
    let delivery = |(row, round): (&wire::Delivery, usize)| Delivery {
        id: row.id.clone(),
        objective_id: row.objective_id.clone(),
        round,
        summary: row.summary.clone(),
        agent: row.agent_identifier.clone(),
        checkpoint_id: checkpoint_of(checkpoints, &row.id).map(|checkpoint| checkpoint.id.clone()),
        skipped_check: false,
        report: report::sections(row),
        created_at: row.delivered_at,
    };
    rows.iter().rev().zip(first_round..).map(delivery).collect()
}

fn context_entry(row: &wire::ContextEntry) -> ContextEntry {
    let wire::ContextEntry { key, value, tags, updated_at } = row.clone();
    ContextEntry { id: format!("{key}@{updated_at}"), key, value: value.into(), tags, created_at: updated_at }
}

fn artifacts(snapshot: &Snapshot) -> Vec<Artifact> {
    let attached = snapshot.attachments.rows.iter().map(|row| Artifact {
        id: row.id.clone(),
        objective_id: row.objective_id.clone(),
        delivery_id: None,
        kind: Word::Other("attachment".into()),
        label: row.filename.clone(),
        content: None,
        uri: None,
        metadata: json!({}).into(),
        file: Some(ArtifactFile {
            name: row.filename.clone(),
            content_type: row.mime_type.clone().unwrap_or_else(|| "application/octet-stream".into()),
            size: row.size_bytes,
            location: row.url.clone(),
        }),
        created_at: row.created_at.unwrap_or(snapshot.mission.created_at),
    });
    let delivered = snapshot.artifacts.rows.iter().rev().map(|row| {
        let json = Some(&row.content_json).filter(|json| !json.is_null());
        let text = row.content_text.as_deref().map(str::trim);
        let kind = Word::from(row.kind.clone());
        let link = text.filter(|text| kind == Word::Known(ArtifactKind::Url) && !text.contains(' '));
        Artifact {
            id: row.id.clone(),
            objective_id: row.objective_id.clone(),
            delivery_id: row.delivery_id.clone(),
            kind,
            label: row.label.clone(),
            content: row.content_text.clone().or_else(|| json.map(|json| format!("```json\n{json:#}\n```"))),
            uri: row.external_url.clone().or(link.map(str::to_owned)),
            metadata: json.cloned().unwrap_or_else(|| json!({})).into(),
            file: None,
            created_at: row.created_at,
        }
    });
    attached.chain(delivered).collect()
}

fn event(row: &wire::Event) -> Event {
    let kind = match &*row.kind {
        "ask" => Word::Known(EventKind::Question),
        "delivery" => Word::Known(EventKind::Deliver),
        other => other.to_owned().into(),
    };
    let payload = row.external_url.as_ref().map_or(json!({}), |url| json!({"externalUrl": url}));
    Event {
        id: row.id.clone(),
        kind,
        phase: row.phase.clone(),
        summary: row.summary.clone(),
        actor: row.actor.display_name.clone(),
        payload: payload.into(),
        created_at: row.created_at,
    }
}

impl Snapshot {
    /// If so, the working tree may hold work from after the newest delivery.
    pub fn is_being_worked_on(&self) -> bool {
        status_of(&self.mission).is_being_worked_on()
            || self.objectives.iter().any(|objective| objective.is_running())
    }
}
