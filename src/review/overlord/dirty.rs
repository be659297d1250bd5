//! Labels the files that were dirty before the agent began. They stay gaps: they are in the tree.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Overlord;
use super::places::Place;
use super::revisions::Revisions;
use super::snapshot::Snapshot;
use crate::assess::Comparison;
use crate::error::Result;
use crate::model::RepoPath;
use crate::overlord::{Baseline, DirtyFile};
use crate::review::memo;

const MEMO: &str = "overlord-dirty";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DirtyBefore {
    pub captured_at: Timestamp,
    files: Vec<DirtyFile>,
    /// The baseline is from a later attach, so it may include the agent's own earlier work.
    is_late: bool,
}

impl Overlord {
    /// Each attach writes over `ovld`'s baseline, so the first that we see is kept.
    pub(super) fn first_baseline(
        &self,
        snapshot: &Snapshot,
        place: &Place,
        work: Option<&Revisions>,
    ) -> Result<Option<DirtyBefore>> {
        let (id, name) = (&snapshot.mission.id, place.memo_name(MEMO));
        if let Some(kept) = self.store.read(|db| memo::read(db, id, &name))? {
            return Ok(Some(kept));
        }
        let Some(Baseline { captured_at, files }) =
            work.and_then(|work| self.baseline(snapshot, place, &work.worktree))
        else {
            return Ok(None);
        };
        let mut reports =
            snapshot.events.rows.iter().filter(|event| matches!(&*event.kind, "update" | "ask" | "delivery"));
        let is_late = reports.any(|event| {
            event.created_at < captured_at
                && (place.is_only() || place.has_objective(event.objective_id.as_ref()))
        });
        let dirty = DirtyBefore { captured_at, files, is_late };
        self.store.write(|db| memo::write(db, id, &name, &dirty))?;
        Ok(Some(dirty))
    }
}

impl DirtyBefore {
    pub fn label(&self, comparison: &mut Comparison) -> Result<()> {
        let when =
            if self.is_late { "dirty before the agent last attached" } else { "dirty before the work" };
        for dirty in &self.files {
            let path = RepoPath::from(&*dirty.file_path);
            if dirty.file_path.ends_with('/') {
                for file in comparison.outline.iter_mut().filter(|file| file.path.is_within(&path)) {
                    file.label = Some(format!("in a folder that was {when}"));
                }
            } else if let Some(index) = comparison.find(&path) {
                let was_deleted = dirty.vcs_status.as_deref().is_some_and(|status| status.contains('D'));
                let since = match comparison.new_blob_id(index)? {
                    _ if dirty.content_hash.is_none() && !was_deleted => "",
                    now if now == dirty.content_hash => ", and not changed since",
                    _ => ", and changed since",
                };
                comparison.outline[index].label = Some(format!("{when}{since}"));
            }
        }
        Ok(())
    }
}
