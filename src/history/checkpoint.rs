//! Taking checkpoints. It is slow, so it belongs before the transaction that stores the row.

use std::sync::Arc;

use super::current_work::{CurrentWork, with_retries};
use super::manifest::manifest_in;
use super::ticket_history::TicketHistory;
use crate::diff;
use crate::error::Result;
use crate::git::{
    Change, ChangedPlace, CheckpointLock, Objects, Scan, ScanContext, TrackedFiles, Vault, Worktree,
    add_raw_copies, oid, unless_missing,
};
use crate::model::{Capture, Checkpoint, NotCaptured, RepoPath, TicketId};
use crate::parallel;
use crate::store::Store;
use crate::text;
use crate::workflow::read_manifest;

/// A checkpoint with the raw copies that a revert to it needs.
pub struct StartingCheckpoint {
    pub capture: Capture,
    /// If it is a baseline, the scan that it was made from.
    scan: Option<Scan>,
}

impl StartingCheckpoint {
    pub fn take(
        store: &Arc<Store>,
        worktree: &Worktree,
        ticket_id: &TicketId,
        _: &CheckpointLock,
    ) -> Result<Self> {
        let writer = CheckpointWriter::new(store, worktree, ticket_id)?;
        let (tracked, taken) = parallel::both(
            || TrackedFiles::read(worktree, store.folder()),
            || with_retries(|| writer.take(None)),
        );
        let (mut capture, scan) = taken?;
        let baseline = writer.history.checkpoints.first().map_or(&capture, |first| &first.capture).clone();
        add_raw_copies(worktree, store.folder(), tracked?, &mut capture, &baseline)?;
        Ok(Self { capture, scan })
    }

    /// The same moment as a checkpoint of another ticket. It reads the working tree again only if it must.
    pub fn for_ticket(
        &self,
        store: &Arc<Store>,
        worktree: &Worktree,
        ticket_id: &TicketId,
    ) -> Result<Capture> {
        let writer = CheckpointWriter::new(store, worktree, ticket_id)?;
        Ok(writer.take(self.scan.as_ref()).or_else(|_| with_retries(|| writer.take(None)))?.0)
    }
}

/// The working tree now. A ticket's first is its baseline.
pub fn take_checkpoint(
    store: &Arc<Store>,
    worktree: &Worktree,
    ticket_id: &TicketId,
    _: &CheckpointLock,
) -> Result<Capture> {
    let writer = CheckpointWriter::new(store, worktree, ticket_id)?;
    Ok(with_retries(|| writer.take(None))?.0)
}

/// A checkpoint for work that had no baseline: of `commit`, else of the working tree, against the revision `base`.
pub fn take_checkpoint_against(
    store: &Arc<Store>,
    worktree: &Worktree,
    earlier: Vec<Checkpoint>,
    base: &str,
    commit: Option<&str>,
    _: &CheckpointLock,
) -> Result<Capture> {
    let writer = CheckpointWriter::after(store, worktree, earlier)?;
    let tip = commit.map(|commit| worktree.resolve(commit)).transpose()?;
    with_retries(|| writer.write(writer.history.work_against(base, tip)?, tip.is_none()))
}

/// The paths that the work changed from one capture to a later one, or without the first from its base.
pub fn changed_paths(store: &Store, from: Option<&Capture>, to: &Capture) -> Result<Vec<RepoPath>> {
    let is_as_before = |missed: &&NotCaptured| {
        from.is_some_and(|from| {
            from.not_captured.contains(missed) && from.stamps.get(&missed.path) == to.stamps.get(&missed.path)
        })
    };
    let mut paths = Vec::from_iter(
        to.not_captured.iter().filter(|missed| !is_as_before(missed)).map(|missed| missed.path.clone()),
    );
    if from.is_some_and(|from| from.git_commit_id == to.git_commit_id) {
        return Ok(paths);
    }
    let worktree = Worktree::of_capture(to, store.folder())?;
    let objects = Objects::open(worktree.as_ref(), Some(&Vault::of_capture(to, store.folder())));
    let [mut old, new] = objects.trees_of(to)?;
    if let Some(from) = from {
        // Commits that came in between the two are not the work.
        let [base, tree] = objects.trees_of(from)?;
        old = unless_missing(objects.replay(&tree, &base, &old))?.unwrap_or(tree);
    }
    paths.extend(objects.changes_in_places(&old, &new)?.0.into_iter().map(|change| change.path));
    Ok(paths)
}

/// Stores one ticket's trees in its vault.
struct CheckpointWriter {
    history: TicketHistory,
    vault: Vault,
}

