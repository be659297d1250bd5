//! Finds the approved files that may account for a change.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::wanted::Wanted;
use crate::error::Result;
use crate::git::{Change, Objects, Oid, Tree, Worktree, oid, unless_missing};
use crate::model::RepoPath;
use crate::patch::{FileVersion, Patch};
use crate::review::Reviewer;
use crate::store::{ApprovedFile, ApprovedLines, key_of_path};

/// With more paths than this, git is asked for all commits.
const MOST_PATHS: usize = 100;

/// The arguments of `Worktree::commits_changing`.
type Question = (Vec<Oid>, Option<Oid>, Vec<RepoPath>);

/// The files that a commit adds or edits.
type ChangedFiles = Vec<(RepoPath, Patch)>;

/// A repository, and the approvals that were given in it.
pub(super) struct Project<'a> {
    pub reviewer: &'a Reviewer,
    pub worktree: &'a Worktree,
    pub objects: &'a Objects,
    pub vaults: Vec<String>,
    commits: RefCell<HashMap<Question, Vec<Oid>>>,
    changes: RefCell<HashMap<Oid, Rc<ChangedFiles>>>,
    lines: RefCell<HashMap<RepoPath, Rc<[ApprovedLines]>>>,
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
        let (commits, changes, lines) = Default::default();
        Ok(Self { reviewer, worktree, objects, vaults, commits, changes, lines })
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
        let question =
            (tips.to_vec(), start, if paths.len() > MOST_PATHS { Vec::new() } else { paths.to_vec() });
        if let Some(known) = self.commits.borrow().get(&question) {
            return Ok(known.clone());
        }
        let few = match (start, tips) {
            (Some(start), &[tip]) => self.objects.short_line_of_commits(start, tip)?,
            _ => None,
        };
        let commits = few.map_or_else(|| self.worktree.commits_changing(tips, start, &question.2), Ok)?;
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
    /// `edit` is the change that claims it now.
    pub fn made_in(&self, file: &ApprovedFile, edit: &Edit<'_>, commits: &[Oid]) -> Result<Vec<bool>> {
        let (names, mut made) = (names_of(file, edit), vec![false; file.patch.parts()]);
        for &commit in commits {
            let mut changes = Vec::new();
            if let Some(trees) = self.trees_if_changed(commit, &names)? {
                changes.push(self.edit(&trees, names.clone())?.change);
            }
            if has_another_name(file, edit)
                && let Some(trees) = unless_missing(self.trees_of(commit))?
            {
                changes.extend(self.renamed_in(file, commit, &trees)?.into_iter().map(|edit| edit.change));
            }
            for Patch { old, new, .. } in changes {
                let here = file.patch.made_between(&old, &new)?;
                made.iter_mut().zip(here).for_each(|(made, here)| *made |= here);
            }
            if made.iter().all(|&made| made) {
                break;
            }
        }
        Ok(made)
    }

    /// What `commit` did to each file that may be the approved one under another name.
    pub fn renamed_in<'t>(
        &self,
        file: &ApprovedFile,
        commit: Oid,
        trees: &'t [Tree; 2],
    ) -> Result<Vec<Edit<'t>>> {
        let mut edits = Vec::new();
        for (path, change) in
            self.changes_of(commit, trees)?.iter().filter(|(_, change)| is_like(file, change))
        {
            let edit = Edit { trees, names: vec![path.clone()], change: change.clone() };
            edits.extend(self.was_renamed(file, &edit)?.then_some(edit));
        }
        Ok(edits)
    }

    /// They are kept, since a renamed folder asks for them once for each of its files.
    fn changes_of(&self, commit: Oid, trees: &[Tree; 2]) -> Result<Rc<ChangedFiles>> {
        if let Some(known) = self.changes.borrow().get(&commit) {
            return Ok(Rc::clone(known));
        }
        let mut changes = Vec::new();
        for Change { path, new, .. } in
            unless_missing(self.objects.changes(&trees[0], &trees[1]))?.into_iter().flatten()
        {
            let edit = unless_missing(new.map(|_| self.edit(trees, vec![path.clone()])).transpose())?;
            changes.extend(edit.flatten().map(|edit| (path, edit.change)));
        }
        Ok(Rc::clone(self.changes.borrow_mut().entry(commit).or_insert(changes.into())))
    }

    /// The approved files that have this name, newest first.
    pub fn files_named(&self, name: &RepoPath, most: usize) -> Result<Vec<ApprovedFile>> {
        self.reviewer.read_store(|db| db.approved_files_named(&self.vaults, name, most))
    }

    /// The changed lines of all approved files that have this name. There may be thousands, so they are kept.
    pub fn lines_named(&self, name: &RepoPath) -> Result<Rc<[ApprovedLines]>> {
        if let Some(known) = self.lines.borrow().get(name) {
            return Ok(Rc::clone(known));
        }
        let rows = self.reviewer.read_store(|db| db.approved_lines(&self.vaults, &[key_of_path(name)]))?;
        Ok(Rc::clone(self.lines.borrow_mut().entry(name.clone()).or_insert(rows.into())))
    }

    /// The approved files that may have a part in `edit`, oldest first.
    pub fn candidates(&self, edit: &Edit<'_>) -> Result<Vec<ApprovedFile>> {
        let mut wanted = Wanted::of(&edit.change);
        let keys = Vec::from_iter(wanted.telling());
        let mut rows = self.reviewer.read_store(|db| db.approved_lines(&self.vaults, &keys))?;
        for name in &edit.names {
            rows.extend(self.lines_named(name)?.iter().cloned());
        }
        rows.sort_by_key(|row| row.file_id);
        rows.dedup_by_key(|row| row.file_id);
        let files: Vec<ApprovedFile> = self.reviewer.read_store(|db| {
            wanted.choose(rows).iter().filter_map(|row| db.approved_file(row.file_id).transpose()).collect()
        })?;
        let mut candidates = Vec::new();
        for file in files {
            if !has_another_name(&file, edit) || self.was_renamed(&file, edit)? {
                candidates.push(file);
            }
        }
        Ok(candidates)
    }

    /// Whether the edited file is the approved one under a new name: it is like that one, which is gone, and it did
    /// not stand beside it.
    fn was_renamed(&self, file: &ApprovedFile, edit: &Edit<'_>) -> Result<bool> {
        let has = |tree: &Tree, names: &[RepoPath]| Ok(self.version(tree, names)?.exists());
        if !is_like(file, &edit.change) || has(&edit.trees[1], std::slice::from_ref(&file.path))? {
            return Ok(false);
        }
        let stood_beside =
            self.objects.tree_named(file.start.as_deref()).and_then(|start| has(&start, &edit.names));
        Ok(!unless_missing(stood_beside)?.unwrap_or(file.patch.old.exists()))
    }
}

/// Whether they share half of their lines, before or after, as git asks of a rename.
fn is_like(file: &ApprovedFile, change: &Patch) -> bool {
    let are_alike = |one: &FileVersion, other: &FileVersion| {
        let known = HashSet::from_iter(&one.lines);
        let shared = other.lines.iter().filter(|line| known.contains(line)).count();
        shared > 0 && shared * 2 >= one.lines.len().max(other.lines.len())
    };
    are_alike(&file.patch.new, &change.new) || are_alike(&file.patch.old, &change.old)
}

fn has_another_name(file: &ApprovedFile, edit: &Edit<'_>) -> bool {
    !file.names().any(|name| edit.names.contains(name))
}

/// All of a file's names: those of the approval, and then those of `edit`.
fn names_of(file: &ApprovedFile, edit: &Edit<'_>) -> Vec<RepoPath> {
    file.names().filter(|name| !edit.names.contains(name)).chain(&edit.names).cloned().collect()
}

/// The names under which `file` may have landed before `edit`. None stands for any: it has one other name already.
pub(super) fn earlier_names(file: &ApprovedFile, edit: &Edit<'_>) -> Vec<RepoPath> {
    if has_another_name(file, edit) { Vec::new() } else { names_of(file, edit) }
}
