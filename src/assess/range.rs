//! A comparison without a ticket: a range as `git diff` takes it, and rationale files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::Comparison;
use super::comparison::Material;
use super::glimpse::first_told;
use super::manifest::Extent;
use super::moment::Moment;
use super::testimony::Testimony;
use crate::error::{Error, Result};
use crate::git::{Earlier, Glimpse, Objects, Oid, Tree, Worktree};
use crate::model::{Rationales, RecordedRationale, RepoPath, read_rationale_file};

pub struct Range {
    pub worktree: Worktree,
    /// `REV`, `A..B` or `A...B`; without one, `HEAD` against the working tree.
    pub revisions: Option<String>,
    pub rationale_files: Vec<PathBuf>,
    pub data_folder: PathBuf,
}

/// The commits on the two sides. `None` on the right is the working tree, and on the left no commit at all.
struct Ends {
    base: Option<Oid>,
    head: Option<Oid>,
    checked_out: Option<Oid>,
}

impl Range {
    /// `glimpses` may get a comparison of the first file alone, before `git status` runs.
    pub fn compare(&self, glimpses: Option<Sender<Comparison>>) -> Result<Comparison> {
        let Self { worktree, revisions, rationale_files, data_folder } = self;
        let (base, head) = revisions.as_ref().map_or(Ok((None, None)), |range| ends(worktree, range))?;
        let objects = Arc::new(Objects::open(Some(worktree), None));
        let within =
            |path: &Path| Some(RepoPath::from(path.canonicalize().ok()?.strip_prefix(&worktree.root).ok()?));
        let rationales = read_all(rationale_files, &within(Path::new(".")).unwrap_or_default().to_string())?;
        if let Some(glimpses) = glimpses.filter(|_| head.is_none()) {
            self.glimpse(&objects, base, &rationales)
                .into_iter()
                .for_each(|glimpse| _ = glimpses.send(glimpse));
        }
        let mut scan =
            head.is_none().then(|| worktree.scan(&objects, &Earlier::default(), data_folder)).transpose()?;
        let checked_out = scan.as_ref().and_then(|scan| scan.head);
        let ends = Ends { base: base.or(checked_out), head, checked_out };
        let (new, not_captured) = match &mut scan {
            Some(scan) => {
                rationale_files.iter().filter_map(|file| within(file)).for_each(|path| scan.leave_out(&path));
                let not_captured = scan.settle(&objects, &objects.tree_of(ends.base)?, None)?;
                (scan.tree.clone(), not_captured)
            }
            None => (objects.tree_of(head)?, Vec::new()),
        };
        Ok(Comparison { not_captured, ..self.build(objects, &ends, new, rationales.into(), |_| true)? })
    }

    fn glimpse(
        &self,
        objects: &Arc<Objects>,
        base: Option<Oid>,
        rationales: &[RecordedRationale],
    ) -> Option<Comparison> {
        let (path, about_it) = first_told(rationales, &self.worktree.root)?;
        let Glimpse { head, tree } = self.worktree.glimpse(objects, &path)?;
        let ends = Ends { base: base.or(Some(head)), head: None, checked_out: Some(head) };
        self.build(Arc::clone(objects), &ends, tree, about_it, |each| *each == path)
            .ok()
            .filter(Comparison::is_fit_glimpse)
    }

    fn build(
        &self,
        objects: Arc<Objects>,
        ends: &Ends,
        new: Tree,
        rationales: Rationales,
        wanted: impl FnMut(&RepoPath) -> bool,
    ) -> Result<Comparison> {
        let old = objects.tree_of(ends.base)?;
        let numbered_from = ends.checked_out.map(|id| objects.tree_of(Some(id))).transpose()?;
        let moment =
            Moment { base: old.clone(), tree: new.clone(), head: numbered_from, ..Moment::default() };
        let testimony = Testimony::new(vec![moment], vec![0; rationales.len()]);
        let folder = Some(self.worktree.root.clone());
        let material = Material { objects, folder, old, new, rationales, testimony };
        let [base, head] = [ends.base, ends.head].map(|id| id.map(|id| id.to_string()));
        Ok(Comparison { base, head, extent: Extent::Range, ..Comparison::new(material, wanted)? })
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

/// The faults of all the files come at once.
fn read_all(files: &[PathBuf], folder: &str) -> Result<Vec<RecordedRationale>> {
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
        id: index.to_string(),
        rationale,
        folder: folder.to_owned(),
        objective_id: None,
        checkpoint_id: None,
        created_at,
    });
    failure.map_or_else(|| Ok(recorded.collect()), Err)
}
