//! Explaining by path and line: one reason for many places, and a list of what is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Handler;
use super::deliver::{Deliver, Delivered};
use super::limits::{LONG_TEXT, PATH};
use super::record::ChangeReport;
use super::schema::{Answer, requests, responses};
use super::session::Credentials;
use crate::assess::{Assessment, LocationClaim};
use crate::error::{Error, Result};
use crate::history::{assess_pending, assess_working_tree, side_worktree_paths};
use crate::model::{CheckpointKind, EventKind, Hunk, Rationale, RepoPath, first_lines};
use crate::store::NewEvent;
use crate::text;

/// How much of a list of places goes in a tool's answer.
const LIST_BYTES: usize = 12_000;

requests!(
    pub struct ExplainPlaces {
        /// One for each reason, not for each file.
        #[schemars(length(min = 1))]
        pub rationales: Vec<Reason>,
    }

    pub struct Reason {
        /// A title of a few words.
        pub label: String,
        /// What changed.
        #[schemars(length(max = LONG_TEXT))]
        pub summary: String,
        /// Why it was needed, and why in this way.
        #[schemars(length(max = LONG_TEXT))]
        pub why: String,
        /// What behaves differently now, and any risk.
        #[schemars(length(max = LONG_TEXT))]
        pub impact: String,
        /// Every place that this reason covers: a path, or a path and lines of the file as it is now, such as
        /// src/upload.ts:40-52. For a deletion, give a line next to it.
        #[schemars(length(min = 1), inner(length(max = PATH)))]
        pub at: Vec<String>,
    }
);

responses!(
    #[derive(Default)]
    pub struct Unexplained {
        /// The ticket's short id. A conversation that has changed nothing has none.
        pub ticket: Option<String>,
        /// Each file with changes that need a rationale, and their lines.
        pub unexplained: Vec<String>,
        /// What to do about them.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub next: Option<String>,
    }
);

/// Whose changes to ask about.
pub struct Asking<'a> {
    pub credentials: &'a Credentials,
    /// Files that are another conversation's to explain.
    pub not_asked: &'a BTreeSet<RepoPath>,
}

impl Unexplained {
    /// Its list takes at most about `bytes`.
    pub(super) fn of(
        ticket: &str,
        assessment: &Assessment,
        not_asked: &BTreeSet<RepoPath>,
        bytes: usize,
    ) -> Self {
        let asked = assessment.files.iter().filter(|file| !not_asked.contains(&file.path));
        let open = Vec::from_iter(asked.filter_map(|file| Some((file, file.open_location()?))));
        let has_old_words = open.iter().any(|(file, _)| !file.coverage.cards.is_empty());
        let next = (!open.is_empty()).then(|| {
            let mut next = format!(
                "Call the `explain` tool of the `ovr` MCP server, with \"ticket\": \"{ticket}\". Give one rationale \
                 for each reason, not for each file, and list in `at` every place that the reason covers."
            );
            if has_old_words {
                next.push_str(" Where a file changed after its rationale, use new words: the old ones do not count.");
            }
            next
        });
        let unexplained = first_lines(open.into_iter().map(|(_, location)| location), bytes);
        Self { ticket: Some(ticket.to_owned()), unexplained, next }
    }
}

fn no_version_control() -> Error {
    Error::invalid("version control is off for this ticket, so its changes are unknown")
        .hint("`ovr init` turns it on.")
}

impl Handler {
    /// Stores nothing.
    pub fn unexplained(&self, asking: &Asking<'_>) -> Result<Unexplained> {
        Ok(self.assess_now(asking)?.ok_or_else(no_version_control)?.0)
    }

    /// As `deliver`, with a refusal in the terms of `explain`.
    pub fn deliver_explained(&self, asking: &Asking<'_>, work: Deliver) -> Answer<Delivered> {
        if let Some((left, assessment)) = self.assess_now(asking)?
            && !work.skip_file_change_check
            && assessment.unexplained().any(|file| !asking.not_asked.contains(&file.path))
        {
            let cause = format!(
                "nothing was delivered, since these have no rationale: {}",
                left.unexplained.join(" ")
            );
            return Err(Error::refused(cause).hint(left.next.unwrap_or_default()));
        }
        self.clone().without_deliver_check().deliver(asking.credentials, work)
    }

