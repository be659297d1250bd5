//! Commit messages as rationales: each explains the lines that its commit last wrote.

mod file_history;
mod said;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use crate::error::Result;
use crate::git::{Change, CommitMessage, Objects, Tree, unless_missing};
use crate::model::{RecordedRationale, RepoPath};

/// A commit of the range, or a parent of one that is outside it. A parent has only its tree.
#[derive(Clone, Default)]
pub struct RangeCommit {
    pub tree: Tree,
    pub message: Option<CommitMessage>,
    /// Indexes of earlier ones in the same list.
    pub parents: Vec<usize>,
    /// From its first parent, with a rename as a deletion and an addition.
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub(super) struct CommitIndex {
    /// Parents first, and the range's newest commit last.
    commits: Vec<RangeCommit>,
    by_file: HashMap<RepoPath, FileCommits>,
    /// For each commit, the index of its first rationale.
    first_rationales: Vec<usize>,
}

struct FileCommits {
    /// Each name that the file had in the range, the present one first.
    names: Vec<RepoPath>,
    /// The commits in which it differs from the first parent, each with its rationales for the file.
    edits: BTreeMap<usize, Vec<usize>>,
}

impl CommitIndex {
    /// Adds to `rationales` what each commit says of each of the `reviewed` files that it changed.
    pub fn new(
        objects: &Objects,
        commits: Vec<RangeCommit>,
        reviewed: &[Change],
        rationales: &mut Vec<RecordedRationale>,
    ) -> Result<Self> {
        let mut by_path = HashMap::<&RepoPath, Vec<usize>>::new();
        for (index, commit) in commits.iter().enumerate() {
            commit.changes.iter().for_each(|change| by_path.entry(&change.path).or_default().push(index));
        }
        let mut renames = Renames { objects, commits: &commits, by_path: &by_path, paired: HashMap::new() };
        let (mut by_file, mut files_of) = (HashMap::new(), vec![Vec::new(); commits.len()]);
        for change in reviewed {
            let names = renames.names_of(change)?;
            // A file within a submodule changes with the submodule's commit id.
            let paths = names.iter().flat_map(|name| name.as_path().ancestors()).map(RepoPath::from);
            let edits = paths.filter_map(|path| by_path.get(&path)).flatten();
            let edits = BTreeMap::from_iter(edits.map(|&index| (index, Vec::new())));
            edits.keys().for_each(|&index| files_of[index].push(&change.path));
            by_file.extend((!edits.is_empty()).then(|| (change.path.clone(), FileCommits { names, edits })));
        }
        let mut first_rationales = Vec::new();
        for (index, commit) in commits.iter().enumerate() {
            first_rationales.push(rationales.len());
            let Some(said) = commit.message.as_ref().map(said::Said::new) else { continue };
            for path in &files_of[index] {
                let Some(file) = by_file.get_mut(*path) else { continue };
                // A merge says nothing of a file that it took from another parent as it was.
                let mut is_taken = false;
                for &parent in &commit.parents[1..] {
                    is_taken |=
                        file.find(objects, &commits[parent].tree)? == file.find(objects, &commit.tree)?;
                }
                let first = rationales.len();
                if !is_taken {
                    said.add_about(path, &file.names, rationales);
                }
                file.edits.insert(index, (first..rationales.len()).collect());
            }
        }
        Ok(Self { commits, by_file, first_rationales })
    }

    /// The first rationale about the file.
    pub fn first_about(&self, path: &RepoPath) -> Option<usize> {
        self.by_file.get(path)?.edits.values().flatten().next().copied()
    }

    /// The rationales about the file, those of the newest commit first.
    pub fn newest_about(&self, path: &RepoPath) -> impl Iterator<Item = usize> {
        self.by_file.get(path).into_iter().flat_map(|file| file.edits.values().rev().flatten().copied())
    }

    /// The id of the commit whose message a rationale comes from.
    pub fn commit_of(&self, rationale: usize) -> Option<&str> {
        let index = self.first_rationales.partition_point(|&first| first <= rationale).checked_sub(1)?;
        Some(&self.commits[index].message.as_ref()?.id)
    }

    pub fn messages(&self) -> impl Iterator<Item = &CommitMessage> {
        self.commits.iter().filter_map(|commit| commit.message.as_ref())
    }
}

/// Finds the names that a file had between the two ends of the range.
struct Renames<'a> {
    objects: &'a Objects,
    commits: &'a [RangeCommit],
    by_path: &'a HashMap<&'a RepoPath, Vec<usize>>,
    /// By commit: the old name of each file that it renamed. Few commits need it.
    paired: HashMap<usize, HashMap<RepoPath, RepoPath>>,
}

impl Renames<'_> {
    /// From the present name back to the first.
    fn names_of(&mut self, change: &Change) -> Result<Vec<RepoPath>> {
        let mut names = vec![change.path.clone()];
        let Some(first) = &change.old_path else { return Ok(names) };
        let mut before = self.commits.len();
        while let Some(name) = names.last().filter(|name| *name != first) {
            let Some((index, earlier)) = self.last_rename(name, before)? else { break };
            names.push(earlier);
            before = index;
        }
        names.push(first.clone());
        names.dedup();
        Ok(names)
    }

    /// The newest commit before `before` that gave a file this name, and the name that it had.
    fn last_rename(&mut self, name: &RepoPath, before: usize) -> Result<Option<(usize, RepoPath)>> {
        for &index in self.by_path.get(name).into_iter().flatten().rev().filter(|&&index| index < before) {
            if let Entry::Vacant(unknown) = self.paired.entry(index) {
                let changes = unless_missing(self.objects.pair_renames(self.commits[index].changes.clone()))?;
                unknown.insert(
                    changes.into_iter().flatten().filter_map(|it| Some((it.path, it.old_path?))).collect(),
                );
            }
            if let Some(earlier) = self.paired[&index].get(name) {
                return Ok(Some((index, earlier.clone())));
            }
        }
        Ok(None)
    }
}
