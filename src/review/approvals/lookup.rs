//! Finds the approved files that may account for a change.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::wanted::Wanted;
use crate::error::Result;
use crate::git::{Objects, Oid, Tree, Worktree, oid, unless_missing};
use crate::model::RepoPath;
use crate::patch::{FileVersion, Patch};
use crate::review::Reviewer;
use crate::store::{ApprovedFile, key_of_path};

/// With more paths than this, git is asked for all commits.
const MOST_PATHS: usize = 100;

/// The arguments of `Worktree::commits_changing`.
type Question = (Vec<Oid>, Option<Oid>, Vec<RepoPath>);

/// A repository, and the approvals that were given in it.
pub(super) struct Project<'a> {
    pub reviewer: &'a Reviewer,
    pub worktree: &'a Worktree,
    pub objects: &'a Objects,
    pub vaults: Vec<String>,
    commits: RefCell<HashMap<Question, Vec<Oid>>>,
}

/// What happened to one file between two trees.
pub(super) struct Edit<'a> {
    pub trees: &'a [Tree; 2],
    /// The old one first, if it was renamed.
    pub names: Vec<RepoPath>,
    pub change: Patch,
}

impl<'a> Project<'a> {
    pub fn new(reviewer: &'a Reviewer, worktree: &'a Worktree, objects: &'a Objects) -> Result<Self> {
        let vaults = worktree.vault_names(reviewer.store.folder())?;
        Ok(Self { reviewer, worktree, objects, vaults, commits: RefCell::default() })
    }

    /// The file under the last of `names` that `tree` has.
    pub fn version(&self, tree: &Tree, names: &[RepoPath]) -> Result<FileVersion> {
        let mut entries =
            names.iter().rev().filter_map(|name| self.objects.entry_in_places(tree, name).transpose());
        Ok(FileVersion::of(&self.objects.load(entries.next().transpose()?.as_ref())?))
    }

    pub fn edit<'t>(&self, trees: &'t [Tree; 2], names: Vec<RepoPath>) -> Result<Edit<'t>> {
        let oldest_last = Vec::from_iter(names.iter().rev().cloned());
        let change =
            Patch::between(self.version(&trees[0], &oldest_last)?, self.version(&trees[1], &names)?)?;
        Ok(Edit { trees, names, change })
    }

    /// The trees of a commit's first parent and of itself. A shallow clone may lack the first.
    pub fn trees_of(&self, commit: Oid) -> Result<[Tree; 2]> {
        let parent = self.objects.commit(commit)?.parents.first().copied();
        Ok([self.objects.tree_of(parent)?, self.objects.tree_of(Some(commit))?])
    }

    /// The commits of `tips` that the work on `file` did not start from, and that may change one of `paths`.
    pub fn commits_since(&self, file: &ApprovedFile, tips: &[Oid], paths: &[RepoPath]) -> Result<Vec<Oid>> {
        let start = file.start.as_deref().map(oid).transpose()?;
        if tips.iter().all(|&tip| Some(tip) == start) {
            return Ok(Vec::new());
        }
        if let (Some(start), &[tip]) = (start, tips)
            && let Some(commits) = self.objects.short_line_of_commits(start, tip)?
        {
            return Ok(commits);
        }
        let question =
            (tips.to_vec(), start, if paths.len() > MOST_PATHS { Vec::new() } else { paths.to_vec() });
        if let Some(known) = self.commits.borrow().get(&question) {
            return Ok(known.clone());
        }
        let commits = self.worktree.commits_changing(tips, start, &question.2)?;
        self.commits.borrow_mut().insert(question, commits.clone());
        Ok(commits)
    }

    /// The trees of `commit`, if it changes the file with these names.
    pub fn trees_if_changed(&self, commit: Oid, names: &[RepoPath]) -> Result<Option<[Tree; 2]>> {
        let Some(trees) = unless_missing(self.trees_of(commit))? else { return Ok(None) };
        for name in names {
            let [old, new] = trees.each_ref().map(|tree| self.objects.entry_in_places(tree, name));
            if old? != new? {
                return Ok(Some(trees));
            }
        }
        Ok(None)
    }

    /// For each part of `file`, whether one of `commits` made it. It has then landed, and an approval counts once.
    pub fn made_in(&self, file: &ApprovedFile, names: &[RepoPath], commits: &[Oid]) -> Result<Vec<bool>> {
        let mut made = vec![false; file.patch.parts()];
        for &commit in commits {
            let Some(trees) = self.trees_if_changed(commit, names)? else { continue };
            let Patch { old, new, .. } = self.edit(&trees, names.to_vec())?.change;
            made.iter_mut().zip(file.patch.made_between(&old, &new)?).for_each(|(made, here)| *made |= here);
            if made.iter().all(|&made| made) {
                break;
            }
        }
        Ok(made)
    }

    /// The approved files that have this name, newest first.
    pub fn files_named(&self, name: &RepoPath, most: usize) -> Result<Vec<ApprovedFile>> {
        self.reviewer.read_store(|db| db.approved_files_named(&self.vaults, name, most))
    }

    /// The approved files that may have a part in `edit`, oldest first.
    pub fn candidates(&self, edit: &Edit<'_>) -> Result<Vec<ApprovedFile>> {
        let mut wanted = Wanted::of(&edit.change);
        let keys = Vec::from_iter(edit.names.iter().map(key_of_path).chain(wanted.telling()));
        let files: Vec<ApprovedFile> = self.reviewer.read_store(|db| {
            let rows = wanted.choose(db.approved_lines(&self.vaults, &keys)?);
            rows.iter().filter_map(|row| db.approved_file(row.file_id).transpose()).collect()
        })?;
        let mut candidates = Vec::new();
        for file in files {
            if file.names().any(|name| edit.names.contains(name)) || self.was_renamed(&file, edit)? {
                candidates.push(file);
            }
        }
        Ok(candidates)
    }

    /// Whether the edited file is the approved one under a new name: that one is gone, this one did not stand
    /// beside it, and they share half of their lines, as git asks of a rename.
    pub fn was_renamed(&self, file: &ApprovedFile, edit: &Edit<'_>) -> Result<bool> {
        let are_alike = |one: &FileVersion, other: &FileVersion| {
            let known = HashSet::<_>::from_iter(&one.lines);
            let shared = other.lines.iter().filter(|line| known.contains(line)).count();
            shared > 0 && shared * 2 >= one.lines.len().max(other.lines.len())
        };
        let has = |tree: &Tree, names: &[RepoPath]| Ok(self.version(tree, names)?.exists());
        if !(are_alike(&file.patch.new, &edit.change.new) || are_alike(&file.patch.old, &edit.change.old))
            || has(&edit.trees[1], std::slice::from_ref(&file.path))?
        {
            return Ok(false);
        }
        let stood_beside =
            self.objects.tree_named(file.start.as_deref()).and_then(|start| has(&start, &edit.names));
        Ok(!unless_missing(stood_beside)?.unwrap_or(file.patch.old.exists()))
    }
}

/// All of a file's names: those of the approval, and then those of `edit`.
pub(super) fn names_of(file: &ApprovedFile, edit: &Edit<'_>) -> Vec<RepoPath> {
    file.names().filter(|name| !edit.names.contains(name)).chain(&edit.names).cloned().collect()
}
