//! Taking checkpoints. It is slow, so it belongs before the transaction that stores the row.

use std::sync::Arc;

use super::current_work::{CurrentWork, with_retries};
use super::manifest::manifest_in;
use super::ticket_history::TicketHistory;
use crate::diff;
use crate::error::Result;
use crate::git::{
    Change, ChangedPlace, CheckpointLock, Objects, ScanContext, Vault, Worktree, add_raw_copies, oid,
    unless_missing,
};
use crate::model::{Capture, NotCaptured, RepoPath, TicketId};
use crate::store::Store;
use crate::text;
use crate::workflow::read_manifest;

/// As `take_checkpoint`, with the raw copies that a revert to it needs.
pub fn take_starting_checkpoint(
    store: &Arc<Store>,
    worktree: &Worktree,
    ticket_id: &TicketId,
    lock: &CheckpointLock,
) -> Result<Capture> {
    let mut capture = take_checkpoint(store, worktree, ticket_id, lock)?;
    let first = store.read(|db| db.checkpoints(ticket_id))?.into_iter().next();
    let baseline = first.map_or_else(|| capture.clone(), |first| first.capture);
    add_raw_copies(worktree, store.folder(), &mut capture, &baseline)?;
    Ok(capture)
}

/// The working tree now. A ticket's first is its baseline.
pub fn take_checkpoint(
    store: &Arc<Store>,
    worktree: &Worktree,
    ticket_id: &TicketId,
    _: &CheckpointLock,
) -> Result<Capture> {
    let writer = CheckpointWriter::new(store, worktree, ticket_id)?;
    let (vault, objects) = (&writer.vault, &writer.history.objects);
    with_retries(|| {
        if !writer.history.checkpoints.is_empty() {
            return writer.write(writer.history.current_work()?, true);
        }
        let mut scan = worktree.scan(objects, &ScanContext::default(), store.folder())?;
        let shared = scan.head.map(|head| worktree.beneath_unshared(head)).transpose()?.flatten();
        let id = vault.commit(objects, &scan.tree, &[scan.head, shared.or(scan.head)])?;
        let (preexisting, base) = (Some(scan.preexisting()?), objects.tree_of(Some(id))?);
        // A baseline is its own base, since edits that were lying around are not the agent's.
        scan.tree = base.clone();
        Ok(Capture { preexisting, ..writer.write(CurrentWork::new(scan, base, Some(id), objects)?, true)? })
    })
}

/// A checkpoint for work that had no baseline: of `commit`, else of the working tree, against the revision `base`.
pub fn take_checkpoint_against(
    store: &Arc<Store>,
    worktree: &Worktree,
    ticket_id: &TicketId,
    base: &str,
    commit: Option<&str>,
    _: &CheckpointLock,
) -> Result<Capture> {
    let writer = CheckpointWriter::new(store, worktree, ticket_id)?;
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
        let earlier = store.read(|db| db.checkpoints(ticket_id))?;
        let vault = match earlier.first() {
            Some(first) => Vault::of_capture(&first.capture, store.folder()),
            None => worktree.vault(store.folder())?,
        };
        let history = TicketHistory::new(store, Ok(Some(worktree.clone())), earlier, Arc::default());
        // Before the first checkpoint, the history knows of no vault.
        let objects = Arc::new(Objects::open(Some(worktree), Some(&vault)));
        Ok(Self { history: TicketHistory { objects, ..history }, vault })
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
        Ok(Capture {
            worktree: worktree.root.clone(),
            plain: worktree.is_plain(),
            vault: vault.name.clone(),
            git_commit_id: commit.to_string(),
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
        let threads = crate::parallel::cores().min(changes.len() / 8);
        let runs = crate::parallel::map(changes.len(), threads, |index| {
            let [old, new] = objects.sides(&changes[index])?;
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
