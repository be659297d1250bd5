//! Two trees and what was said about them, before any file is diffed.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::manifest::Extent;
use super::resolve::{Orphan, Resolver};
use super::since::Delivered;
use super::testimony::Testimony;
use super::{FileStatus, Role};
use crate::error::Result;
use crate::git::{Change, Objects, Tree};
use crate::model::{NotCaptured, Rationales, RepoPath};

/// It costs a `git status` at most, and can be shared between threads.
#[derive(Default)]
pub struct Comparison {
    /// A commit id; `None` before the first commit.
    pub base: Option<String>,
    /// A commit id; `None` for the working tree.
    pub head: Option<String>,
    /// The root of the working tree, if there is one.
    pub folder: Option<PathBuf>,
    /// In the order in which the agent told them, then the files that it did not mention.
    pub outline: Vec<Outline>,
    /// Oldest first. Spans, cards and orphans hold indexes into it.
    pub rationales: Rationales,
    pub orphans: Vec<Orphan>,
    pub not_captured: Vec<NotCaptured>,
    /// What the reviewer should know, a sentence each.
    pub notices: Vec<String>,
    pub no_diff: Option<NoDiff>,
    /// Why coverage cannot be told. That is a gap.
    pub unknown: Option<String>,
    pub(super) objects: Arc<Objects>,
    /// The new side.
    pub(super) tree: Tree,
    /// One for each file of the outline.
    pub(super) changes: Vec<Change>,
    pub(super) testimony: Testimony,
    /// The files that a server without rationales lists as touched.
    pub(super) listed: HashSet<RepoPath>,
    pub(super) delivered: Option<Delivered>,
    pub(super) extent: Extent,
}

/// What is known of a changed file before it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub status: FileStatus,
    pub role: Role,
    /// A few words for the file's heading, such as that it was dirty before the work began.
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoDiff {
    /// Why, and what to do about it.
    pub reason: String,
    /// The user can mend it by naming the checkout: `Source::use_folder`.
    pub wants_folder: bool,
}

/// Both sides of a file, whole. A side that is missing or not text is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// What a comparison is made from.
pub(super) struct Material {
    pub objects: Arc<Objects>,
    pub folder: Option<PathBuf>,
    pub old: Tree,
    pub new: Tree,
    pub rationales: Rationales,
    pub testimony: Testimony,
}

impl Comparison {
    /// For a ticket that has no trees to compare. Its coverage is unknown.
    pub fn without_diff(no_diff: NoDiff, rationales: Rationales) -> Self {
        Self { unknown: Some(no_diff.reason.clone()), no_diff: Some(no_diff), rationales, ..Self::default() }
    }

    pub(super) fn new(material: Material, mut wanted: impl FnMut(&RepoPath) -> bool) -> Result<Self> {
        let Material { objects, folder, old, new, rationales, mut testimony } = material;
        let mut changes = objects.changes(&old, &new)?;
        changes.retain(|change| wanted(&change.path));
        let mut changes = objects.pair_renames(changes)?;
        let resolver = Resolver::new(&objects, [&old, &new], &changes, folder.as_deref());
        let orphans = testimony.hear(&resolver, &rationales)?;
        changes.sort_by_cached_key(|change| testimony.first_about(&change.path).unwrap_or(usize::MAX));
        let outline = changes
            .iter()
            .map(|change| Outline {
                path: change.path.clone(),
                old_path: change.old_path.clone(),
                status: change.status(),
                role: Role::of(&change.path),
                label: None,
            })
            .collect();
        Ok(Self {
            folder,
            outline,
            rationales,
            orphans,
            objects,
            tree: new,
            changes,
            testimony,
            ..Self::default()
        })
    }

    /// Whether a change in the working tree outdates all of it. Otherwise it outdates `since_delivery` at most.
    pub fn is_live(&self) -> bool {
        self.head.is_none() && self.no_diff.is_none()
    }

    /// Where in the outline a file is, by either of its names.
    pub fn find(&self, path: &RepoPath) -> Option<usize> {
        let by_old_name = || self.outline.iter().position(|file| file.old_path.as_ref() == Some(path));
        self.outline.iter().position(|file| &file.path == path).or_else(by_old_name)
    }

    /// Reads file `index` of the outline. Where the new side is the working tree, it is as it is now.
    pub fn texts(&self, index: usize) -> Result<Texts> {
        let change = &self.changes[index];
        let [old, new] = self.objects.sides(change)?;
        Ok(Texts { old: old.into_text(), new: new.into_text() })
    }

    /// Reads a file that is not in the outline, and so is the same on both sides.
    pub fn unchanged_texts(&self, path: &RepoPath) -> Result<Texts> {
        let text = self.objects.load(self.objects.entry(&self.tree, path)?.as_ref())?.into_text();
        Ok(Texts { old: text.clone(), new: text })
    }
}