impl CheckpointWriter {
    fn new(store: &Arc<Store>, worktree: &Worktree, ticket_id: &TicketId) -> Result<Self> {
        Self::after(store, worktree, store.read(|db| db.checkpoints(ticket_id))?)
    }

    fn after(store: &Arc<Store>, worktree: &Worktree, earlier: Vec<Checkpoint>) -> Result<Self> {
        let vault = match earlier.first() {
            Some(first) => Vault::of_capture(&first.capture, store.folder()),
            None => worktree.vault(store.folder())?,
        };
        let history = TicketHistory::new(store, Ok(Some(worktree.clone())), earlier, Arc::default());
        // Before the first checkpoint, the history knows of no vault.
        let objects = Arc::new(Objects::open(Some(worktree), Some(&vault)));
        Ok(Self { history: TicketHistory { objects, ..history }, vault })
    }

    /// The working tree now, with the scan if that makes it the baseline. `taken` is such a scan.
    fn take(&self, taken: Option<&Scan>) -> Result<(Capture, Option<Scan>)> {
        let Self { history, vault } = self;
        if !history.checkpoints.is_empty() {
            return Ok((self.write(history.current_work_from(taken)?, true)?, None));
        }
        let (worktree, objects) = (history.worktree()?, &history.objects);
        let scan = worktree.scan(objects, &ScanContext::default(), history.store.folder())?;
        let shared = scan.head.map(|head| worktree.beneath_unshared(head)).transpose()?.flatten();
        let id = vault.commit(objects, &scan.tree, &[scan.head, shared.or(scan.head)])?;
        let (preexisting, base) = (Some(scan.preexisting(worktree)?), objects.tree_of(Some(id))?);
        // A baseline is its own base, since edits that were lying around are not the agent's.
        let mut stored = scan.clone();
        stored.tree = base.clone();
        let capture = self.write(CurrentWork::new(stored, base, Some(id), objects)?, true)?;
        Ok((Capture { preexisting, ..capture }, Some(scan)))
    }

    /// `is_on_disk` is false for a commit that stands for the working tree.
    fn write(&self, work: CurrentWork, is_on_disk: bool) -> Result<Capture> {
        let (Self { history, vault }, scan) = (self, &work.scan);
        let (worktree, objects) = (history.worktree()?, &history.objects);
        let base = match work.base_is_new {
            true => vault.commit(objects, &work.base, &[scan.head])?,
            false => oid(&work.capture.base)?,
        };
        let previous = history.checkpoints.last().map(|last| oid(&last.capture.git_commit_id)).transpose()?;
        let commit = vault.commit(objects, &scan.tree, &[Some(base), scan.head, previous.or(Some(base))])?;
        let (changes, places) =
            objects.changes_in_places(&objects.tree_of(Some(base))?, &objects.tree_of(Some(commit))?)?;
        let place_commit =
            |place: ChangedPlace| Ok((place.path, objects.commit_id(&place.trees[1])?.to_string()));
        let freezes_manifest = is_on_disk && manifest_in(objects, &scan.tree)?.is_none();
        let merge_heads = if is_on_disk { worktree.merge_heads()? } else { Vec::new() };
        Ok(Capture {
            worktree: worktree.root.clone(),
            plain: worktree.is_plain(),
            vault: vault.name.clone(),
            git_commit_id: commit.to_string(),
            merge_heads: merge_heads.iter().map(ToString::to_string).collect(),
            base: base.to_string(),
            staged: scan.index_only_versions(objects)?,
            diff_stat: self.diff_stat(changes)?,
            places: places.into_iter().map(place_commit).collect::<Result<_>>()?,
            manifest: freezes_manifest.then(|| read_manifest(&worktree.root)).flatten(),
            ..work.capture
        })
    }

    fn diff_stat(&self, changes: Vec<Change>) -> Result<String> {
        let objects = &self.history.objects;
        let changes = objects.pair_renames(changes)?;
        let threads = parallel::cores().min(changes.len() / 8);
        let runs = parallel::map(changes.len(), threads, |index| {
            let [old, new] = objects.converted_sides(&changes[index])?;
            diff::runs(old.text(), new.text())
        })?;
        Ok(format!(
            "{} changed, {}(+), {}(-)",
            text::count(changes.len(), "file"),
            text::count(runs.iter().flatten().map(|run| run.new.len()).sum(), "insertion"),
            text::count(runs.iter().flatten().map(|run| run.old.len()).sum(), "deletion"),
        ))
    }
}
