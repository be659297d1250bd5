//! A comparison without a ticket: a range as `git diff` takes it, and rationale files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compare::LoadedComparison;
use super::input::root;
use super::manifest::changed_manifest;
use crate::assess::{CheckpointTrees, Comparison, Input, Place};
use crate::error::{Error, Result};
use crate::git::{Objects, Oid, ScanContext, Worktree};
use crate::model::{Rationales, RecordedRationale, RepoPath, read_rationale_file};

pub struct Range {
    pub worktree: Worktree,
    /// `REV`, `A..B` or `A...B`; without one, `HEAD` against the working tree.
    pub revisions: Option<String>,
    pub rationale_files: Vec<PathBuf>,
    pub data_folder: PathBuf,
}

impl Range {
    pub fn compare(&self) -> Result<LoadedComparison> {
        let Self { worktree, revisions, rationale_files, data_folder } = self;
        let (base, head) = revisions.as_ref().map_or(Ok((None, None)), |range| ends(worktree, range))?;
        let objects = Arc::new(Objects::open(Some(worktree), None));
        let within =
            |path: &Path| Some(RepoPath::from(path.canonicalize().ok()?.strip_prefix(&worktree.root).ok()?));
        let rationales = read_all(rationale_files, &within(Path::new(".")).unwrap_or_default().to_string())?;
        let (mut place, mut checked_out) = (Place { objects: objects.clone(), ..Place::default() }, None);
        if head.is_some() {
            (place.old, place.new) = (objects.tree_of(base)?, objects.tree_of(head)?);
        } else {
            let mut scan = worktree.scan(&objects, &ScanContext::default(), data_folder)?;
            rationale_files.iter().filter_map(|file| within(file)).for_each(|path| scan.leave_out(&path));
            place.old = objects.tree_of(base.or(scan.head))?;
            place.not_captured = scan.list_not_captured(&objects, &place.old, None)?;
            (place.stamps, place.new, checked_out) = (scan.stamps(&place.not_captured), scan.tree, scan.head);
        }
        [place.base, place.head] = [base.or(checked_out), head].map(|id| Some(id?.to_string()));
        let mut input = self.input(place, checked_out, rationales)?;
        input.manifests.extend(changed_manifest(&input.place)?);
        Ok(Comparison::new(input)?.into())
    }

    /// Every rationale counts as recorded on the new side, while `checked_out` was `HEAD`.
    fn input(&self, mut place: Place, checked_out: Option<Oid>, rationales: Rationales) -> Result<Input> {
        place.root = root(Some(&self.worktree.root), rationales.iter());
        place.checkpoints.push(CheckpointTrees {
            base: place.old.clone(),
            tree: place.new.clone(),
            head: checked_out.map(|id| place.objects.tree_of(Some(id))).transpose()?,
            rationales: (0..rationales.len()).collect(),
            ..CheckpointTrees::default()
        });
        Ok(Input { place, rationales, manifests: Vec::new() })
    }
}

/// The two commits of a range. `None` on the right is the working tree, and on the left `HEAD`.
fn ends(worktree: &Worktree, range: &str) -> Result<(Option<Oid>, Option<Oid>)> {
    let end = |name: &str| worktree.resolve(if name.is_empty() { "HEAD" } else { name });
    if let Some((left, right)) = range.split_once("...") {
        let (left, right) = (end(left)?, end(right)?);
        let base = worktree.merge_base(left, &[right])?.ok_or_else(|| {
            Error::invalid(format!("the two ends of `{range}` have no common ancestor"))
                .hint("Use A..B, or in a shallow clone run `git fetch --unshallow`.")
        })?;
        return Ok((Some(base), Some(right)));
    }
    match (range.split_once(".."), range.strip_suffix("^!")) {
        (Some((left, right)), _) => Ok((Some(end(left)?), Some(end(right)?))),
        (None, Some(commit)) => Ok((Some(end(&format!("{commit}^"))?), Some(end(commit)?))),
        _ if range == "HEAD" => Ok((None, None)),
        _ => Ok((Some(end(range)?), None)),
    }
}

/// Reports the faults of all the files at once.
fn read_all(files: &[PathBuf], folder: &str) -> Result<Rationales> {
    let (mut rationales, mut failure) = (Vec::new(), None::<Error>);
    for read in files.iter().map(|file| read_rationale_file(file)) {
        match (read, &mut failure) {
            (Ok(more), _) => rationales.extend(more),
            (Err(error), Some(first)) => first.cause = format!("{}\n{}", first.cause, error.cause),
            (Err(error), None) => failure = Some(error),
        }
    }
    let created_at = crate::store::now();
    let recorded = rationales.into_iter().enumerate().map(|(index, rationale)| RecordedRationale {
        repeated_at: None,
        id: index.to_string().into(),
        rationale,
        folder: folder.to_owned(),
        objective_id: None,
        checkpoint_id: None,
        created_at,
    });
    failure.map_or_else(|| Ok(recorded.collect()), Err)
}
