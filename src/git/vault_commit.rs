//! Turns a tree into a commit: stored in a vault, or only hashed.

use std::collections::{BTreeMap, BTreeSet};

use git2::{ObjectType, Oid};

use super::loose::LooseWriter;
use super::objects::{CHECKPOINT_TEXT, Listing};
use super::tree::Content;
use super::{ChangedPlace, Entry, Mode, Objects, Tree, Vault, unless_missing};
use crate::error::{Context, Error, Result};
use crate::model::RepoPath;

impl Vault {
    /// Stores `tree` as a commit without parents, with all that it takes to compare it with each of `others`.
    /// The same tree always gives the same commit.
    pub fn commit(&self, objects: &Objects, tree: &Tree, others: &[Option<Oid>]) -> Result<Oid> {
        let stored = self.write_objects(|loose| {
            let commit =
                TreeEncoder { objects, write: &|kind, bytes| loose.write(kind, bytes) }.commit(tree)?;
            copy_differences(loose, objects, commit, others).map(|()| commit)
        });
        stored.map_err(|error| Error {
            hint: error
                .hint
                .or_else(|| Some("Check that the data folder is writable and its disk has space.".into())),
            cause: format!("cannot store a checkpoint in {}: {}", self.folder.display(), error.cause),
            kind: error.kind,
        })
    }
}

impl Objects {
    /// The id that `Vault::commit` would give `tree`. Nothing is stored.
    pub fn commit_id(&self, tree: &Tree) -> Result<Oid> {
        TreeEncoder { objects: self, write: &|kind, bytes| self.hash(kind, bytes) }.commit(tree)
    }
}

/// Turns a `Tree` into git objects, and hands each to `write` for its id.
struct TreeEncoder<'a> {
    objects: &'a Objects,
    write: &'a (dyn Fn(ObjectType, &[u8]) -> Result<Oid> + Sync),
}

/// A path below some folder, and what is to stand there.
type Edit<'a> = (&'a [u8], Option<(Mode, Oid)>);

impl TreeEncoder<'_> {
    fn commit(&self, tree: &Tree) -> Result<Oid> {
        let overlay: Vec<_> = tree.overlay.iter().collect();
        let threads = crate::parallel::cores().min(overlay.len() / 64);
        let stored = crate::parallel::map(overlay.len(), threads, |index| {
            let (path, entry) = overlay[index];
            Ok((
                path.as_bytes(),
                entry.as_ref().map(|entry| self.blob(entry)).transpose().context(|| path)?.flatten(),
            ))
        })?;
        let root = match self.folder(tree.root, &stored)? {
            Some(root) => root,
            None => (self.write)(ObjectType::Tree, &[])?,
        };
        let mut text = format!("tree {root}\n{CHECKPOINT_TEXT}");
        for (path, place) in tree.places() {
            text += &format!("{} {}\n", self.commit(place)?, hex::encode(path.as_bytes()));
        }
        (self.write)(ObjectType::Commit, text.as_bytes())
    }

    /// `None` if the file has vanished.
    fn blob(&self, entry: &Entry) -> Result<Option<(Mode, Oid)>> {
        if let Content::Object(id) = entry.content {
            return Ok(Some((entry.mode, id)));
        }
        let file = self.objects.load(Some(entry))?;
        file.mode.map(|mode| Ok((mode, (self.write)(ObjectType::Blob, &file.bytes)?))).transpose()
    }

    /// `None` if nothing is left in it.
    fn folder(&self, before: Option<Oid>, edits: &[Edit<'_>]) -> Result<Option<Oid>> {
        if edits.is_empty() {
            return Ok(before);
        }
        let before = self.objects.listing(before)?;
        let mut listing = Listing::clone(&before);
        let mut below: BTreeMap<&[u8], Vec<Edit<'_>>> = BTreeMap::new();
        for &(path, entry) in edits {
            match (memchr::memchr(b'/', path), entry) {
                (Some(slash), _) => {
                    below.entry(&path[..slash]).or_default().push((&path[slash + 1..], entry))
                }
                (None, Some(entry)) => _ = listing.insert(path.to_vec(), entry),
                (None, None) if matches!(listing.get(path), Some((Mode::Folder, _))) => {}
                (None, None) => _ = listing.remove(path),
            }
        }
        for (name, edits) in below {
            let folder = |listing: &Listing| {
                listing.get(name).filter(|entry| entry.0 == Mode::Folder).map(|entry| entry.1)
            };
            match self.folder(folder(&before), &edits)? {
                Some(id) => _ = listing.insert(name.to_vec(), (Mode::Folder, id)),
                None if folder(&listing).is_some() => _ = listing.remove(name),
                None => {}
            }
        }
        let mut entries: Vec<_> = listing.iter().collect();
        // git sorts a folder as if its name ended in a slash.
        entries.sort_by_cached_key(|(name, (mode, _))| {
            [name, &b"/"[..usize::from(*mode == Mode::Folder)]].concat()
        });
        let encoded = entries
            .iter()
            .map(|(name, (mode, id))| [mode.octal().as_bytes(), b" ", name, b"\0", id.as_bytes()].concat());
        let bytes: Vec<u8> = encoded.flatten().collect();
        (!bytes.is_empty()).then(|| (self.write)(ObjectType::Tree, &bytes)).transpose()
    }
}

