//! Comparisons for tickets on an Overlord server, which has no checkpoints of its own.

use std::sync::Arc;

use super::history::{History, PathTest};
use super::work::Work;
use super::{Comparison, Scope};
use crate::error::{Error, Result};
use crate::git::{Change, Earlier, Scan, Worktree, oid};
use crate::model::{Checkpoint, RecordedRationale};
use crate::store::Store;

pub struct Remote {
    /// Those that `ovr` took, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// The id of the newest delivery's checkpoint.
    pub delivered: Option<String>,
    /// The checkout and its base commit, for comparing the working tree.
    pub live: Option<(Worktree, String)>,
    /// The commit that stands for the working tree, where the branch is checked out nowhere.
    pub tip: Option<String>,
    /// One without a checkpoint counts as made on the tree under review.
    pub rationales: Vec<RecordedRationale>,
    /// On a server that keeps no rationales: the paths that it lists as touched.
    pub listed: Option<Vec<String>>,
    pub leave_out: PathTest,
}

impl Comparison {
    pub fn of_overlord(store: &Arc<Store>, remote: Remote, scope: &Scope) -> Result<Self> {
        let Remote { checkpoints, delivered, live, tip, rationales, listed, leave_out } = remote;
        let (worktree, base) = live.unzip();
        let history = History {
            leave_out,
            tip: tip.as_deref().map(oid).transpose()?,
            unpinned_are_current: true,
            ..History::new(store, checkpoints, rationales.into(), worktree)
        };
        let mut comparison = history.compare(scope, delivered.as_deref(), || {
            let base =
                base.ok_or_else(|| Error::not_found("the ticket has no working tree on this machine"))?;
            let worktree = history.worktree()?;
            let scan = match history.tip {
                Some(tip) => Scan::of_commit(&history.objects, tip)?,
                None => worktree.scan(&history.objects, &Earlier::default(), store.folder())?,
            };
            history.of_work(Work::against(scan, worktree.resolve(&base)?, &history.objects, None)?)
        })?;
        comparison.listed =
            listed.iter().flatten().map(|path| path.trim_start_matches("./").into()).collect();
        Ok(comparison)
    }

    pub fn has_listed_change(&self) -> bool {
        self.changes.iter().flat_map(Change::names).any(|name| self.listed.contains(name))
    }

    /// The git id of the new side of file `index` of the outline; `None` if it was deleted.
    pub fn new_blob_id(&self, index: usize) -> Result<Option<String>> {
        let id = self.changes[index].new.as_ref().map(|entry| self.objects.id_of(entry)).transpose()?;
        Ok(id.filter(|id| !id.is_zero()).map(|id| id.to_string()))
    }
}
