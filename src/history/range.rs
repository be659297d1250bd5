//! A comparison without a ticket: a range as `git diff` takes it, and rationale files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compare::LoadedComparison;
use super::diff_args::{DiffArgs, Ends};
use super::input::root;
use super::manifest::changed_manifest;
use super::range_commits::add_commits;
use crate::assess::{CheckpointTrees, Comparison, Input, Place};
use crate::error::{Error, Result};
use crate::git::{Objects, Oid, ScanContext, StartedScan, Worktree};
use crate::model::{Rationales, RecordedRationale, RepoPath, read_rationale_file};
use crate::parallel;

#[derive(Clone)]
pub struct Range {
    pub worktree: Worktree,
    pub args: DiffArgs,
    pub rationale_files: Vec<PathBuf>,
    /// Each commit's message is the rationale for the lines that it last wrote.
    pub with_commits: bool,
    pub data_folder: PathBuf,
}

impl Range {
    pub fn compare(&self) -> Result<LoadedComparison> {
        let folder = || self.within(Path::new(".")).unwrap_or_default().to_string();
        // Thousands of rationales take a core for a while, so they wait until `git status` needs only the other.
        let started = self.start();
        let (rationales, sides) =
            parallel::both(|| read_all(&self.rationale_files, &folder()), || self.sides(started?));
        let (rationales, (place, checked_out)) = (rationales?, sides?);
        let mut input = self.input(place, checked_out, rationales)?;
        // A manifest lists the whole change, so it cannot be held against a part.
        if self.args.pathspecs.is_empty() {
            input.manifests.extend(changed_manifest(&input.place)?);
        }
        Ok(Comparison::new(input)?.into())
    }

    /// There is a scan if the new side is the working tree.
    fn start(&self) -> Result<(Ends, Option<StartedScan>)> {
        let ends = self.args.ends(&self.worktree)?;
        let is_on_disk = matches!(ends, Ends::Uncommitted(_)) && !self.args.staged;
        Ok((ends, is_on_disk.then(|| self.worktree.start_scan(&ScanContext::default())).transpose()?))
    }

    /// The two trees with the commits between them, and `HEAD` if the new side is not a commit.
    fn sides(&self, (ends, scan): (Ends, Option<StartedScan>)) -> Result<(Place, Option<Oid>)> {
        let Self { worktree, args, .. } = self;
        let objects = Arc::new(Objects::open(Some(worktree), None));
        let mut place = Place { objects: objects.clone(), ..Place::default() };
        let (base, head, checked_out) = match ends {
            Ends::Committed(base, head) => {
                (place.old, place.new) = (objects.tree_of(base)?, objects.tree_of(Some(head))?);
                (base, Some(head), None)
            }
            Ends::Uncommitted(base) => {
                let checked_out = self.read_uncommitted(&mut place, base, scan)?;
                (base.or(checked_out), None, checked_out)
            }
        };
        objects.trust_textconvs(base, None);
        [place.base, place.head] = [base, head].map(|id| Some(id?.to_string()));
        if !args.pathspecs.is_empty() {
            place.only = Some(worktree.matching(&args.pathspecs, base, head)?);
        }
        if let Some(tip) = head.or(checked_out).filter(|&tip| self.with_commits && Some(tip) != base) {
            add_commits(worktree, &mut place, base, tip)?;
        }
        Ok((place, checked_out))
    }

    /// One commit of the range alone, against its first parent.
    pub fn compare_commit(&self, id: &str) -> Result<LoadedComparison> {
        let args = DiffArgs { revisions: Some(format!("{id}^!")), staged: false, ..self.args.clone() };
        Self { args, rationale_files: Vec::new(), ..self.clone() }.compare()
    }

    /// Gives `place` its sides, of which the new one is the index or the working tree. Returns `HEAD`.
    fn read_uncommitted(
        &self,
        place: &mut Place,
        base: Option<Oid>,
        scan: Option<StartedScan>,
    ) -> Result<Option<Oid>> {
        let objects = &place.objects;
        let Some(scan) = scan else {
            let staged = self.worktree.staged(objects)?;
            place.old = objects.tree_of(base.or(staged.head))?;
            (place.new, place.not_captured) = (staged.tree, staged.unmerged);
            return Ok(staged.head);
        };
        let mut scan =
            self.worktree.finish_scan(scan, objects, &ScanContext::default(), &self.data_folder)?;
        self.rationale_files
            .iter()
            .filter_map(|file| self.within(file))
            .for_each(|path| scan.leave_out(&path));
        place.old = objects.tree_of(base.or(scan.head))?;
        place.not_captured = scan.list_not_captured(objects, &place.old, None)?;
        (place.stamps, place.new) = (scan.stamps(&place.not_captured), scan.tree);
        if !self.worktree.lists_untracked() {
            place.notices.push("Untracked files are left out, as status.showUntrackedFiles asks.".into());
        }
        Ok(scan.head)
    }

    fn within(&self, path: &Path) -> Option<RepoPath> {
        Some(RepoPath::from(path.canonicalize().ok()?.strip_prefix(&self.worktree.root).ok()?))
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
