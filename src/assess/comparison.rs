//! The changed files of an input and the rationales about each, before any file is diffed.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::between_turns::BetweenTurns;
use super::category::FileCategory;
use super::commits::CommitIndex;
use super::generated::GeneratedInBase;
use super::input::Input;
use super::rationale_index::RationaleIndex;
use super::reading_order::ReadingOrder;
use super::resolve::{Orphan, PathResolver};
use super::reverted::{self, Reverted};
use super::round::{self, RoundRationale};
use crate::error::Result;
use crate::git::{Change, ChangedPlace, CommitMessage, FileContent, FileStatus, Objects, Tree};
use crate::model::{Manifest, NotCaptured, Rationales, RepoPath, Stamps};

/// Files are diffed one at a time, by `review`, so that the console can show the first at once.
#[derive(Clone, Default)]
pub struct Comparison {
    /// A commit id; `None` before the first commit.
    pub base: Option<String>,
    /// A commit id; `None` for the working tree.
    pub head: Option<String>,
    /// The root of the working tree, if there is one.
    pub folder: Option<PathBuf>,
    /// The changed files, in the order of their first rationales. Those without one come last.
    pub outline: Vec<ChangedFile>,
    /// Empty until `sort_for_reading`, which also reorders the outline.
    pub order: ReadingOrder,
    /// Oldest first. Spans, cards and orphans hold indexes into it.
    pub rationales: Rationales,
    pub orphans: Vec<Orphan>,
    /// The commits whose messages are among the rationales, oldest first.
    pub commits: Vec<CommitMessage>,
    /// By path. Only where one round is shown can they be in the outline too.
    pub reverted: Vec<Reverted>,
    /// Where one round is shown: its new and changed rationales.
    pub round_rationales: Vec<RoundRationale>,
    /// The submodules, nested repositories and other worktrees that have changed files.
    pub places: Vec<RepoPath>,
    pub not_captured: Vec<NotCaptured>,
    /// What the reviewer should know, a sentence each.
    pub notices: Vec<String>,
    pub no_diff: Option<NoDiff>,
    /// Why coverage cannot be told. That is a gap.
    pub unknown: Option<String>,
    /// Its source lists the files that were touched, and keeps no rationales.
    pub lists_files_only: bool,
    /// Empty unless it was made by `join`. The fields below are then those of each place.
    pub joined: Vec<JoinedPlace>,
    pub(super) objects: Arc<Objects>,
    pub(super) old: Tree,
    pub(super) new: Tree,
    /// One for each file of the outline.
    pub(super) changes: Vec<Change>,
    pub(super) index: RationaleIndex,
    pub(super) commit_index: Arc<CommitIndex>,
    pub(super) between_turns: BetweenTurns,
    pub(super) generated: GeneratedInBase,
    pub(super) listed: HashSet<RepoPath>,
    pub(super) stamps: Stamps,
    pub(super) manifests: Vec<Manifest>,
}

/// One of the places of a joined comparison.
#[derive(Clone)]
pub struct JoinedPlace {
    /// The folder under which its files are shown.
    pub name: RepoPath,
    pub comparison: Arc<Comparison>,
    /// Where its files and its rationales are in the joined lists.
    pub(super) files: Range<usize>,
    pub(super) rationales: Range<usize>,
}

/// What is known of a changed file before it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub status: FileStatus,
    pub category: FileCategory,
    /// A few words for the file's heading, such as that it was dirty before the work began.
    pub label: Option<String>,
    /// Of the objectives that a server lists as having touched it.
    pub summaries: Vec<Arc<ObjectiveSummary>>,
}

/// What an agent said of a whole objective. It is no rationale, and explains no line.
#[derive(Debug, PartialEq, Eq)]
pub struct ObjectiveSummary {
    pub title: String,
    pub summary: String,
    pub trade_offs: Vec<String>,
}

/// Why a ticket has no trees to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoDiff {
    /// Why, and what to do about it.
    pub reason: String,
    /// The user can mend it by naming the checkout.
    pub wants_folder: bool,
}

