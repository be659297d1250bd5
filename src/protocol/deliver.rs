//! Handing work in, and the check that stands before it.

use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{Fields, Request};
use super::limits::{CONTENT, LONG_TEXT, SHORT_TEXT, SKELETON};
use super::record::{Changes, Observed};
use super::refusal::refusal;
use super::session::{Attached, Credentials};
use super::workspace::Workspace;
use super::{Handler, rows, warn};
use crate::assess::{Assessment, Gap, GapKind, list_gaps};
use crate::error::{Error, Result};
use crate::history;
use crate::model::{CheckpointKind, Json, Status, Tally, words};
use crate::store::{Db, NewArtifact, NewDelivery, NewEvent, ObjectiveState};
use crate::text;

words!(ArtifactKind, "artifact type" {
    NextSteps = "next_steps",
    TestResults = "test_results",
    Migration = "migration",
    Decision = "decision",
    Note = "note",
    Url = "url",
});

/// What `deliver` and `record-work` hand in.
pub(super) struct Work {
    summary: String,
    pub artifacts: Vec<NewArtifact>,
    pub changes: Changes,
    /// `None` from `ovld`, which has run its own check and does not say whether it was skipped.
    skip_check: Option<bool>,
}

impl Request for Work {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            summary: fields.text("summary", LONG_TEXT),
            artifacts: fields.each("artifacts", artifact),
            changes: Changes::read(fields),
            skip_check: fields.flag("skipFileChangeCheck"),
        }
    }
}

fn artifact(fields: &Fields<'_>) -> NewArtifact {
    let word = fields.text("type", SHORT_TEXT);
    let known = !word.is_empty() && !refuse_file_changes(fields, Some(&word));
    let kind = known.then(|| fields.as_word::<ArtifactKind>("type", &word)).flatten();
    NewArtifact {
        kind: kind.map(|kind| kind.to_string()).unwrap_or_default(),
        label: fields.text("label", SHORT_TEXT),
        content: fields.verbatim("content", CONTENT),
        uri: fields.optional_text("uri", SHORT_TEXT),
        metadata: fields.object("metadata").unwrap_or_default(),
        ..NewArtifact::default()
    }
}

/// True if it did.
pub(super) fn refuse_file_changes(fields: &Fields<'_>, kind: Option<&str>) -> bool {
    let refused = kind.is_some_and(|kind| kind.eq_ignore_ascii_case("file_changes"));
    if refused {
        fields.report(
            Error::invalid("`file_changes` is not an artifact type")
                .hint("Send file changes as rationales: `changeRationales`, or --change-rationales-json."),
        );
    }
    refused
}

pub(super) struct Deliver(Credentials, Work);

impl Request for Deliver {
    fn read(fields: &Fields<'_>) -> Self {
        Self(Credentials::read(fields), Work::read(fields))
    }
}

pub(super) struct Gaps(Credentials);

