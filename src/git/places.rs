//! Looks into a tree's places: its submodules, nested repositories and side worktrees.
//!
//! A place's files have paths such as `lib/l.c`. Only a review looks into places. To `replay`, `revert` and
//! all else that stands for git's own view, a submodule is one entry, its commit id.

use std::collections::BTreeSet;

use git2::Oid;

use super::tree::{Change, Content, Entry, Mode, Tree};
use super::{Objects, unless_missing};
use crate::error::{Error, Kind, Result};
use crate::model::RepoPath;

/// A place whose files differ between two trees.
#[derive(Clone, Debug)]
pub struct ChangedPlace {
    pub path: RepoPath,
    /// Its files on the old side and the new.
    pub trees: [Tree; 2],
    /// The commits that the outer trees name for it. A side worktree has none.
    pub commits: [Option<Oid>; 2],
}

type FilesAndPlaces = (Vec<Change>, Vec<ChangedPlace>);

impl Entry {
    /// A submodule's commit id.
    pub(super) fn commit(&self) -> Option<Oid> {
        if let (Mode::Submodule, Content::Object(id)) = (self.mode, &self.content) { Some(*id) } else { None }
    }
}

impl Objects {
    /// The files of the place at `path` in `tree`, which itself lies at `at`. `None` if there is no such place,
    /// or its commit is not on this machine.
    fn place(&self, at: &RepoPath, tree: &Tree, path: &RepoPath) -> Result<Option<Tree>> {
        let commit = self.entry(tree, path)?.and_then(|entry| entry.commit());
        if commit.is_some() || tree.places.contains_key(path) {
            self.open_place(&at.join(path.as_bytes()))?;
        }
        match tree.places.get(path) {
            Some(place) => Ok(Some(place.clone())),
            None => commit.map_or(Ok(None), |commit| self.tree_of_place(commit)),
        }
    }

    /// The innermost tree that `path` lies in, and the path from there. A place's own path lies in that place.
    fn descend(&self, tree: &Tree, path: &RepoPath) -> Result<(Tree, RepoPath)> {
        let (mut at, mut tree, bytes) = (0, tree.clone(), path.as_bytes());
        for end in memchr::memchr_iter(b'/', bytes).chain([bytes.len()]) {
            let outer = RepoPath::from(&bytes[..at.max(1) - 1]);
            if let Some(place) = self.place(&outer, &tree, &bytes[at..end].into())? {
                (at, tree) = (end + 1, place);
            }
        }
        Ok((tree, bytes[at.min(bytes.len())..].into()))
    }

    /// As `entry`, also for a file in a place.
    pub fn entry_in_places(&self, tree: &Tree, path: &RepoPath) -> Result<Option<Entry>> {
        if let Some(entry) = self.entry(tree, path)? {
            return Ok(Some(entry));
        }
        let (inner, rest) = self.descend(tree, path)?;
        if rest == *path || rest.as_bytes().is_empty() {
            return Ok(None);
        }
        // The vault of a repository that is gone has only the folders in which something changed.
        Ok(unless_missing(self.entry(&inner, &rest))?.flatten())
    }

    pub fn has_folder_in_places(&self, tree: &Tree, path: &RepoPath) -> Result<bool> {
        let (inner, rest) = self.descend(tree, path)?;
        Ok(rest.as_bytes().is_empty() || unless_missing(self.has_folder(&inner, &rest))?.unwrap_or_default())
    }

    pub fn is_place(&self, tree: &Tree, path: &RepoPath) -> Result<bool> {
        Ok(!path.as_bytes().is_empty() && self.descend(tree, path)?.1.as_bytes().is_empty())
    }

    /// As `changes`, with each place's changed files in place of its commit id, and the places that have any.
    pub fn changes_in_places(&self, old: &Tree, new: &Tree) -> Result<FilesAndPlaces> {
        self.changes_below(&RepoPath::default(), [old, new])
    }

