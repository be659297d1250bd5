//! Reading objects, from a repository and a vault alike.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use git2::{ObjectType, Oid};

use super::database::Database;
use super::run::{No, not_understood};
use super::textconv::Textconv;
use super::tree::Content;
use super::{Change, Entry, FileContent, Mode, Tree, Vault, Worktree, disk, oid};
use crate::error::{Context, Error, Kind, Result};
use crate::model::{Capture, RepoPath};

/// A git tree's entries by name.
pub(super) type Listing = BTreeMap<Vec<u8>, (Mode, Oid)>;

/// Reads the objects of a repository and a vault as if they were one store.
#[derive(Default)]
pub struct Objects {
    database: Database,
    pub(super) worktree: Option<Worktree>,
    pub(super) textconv: OnceLock<Textconv>,
    listings: Mutex<HashMap<Oid, Arc<Listing>>>,
    /// The places whose repositories have been looked for, and their commits' trees as far as they were found.
    opened_places: Mutex<HashSet<RepoPath>>,
    place_trees: Mutex<HashMap<Oid, Option<Tree>>>,
}

pub struct CommitHeader {
    pub parents: Vec<Oid>,
    /// When it was committed.
    pub second: i64,
    pub author_second: i64,
}

/// Turns the error of a missing git object into `None`. Other errors pass through.
pub fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == Kind::MissingObject => Ok(None),
        result => result.map(Some),
    }
}

/// For what libgit2 cannot read. `None` if there is no such object of that kind.
fn read_through_git(worktree: &Worktree, id: Oid, kind: ObjectType) -> Result<Option<Vec<u8>>> {
    let git = worktree.git(&["cat-file", "--batch=%(objecttype)"]).start()?;
    let Some(output) = git.answer(format!("{id}\n").as_bytes(), No::Unknown)? else { return Ok(None) };
    // The first line is its kind, or says that it is missing.
    let end = memchr::memchr(b'\n', &output).ok_or_else(|| not_understood(&output, "cat-file"))?;
    let content = output[end + 1..].strip_suffix(b"\n").filter(|_| output[..end] == *kind.str().as_bytes());
    Ok(content.map(<[u8]>::to_vec))
}

impl Objects {
    pub fn open(worktree: Option<&Worktree>, vault: Option<&Vault>) -> Self {
        let format = vault.map(|vault| vault.format).or(worktree.map(|worktree| worktree.format));
        let git_dirs =
            worktree.map(Worktree::common_dir).into_iter().chain(vault.map(|vault| vault.folder.as_path()));
        let database = Database::new(git_dirs.map(|git_dir| git_dir.join("objects")).collect(), format);
        Self { database, worktree: worktree.cloned(), ..Self::default() }
    }

    /// Adds the objects of the repository at `path` in the working tree, or of a submodule that was there.
    pub(super) fn open_place(&self, path: &RepoPath) -> Result<()> {
        let mut opened = self.opened_places.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(outer) = self.worktree.as_ref().filter(|_| !opened.contains(path)) else { return Ok(()) };
        match Worktree::at(&outer.root.join(path.as_path()))? {
            Some(inner) => self.add_repository(&inner),
            None => {
                self.database.add_folder(outer.git_dir.join("modules").join(path.as_path()).join("objects"))
            }
        }
        opened.insert(path.clone());
        Ok(())
    }

    /// The root of the repository's main working tree, which outlasts its other worktrees.
    pub fn main_worktree(&self) -> Option<&std::path::Path> {
        self.worktree.as_ref().filter(|it| it.identity.ends_with(".git"))?.identity.parent()
    }

    pub fn add_repository(&self, worktree: &Worktree) {
        self.database.add_folder(worktree.common_dir().join("objects"));
    }

    /// `None` if that commit is not on this machine.
    pub(super) fn tree_of_place(&self, commit: Oid) -> Result<Option<Tree>> {
        let known = || self.place_trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = known().get(&commit) {
            return Ok(tree.clone());
        }
        let tree = unless_missing(self.tree_of(Some(commit)))?.and_then(|tree| tree.root).map(Tree::at);
        known().insert(commit, tree.clone());
        Ok(tree)
    }

    pub(super) fn read(&self, id: Oid, kind: ObjectType) -> Result<Vec<u8>> {
        if let Some(bytes) = self.database.read(id, kind) {
            return Ok(bytes);
        }
        let found = self.worktree.as_ref().map(|worktree| read_through_git(worktree, id, kind)).transpose();
        found.context(|| format!("cannot read the git {kind} {id}"))?.flatten().ok_or_else(|| {
            Error::new(Kind::MissingObject, format!("the git {kind} {id} is missing or damaged")).hint(format!(
                "In a partial or shallow clone, fetch it: `git cat-file -e {id}` or `git fetch --unshallow`. \
                 Otherwise run `ovr doctor` and `git fsck`."
            ))
        })
    }

    /// The tree of a commit, or the tree that `id` is. `None` gives the empty tree.
    pub fn tree_of(&self, id: Option<Oid>) -> Result<Tree> {
        let Some(id) = id else { return Ok(Tree::default()) };
        let commit = match self.read(id, ObjectType::Commit) {
            Ok(commit) => commit,
            Err(error) => return unless_missing(self.listing(Some(id)))?.map(|_| Tree::at(id)).ok_or(error),
        };
        let first_line = commit.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut tree = Tree::at(oid(String::from_utf8_lossy(first_line).trim_start_matches("tree "))?);
        for (path, id) in places_named_in(&commit) {
            tree.set_place(path, self.tree_of(Some(id))?);
        }
        Ok(tree)
    }

