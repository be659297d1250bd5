//! What a scan's tree does not hold: files that were out of reach, and versions that only `HEAD` or the index has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::nested::stamp;
use super::{Entry, Objects, Scan, Tree, Worktree};
use crate::diff::{self, LineMap, Run};
use crate::error::Result;
use crate::model::{NotCaptured, Preexisting, RepoPath, Stamps, Uncaptured};

impl Scan {
    /// What was out of reach before the work began, to tell later whether it changed.
    pub fn preexisting(&self, worktree: &Worktree) -> Result<Preexisting> {
        let stamps = self.missed.iter().map(|(path, (_, stamp))| (path.clone(), stamp.clone())).collect();
        let (watchful, filter_rules) = (self.watchful.clone(), self.filter_rules.clone());
        let ref_tips = (!worktree.is_plain()).then(|| worktree.ref_tips()).transpose()?;
        let textconv_digest = self.textconv_digest.clone();
        Ok(Preexisting {
            textconv_digest,
            stamps,
            watchful,
            filter_rules,
            ref_tips,
            ..self.unversioned_rules()?
        })
    }

    /// The paths that the tree could not hold, except those that were so `before` the work and have not changed.
    /// It also resets unreadable files in the tree to `base`, so that they do not look deleted as well.
    pub fn list_not_captured(
        &mut self,
        objects: &Objects,
        base: &Tree,
        before: Option<&Preexisting>,
    ) -> Result<Vec<NotCaptured>> {
        let mut missed = self.newly_ignored(objects, base, before)?;
        let stamps = before.map(|before| &before.stamps);
        for (path, (reason, stamp)) in &self.missed {
            if self.tree.places.contains_key(path) {
                continue;
            }
            let is_folder = path.as_bytes().ends_with(b"/");
            if matches!(reason, Uncaptured::TooLarge | Uncaptured::Unreadable) && !is_folder {
                self.tree.set(path.clone(), objects.entry(base, path)?);
            }
            // A folder's stamp says nothing of the files in it.
            if is_folder
                || *reason == Uncaptured::Unmerged
                || stamps.and_then(|stamps| stamps.get(path)) != Some(stamp)
            {
                missed.push(NotCaptured { path: path.clone(), reason: *reason });
            }
        }
        if let Some(stamps) = stamps {
            missed.extend(self.deleted(objects, base, stamps)?);
        }
        missed.sort();
        missed.dedup_by(|later, earlier| later.path == earlier.path);
        Ok(missed)
    }

    /// Those of the `stamped` files that are gone from the disk. `base` never had them, so no diff shows that.
    pub fn deleted(&self, objects: &Objects, base: &Tree, stamped: &Stamps) -> Result<Vec<NotCaptured>> {
        let mut deleted = Vec::new();
        for path in stamped.keys() {
            if self.root.join(path.as_path()).symlink_metadata().is_err()
                && objects.entry(base, path)?.is_none()
            {
                deleted.push(NotCaptured { path: path.clone(), reason: Uncaptured::Deleted });
            }
        }
        Ok(deleted)
    }

    /// Takes a nested repository out, with its place and its gaps, as if it were not there.
    pub fn leave_out_repository(&mut self, path: &RepoPath) {
        self.leave_out(path);
        self.missed.retain(|missed, _| !missed.is_within(path));
        Arc::make_mut(&mut self.tree.places).remove(path);
    }

    /// A stamp for each of the files that is on the disk. Folders get none: theirs says nothing of their files.
    pub fn stamps(&self, not_captured: &[NotCaptured]) -> Stamps {
        let stamp_of = |NotCaptured { path, .. }: &NotCaptured| match self.missed.get(path) {
            Some((_, stamp)) => (path.clone(), stamp.clone()),
            None => (path.clone(), stamp(&self.root.join(path.as_path()))),
        };
        let files = not_captured.iter().filter(|each| !each.path.as_bytes().ends_with(b"/"));
        files.map(stamp_of).filter(|(_, stamp)| !stamp.is_empty()).collect()
    }

    /// The files that the index has neither as `HEAD` nor as the working tree does, each with its `fingerprint`.
    pub fn index_only_versions(&self, objects: &Objects) -> Result<BTreeMap<RepoPath, String>> {
        let (head, mut apart) = (objects.tree_of(self.head)?, BTreeMap::new());
        for (path, staged) in &self.staged {
            if *staged != objects.entry(&head, path)? && *staged != objects.entry(&self.tree, path)? {
                apart.insert(path.clone(), objects.fingerprint(staged.as_ref())?);
            }
        }
        Ok(apart)
    }

    /// Changes that the disk hides: the file is as in `tree`, but `HEAD` or the index has another version, which
    /// a merge or a commit would take along. Versions that were `staged` or `committed` before do not count, nor
    /// does a part of the edits in `tree` or in `base`, as when one ticket's lines are committed before another's.
    pub fn put_back(
        &self,
        objects: &Objects,
        [base, tree]: [&Tree; 2],
        staged: &BTreeMap<RepoPath, String>,
        committed: impl FnOnce() -> Result<Tree>,
    ) -> Result<Vec<(RepoPath, Option<Entry>)>> {
        let (head, mut versions) = (objects.tree_of(self.head)?, Vec::new());
        for (path, in_index) in &self.staged {
            let on_disk = objects.entry(&self.tree, path)?;
            if objects.alike(objects.entry(tree, path)?.as_ref(), on_disk.as_ref())? {
                let in_head = (!self.is_midway).then(|| objects.entry(&head, path)).transpose()?;
                for version in in_head.into_iter().chain([in_index.clone()]) {
                    let was_staged = staged.get(path) == Some(&objects.fingerprint(version.as_ref())?);
                    if !was_staged && !objects.alike(version.as_ref(), on_disk.as_ref())? {
                        versions.push((path.clone(), version));
                    }
                }
            }
        }
        let committed = if versions.is_empty() { Tree::default() } else { committed()? };
        let mut new = Vec::new();
        for (path, version) in versions {
            let before = objects.entry(&committed, &path)?;
            let known = [objects.entry(base, &path)?, objects.entry(tree, &path)?];
            if !objects.alike(before.as_ref(), version.as_ref())?
                && !is_part_of(objects, [&before, &version], &known)?
            {
                new.push((path, version));
            }
        }
        Ok(new)
    }
}

/// Whether each line that a change adds is in one of the `known` versions, and each that it removes is gone from one.
fn is_part_of(objects: &Objects, change: [&Option<Entry>; 2], known: &[Option<Entry>]) -> Result<bool> {
    let [old, new] = [objects.load(change[0].as_ref())?, objects.load(change[1].as_ref())?];
    if new.mode.is_none() || !old.is_text() || !new.is_text() {
        return Ok(false);
    }
    let (mut maps, mut has_mode) = (Vec::new(), old.mode == new.mode);
    for version in known.iter().flatten() {
        let file = objects.load(Some(version))?;
        has_mode |= file.mode == new.mode;
        if file.is_text() {
            maps.push([
                LineMap::between(old.text(), file.text())?,
                LineMap::between(new.text(), file.text())?,
            ]);
        }
    }
    let is_known = |run: Run| {
        run.old.into_iter().all(|line| maps.iter().any(|[from_old, _]| from_old.follow(line).is_err()))
            && run.new.into_iter().all(|line| maps.iter().any(|[_, from_new]| from_new.follow(line).is_ok()))
    };
    Ok(has_mode && diff::runs(old.text(), new.text())?.into_iter().all(is_known))
}
