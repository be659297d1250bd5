//! Turns a tree into a commit: stored in a vault, or only hashed.

use std::collections::{BTreeMap, BTreeSet};

use git2::{ObjectType, Oid};

use super::loose::LooseWriter;
use super::objects::Listing;
use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Vault, unless_missing};
use crate::error::{Context, Error, Result};
use crate::model::RepoPath;

impl Vault {
    /// Stores `tree` as a commit without parents, with all that it takes to compare it with each of `others`.
    /// The same tree always gives the same commit.
    pub fn commit(&self, objects: &Objects, tree: &Tree, others: &[Option<Oid>]) -> Result<Oid> {
        let stored = self.write_objects(|loose| {
            let (commit, root) =
                TreeEncoder { objects, write: &|kind, bytes| loose.write(kind, bytes) }.commit(tree)?;
            copy_differences(loose, objects, root, others).map(|()| commit)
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
        Ok(TreeEncoder { objects: self, write: &|kind, bytes| self.hash(kind, bytes) }.commit(tree)?.0)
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
    /// The ids of the commit and of its root tree.
    fn commit(&self, tree: &Tree) -> Result<(Oid, Oid)> {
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
        let text =
            format!("tree {root}\nauthor ovr <ovr> 0 +0000\ncommitter ovr <ovr> 0 +0000\n\nCheckpoint\n");
        Ok(((self.write)(ObjectType::Commit, text.as_bytes())?, root))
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

/// Copies the repository's objects that it takes to compare the tree `root` with each of `others`.
fn copy_differences(
    loose: &LooseWriter<'_>,
    objects: &Objects,
    root: Oid,
    others: &[Option<Oid>],
) -> Result<()> {
    let mut needed = vec![(root, ObjectType::Tree)];
    for &other in others.iter().collect::<BTreeSet<_>>() {
        let roots =
            [objects.tree_of(other)?.root, Some(root)].map(|root| root.map(|root| (Mode::Folder, root)));
        needed.extend(other.map(|other| (other, ObjectType::Commit)));
        needed.extend(roots[0].map(|(_, root)| (root, ObjectType::Tree)));
        objects.walk(&RepoPath::default(), roots, &mut |_, pair| {
            needed.extend(pair.into_iter().flatten().filter_map(|(mode, id)| match mode {
                Mode::Submodule => None,
                Mode::Folder => Some((id, ObjectType::Tree)),
                _ => Some((id, ObjectType::Blob)),
            }));
            Ok(())
        })?;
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
