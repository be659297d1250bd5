//! What the server has on why a place's files changed: rationales in its file rows or in notes, and summaries.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;

use super::places::Place;
use super::snapshot::Snapshot;
use super::{Overlord, report};
use crate::assess::{Comparison, ObjectiveSummary};
use crate::error::Result;
use crate::model::{Rationale, RecordedRationale, RepoPath, read_rationales};
use crate::overlord::wire;

/// The label of a `note` artifact that holds a rationale file.
const NOTE_LABEL: &str = "ovr-rationales";

impl Overlord {
    /// Those of every place and of the mission's hooks, oldest first.
    pub(super) fn rationales(&self, snapshot: &Snapshot) -> Result<Vec<RecordedRationale>> {
        let of_place = |place: &Place| {
            place.rationales(
                &place.checkpoints.last().map(|kept| kept.facts.folder.clone()).unwrap_or_default(),
            )
        };
        let mut all = Vec::from_iter(self.places(snapshot)?.iter().flat_map(of_place));
        for ticket in self.store.read(|db| db.tickets_of_mission(&snapshot.mission.display_id))? {
            all.extend(self.store.read(|db| db.rationales(&ticket.id))?);
        }
        all.sort_by_key(|each| each.created_at);
        Ok(all)
    }
}

impl Place {
    /// Oldest first. Each is pinned to the first checkpoint that was taken for its delivery or a later one.
    /// Their paths count from `folder`.
    pub fn rationales(&self, folder: &RepoPath) -> Vec<RecordedRationale> {
        let rows = self.rows.iter().rev().filter(|row| !row.summary.is_empty() || !row.why.is_empty());
        let mut all = Vec::from_iter(rows.map(of_row));
        for (note, read) in self.notes() {
            all.extend(read.into_iter().flatten().enumerate().map(|(number, rationale)| RecordedRationale {
                id: format!("{}.{number}", note.id).into(),
                rationale,
                objective_id: note.objective_id.clone(),
                created_at: self.delivery_time(note),
                ..RecordedRationale::default()
            }));
        }
        all.sort_by_key(|each| each.created_at);
        // Only new words clear drift, so a rationale that was sent again keeps its first checkpoint.
        let words =
            |said: &Rationale| [&said.file_path, &said.summary, &said.why, &said.impact].map(String::clone);
        let last_said =
            HashMap::<_, _>::from_iter(all.iter().map(|it| (words(&it.rationale), it.created_at)));
        let (mut first_said, mut seen) = (HashMap::new(), BTreeSet::new());
        all.retain(|RecordedRationale { rationale: said, created_at, .. }| {
            *first_said.entry(words(said)).or_insert(*created_at) == *created_at
                && seen.insert((words(said), format!("{:?}", said.hunks)))
        });
        let checkpoint_after = |time: Timestamp| {
            let mut since = self.deliveries.iter().rev().filter(|later| later.delivered_at >= time);
            since.find_map(|delivery| self.checkpoint_of(&delivery.id)).map(|kept| kept.checkpoint.id.clone())
        };
        for each in &mut all {
            each.checkpoint_id = checkpoint_after(each.created_at);
            let last = checkpoint_after(last_said[&words(&each.rationale)]);
            each.repeated_at = last.filter(|last| Some(last) != each.checkpoint_id.as_ref());
            each.folder = folder.to_string();
        }
        all
    }

    /// A notice for each note that should hold rationales and cannot be read.
    pub fn note_faults(&self) -> impl Iterator<Item = String> {
        self.notes().filter_map(|(_, read)| {
            Some(format!(
                "A note's rationales were not read. Ask the agent to send it again: {}",
                read.err()?.cause
            ))
        })
    }

    fn notes(&self) -> impl Iterator<Item = (&wire::Artifact, Result<Vec<Rationale>>)> {
        let is_ours =
            |row: &&wire::Artifact| row.kind == "note" && row.label.trim().eq_ignore_ascii_case(NOTE_LABEL);
        self.artifacts.iter().rev().filter(is_ours).map(|note| {
            let text = note.content_text.clone().unwrap_or_else(|| note.content_json.to_string());
            (note, read_rationales(text.as_bytes(), NOTE_LABEL))
        })
    }

    /// A note that came without a delivery belongs to its objective's next one, or else to its last.
    fn delivery_time(&self, note: &wire::Artifact) -> Timestamp {
        let mut own = self.deliveries.iter().filter(|delivery| match &note.delivery_id {
            Some(id) => delivery.id == *id,
            None => delivery.objective_id == note.objective_id,
        });
        let next = own.clone().rfind(|delivery| delivery.delivered_at >= note.created_at);
        next.or(own.next()).map_or(note.created_at, |delivery| delivery.delivered_at)
    }

    /// The files that a server without rationales lists as touched, from the repository's root.
    pub fn listed_paths(&self, snapshot: &Snapshot, folder: &RepoPath) -> Vec<RepoPath> {
        self.rows.iter().filter(|_| snapshot.changes.paths_only).map(|row| path_of(row, folder)).collect()
    }

    /// Gives each listed file the newest summary of each objective that touched it.
    pub fn add_summaries(&self, snapshot: &Snapshot, folder: &RepoPath, comparison: &mut Comparison) {
        if !snapshot.changes.paths_only {
            return;
        }
        for objective in &snapshot.objectives {
            let is_own = |id: &Option<_>| id.as_ref() == Some(&objective.id);
            let Some(delivery) = self.deliveries.iter().find(|each| is_own(&each.objective_id)) else {
                continue;
            };
            let summary = Arc::new(ObjectiveSummary {
                title: objective.title.clone().unwrap_or_default(),
                summary: delivery.summary.clone(),
                trade_offs: delivery.report.agent_report.tradeoffs_made.iter().map(report::item).collect(),
            });
            let rows = self.rows.iter().filter(|row| is_own(&row.objective_id));
            for file in BTreeSet::from_iter(rows.filter_map(|row| comparison.find(&path_of(row, folder)))) {
                comparison.outline[file].summaries.push(Arc::clone(&summary));
            }
        }
    }
}

fn path_of(row: &wire::FileChange, folder: &RepoPath) -> RepoPath {
    let mut parts =
        Vec::from_iter(folder.as_bytes().split(|&byte| byte == b'/').filter(|part| !part.is_empty()));
    for part in row.file_path.split('/').filter(|&part| part != ".") {
        match part {
            ".." if parts.last().is_some_and(|last| *last != b"..") => _ = parts.pop(),
            _ => parts.push(part.as_bytes()),
        }
    }
    parts.join(&b'/')[..].into()
}

fn of_row(row: &wire::FileChange) -> RecordedRationale {
    let wire::FileChange { id, objective_id, file_path, label, summary, why, impact, created_at, .. } =
        row.clone();
    let rationale = Rationale { label, file_path, summary, why, impact, hunks: Vec::new() };
    RecordedRationale { id, rationale, objective_id, created_at, ..RecordedRationale::default() }
}
