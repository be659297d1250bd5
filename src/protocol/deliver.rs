//! Delivering work, and the check that every changed file is explained.

use serde_json::json;

use super::Handler;
use super::limits::{CONTENT, LONG_TEXT, SKELETON};
use super::record::{ChangeReport, Observed};
use super::refusal::refusal;
use super::rows::CheckpointRow;
use super::schema::{Answer, Raw, Rule, Success, or_empty, requests, responses};
use super::session::{Attached, Credentials};
use super::unmentioned::list_flags;
use super::workspace::Workspace;
use crate::assess::{Assessment, Gap, GapKind, list_gaps};
use crate::error::Result;
use crate::history;
use crate::model::{
    ArtifactKind, CheckpointKind, EventKind, Json, ObjectiveState, Phase, SessionState, Status, Tally,
    TicketId,
};
use crate::store::{Db, NewArtifact, NewDelivery, NewEvent};
use crate::text;

const FLAG_BYTES: usize = 3_000;
const FLAG_ADVICE: &str = "the reviewer sees these flags, and that no rationale mentions them. To say why, record one \
                           for those lines that names the test, package or rule, and deliver again";

requests!(
    #[derive(Default)]
    pub struct Deliver {
        /// What was done, in Markdown.
        #[schemars(length(max = LONG_TEXT))]
        pub summary: String,
        /// Artifacts: [{type, label, content, uri}].
        #[serde(default)]
        pub artifacts: Vec<Artifact>,
        #[serde(flatten)]
        pub changes: ChangeReport,
        /// Deliver with unexplained files. The reviewer is told.
        #[serde(default)]
        pub skip_file_change_check: bool,
    }

    pub struct Artifact {
        /// What it is.
        #[serde(rename = "type")]
        #[schemars(extend("x-rule" = Rule::ArtifactType))]
        pub kind: ArtifactKind,
        /// What to call it.
        pub label: String,
        /// Its text.
        #[schemars(length(max = CONTENT), extend("x-rule" = Rule::Verbatim))]
        pub content: Option<String>,
        /// Its address.
        pub uri: Option<String>,
        /// An object to keep with it.
        pub metadata: Option<Raw>,
    }
);

responses!(
    pub struct Delivered {
        pub artifacts: usize,
        pub status: Status,
        pub round: usize,
        pub checkpoint: Option<CheckpointRow>,
    }

    pub struct Gaps {
        /// A skeleton: rationales for what is unexplained, with their words left to fill in.
        pub change_rationales: Json,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }
);

impl Artifact {
    pub fn new_artifact(&self) -> NewArtifact {
        NewArtifact {
            kind: self.kind.to_string(),
            label: self.label.clone(),
            content: self.content.clone(),
            uri: self.uri.clone(),
            metadata: or_empty(self.metadata.as_ref()),
            ..NewArtifact::default()
        }
    }
}

/// A delivery that passed the check, and is not stored yet.
pub struct Checked {
    pub observed: Observed,
    tally: Option<Tally>,
    pub warnings: Vec<String>,
}

