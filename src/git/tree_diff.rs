//! Looks files up in a tree, and lists the changes between two trees.

use git2::Oid;

use super::Objects;
use super::tree::{Change, Content, Entry, Mode, Tree};
use crate::error::Result;
use crate::model::RepoPath;

/// A file's or folder's mode and id on the old side and the new.
pub(super) type Pair = [Option<(Mode, Oid)>; 2];

impl Objects {
    fn find(&self, root: Option<Oid>, path: &RepoPath) -> Result<Option<(Mode, Oid)>> {
        let mut found = root.map(|root| (Mode::Folder, root));
        for name in path.as_bytes().split(|&byte| byte == b'/') {
            let Some((Mode::Folder, folder)) = found else { return Ok(None) };
            found = self.listing(Some(folder))?.get(name).copied();
        }
        Ok(found)
    }

    /// The file, link or submodule at `path`.
    pub fn entry(&self, tree: &Tree, path: &RepoPath) -> Result<Option<Entry>> {
        match tree.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => Ok(leaf(self.find(tree.root, path)?)),
        }
    }

    pub fn has_folder(&self, tree: &Tree, path: &RepoPath) -> Result<bool> {
        let mut below = tree.overlay.range(path.join(b"")..).take_while(|(each, _)| each.is_within(path));
        Ok(below.any(|(_, entry)| entry.is_some())
            || matches!(self.find(tree.root, path)?, Some((Mode::Folder, _))))
    }

    /// What changed from one commit to another; from the empty tree without `before`.
    pub fn changes_between(&self, before: Option<Oid>, after: Oid) -> Result<Vec<Change>> {
        self.changes(&self.tree_of(before)?, &self.tree_of(Some(after))?)
    }

    /// By path, with a rename as a deletion and an addition.
    pub fn changes(&self, old: &Tree, new: &Tree) -> Result<Vec<Change>> {
        let mut changes = Vec::with_capacity(old.overlay.len().max(new.overlay.len()));
        let mut add = |path: &RepoPath, [old, new]: [Option<Entry>; 2]| {
            if !self.alike(old.as_ref(), new.as_ref())? {
                changes.push(Change { path: path.clone(), old_path: None, old, new });
            }
            Ok(())
        };
        let roots = [old.root, new.root].map(|root| root.map(|root| (Mode::Folder, root)));
        self.walk(&RepoPath::default(), roots, &mut |path, pair| {
            let is_overlaid = old.overlay.contains_key(path) || new.overlay.contains_key(path);
            if is_overlaid { Ok(()) } else { add(path, pair.map(leaf)) }
        })?;
        for (path, entry) in new.overlay.iter() {
            add(path, [self.entry(old, path)?, entry.clone()])?;
        }
        for (path, entry) in old.overlay.iter().filter(|(path, _)| !new.overlay.contains_key(path)) {
            add(path, [entry.clone(), self.entry(new, path)?])?;
        }
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(changes)
    }

    /// Whether the two have the same mode and content.
    pub fn alike(&self, one: Option<&Entry>, other: Option<&Entry>) -> Result<bool> {
        Ok(match one.zip(other) {
            None => one.is_none() && other.is_none(),
            Some((one, other)) if one.mode != other.mode => false,
            Some((one, other)) => match (&one.content, &other.content) {
                (Content::Object(id), Content::Disk { unlike: Some(unlike), .. }) if id == unlike => false,
                _ => self.id_of(one)? == self.id_of(other)?,
            },
        })
    }

    /// Visits `pair` and all below it, wherever the two sides differ.
    pub(super) fn walk(
        &self,
        path: &RepoPath,
        pair: Pair,
        visit: &mut impl FnMut(&RepoPath, Pair) -> Result<()>,
    ) -> Result<()> {
        if pair[0] == pair[1] {
            return Ok(());
        }
        visit(path, pair)?;
        let [old, new] = pair.map(|side| side.filter(|&(mode, _)| mode == Mode::Folder).map(|(_, id)| id));
        if old.or(new).is_none() {
            return Ok(());
        }
        let (old, new) = (self.listing(old)?, self.listing(new)?);
        let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
        while let Some(name) = old.peek().into_iter().chain(new.peek()).map(|&(name, _)| name).min() {
            let pair =
                [&mut old, &mut new].map(|side| side.next_if(|each| each.0 == name).map(|each| *each.1));
            if pair[0] != pair[1] {
                self.walk(&path.join(name), pair, visit)?;
            }
        }
        Ok(())
    }
}

fn leaf(found: Option<(Mode, Oid)>) -> Option<Entry> {
    found.filter(|&(mode, _)| mode != Mode::Folder).map(|(mode, id)| Entry::object(mode, id))
}