impl Request for Gaps {
    fn read(fields: &Fields<'_>) -> Self {
        Self(Credentials::read(fields))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GapsResponse {
    change_rationales: Json,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

/// Work that may be stored.
pub(super) struct Checked {
    pub observed: Observed,
    tally: Option<Tally>,
    pub warnings: Vec<String>,
}

impl Handler {
    pub(super) fn deliver(&self, Deliver(credentials, work): Deliver) -> Result<Value> {
        let (ticket_id, workspace) = self.workspace_of(&credentials)?;
        let mut checked = self.check(workspace, &ticket_id, &work)?;
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            attached.resume(db, true)?;
            work.store(db, &mut attached, &mut checked)?;
            let ticket = db.find_ticket(&ticket_id)?;
            if ticket.status == Status::Execute {
                let next = format!("another objective is queued: `ovr protocol attach --ticket-id {}` starts it", ticket.short_id);
                checked.warnings.push(next);
            }
            let response = json!({
                "ok": true,
                "artifacts": work.artifacts.len(),
                "status": ticket.status,
                "round": ticket.round,
                "checkpoint": checked.observed.checkpoint.map(|checkpoint| rows::checkpoint(&ticket, &checkpoint)),
            });
            Ok(warn(response, checked.warnings))
        })
    }

    /// Stores nothing, not even a checkpoint.
    pub(super) fn gaps(&self, Gaps(credentials): Gaps) -> Result<GapsResponse> {
        let (ticket_id, workspace) = self.workspace_of(&credentials)?;
        let Some(worktree) = &workspace.worktree else {
            return Ok(GapsResponse {
                change_rationales: json!([]).into(),
                warnings: warnings(&workspace, None),
            });
        };
        let assessment = history::assess_working_tree(&self.store, &ticket_id, worktree)?;
        let mut gaps = assessment.gaps();
        // The skeleton says as much.
        gaps.retain(|gap| gap.kind != GapKind::Unexplained);
        let mut warnings = warnings(&workspace, Some(gaps));
        let skeleton = assessment.skeleton(&workspace.folder, SKELETON)?;
        if let files @ 1.. = skeleton.files_left_out {
            warnings.push(format!(
                "one call cannot hold all the rationales, so this leaves out {}. Send these with \
                 `record-change-rationales`, then run `gaps` again",
                text::count(files, "file")
            ));
        }
        Ok(GapsResponse { change_rationales: skeleton.entries, warnings })
    }

    /// Takes the delivery's checkpoint and judges it.
    pub(super) fn check(&self, workspace: Workspace, ticket_id: &str, work: &Work) -> Result<Checked> {
        let observed = self.observe(workspace, ticket_id, &work.changes, CheckpointKind::Delivery)?;
        let assess =
            |pending| history::assess_pending(&self.store, ticket_id, pending, observed.rationales.clone());
        let assessment = observed.checkpoint.as_ref().map(assess).transpose()?;
        if let Some(assessment) = &assessment
            && work.skip_check == Some(false)
            && assessment.unexplained().next().is_some()
        {
            return Err(refusal(assessment, &observed.workspace.folder)?);
        }
        let warnings = warnings(&observed.workspace, assessment.as_ref().map(Assessment::gaps));
        Ok(Checked { observed, tally: assessment.map(|assessment| assessment.tally()), warnings })
    }
}

impl Work {
    /// Returns the id of the `deliver` event.
    pub fn store(&self, db: &Db<'_>, attached: &mut Attached, checked: &mut Checked) -> Result<String> {
        checked.observed.store(db, attached, &self.summary)?;
        let Attached { ticket, session } = &*attached;
        let delivery = db.add_delivery(
            &ticket.id,
            NewDelivery {
                objective_id: Some(&session.objective_id),
                checkpoint_id: checked.observed.checkpoint.as_ref().map(|checkpoint| checkpoint.id.as_str()),
                summary: &self.summary,
                agent: Some(&session.agent),
                skipped_check: self.skip_check == Some(true),
                tally: checked.tally,
            },
        )?;
        for artifact in &self.artifacts {
            let (objective_id, delivery_id) = (delivery.objective_id.clone(), Some(delivery.id.clone()));
            db.add_artifact(&ticket.id, &NewArtifact { objective_id, delivery_id, ..artifact.clone() })?;
        }
        let event = NewEvent {
            phase: Some("deliver"),
            payload: json!({"delivery_id": delivery.id, "round": delivery.round}),
            agent_payload: self.changes.reported.clone(),
            ..attached.event("deliver", &self.summary)
        };
        let event_id = attached.log(db, event)?;

        db.set_objective_state(&session.objective_id, ObjectiveState::Complete)?;
        db.move_session(&session.id, &session.objective_id, "completed")?;
        let objectives = db.objective_records(&ticket.id)?;
        let next = objectives.iter().find(|record| record.state != ObjectiveState::Complete);
        attached.session.state = "completed".into();
        attached.move_to(
            db,
            if next.is_some_and(|next| next.advances()) { Status::Execute } else { Status::Review },
        )?;
        Ok(event_id)
    }
}

/// `gaps` is `None` without version control.
fn warnings(workspace: &Workspace, gaps: Option<Vec<Gap>>) -> Vec<String> {
    let mut warnings = workspace.warnings.clone();
    match gaps {
        Some(gaps) => warnings.extend(list_gaps(&gaps)),
        None => warnings.push(
            "version control is off for this ticket, so its reviewer sees no diff. `ovr init` turns it on"
                .into(),
        ),
    }
    warnings
}
