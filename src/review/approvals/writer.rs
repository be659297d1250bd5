//! Which change wrote a line: a commit, or what is not committed yet. This needs no store.

use std::path::Path;
use std::sync::Arc;

use super::why_answer::Why;
use crate::diff::{LineMap, Lines, is_binary};
use crate::error::{Context, Error, Result};
use crate::git::{CommittedLine, Entry, Objects, Oid, ScanContext, Tree, Worktree, unless_missing};
use crate::model::RepoPath;

const FETCH: &str = "In a partial clone, run `git blame` on the file once, which fetches its history.";
/// How a file starts that git has in place of one in Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// A line, with all that git can tell of it.
pub(super) struct BlamedLine {
    pub worktree: Worktree,
    pub objects: Arc<Objects>,
    /// The tree in which it was asked about.
    pub now: Tree,
    /// It names no ticket yet.
    pub answer: Why,
    /// `None` where a shallow clone's history ends.
    pub writer: Option<Writer>,
}

/// The change that wrote the line.
pub(super) struct Writer {
    pub trees: [Tree; 2],
    /// The file's old name first, if it was renamed.
    pub names: Vec<RepoPath>,
    /// From 0, in the second tree.
    pub line: usize,
    /// `None` if it is not committed.
    pub commit: Option<Oid>,
    /// The commit that it was made on.
    pub parent: Option<Oid>,
}

impl BlamedLine {
    /// `real` is a file in `worktree`, by a path without links. `number` counts from 1.
    pub fn on_disk(worktree: Worktree, real: &Path, number: usize, data_folder: &Path) -> Result<Self> {
        let path = real.strip_prefix(&worktree.root).map(RepoPath::from).unwrap_or_default();
        let (objects, head) = (Arc::new(Objects::open(Some(&worktree), None)), worktree.head()?);
        let mut tree = objects.tree_of(head)?;
        let committed = objects.load(objects.entry(&tree, &path)?.as_ref())?;
        let is_committed = |bytes: &Vec<u8>| {
            let follow = |map: LineMap| map.follow(number.saturating_sub(1)).is_ok();
            committed.is_text()
                && !is_binary(bytes)
                && LineMap::between(bytes, &committed.bytes).is_ok_and(follow)
        };
        match committed.mode.zip(std::fs::read(real).ok().filter(is_committed)) {
            Some((mode, bytes)) => tree.set(path.clone(), Some(Entry::of_bytes(mode, &bytes))),
            // git may convert the file, and the other files of a ticket tell whose an uncommitted line is.
            None => tree = worktree.scan(&objects, &ScanContext::default(), data_folder)?.tree,
        }
        Self::in_tree(worktree, objects, tree, head.as_slice(), (&path, number))
    }

    /// The line is blamed in the first of `heads` that has it.
    pub fn in_tree(
        worktree: Worktree,
        objects: Arc<Objects>,
        now: Tree,
        heads: &[Oid],
        (path, number): (&RepoPath, usize),
    ) -> Result<Self> {
        let line = number.saturating_sub(1);
        let text = text_with_line(&objects, objects.entry_in_places(&now, path)?, path, number)?;
        let answer = Why::new(path, number, Lines::new(&text).line(line));
        let mut heads_here = Vec::new();
        for &head in heads {
            let find = |committed: Tree| {
                let name = objects.other_name([&now, &committed], path)?.unwrap_or_else(|| path.clone());
                Ok((objects.entry(&committed, &name)?, name))
            };
            let Some((entry, name)) = unless_missing(objects.tree_of(Some(head)).and_then(find))? else {
                continue;
            };
            if let Ok(line) = LineMap::between(&text, objects.load(entry.as_ref())?.text())?.follow(line) {
                let asked = CommittedLine { commit: head, path: name, line };
                let blame = worktree.blame(&objects, asked).context(|| format!("cannot blame {path}"));
                let blame = blame.map_err(|error| error.hint(FETCH))?;
                return Self { worktree, objects, now, answer, writer: None }.written_in(blame);
            }
            heads_here.push((head, entry.is_some(), name));
        }
        let parent = heads_here.first().map(|(head, ..)| *head);
        let old_name = heads_here.first().map(|(.., name)| name).filter(|name| *name != path);
        let names = old_name.into_iter().chain([path]).cloned().collect();
        let writer =
            Writer { trees: [objects.tree_of(parent)?, now.clone()], names, line, commit: None, parent };
        let is_tracked = heads_here.iter().any(|(_, has_file, _)| *has_file);
        let answer = answer.uncommitted(is_tracked, !worktree.merge_heads()?.is_empty());
        Ok(Self { worktree, objects, now, answer, writer: Some(writer) })
    }

    fn written_in(mut self, CommittedLine { commit, path, line }: CommittedLine) -> Result<Self> {
        let (objects, header) = (&self.objects, self.objects.commit(commit)?);
        self.answer.set_commit(objects.message(commit)?, header.author_second);
        if self.worktree.is_cut_off_at(commit)? {
            return Ok(Self { answer: self.answer.cut_off(), ..self });
        }
        let parent = header.parents.first().copied();
        let trees = [objects.tree_of(parent)?, objects.tree_of(Some(commit))?];
        let names = objects.other_name([&trees[1], &trees[0]], &path)?.into_iter().chain([path]).collect();
        Ok(Self { writer: Some(Writer { trees, names, line, commit: Some(commit), parent }), ..self })
    }
}

fn text_with_line(
    objects: &Objects,
    entry: Option<Entry>,
    path: &RepoPath,
    number: usize,
) -> Result<Vec<u8>> {
    let content = objects.load(entry.as_ref())?;
    let length = Lines::new(content.text()).len();
    let (cause, hint) = match () {
        () if content.mode.is_none() => {
            (format!("git does not track {path}"), "It is ignored, or very large.")
        }
        () if !content.is_text() => {
            (format!("{path} is a binary file, and has no lines"), "Try `git log` on it.")
        }
        () if content.bytes.starts_with(LFS_POINTER) => {
            (format!("{path} is in Git LFS, so git has none of its lines"), "Try `git log` on it.")
        }
        () if !(1..=length).contains(&number) => {
            (format!("{path} has {}", crate::text::count(length, "line")), "Lines count from 1.")
        }
        () => return Ok(content.into_text()),
    };
    Err(Error::invalid(cause).hint(hint))
}
