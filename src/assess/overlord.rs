//! Comparisons for tickets on an Overlord server, which has no checkpoints of its own.

use std::sync::Arc;

use super::ticket::{History, PathTest};
use super::work::Work;
use super::{Comparison, Scope};
use crate::error::{Error, Result};
use crate::git::Worktree;
use crate::model::{Checkpoint, RecordedRationale};
use crate::store::Store;

pub struct Remote {
    /// Those that `ovr` took, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// The id of the newest delivery's checkpoint.
    pub delivered: Option<String>,
    /// The checkout and its base commit, for comparing the working tree.
    pub live: Option<(Worktree, String)>,
    /// One without a checkpoint counts as made on the tree under review.
    pub rationales: Vec<RecordedRationale>,
    /// On a server that keeps no rationales: the paths that it lists as touched.
    pub listed: Option<Vec<String>>,
    pub leave_out: PathTest,
}

impl Comparison {
    pub fn of_overlord(store: &Arc<Store>, remote: Remote, scope: &Scope) -> Result<Self> {
        let Remote { checkpoints, delivered, live, rationales, listed, leave_out } = remote;
        let (worktree, base) = live.unzip();
        let history = History {
            leave_out,
            unpinned_are_current: true,
            ..History::new(store, checkpoints, rationales, worktree)?
        };
        let mut comparison = history.compare(scope, delivered.as_deref(), || {
            let base =
                base.ok_or_else(|| Error::not_found("the ticket has no working tree on this machine"))?;
            let worktree = history.worktree()?;
            let scan = worktree.scan(&history.objects, &[], store.folder())?;
            history.of_work(Work::against(scan, worktree.resolve(&base)?, &history.objects, None)?)
        })?;
        comparison.listed =
            listed.iter().flatten().map(|path| path.trim_start_matches("./").into()).collect();
        Ok(comparison)
    }
}