    fn changes_below(&self, at: &RepoPath, trees: [&Tree; 2]) -> Result<FilesAndPlaces> {
        let (mut changes, mut places) = (self.changes(trees[0], trees[1])?, Vec::new());
        let is_repository = |change: &&Change| {
            [&change.old, &change.new].into_iter().flatten().any(|entry| entry.commit().is_some())
        };
        let mut paths =
            BTreeSet::from_iter(changes.iter().filter(is_repository).map(|change| change.path.clone()));
        paths.extend(trees.iter().flat_map(|tree| tree.places.keys().cloned()));
        for path in paths {
            let found = self.changes_of_place(at, trees, &path);
            // Where objects are missing, a changed commit id stands for the files. Without one, that is an error.
            let has_new_id = changes.iter().any(|change| change.path == path);
            let found = if has_new_id { unless_missing(found)?.flatten() } else { found? };
            let Some((place, (inner, below))) = found else { continue };
            if self.shows_all_commits(at, &place, &inner)? {
                changes.retain(|change| {
                    change.path != path
                        || [&change.old, &change.new]
                            .into_iter()
                            .flatten()
                            .any(|entry| entry.commit().is_none())
                });
            }
            changes.extend(
                inner.into_iter().map(|change| Change { path: path.join(change.path.as_bytes()), ..change }),
            );
            let below =
                below.into_iter().map(|each| ChangedPlace { path: path.join(each.path.as_bytes()), ..each });
            places.extend([place].into_iter().chain(below));
        }
        if !places.is_empty() {
            changes = self.join_same_paths(changes)?;
        }
        Ok((changes, places))
    }

    /// `None` if none of its files changed.
    fn changes_of_place(
        &self,
        at: &RepoPath,
        trees: [&Tree; 2],
        path: &RepoPath,
    ) -> Result<Option<(ChangedPlace, FilesAndPlaces)>> {
        let mut place = ChangedPlace { path: path.clone(), trees: Default::default(), commits: [None; 2] };
        for (side, tree) in trees.into_iter().enumerate() {
            place.commits[side] = self.entry(tree, path)?.and_then(|entry| entry.commit());
            match self.place(at, tree, path)? {
                Some(files) => place.trees[side] = files,
                None if place.commits[side].is_some() => {
                    return Err(missing_commit(&at.join(path.as_bytes())));
                }
                None => {}
            }
        }
        let (changes, below) = self.changes_below(&at.join(path.as_bytes()), place.trees.each_ref())?;
        Ok((!changes.is_empty()).then_some((place, (changes, below))))
    }

    /// False if the place's new commit changes a file that is put back on disk. Its id must then be reviewed too.
    fn shows_all_commits(&self, at: &RepoPath, place: &ChangedPlace, shown: &[Change]) -> Result<bool> {
        let tree = |commit: Option<Oid>| {
            commit.map_or(Ok(Some(Tree::default())), |commit| self.tree_of_place(commit))
        };
        let (Some(old), Some(new)) = (tree(place.commits[0])?, tree(place.commits[1])?) else {
            return Ok(false);
        };
        let committed = unless_missing(self.changes_below(&at.join(place.path.as_bytes()), [&old, &new]))?;
        let shown = BTreeSet::from_iter(shown.iter().map(|change| &change.path));
        Ok(committed.is_some_and(|(changes, _)| changes.iter().all(|change| shown.contains(&change.path))))
    }

    /// Where a folder became a submodule, or the reverse, a file is deleted on one level and added on the other.
    fn join_same_paths(&self, mut changes: Vec<Change>) -> Result<Vec<Change>> {
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        let mut joined = Vec::with_capacity(changes.len());
        for same in changes.chunk_by(|one, other| one.path == other.path) {
            let (old, new) = (
                same.iter().find_map(|each| each.old.clone()),
                same.iter().find_map(|each| each.new.clone()),
            );
            if same.len() == 1 || !self.alike(old.as_ref(), new.as_ref())? {
                joined.push(Change { path: same[0].path.clone(), old_path: None, old, new });
            }
        }
        Ok(joined)
    }
}

fn missing_commit(place: &RepoPath) -> Error {
    Error::new(Kind::MissingObject, format!("a commit of the repository at {place} is missing"))
        .hint("Fetch it there, or run `git submodule update --init`.")
}
