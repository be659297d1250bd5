//! Taking checkpoints. It is slow, so it belongs before the transaction that stores the row.

use super::work::Work;
use crate::diff;
use crate::error::Result;
use crate::git::{CheckpointLock, Earlier, Objects, Oid, Scan, Vault, Worktree, add_raw_copies, oid};
use crate::model::{Capture, Checkpoint};
use crate::store::Store;
use crate::text;

/// As `take_checkpoint`, with the raw copies that a revert to it needs.
pub fn take_starting_checkpoint(
    store: &Store,
    worktree: &Worktree,
    ticket_id: &str,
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
    store: &Store,
    worktree: &Worktree,
    ticket_id: &str,
    _: &CheckpointLock,
) -> Result<Capture> {
    let camera = Camera::new(store, worktree, ticket_id)?;
    with_retries(|| match camera.earlier[..] {
        [_, ..] => camera.capture(Work::since(&camera.earlier, worktree, &camera.objects, store.folder())?),
        [] => {
            let mut scan = worktree.scan(&camera.objects, &Earlier::default(), store.folder())?;
            let settled = scan.head.map(|head| worktree.beneath_unshared(head)).transpose()?.flatten();
            let base =
                camera.vault.commit(&camera.objects, &scan.tree, &[scan.head, settled.or(scan.head)])?;
            let preexisting = scan.preexisting()?;
            // Set against itself: what was lying around is not the agent's.
            scan.tree = camera.objects.tree_of(Some(base))?;
            let work = Work::new(scan, base);
            Ok(Capture { preexisting: Some(preexisting), ..camera.capture(work)? })
        }
    })
}

/// A checkpoint for work that had no baseline: of `commit`, else of the working tree, against the revision `base`.
/// Before the first commit, `HEAD` is the empty tree.
pub fn take_checkpoint_against(
    store: &Store,
    worktree: &Worktree,
    ticket_id: &str,
    base: &str,
    commit: Option<&str>,
    _: &CheckpointLock,
) -> Result<Capture> {
    let camera = Camera::new(store, worktree, ticket_id)?;
    with_retries(|| {
        let scan = match commit {
            Some(commit) => Scan::of_commit(&camera.objects, worktree.resolve(commit)?)?,
            None => worktree.scan(&camera.objects, &Earlier::default(), store.folder())?,
        };
        let base = match scan.head {
            None if base == "HEAD" => camera.vault.commit(&camera.objects, &Default::default(), &[])?,
            _ => worktree.resolve(base)?,
        };
        camera.capture(Work::against(scan, base, &camera.objects, None)?)
    })
}

/// git fails on a file that a build or another agent cuts short while it is being read.
fn with_retries(take: impl Fn() -> Result<Capture>) -> Result<Capture> {
    take().or_else(|_| take()).or_else(|_| take())
}

struct Camera<'a> {
    worktree: &'a Worktree,
    vault: Vault,
    objects: Objects,
    earlier: Vec<Checkpoint>,
}

impl<'a> Camera<'a> {
    fn new(store: &Store, worktree: &'a Worktree, ticket_id: &str) -> Result<Self> {
        let earlier = store.read(|db| db.checkpoints(ticket_id))?;
        let vault = match earlier.first() {
            Some(first) => Vault::of_capture(&first.capture, store.folder()),
            None => Vault::of_worktree(worktree, store.folder())?,
        };
        Ok(Self { worktree, objects: Objects::open(Some(worktree), Some(&vault)), vault, earlier })
    }

    fn capture(&self, work: Work) -> Result<Capture> {
        let previous = self.earlier.last().map(|last| oid(&last.capture.git_commit_id)).transpose()?;
        let commit = self.vault.commit(
            &self.objects,
            &work.scan.tree,
            &[Some(work.base), work.scan.head, previous.or(Some(work.base))],
        )?;
        let is_new = |id: &String| self.earlier.iter().all(|each| !each.capture.own_commits.contains(id));
        let (staged, elsewhere) = (work.scan.staged_apart(&self.objects)?, work.elsewhere());
        Ok(Capture {
            worktree: self.worktree.root.clone(),
            plain: self.worktree.is_plain(),
            vault: self.vault.name.clone(),
            git_commit_id: commit.to_string(),
            head_sha: work.scan.head.map(|head| head.to_string()),
            branch: work.scan.branch,
            base: work.base.to_string(),
            incoming_commits: elsewhere.incoming,
            worktree_commits: elsewhere.next_door,
            commits_left_behind: elsewhere.left_behind,
            own_commits: work.incoming.own.iter().map(Oid::to_string).filter(is_new).collect(),
            staged,
            diff_stat: self.diff_stat(work.base, commit)?,
            not_captured: work.not_captured,
            ..Capture::default()
        })
    }

    fn diff_stat(&self, base: Oid, commit: Oid) -> Result<String> {
        let objects = &self.objects;
        let changes = objects.pair_renames(objects.changes_between(Some(base), commit)?)?;
        let counts =
            crate::parallel::map(changes.len(), crate::parallel::cores().min(changes.len() / 8), |index| {
                let [old, new] = objects.sides(&changes[index])?;
                let runs = diff::runs(old.text(), new.text())?;
                Ok(runs
                    .iter()
                    .fold((0, 0), |(added, removed), run| (added + run.new.len(), removed + run.old.len())))
            })?;
        Ok(format!(
            "{} changed, {}(+), {}(-)",
            text::count(changes.len(), "file"),
            text::count(counts.iter().map(|count| count.0).sum(), "insertion"),
            text::count(counts.iter().map(|count| count.1).sum(), "deletion"),
        ))
    }
}
