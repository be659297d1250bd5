//! A comparison without a ticket: a range as `git diff` takes it, and rationale files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Comparison;
use super::comparison::Material;
use super::manifest::Extent;
use super::moment::Moment;
use super::testimony::Testimony;
use crate::error::{Error, Result};
use crate::git::{Earlier, Objects, Oid, Worktree};
use crate::model::{RecordedRationale, RepoPath, read_rationale_file};

impl Comparison {
    /// `range` is `REV`, `A..B` or `A...B`; without one, `HEAD` against the working tree.
    pub fn of_range(
        worktree: &Worktree,
        range: Option<&str>,
        rationale_files: &[PathBuf],
        data_folder: &Path,
    ) -> Result<Self> {
        let (base, head) = range.map_or(Ok((None, None)), |range| ends(worktree, range))?;
        let objects = Arc::new(Objects::open(Some(worktree), None));
        let within =
            |path: &Path| Some(RepoPath::from(path.canonicalize().ok()?.strip_prefix(&worktree.root).ok()?));
        let folder = within(Path::new(".")).unwrap_or_default().to_string();
        let (rationales, scan) = crate::parallel::both(
            || read_all(rationale_files, &folder),
            || head.is_none().then(|| worktree.scan(&objects, &Earlier::default(), data_folder)).transpose(),
        );
        let (rationales, mut scan) = (rationales?, scan?);
        let checked_out = scan.as_ref().and_then(|scan| scan.head);
        let base = base.or(checked_out);
        let old = objects.tree_of(base)?;
        let (new, not_captured) = match &mut scan {
            Some(scan) => {
                rationale_files.iter().filter_map(|file| within(file)).for_each(|path| scan.leave_out(&path));
                let not_captured = scan.settle(&objects, &old, None)?;
                (scan.tree.clone(), not_captured)
            }
            None => (objects.tree_of(head)?, Vec::new()),
        };
        let numbered_from = checked_out.map(|id| objects.tree_of(Some(id))).transpose()?;
        let moment =
            Moment { base: old.clone(), tree: new.clone(), head: numbered_from, ..Moment::default() };
        let testimony = Testimony::new(vec![moment], vec![0; rationales.len()]);
        let material =
            Material { objects, folder: Some(worktree.root.clone()), old, new, rationales, testimony };
        let id = |id: Option<Oid>| id.map(|id| id.to_string());
        Ok(Self {
            base: id(base),
            head: id(head),
            not_captured,
            extent: Extent::Range,
            ..Self::new(material, |_| true)?
        })
    }
}

/// The two commits of a range. `None` on the right is the working tree, and on the left `HEAD`.
fn ends(worktree: &Worktree, range: &str) -> Result<(Option<Oid>, Option<Oid>)> {
    let end = |name: &str| worktree.resolve(if name.is_empty() { "HEAD" } else { name });
    if let Some((left, right)) = range.split_once("...") {
        let (left, right) = (end(left)?, end(right)?);
        let base = worktree.merge_base(left, &[right]).ok_or_else(|| {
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