    /// `None` without version control.
    fn assess_now(&self, asking: &Asking<'_>) -> Result<Option<(Unexplained, Assessment)>> {
        let ticket = self.store.read(|db| asking.credentials.check(db))?.ticket;
        let Some(worktree) = self.workspace_of(asking.credentials)?.1.worktree else { return Ok(None) };
        let assessment = assess_working_tree(&self.store, &ticket.id, &worktree)?;
        Ok(Some((Unexplained::of(&ticket.short_id, &assessment, asking.not_asked, LIST_BYTES), assessment)))
    }

    /// A wrong place refuses the whole call, since a stored rationale cannot be taken back.
    pub fn explain(&self, asking: &Asking<'_>, request: ExplainPlaces) -> Result<Unexplained> {
        let ticket = self.store.read(|db| asking.credentials.check(db))?.ticket;
        let workspace = self.workspace_of(asking.credentials)?.1;
        let mut observed =
            self.observe(workspace, &ticket.id, &ChangeReport::default(), CheckpointKind::Objective)?;
        let checkpoint = observed.checkpoint.clone().ok_or_else(no_version_control)?;
        let assess =
            |rationales: &[_]| assess_pending(&self.store, &ticket.id, &checkpoint, rationales.to_vec());
        let left = |assessment: &Assessment| {
            Unexplained::of(&ticket.short_id, assessment, asking.not_asked, LIST_BYTES)
        };

        let before = assess(&observed.rationales)?;
        let sides = self.store.read(|db| db.side_worktrees(&ticket.id))?;
        let sides = side_worktree_paths(&checkpoint.capture.worktree, sides);
        let in_review = |location: &String| {
            let within = |(path, side)| {
                Some(format!("{path}/{}", Path::new(location).strip_prefix::<&PathBuf>(side).ok()?.display()))
            };
            sides.iter().find_map(within).unwrap_or_else(|| location.clone())
        };
        let locations =
            Vec::from_iter(request.rationales.iter().flat_map(|reason| &reason.at).map(in_review));
        let claims = before.claims_at(&locations, &observed.workspace.folder)?;
        let faults = first_lines(claims.iter().filter_map(|claim| claim.as_ref().err().cloned()), LIST_BYTES);
        if !faults.is_empty() {
            let hint = format!(
                "Correct them and call again. Still unexplained: {}",
                left(&before).unexplained.join(" ")
            );
            return Err(Error::invalid(format!("nothing was stored: {}", faults.join("; "))).hint(hint));
        }
        let mut claims = claims.into_iter().flatten();
        let rationales = request
            .rationales
            .iter()
            .flat_map(|reason| reason.for_each_file(Vec::from_iter(claims.by_ref().take(reason.at.len()))));
        // The paths now count from the root.
        observed.workspace.folder.clear();
        observed.add_rationales(&self.store, &ticket.id, rationales.collect())?;
        let after = assess(&observed.rationales)?;
        observed.carried = after.carried_files();

        let summary = format!("Recorded {}.", text::count(request.rationales.len(), "rationale"));
        self.store.write_often(|db| {
            let attached = asking.credentials.check(db)?;
            observed.store(db, &attached, &summary)?;
            let payload =
                json!({"entry_type": "file_changes", "change_rationale_count": request.rationales.len()});
            attached.log(db, NewEvent { payload, ..attached.event(EventKind::Update, &summary) })
        })?;
        Ok(left(&after))
    }
}

impl Reason {
    /// A stored rationale is about one file, so a reason becomes one for each, in the order of its places.
    fn for_each_file(&self, claims: Vec<LocationClaim>) -> Vec<Rationale> {
        let (mut files, mut positions) = (Vec::<(RepoPath, Vec<Hunk>)>::new(), BTreeMap::new());
        for LocationClaim { path, hunks } in claims {
            let position = *positions.entry(path.clone()).or_insert(files.len());
            match files.get_mut(position) {
                None => files.push((path, hunks)),
                Some((_, known)) if known.is_empty() || hunks.is_empty() => known.clear(),
                Some((_, known)) => known.extend(hunks),
            }
        }
        let rationale = |(path, hunks): (RepoPath, _)| Rationale {
            label: self.label.clone(),
            file_path: path.to_string(),
            summary: self.summary.clone(),
            why: self.why.clone(),
            impact: self.impact.clone(),
            hunks,
        };
        files.into_iter().map(rationale).collect()
    }
}