/// Both sides of a file, whole. A side that is missing or not text is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Comparison {
    /// For a ticket that has no trees to compare. Its coverage is unknown.
    pub fn without_diff(no_diff: NoDiff, rationales: Rationales) -> Self {
        Self { unknown: Some(no_diff.reason.clone()), no_diff: Some(no_diff), rationales, ..Self::default() }
    }

    pub fn new(Input { place, mut rationales, manifests }: Input) -> Result<Self> {
        let round_rationales = round::rationales(&place, &rationales);
        let (objects, old, new) = (place.objects, place.old, place.new);
        let (changes, places) = objects.changes_in_places(&old, &new)?;
        let mut changes = objects.pair_renames(changes)?;
        let resolver = PathResolver::new(&objects, [&old, &new], &changes, &place.root);
        let (index, mut orphans) = RationaleIndex::resolve(&resolver, place.checkpoints, &rationales)?;
        let reverted = reverted::find(
            &objects,
            &place.root,
            &place.sent_back,
            index.checkpoints(),
            &rationales,
            &mut orphans,
        )?;
        let (mut notices, mut not_captured) = (place.notices, place.not_captured);
        if let Some(only) = &place.only {
            let all = changes.len();
            changes.retain(|change| change.names().any(|path| only.contains(path)));
            not_captured.retain(|missed| only.contains(&missed.path));
            let left_out = crate::text::count(all - changes.len(), "changed file");
            notices.extend((all > changes.len()).then(|| format!("The paths given leave out {left_out}.")));
        }
        let between_turns = BetweenTurns::new(&objects, place.between_turns, &new, &changes)?;
        let mut commit_index = CommitIndex::default();
        if !place.commits.is_empty() {
            let mut all = rationales.to_vec();
            commit_index = CommitIndex::new(&objects, place.commits, &changes, &mut all)?;
            rationales = all.into();
        }
        let first_about =
            |path: &RepoPath| index.first_about(path).or_else(|| commit_index.first_about(path));
        changes.sort_by_cached_key(|change| first_about(&change.path).unwrap_or(usize::MAX));
        let outline = changes.iter().map(|change| ChangedFile {
            path: change.path.clone(),
            old_path: change.old_path.clone(),
            status: change.status(),
            category: FileCategory::of(&change.path),
            label: None,
            summaries: Vec::new(),
        });
        let others: BTreeSet<&str> = changes.iter().flat_map(|each| index.others_about(&each.path)).collect();
        let shared = (!others.is_empty()).then(|| {
            let others = Vec::from_iter(others).join(", ");
            format!(
                "This worktree was shared with {others}; changes explained there are marked other-ticket."
            )
        });
        Ok(Self {
            base: place.base,
            head: place.head,
            folder: place.root.folder,
            outline: outline.collect(),
            rationales,
            orphans,
            commits: commit_index.messages().cloned().collect(),
            commit_index: commit_index.into(),
            reverted,
            round_rationales,
            not_captured,
            notices: shared.into_iter().chain(notices).chain(places.iter().map(describe)).collect(),
            places: places.into_iter().map(|place| place.path).collect(),
            objects,
            old,
            new,
            changes,
            index,
            between_turns,
            listed: place.listed,
            stamps: place.stamps,
            manifests,
            ..Self::default()
        })
    }

    /// Whether its new side is the working tree, so that any edit there outdates it.
    pub fn is_live(&self) -> bool {
        match &self.joined[..] {
            [] => self.head.is_none() && self.no_diff.is_none(),
            places => places.iter().any(|place| place.comparison.is_live()),
        }
    }

    /// No checkout was found, or coverage is unknown in it, which suggests that it is the wrong one.
    pub fn wants_folder(&self) -> bool {
        self.no_diff.as_ref().map_or(self.unknown.is_some(), |no_diff| no_diff.wants_folder)
    }

    pub fn has_listed_change(&self) -> bool {
        self.changes.iter().flat_map(Change::names).any(|name| self.listed.contains(name))
    }

    /// The git id of the new side of file `index` of the outline; `None` if it was deleted.
    pub fn new_blob_id(&self, index: usize) -> Result<Option<String>> {
        let (holder, index) = self.holder_of_file(index);
        let id = holder.changes[index].new.as_ref().map(|entry| holder.objects.id_of(entry)).transpose()?;
        Ok(id.filter(|id| !id.is_zero()).map(|id| id.to_string()))
    }

    /// Where in the outline a file is, by either of its names.
    pub fn find(&self, path: &RepoPath) -> Option<usize> {
        if !self.joined.is_empty() {
            let (holder, path) = self.holder_of_path(path);
            let place = self.joined.iter().find(|place| std::ptr::eq(&*place.comparison, holder))?;
            return Some(place.files.start + holder.find(&path.into())?);
        }
        let by_old_name = || self.outline.iter().position(|file| file.old_path.as_ref() == Some(path));
        self.outline.iter().position(|file| &file.path == path).or_else(by_old_name)
    }

    /// Reads file `index` of the outline. Where the new side is the working tree, it is as it is now.
    pub fn texts(&self, index: usize) -> Result<Texts> {
        let (holder, index) = self.holder_of_file(index);
        let [old, new] = holder.objects.converted_sides(&holder.changes[index])?;
        Ok(Texts { old: old.into_text(), new: new.into_text() })
    }

    /// As `texts`, for a file of any kind.
    pub fn contents(&self, index: usize) -> Result<[FileContent; 2]> {
        let (Self { objects, changes, .. }, index) = self.holder_of_file(index);
        Ok([objects.load(changes[index].old.as_ref())?, objects.load(changes[index].new.as_ref())?])
    }

    /// Its old side and its new, and where their files are. A joined comparison has them in each place.
    pub fn trees(&self) -> (&Objects, [&Tree; 2]) {
        (&self.objects, [&self.old, &self.new])
    }

    /// Reads a file that is not in the outline, and so is the same on both sides.
    pub fn unchanged_texts(&self, path: &RepoPath) -> Result<Texts> {
        let (Self { objects, new, .. }, path) = self.holder_of_path(path);
        let path = path.into();
        let text = objects.load_converted(&path, objects.entry_in_places(new, &path)?.as_ref())?.into_text();
        Ok(Texts { old: text.clone(), new: text })
    }
}

/// Tells the reviewer that a place's changes will not be in a commit of the outer repository.
fn describe(ChangedPlace { path, commits, .. }: &ChangedPlace) -> String {
    let [old, new] = commits.map(|commit| commit.map(|id| id.to_string()[..10].to_owned()));
    match (old, new) {
        (Some(old), Some(new)) if old != new => {
            format!("{path} is a repository of its own, and moved from {old} to {new}.")
        }
        (None, None) => {
            format!("{path} is another worktree or branch, and its changes are not merged into this one.")
        }
        _ => format!("{path} is a repository of its own."),
    }
}
