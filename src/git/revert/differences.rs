//! How the working tree differs from a checkpoint. Where the checkpoint does not know what stood at a path,
//! a revert leaves the path alone.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;

use jiff::{SignedDuration, Timestamp};

use super::NotRestored;
use super::steps::Wanted;
use crate::error::Result;
use crate::git::filter_rules::ATTRIBUTES;
use crate::git::ignored::OldRules;
use crate::git::nested::stamp;
use crate::git::{Entry, Mode, Objects, Scan, Tree, Worktree};
use crate::model::{Checkpoint, RepoPath, Uncaptured};

/// File times run up to a timer tick behind the clock.
const TICK: SignedDuration = SignedDuration::from_millis(10);

#[derive(Default)]
pub(super) struct Differences {
    /// The files that the checkpoint lacks.
    pub added: Vec<RepoPath>,
    /// The files that it has, in its version.
    pub changed: Vec<(RepoPath, Entry)>,
    /// The attribute files that applied to those, if any of them is different now.
    pub old_attributes: Option<Vec<(RepoPath, Entry)>>,
    pub not_restored: Vec<NotRestored>,
}

impl Differences {
    /// The paths that are `wanted` already are left out.
    pub fn find(
        worktree: &Worktree,
        objects: &Objects,
        scan: &Scan,
        [baseline, checkpoint]: [&Checkpoint; 2],
        wanted: &BTreeMap<RepoPath, Wanted>,
    ) -> Result<Self> {
        let tree = objects.tree_named(Some(&checkpoint.capture.git_commit_id))?;
        let uncaptured = uncaptured(objects, [baseline, checkpoint], &tree)?;
        let mut rules =
            OldRules::new(&worktree.root, objects, &tree, baseline.capture.preexisting.as_ref(), "");
        let changes = objects.changes(&scan.tree, &tree)?.into_iter().map(|change| change.path);
        let paths: BTreeSet<RepoPath> =
            changes.chain(scan.missed.keys().map(as_file)).chain(uncaptured.keys().cloned()).collect();

        let mut found = Self::default();
        // A nested repository is named once, and none of its files is touched.
        let is_inner =
            |path: &RepoPath| scan.tree.places().keys().any(|place| path != place && path.is_within(place));
        for path in paths.into_iter().filter(|path| !wanted.contains_key(path) && !is_inner(path)) {
            let on_disk = worktree.root.join(path.as_path());
            let (now, then) = (objects.entry(&scan.tree, &path)?, objects.entry(&tree, &path)?);
            let missed_now = scan.missed.get(&path).or_else(|| scan.missed.get(&path.join(b"")));
            let is_unchanged = match uncaptured.get(&path) {
                Some(Some(stamp_then)) => {
                    **stamp_then == missed_now.map_or_else(|| stamp(&on_disk), |missed| missed.1.clone())
                }
                _ => !changed_since(&on_disk, checkpoint.created_at),
            };
            let mut unknown = None;
            for part in path.as_path().ancestors().map(RepoPath::from) {
                if uncaptured.contains_key(&part)
                    || part != path && is_repository(&objects.entry(&tree, &part)?)
                {
                    unknown =
                        Some("the checkpoint could not hold it: it was too large, hidden or unreadable");
                }
            }
            if then.is_none() && rules.ignore(&path)? {
                unknown = Some("it was ignored, so the checkpoint does not hold it");
            }
            let is_closed_folder =
                missed_now.is_some() && on_disk.symlink_metadata().is_ok_and(|found| found.is_dir());
            let reason = match (unknown, then) {
                (Some(_), _) if is_unchanged => continue,
                (Some(reason), _) => reason,
                (None, then) if is_repository(&now) || is_repository(&then) => {
                    "it is a repository of its own"
                }
                (None, _) if is_closed_folder => "it is a folder that git does not look into",
                (None, Some(entry)) => {
                    found.changed.push((path, entry));
                    continue;
                }
                (None, None) => {
                    found.added.push(path);
                    continue;
                }
            };
            found.not_restored.push(NotRestored { path, reason: reason.into() });
        }
        found.old_attributes = found.old_attributes(objects, [&tree, &scan.tree])?;
        Ok(found)
    }

    fn old_attributes(
        &self,
        objects: &Objects,
        [then, now]: [&Tree; 2],
    ) -> Result<Option<Vec<(RepoPath, Entry)>>> {
        let folders = self.changed.iter().flat_map(|(path, _)| path.as_path().ancestors().skip(1));
        let (mut files, mut differs) = (Vec::new(), false);
        for folder in BTreeSet::from_iter(folders) {
            let path = RepoPath::from(folder).join(ATTRIBUTES);
            let entry = objects.entry(then, &path)?;
            differs |= !objects.alike(entry.as_ref(), objects.entry(now, &path)?.as_ref())?;
            files.extend(entry.map(|entry| (path, entry)));
        }
        Ok(differs.then_some(files))
    }
}

/// The files and folders whose content `tree`, that of `checkpoint`, lacks. Those that the baseline lacked
/// too come with their stamp from then.
fn uncaptured<'a>(
    objects: &Objects,
    [baseline, checkpoint]: [&'a Checkpoint; 2],
    tree: &Tree,
) -> Result<BTreeMap<RepoPath, Option<&'a String>>> {
    let first_tree = objects.tree_named(Some(&baseline.capture.git_commit_id))?;
    let mut paths = BTreeMap::new();
    // A later checkpoint does not list again what the baseline could not capture.
    for (path, stamp) in baseline.capture.preexisting.iter().flat_map(|before| &before.stamps) {
        if objects.entry(tree, path)? == objects.entry(&first_tree, path)? {
            paths.insert(as_file(path), Some(stamp));
        }
    }
    for missed in &checkpoint.capture.not_captured {
        match missed.reason {
            Uncaptured::Deleted => _ = paths.remove(&as_file(&missed.path)),
            Uncaptured::Unmerged | Uncaptured::Filtered | Uncaptured::PutBack => {}
            _ => _ = paths.insert(as_file(&missed.path), None),
        }
    }
    Ok(paths)
}

fn is_repository(entry: &Option<Entry>) -> bool {
    entry.as_ref().is_some_and(|entry| entry.mode == Mode::Submodule)
}

/// A missing file counts as changed.
fn changed_since(file: &std::path::Path, time: Timestamp) -> bool {
    file.symlink_metadata().map_or(true, |found| {
        i128::from(found.ctime()) * 1_000_000_000 + i128::from(found.ctime_nsec())
            >= time.as_nanosecond() - TICK.as_nanos()
    })
}

/// Without the `/` that marks a folder.
fn as_file(path: &RepoPath) -> RepoPath {
    path.as_path().components().as_path().into()
}