impl Handler {
    pub fn deliver(&self, credentials: &Credentials, work: Deliver) -> Answer<Delivered> {
        let (ticket_id, workspace) = self.workspace_of(credentials)?;
        let mut checked = self.check(workspace, &ticket_id, &work)?;
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            attached.resume(db, true)?;
            work.store(db, &mut attached, &mut checked)?;
            let ticket = db.find_ticket(&ticket_id)?;
            if ticket.status == Status::Execute {
                let next = format!(
                    "another objective is queued: `ovr protocol attach --ticket-id {}` starts it",
                    ticket.short_id
                );
                checked.warnings.push(next);
            }
            let checkpoint = checked.observed.checkpoint.map(|taken| CheckpointRow::new(&ticket, &taken));
            let (artifacts, status, round) = (work.artifacts.len(), ticket.status, ticket.round);
            Ok(Success::with_warnings(Delivered { artifacts, status, round, checkpoint }, checked.warnings))
        })
    }

    /// An artifact for the delivery to come.
    pub fn add_artifact(&self, credentials: &Credentials, artifact: &Artifact) -> Answer {
        self.store.write(|db| {
            let attached = credentials.check(db)?;
            let objective_id = Some(attached.session.objective_id.clone());
            db.add_artifact(&attached.ticket.id, &NewArtifact { objective_id, ..artifact.new_artifact() })?;
            attached.log(
                db,
                attached.event(EventKind::Update, &format!("Added the artifact {}.", artifact.label)),
            )?;
            Ok(Success::new(()))
        })
    }

    /// Stores nothing, not even a checkpoint.
    pub fn gaps(&self, credentials: &Credentials) -> Result<Gaps> {
        let (ticket_id, workspace) = self.workspace_of(credentials)?;
        let Some(worktree) = &workspace.worktree else {
            return Ok(Gaps { change_rationales: json!([]).into(), warnings: warnings(&workspace, None) });
        };
        let assessment = history::assess_working_tree(&self.store, &ticket_id, worktree)?;
        let mut gaps = assessment.gaps();
        // The skeleton already lists these.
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
        Ok(Gaps { change_rationales: skeleton.entries, warnings })
    }

    /// Takes the delivery's checkpoint, and refuses if a changed file is unexplained.
    pub(super) fn check(&self, workspace: Workspace, ticket: &TicketId, work: &Deliver) -> Result<Checked> {
        let observed = self.observe(workspace, ticket, &work.changes, CheckpointKind::Delivery)?;
        let assess =
            |pending| history::assess_pending(&self.store, ticket, pending, observed.rationales.clone());
        let assessment = observed.checkpoint.as_ref().map(assess).transpose()?;
        if let Some(assessment) = &assessment
            && self.refuses_unexplained
            && !work.skip_file_change_check
            && assessment.unexplained().next().is_some()
        {
            return Err(refusal(assessment, &observed.workspace.folder)?);
        }
        let mut checked = Checked::new(observed, assessment.as_ref());
        let flags = assessment.map(|assessment| self.unmentioned_flags(&assessment)).unwrap_or_default();
        if !flags.is_empty() {
            checked
                .warnings
                .extend(list_flags(&flags, FLAG_BYTES).iter().map(|line| format!("flag: {line}")));
            checked.warnings.push(FLAG_ADVICE.into());
        }
        Ok(checked)
    }
}

impl Checked {
    /// `assessment` is `None` without version control.
    pub fn new(mut observed: Observed, assessment: Option<&Assessment>) -> Self {
        observed.carried = assessment.map(Assessment::carried_files).unwrap_or_default();
        let warnings = warnings(&observed.workspace, assessment.map(Assessment::gaps));
        Self { observed, tally: assessment.map(Assessment::tally), warnings }
    }
}

impl Deliver {
    /// Returns the id of the `deliver` event.
    pub fn store(&self, db: &Db<'_>, attached: &mut Attached, checked: &mut Checked) -> Result<String> {
        checked.observed.store(db, attached, &self.summary)?;
        let Attached { ticket, session } = &*attached;
        let delivery = db.add_delivery(
            &ticket.id,
            NewDelivery {
                objective_id: Some(&session.objective_id),
                checkpoint_id: checked.observed.checkpoint.as_ref().map(|checkpoint| &checkpoint.id),
                summary: &self.summary,
                agent: Some(&session.agent),
                skipped_check: self.skip_file_change_check,
                tally: checked.tally,
            },
        )?;
        for artifact in &self.artifacts {
            let (objective_id, delivery_id) = (delivery.objective_id.clone(), Some(delivery.id.clone()));
            let new = NewArtifact { objective_id, delivery_id, ..artifact.new_artifact() };
            db.add_artifact(&ticket.id, &new)?;
        }
        let event = NewEvent {
            phase: Some(Phase::Deliver),
            payload: json!({"delivery_id": delivery.id, "round": delivery.round}),
            agent_payload: self.changes.reported(),
            ..attached.event(EventKind::Deliver, &self.summary)
        };
        let event_id = attached.log(db, event)?;

        db.set_objective_state(&session.objective_id, ObjectiveState::Complete)?;
        db.drop_settled_messages(&ticket.id, &session.objective_id)?;
        db.move_session(&session.id, &session.objective_id, SessionState::Completed)?;
        let objectives = db.objective_records(&ticket.id)?;
        let next = objectives.iter().find(|record| record.state != ObjectiveState::Complete);
        attached.session.state = SessionState::Completed;
        let advances = next.is_some_and(|next| next.advances());
        attached.move_to(db, if advances { Status::Execute } else { Status::Review })?;
        Ok(event_id)
    }
}

/// `gaps` is `None` without version control.
fn warnings(workspace: &Workspace, gaps: Option<Vec<Gap>>) -> Vec<String> {
    let mut warnings = workspace.warnings.clone();
    match gaps {
        Some(gaps) => warnings.extend(list_gaps(gaps.iter().filter(|gap| gap.kind != GapKind::BetweenTurns))),
        None => warnings.push(
            "version control is off for this ticket, so its reviewer sees no diff. `ovr init` turns it on"
                .into(),
        ),
    }
    warnings
}
