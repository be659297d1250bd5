//! Reads and changes the entries of an index.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::git::run::{Git, fields, not_understood};
use crate::git::{Entry, Mode, Objects, Tree, Worktree, oid};
use crate::model::RepoPath;

/// An editor's own `git status` holds the index's lock for a moment.
const TRIES: usize = 20;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Index {
    pub tree: Tree,
    /// The tags of `git ls-files -v` for the files that git is told not to look at.
    pub hidden: BTreeMap<RepoPath, u8>,
}

/// Each side is an `Objects::fingerprint`.
#[derive(Serialize, Deserialize)]
pub(super) struct IndexEdit {
    pub path: RepoPath,
    pub old: String,
    pub new: String,
}

impl Index {
    pub fn read(worktree: &Worktree) -> Result<Self> {
        let mut index = Self::default();
        for line in fields(&worktree.git(&["ls-files", "-z", "--stage", "-v"]).bytes()?) {
            let strange = || not_understood(line, "ls-files");
            let tab = memchr::memchr(b'\t', line).ok_or_else(strange)?;
            let (facts, path) = (String::from_utf8_lossy(&line[..tab]), RepoPath::from(&line[tab + 1..]));
            let [tag, mode, id, stage] = Vec::from_iter(facts.split(' '))[..] else { return Err(strange()) };
            if stage != "0" {
                let cause = format!("{path} has an unresolved conflict");
                return Err(Error::refused(cause).hint("Resolve it first."));
            }
            index.hidden.extend((tag != "H").then(|| (path.clone(), line[0])));
            index
                .tree
                .set(path, Some(Entry::object(Mode::parse(mode.as_bytes()).ok_or_else(strange)?, oid(id)?)));
        }
        Ok(index)
    }

    /// Makes the edits whose entries are still as they were, in one write of the user's index.
    pub fn update(worktree: &Worktree, edits: &[IndexEdit]) -> Result<()> {
        let mut outcome = Ok(());
        for _ in 0..TRIES {
            outcome = Self::read(worktree)?.update_once(worktree, edits);
            if !outcome.as_ref().is_err_and(|error| error.cause.contains("index.lock")) {
                break;
            }
            std::thread::sleep(PAUSE);
        }
        outcome
    }

    fn update_once(&self, worktree: &Worktree, edits: &[IndexEdit]) -> Result<()> {
        let (objects, mut due) = (Objects::default(), Vec::new());
        for edit in edits {
            if objects.fingerprint(objects.entry(&self.tree, &edit.path)?.as_ref())? == edit.old {
                due.push(edit);
            }
        }
        set_entries(worktree.git(&[]), &due)?;
        // A new entry has none of the old one's marks, and no file times.
        for (tags, mark) in [(b"hs", "--assume-unchanged"), (b"Ss", "--skip-worktree")] {
            let had_it = |path| self.hidden.get(path).is_some_and(|tag| tags.contains(tag));
            let marked = due.iter().filter(|edit| !edit.new.is_empty() && had_it(&edit.path));
            let paths = Vec::from_iter(marked.flat_map(|edit| [edit.path.as_bytes(), b"\0"])).concat();
            if !paths.is_empty() {
                worktree.git(&["update-index", mark, "-z", "--stdin"]).start()?.succeed(&paths)?;
            }
        }
        worktree.git(&["update-index", "-q", "--refresh"]).start()?.finish(&[]).map(drop)
    }
}

/// `git` says which index.
pub(super) fn set_entries(git: Git, edits: &[&IndexEdit]) -> Result<()> {
    let line = |edit: &&IndexEdit| {
        let removal = || format!("0 {}", edit.old.rsplit(' ').next().unwrap_or_default());
        let entry = if edit.new.is_empty() { removal() } else { edit.new.clone() };
        [entry.as_bytes(), b"\t", edit.path.as_bytes(), b"\0"].concat()
    };
    let lines = Vec::from_iter(edits.iter().flat_map(line));
    git.args(["update-index", "-z", "--index-info"]).start()?.succeed(&lines).map(drop)
}