    pub fn commit(&self, id: Oid) -> Result<CommitHeader> {
        let text = self.read(id, ObjectType::Commit)?;
        let text = String::from_utf8_lossy(&text);
        let fields = |name: &'static str| {
            text.lines().take_while(|line| !line.is_empty()).filter_map(move |line| line.strip_prefix(name))
        };
        let second =
            |role| fields(role).find_map(|line| line.rsplit(' ').nth(1)?.parse().ok()).unwrap_or_default();
        Ok(CommitHeader {
            parents: fields("parent ").map(oid).collect::<Result<_>>()?,
            second: second("committer "),
            author_second: second("author "),
        })
    }

    /// `tree_of` for an id as the store has it.
    pub fn tree_named(&self, id: Option<&str>) -> Result<Tree> {
        self.tree_of(id.map(oid).transpose()?)
    }

    /// A checkpoint's base and its tree.
    pub fn trees_of(&self, capture: &Capture) -> Result<[Tree; 2]> {
        Ok([self.tree_named(Some(&capture.base))?, self.tree_named(Some(&capture.git_commit_id))?])
    }

    pub(super) fn listing(&self, id: Option<Oid>) -> Result<Arc<Listing>> {
        let Some(id) = id else { return Ok(Arc::default()) };
        let known = || self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = known().get(&id) {
            return Ok(listing.clone());
        }
        let listing = parse_listing(&self.read(id, ObjectType::Tree)?, id.as_bytes().len())
            .map(Arc::new)
            .ok_or_else(|| Error::failed(format!("the git tree {id} is damaged")).hint("Run `git fsck`."))?;
        known().insert(id, listing.clone());
        Ok(listing)
    }

    pub fn blob_id(&self, content: &[u8]) -> Result<Oid> {
        self.hash(ObjectType::Blob, content)
    }

    pub(super) fn hash(&self, kind: ObjectType, content: &[u8]) -> Result<Oid> {
        Ok(Oid::hash_object_ext(kind, content, self.database.format())?)
    }

    /// All zeros, as in git, for a file that has vanished from the disk.
    pub fn id_of(&self, entry: &Entry) -> Result<Oid> {
        if let Content::Object(id) = entry.content {
            return Ok(id);
        }
        match self.load(Some(entry))? {
            FileContent { mode: None, .. } => Ok(Oid::from_bytes(&[0; 20])?),
            FileContent { bytes, .. } => self.blob_id(&bytes),
        }
    }

    /// Its mode and id; empty for no file.
    pub fn fingerprint(&self, entry: Option<&Entry>) -> Result<String> {
        let Some(entry) = entry else { return Ok(String::new()) };
        let id = self.id_of(entry)?;
        Ok(if id.is_zero() { String::new() } else { format!("{} {id}", entry.mode.octal()) })
    }

    /// A file that has vanished from the disk since it was listed is no file.
    pub fn load(&self, entry: Option<&Entry>) -> Result<FileContent> {
        let Some(Entry { mode, content }) = entry else { return Ok(FileContent::default()) };
        let bytes = match content {
            Content::Object(id) if *mode == Mode::Submodule => id.to_string().into_bytes(),
            Content::Object(id) => self.read(*id, ObjectType::Blob)?,
            Content::Memory(bytes) => bytes.to_vec(),
            Content::Disk { root, path, .. } => match disk::content(&root.join(path.as_path()), *mode)? {
                Some(bytes) => bytes,
                None => return Ok(FileContent::default()),
            },
        };
        Ok(FileContent::new(*mode, bytes))
    }

    /// The old side and the new.
    pub fn sides(&self, change: &Change) -> Result<[FileContent; 2]> {
        Ok(FileContent::compared([self.load(change.old.as_ref())?, self.load(change.new.as_ref())?]))
    }
}

/// What a checkpoint's commit has after its tree. A line `ID HEX-OF-PATH` follows for each place.
pub(super) const CHECKPOINT_TEXT: &str =
    "author ovr <ovr> 0 +0000\ncommitter ovr <ovr> 0 +0000\n\nCheckpoint\n";

/// The places of a checkpoint's commit, each with the commit that holds its files. Other commits have none.
pub(super) fn places_named_in(commit: &[u8]) -> Vec<(RepoPath, Oid)> {
    let text = String::from_utf8_lossy(commit);
    let lines =
        text.split_once('\n').and_then(|(_, rest)| rest.strip_prefix(CHECKPOINT_TEXT)).unwrap_or_default();
    let place = |line: &str| {
        let (id, path) = line.split_once(' ')?;
        Some((hex::decode(path).ok()?[..].into(), oid(id).ok()?))
    };
    lines.lines().filter_map(place).collect()
}

pub(super) fn parse_listing(mut bytes: &[u8], id_length: usize) -> Option<Listing> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let (mode, rest) = bytes.split_at(memchr::memchr(b' ', bytes)?);
        let (name, rest) = rest[1..].split_at(memchr::memchr(0, &rest[1..])?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        entries.push((name.to_vec(), (Mode::parse(mode)?, Oid::from_bytes(id).ok()?)));
        bytes = rest;
    }
    Some(entries.into_iter().collect())
}
