//! Commits chosen changes from an index of its own. It never writes in the working tree, and changes the
//! user's index only once the commit is made.

mod index;
mod journal;
mod run;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use git2::Oid;

use self::index::{Index, IndexEdit, set_entries};
use self::journal::Journal;
use super::run::{Git, fields};
use super::status::{self, Status};
use super::{Change, Mode, Objects, Tree, Worktree, filters, oid};
use crate::error::{Context, Error, Result};
use crate::model::RepoPath;

/// In the git directory, while a commit is being made.
const FOLDER: &str = "ovr-commit";

/// The sole right to make such a commit in a worktree, and that worktree's state.
pub struct Committer {
    pub worktree: Worktree,
    pub head: Option<Oid>,
    pub branch: Option<String>,
    index: Index,
    /// What `git status` lists.
    dirty: HashSet<RepoPath>,
    folder: PathBuf,
    _lock: File,
}

impl Committer {
    /// Refuses in the middle of another operation. It finishes an earlier commit that was cut short.
    pub fn open(worktree: &Worktree) -> Result<Self> {
        if worktree.is_plain() {
            let cause = format!("{} is not a git repository", worktree.root.display());
            return Err(Error::refused(cause).hint("There is nothing to commit to."));
        }
        let (lock, folder) = (File::open(&worktree.git_dir)?, worktree.git_dir.join(FOLDER));
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::refused("another `ovr commit` is running here").hint("Wait for it."));
        }
        check_idle(worktree)?;
        if let Some(journal) = Journal::read(&folder)?
            && journal.is_committed(worktree)?
        {
            journal.finish(worktree)?;
        }
        _ = fs::remove_dir_all(&folder);
        let (index, status) =
            (Index::read(worktree)?, Status::parse(&worktree.git(status::COMMAND).bytes()?)?);
        let dirty = status.dirty_paths().chain(&status.ignored).chain(index.hidden.keys()).cloned().collect();
        let Status { head, branch, .. } = status;
        Ok(Self { worktree: worktree.clone(), head, branch, index, dirty, folder, _lock: lock })
    }

    pub fn index(&self) -> &Tree {
        &self.index.tree
    }

    /// Whether the working tree or the index may have `path` otherwise than `HEAD` has.
    pub fn may_differ(&self, path: &RepoPath) -> bool {
        self.dirty.contains(path)
    }

    /// Commits `HEAD` with the changes `committed`, and then makes the changes `staged` in the index.
    pub fn commit(
        &self,
        objects: &Objects,
        committed: &[Change],
        staged: &[Change],
        message: &str,
    ) -> Result<Oid> {
        fs::create_dir(&self.folder).context(|| format!("cannot create {}", self.folder.display()))?;
        let journal = self.prepare(objects, committed, staged);
        let made = journal.and_then(|journal| self.run(&journal, message).map(|()| journal));
        // If this fails, the journal stays for the next run.
        made.iter().try_for_each(|journal| journal.finish(&self.worktree))?;
        _ = fs::remove_dir_all(&self.folder);
        made.and_then(|_| self.worktree.resolve("HEAD"))
    }

    fn with_own_index(&self, args: &[&str]) -> Git {
        let git = self.worktree.git(&["-c", "core.splitIndex=false"]);
        git.args(args).env("GIT_INDEX_FILE", self.folder.join("index"))
    }

    /// Writes the objects, the index to commit, and the journal.
    fn prepare(&self, objects: &Objects, committed: &[Change], staged: &[Change]) -> Result<Journal> {
        self.store_large_files(objects, committed)?;
        self.store_blobs(objects, committed.iter().chain(staged))?;
        // A copy keeps the files' times and marks, so git need not read them all, nor miss those of a sparse checkout.
        if let Ok(mut real) = File::open(self.worktree.git_dir.join("index")) {
            let mut copy = File::create(self.folder.join("index"))?;
            std::io::copy(&mut real, &mut copy)?;
            copy.set_modified(real.metadata()?.modified()?)?;
        }
        let parent = self.head.map(|head| head.to_string()).unwrap_or_default();
        let start: &[&str] = if parent.is_empty() { &["--empty"] } else { &["--reset", &parent] };
        self.with_own_index(&["read-tree", "--no-recurse-submodules"]).args(start).bytes()?;
        let edit = |change: &Change| {
            let (old, new) =
                (objects.fingerprint(change.old.as_ref())?, objects.fingerprint(change.new.as_ref())?);
            Ok(IndexEdit { path: change.path.clone(), old, new })
        };
        let own_edits: Vec<_> = committed.iter().map(edit).collect::<Result<_>>()?;
        set_entries(self.with_own_index(&[]), &Vec::from_iter(&own_edits))?;
        let tree = self.with_own_index(&["write-tree"]).text()?;
        // git silently drops whatever stands in an entry's way, and any path that it will not have.
        let mut planned = objects.tree_of(self.head)?;
        planned.apply(committed.to_vec());
        if let Some(stray) = objects.changes(&planned, &Tree::at(oid(&tree)?))?.first() {
            return Err(in_the_way(&stray.path));
        }
        let mut index = self.index.tree.clone();
        index.apply(staged.to_vec());
        for added in staged.iter().filter(|change| change.old.is_none()) {
            let is_file =
                |above: &std::path::Path| index.overlay.get(&above.into()).is_some_and(Option::is_some);
            if objects.has_folder(&index, &added.path)?
                || added.path.as_path().ancestors().skip(1).any(is_file)
            {
                return Err(in_the_way(&added.path));
            }
        }
        let journal = Journal { parent, tree, edits: staged.iter().map(edit).collect::<Result<_>>()? };
        journal.write(&self.folder).map(|()| journal)
    }

    fn store_blobs<'a>(&self, objects: &Objects, changes: impl Iterator<Item = &'a Change>) -> Result<()> {
        let (mut stored, mut names) = (HashSet::new(), String::new());
        for entry in changes.flat_map(|change| &change.new).filter(|entry| entry.mode != Mode::Submodule) {
            let id = objects.id_of(entry)?;
            if stored.insert(id) {
                fs::write(self.folder.join(id.to_string()), objects.load(Some(entry))?.bytes)?;
                names += &format!("{}/{id}\n", self.folder.display());
            }
        }
        let git = self.worktree.git(&["hash-object", "-w", "--no-filters", "--stdin-paths"]);
        git.start()?.succeed(names.as_bytes()).map(drop)
    }

    /// A checkpoint holds only the pointer of a file in Git LFS. Its filter stores the content, from the disk.
    fn store_large_files(&self, objects: &Objects, committed: &[Change]) -> Result<()> {
        let files = || {
            committed
                .iter()
                .filter_map(|it| Some((&it.path, it.new.as_ref().filter(|new| new.mode.is_file())?)))
        };
        let attributes =
            filters::ask(self.worktree.git(filters::CHECK).start()?, files().map(|(path, _)| path))?;
        let is_large =
            |path| attributes.get(path).is_some_and(|it| it.filters.iter().any(|name| name == "filter=lfs"));
        for (path, entry) in files().filter(|(path, _)| is_large(*path)) {
            let git = self.worktree.git(&["hash-object", "--"]).args([path.as_path()]);
            if !self.worktree.root.join(path.as_path()).is_file()
                || oid(&git.text()?)? != objects.id_of(entry)?
            {
                let cause = format!("{path} is in Git LFS and has changed, so its approved content is gone");
                return Err(
                    Error::refused(cause).hint("Put that content back, or have the file delivered again.")
                );
            }
        }
        Ok(())
    }

    fn run(&self, journal: &Journal, message: &str) -> Result<()> {
        let file = self.folder.join("message");
        fs::write(&file, message)?;
        let succeeded = run::git_commit(&self.worktree, &self.folder.join("index"), &file, journal)?;
        if succeeded || journal.is_committed(&self.worktree)? {
            return Ok(());
        }
        let added =
            self.with_own_index(&["diff-index", "--cached", "--name-only", "-z", &journal.tree]).bytes()?;
        let added = Vec::from_iter(fields(&added).map(|path| RepoPath::from(path).to_string()));
        Err(match added.join(", ") {
            _ if self.worktree.rev_parse("HEAD")? != self.head => {
                Error::refused("nothing was committed: HEAD moved meanwhile").hint("Run it again.")
            }
            names if !names.is_empty() => Error::refused(format!(
                "nothing was committed: a hook staged changes that were not approved, in {names}"
            ))
            .hint("Have them delivered and approved, or commit with git."),
            _ => Error::refused("nothing was committed: git or one of its hooks said no")
                .hint("Deal with what it printed, and run it again."),
        })
    }
}

fn in_the_way(path: &RepoPath) -> Error {
    Error::refused(format!("nothing was committed: a file and a folder would share a name, at {path}"))
        .hint("Move one of them away, or commit with git.")
}

/// `git commit` would conclude such an operation, with a tree that lacks its changes.
fn check_idle(worktree: &Worktree) -> Result<()> {
    let has = |name: &str| worktree.git_dir.join(name).exists();
    let operations = [
        ("rebase", has("rebase-merge") || has("rebase-apply")),
        ("merge", has("MERGE_HEAD")),
        ("cherry-pick", worktree.rev_parse("CHERRY_PICK_HEAD")?.is_some()),
        ("revert", worktree.rev_parse("REVERT_HEAD")?.is_some()),
    ];
    if let Some((name, _)) = operations.iter().find(|(_, is_on)| *is_on) {
        let cause = format!("a {name} is in progress in {}", worktree.root.display());
        return Err(Error::refused(cause).hint(format!("Finish it, or run `git {name} --abort`.")));
    }
    if has("index.lock") {
        let cause = format!("{} exists", worktree.git_dir.join("index.lock").display());
        return Err(
            Error::refused(cause).hint("Wait for the git that is running. If none is, delete that file.")
        );
    }
    Ok(())
}
