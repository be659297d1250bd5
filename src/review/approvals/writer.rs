//! Which change wrote a line: a commit, or what is not committed yet. This needs no store.

use std::path::Path;

use super::why_answer::Why;
use crate::diff::{LineMap, Lines, is_binary};
use crate::error::{Context, Error, Result};
use crate::git::{Blame, CommittedLine, Entry, Objects, Oid, ScanContext, Tree, Worktree, unless_missing};
use crate::model::RepoPath;

const FETCH: &str = "In a partial clone, run `git blame` on the file once, which fetches its history.";
/// How a file starts that git has in place of one in Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub(super) struct AskedLine<'a> {
    pub worktree: &'a Worktree,
    pub objects: &'a Objects,
    /// The tree in which it is asked about.
    pub now: &'a Tree,
    /// It is blamed in the first of these that has it.
    pub heads: &'a [Oid],
    pub path: &'a RepoPath,
    /// From 1.
    pub number: usize,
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

impl AskedLine<'_> {
    /// `now`, which is `HEAD`, with the file as it is on disk.
    pub fn tree_on_disk(&self, data_folder: &Path) -> Result<Tree> {
        let Self { worktree, objects, now, path, number, .. } = *self;
        let committed = objects.load(objects.entry(now, path)?.as_ref())?;
        let is_committed = |bytes: &Vec<u8>| {
            let follow = |map: LineMap| map.follow(number.saturating_sub(1)).is_ok();
            committed.is_text()
                && !is_binary(bytes)
                && LineMap::between(bytes, &committed.bytes).is_ok_and(follow)
        };
        let on_disk = std::fs::read(worktree.root.join(path.as_path())).ok().filter(is_committed);
        let Some((mode, bytes)) = committed.mode.zip(on_disk) else {
            // git may convert the file, and the other files of a ticket tell whose an uncommitted line is.
            return Ok(worktree.scan(objects, &ScanContext::default(), data_folder)?.tree);
        };
        let mut tree = now.clone();
        tree.set(path.clone(), Some(Entry::of_bytes(mode, &bytes)));
        Ok(tree)
    }

    /// The answer without a ticket, and the writer unless a shallow clone's history ends there.
    /// `started` is about the same name and number in the only head.
    pub fn writer(&self, started: Option<Blame>) -> Result<(Why, Option<Writer>)> {
        let Self { worktree, objects, now, heads, path, number } = *self;
        let line = number.saturating_sub(1);
        let text = text_with_line(objects, objects.entry_in_places(now, path)?, path, number)?;
        let answer = Why::new(path, number, Lines::new(&text).line(line));
        let mut heads_here = Vec::new();
        for &head in heads {
            let find = |committed: Tree| {
                let name = objects.other_name([now, &committed], path)?.unwrap_or_else(|| path.clone());
                Ok((objects.entry(&committed, &name)?, name))
            };
            let Some((entry, name)) = unless_missing(objects.tree_of(Some(head)).and_then(find))? else {
                continue;
            };
            if let Ok(there) = LineMap::between(&text, objects.load(entry.as_ref())?.text())?.follow(line) {
                let blame = match started.filter(|_| (&name, there) == (path, line)) {
                    Some(started) => started,
                    None => worktree.start_blame(&CommittedLine { commit: head, path: name, line: there })?,
                };
                let written = blame.finish().context(|| format!("cannot blame {path}"));
                return self.written_in(written.map_err(|error| error.hint(FETCH))?, answer);
            }
            heads_here.push((head, entry.is_some(), name));
        }
        let parent = heads_here.first().map(|(head, ..)| *head);
        let old_name = heads_here.first().map(|(.., name)| name).filter(|name| *name != path);
        let names = old_name.into_iter().chain([path]).cloned().collect();
        let writer =
            Writer { trees: [objects.tree_of(parent)?, now.clone()], names, line, commit: None, parent };
        let is_tracked = heads_here.iter().any(|(_, has_file, _)| *has_file);
        Ok((answer.uncommitted(is_tracked, !worktree.merge_heads()?.is_empty()), Some(writer)))
    }

    fn written_in(&self, written: CommittedLine, mut answer: Why) -> Result<(Why, Option<Writer>)> {
        let (objects, CommittedLine { commit, path, line }) = (self.objects, written);
        let header = objects.commit(commit)?;
        answer.set_commit(objects.message(commit)?, header.author_second);
        if self.worktree.is_cut_off_at(commit)? {
            return Ok((answer.cut_off(), None));
        }
        let parent = header.parents.first().copied();
        let trees = [objects.tree_of(parent)?, objects.tree_of(Some(commit))?];
        let names = objects.other_name([&trees[1], &trees[0]], &path)?.into_iter().chain([path]).collect();
        Ok((answer, Some(Writer { trees, names, line, commit: Some(commit), parent })))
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