/// Copies the repository's objects that it takes to compare `commit` with each of `others`.
fn copy_differences(
    loose: &LooseWriter<'_>,
    objects: &Objects,
    commit: Oid,
    others: &[Option<Oid>],
) -> Result<()> {
    let new = objects.tree_of(Some(commit))?;
    let mut needed = Vec::from_iter(new.root.map(|root| (root, ObjectType::Tree)));
    for &other in others.iter().collect::<BTreeSet<_>>() {
        let old = objects.tree_of(other)?;
        needed.extend(other.map(|other| (other, ObjectType::Commit)));
        // A place that has uncommitted work is compared with its commit, even if that shows no line.
        for path in old.places().keys().chain(new.places().keys()) {
            let entries = [objects.entry(&old, path)?, objects.entry(&new, path)?];
            needed.extend(
                entries.iter().flatten().filter_map(|entry| Some((entry.commit()?, ObjectType::Commit))),
            );
        }
        let has_repositories = list_differences(objects, [&old, &new], &mut needed)?;
        if has_repositories || old.places() != new.places() {
            for ChangedPlace { trees, commits, .. } in objects.changes_in_places(&old, &new)?.1 {
                needed.extend(commits.into_iter().flatten().map(|commit| (commit, ObjectType::Commit)));
                list_differences(objects, trees.each_ref(), &mut needed)?;
                let [old, new] = commits.map(|commit| unless_missing(objects.tree_of(commit)));
                if let Some((old, new)) = old?.zip(new?) {
                    unless_missing(list_differences(objects, [&old, &new], &mut needed))?;
                }
            }
        }
    }
    needed.sort_unstable_by_key(|&(id, _)| id);
    needed.dedup();
    let threads = crate::parallel::cores().min(needed.len() / 64);
    crate::parallel::map(needed.len(), threads, |index| {
        let (id, kind) = needed[index];
        // A partial clone may lack it. A review that comes to need it says so.
        if !loose.has(id)
            && let Some(bytes) = unless_missing(objects.read(id, kind))?
        {
            loose.write(kind, &bytes)?;
        }
        Ok(())
    })
    .map(drop)
}

/// Adds the objects in which two trees differ to `needed`. True if a submodule's commit differs too.
fn list_differences(
    objects: &Objects,
    trees: [&Tree; 2],
    needed: &mut Vec<(Oid, ObjectType)>,
) -> Result<bool> {
    let mut has_repositories = false;
    needed.extend(trees.iter().filter_map(|tree| Some((tree.root?, ObjectType::Tree))));
    objects.walk(
        &RepoPath::default(),
        trees.map(|tree| Some((Mode::Folder, tree.root?))),
        &mut |_, pair| {
            for (mode, id) in pair.into_iter().flatten() {
                match mode {
                    Mode::Submodule => has_repositories = true,
                    Mode::Folder => needed.push((id, ObjectType::Tree)),
                    _ => needed.push((id, ObjectType::Blob)),
                }
            }
            Ok(())
        },
    )?;
    Ok(has_repositories)
}
