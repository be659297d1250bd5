//! The writes and removals that turn what is on disk into what is wanted.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid};
use rustix::fs::Access;

use crate::error::{Context, Error, Result};
use crate::git::raw::{RawCopies, RawEntry, is_readable, stat};
use crate::model::RepoPath;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Wanted {
    Nothing,
    /// With these permissions, else with those that it has or that a new one gets.
    Folder(Option<u32>),
    Link(PathBuf),
    File {
        staged: PathBuf,
        permissions: u32,
    },
}

impl Wanted {
    fn is_file_or_link(&self) -> bool {
        matches!(self, Self::Link(_) | Self::File { .. })
    }
}

pub(super) struct Steps {
    root: PathBuf,
    /// What stands at each path that changes, and at each folder above one.
    found: BTreeMap<RepoPath, Option<Metadata>>,
    /// The paths that change. A folder sorts before all that is in it.
    wanted: BTreeMap<RepoPath, Wanted>,
}

impl Steps {
    /// Refuses if anything that has to change could not be copied for the undo, or cannot be changed.
    pub fn towards(root: &Path, wanted: BTreeMap<RepoPath, Wanted>, copies: &RawCopies) -> Result<Self> {
        let mut steps = Self { root: root.to_owned(), found: BTreeMap::new(), wanted };
        steps.remove_obstacles(copies)?;
        steps.remove_emptied_folders()?;
        let wanted = std::mem::take(&mut steps.wanted);
        for (path, wanted) in wanted {
            if !steps.is_up_to_date(&path, &wanted)? {
                steps.check(&path, &wanted)?;
                steps.wanted.insert(path, wanted);
            }
        }
        let mut found = std::mem::take(&mut steps.found);
        let touched = steps.wanted.keys().flat_map(|path| folders_above(path).chain([path.clone()]));
        steps.found = touched.filter_map(|path| found.remove_entry(&path)).collect();
        Ok(steps)
    }

    /// What stands at `path`. A path through a link counts as absent, since it may leave the working tree.
    fn look(&mut self, path: &RepoPath) -> Result<Option<Metadata>> {
        if let Some(found) = self.found.get(path) {
            return Ok(found.clone());
        }
        let in_folder = folders_above(path).next().map_or(Ok(true), |folder| self.is_folder(&folder))?;
        let found = if in_folder { stat(&self.root.join(path.as_path()))? } else { None };
        self.found.insert(path.clone(), found.clone());
        Ok(found)
    }

    fn is_folder(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.look(path)?.is_some_and(|found| found.is_dir()))
    }

    fn children(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let list = || -> std::io::Result<_> {
            let entries = std::fs::read_dir(self.root.join(folder.as_path()))?;
            entries.map(|entry| Ok(folder.join(entry?.file_name().as_encoded_bytes()))).collect()
        };
        list().context(|| format!("cannot read {folder}"))
    }

    /// Where a file and a folder have swapped places, the one that stands there now has to go, with all in it.
    fn remove_obstacles(&mut self, copies: &RawCopies) -> Result<()> {
        for (path, wanted) in self.wanted.clone().into_iter().filter(|(_, wanted)| *wanted != Wanted::Nothing)
        {
            for folder in folders_above(&path) {
                let noted =
                    copies.0.get(&folder).filter(|entry| entry.is_folder()).map(RawEntry::permissions);
                let permissions = if self.is_folder(&folder)? { None } else { noted };
                if !matches!(self.wanted.get(&folder), Some(Wanted::Folder(_))) {
                    self.wanted.insert(folder, Wanted::Folder(permissions));
                }
            }
            let mut in_the_way = Vec::from_iter(wanted.is_file_or_link().then_some(path));
            while let Some(path) = in_the_way.pop() {
                for child in if self.is_folder(&path)? { self.children(&path)? } else { Vec::new() } {
                    self.wanted.insert(child.clone(), Wanted::Nothing);
                    in_the_way.push(child);
                }
            }
        }
        Ok(())
    }

    /// Removes a folder once everything in it is removed, as git does.
    fn remove_emptied_folders(&mut self) -> Result<()> {
        let mut folders = std::collections::BTreeSet::new();
        for (path, wanted) in self.wanted.clone() {
            if wanted == Wanted::Nothing && self.look(&path)?.is_some() {
                folders.extend(folders_above(&path).chain([path]));
            }
        }
        for folder in folders.into_iter().rev() {
            if self.is_folder(&folder)?
                && self.wanted.get(&folder).is_none_or(|each| *each == Wanted::Nothing)
            {
                let goes = |child: &RepoPath| self.wanted.get(child) == Some(&Wanted::Nothing);
                let after = if self.children(&folder)?.iter().all(goes) {
                    Wanted::Nothing
                } else {
                    Wanted::Folder(None)
                };
                self.wanted.insert(folder, after);
            }
        }
        Ok(())
    }

    fn is_up_to_date(&mut self, path: &RepoPath, wanted: &Wanted) -> Result<bool> {
        let Some(found) = self.look(path)? else { return Ok(*wanted == Wanted::Nothing) };
        let (on_disk, has) = (self.root.join(path.as_path()), found.mode() & 0o7777);
        let hash = |file: &Path| Oid::hash_file(ObjectType::Blob, file);
        Ok(match wanted {
            Wanted::Nothing => false,
            Wanted::Folder(permissions) => found.is_dir() && permissions.is_none_or(|wanted| wanted == has),
            Wanted::Link(target) => {
                found.is_symlink() && on_disk.read_link()?.as_os_str() == target.as_os_str()
            }
            Wanted::File { staged, permissions } => {
                found.is_file()
                    && (has, found.len()) == (*permissions, staged.metadata()?.len())
                    && is_readable(&on_disk)
                    && hash(&on_disk)? == hash(staged)?
            }
        })
    }

    fn check(&mut self, path: &RepoPath, wanted: &Wanted) -> Result<()> {
        let (on_disk, found) = (self.root.join(path.as_path()), self.look(path)?);
        let can_be_copied = |found: &Metadata| {
            found.is_dir() || found.is_symlink() || found.is_file() && is_readable(&on_disk)
        };
        if !found.as_ref().is_none_or(can_be_copied) {
            return Err(Error::refused(format!(
                "reverting would overwrite {path}, which cannot be copied for the undo"
            ))
            .hint("Nothing was changed. Move it aside and try again."));
        }
        let folder = folders_above(path).next().unwrap_or_default();
        let only_its_mode_changes = matches!(wanted, Wanted::Folder(_)) && self.is_folder(path)?;
        if !only_its_mode_changes && (folder.as_bytes().is_empty() || self.is_folder(&folder)?) {
            let folder = self.root.join(folder.as_path());
            rustix::fs::access(&folder, Access::WRITE_OK)
                .map_err(std::io::Error::from)
                .context(|| format!("nothing was changed, because {} cannot be written", folder.display()))?;
        }
        Ok(())
    }

    fn found(&self, path: &RepoPath) -> Option<&Metadata> {
        self.found.get(path)?.as_ref()
    }

    pub fn changes(&self, path: &RepoPath) -> bool {
        self.wanted.contains_key(path)
    }

    /// Each path that changes and each folder above one, with what stands there.
    pub fn touched(&self) -> impl Iterator<Item = (&RepoPath, Option<&Metadata>)> {
        self.found.iter().map(|(path, found)| (path, found.as_ref()))
    }

    pub fn written(&self) -> Vec<RepoPath> {
        self.wanted
            .iter()
            .filter(|(_, wanted)| wanted.is_file_or_link())
            .map(|(path, _)| path.clone())
            .collect()
    }

    pub fn removed(&self) -> Vec<RepoPath> {
        let goes = |(path, wanted): &(&RepoPath, &Wanted)| {
            !wanted.is_file_or_link() && self.found(path).is_some_and(|found| !found.is_dir())
        };
        self.wanted.iter().filter(goes).map(|(path, _)| path.clone()).collect()
    }

    /// Writes in place, without temporary files, so that the undo knows every path that a killed run touched.
    pub fn apply(&self) -> Result<()> {
        for (path, wanted) in self.wanted.iter().rev() {
            self.remove(path, wanted).context(|| format!("cannot remove {path}"))?;
        }
        for (path, wanted) in &self.wanted {
            self.create(path, wanted).context(|| format!("cannot write {path}"))?;
        }
        // Last, since a folder's own mode may forbid writing in it.
        for (path, wanted) in self.wanted.iter().rev() {
            if let Wanted::Folder(Some(permissions)) = wanted {
                std::fs::set_permissions(
                    self.root.join(path.as_path()),
                    Permissions::from_mode(*permissions),
                )?;
            }
        }
        Ok(())
    }

    fn remove(&self, path: &RepoPath, wanted: &Wanted) -> Result<()> {
        let on_disk = self.root.join(path.as_path());
        let version = |found: &Metadata| (found.ino(), found.len(), found.mtime(), found.mtime_nsec());
        match self.found(path) {
            None => Ok(()),
            Some(found) if found.is_dir() && matches!(wanted, Wanted::Folder(_)) => Ok(()),
            Some(found) if found.is_dir() => Ok(std::fs::remove_dir(on_disk)?),
            Some(found) => match stat(&on_disk)? {
                None => Ok(()),
                Some(now) if version(&now) == version(found) => Ok(std::fs::remove_file(on_disk)?),
                Some(_) => Err(Error::refused("something changed it during the revert")),
            },
        }
    }

    fn create(&self, path: &RepoPath, wanted: &Wanted) -> std::io::Result<()> {
        let on_disk = self.root.join(path.as_path());
        match wanted {
            Wanted::Nothing => Ok(()),
            Wanted::Folder(_) if self.found(path).is_some_and(Metadata::is_dir) => Ok(()),
            Wanted::Folder(permissions) => {
                DirBuilder::new().mode(permissions.unwrap_or(0o777) | 0o700).create(on_disk)
            }
            Wanted::Link(target) => std::os::unix::fs::symlink(target, on_disk),
            Wanted::File { staged, permissions } => {
                let mut file =
                    File::options().write(true).create_new(true).mode(permissions | 0o400).open(on_disk)?;
                std::io::copy(&mut File::open(staged)?, &mut file)?;
                file.set_permissions(Permissions::from_mode(*permissions))
            }
        }
    }
}

/// Nearest first, without the root.
fn folders_above(path: &RepoPath) -> std::vec::IntoIter<RepoPath> {
    let folders = path.as_path().ancestors().skip(1).filter(|folder| folder.parent().is_some());
    folders.map(RepoPath::from).collect::<Vec<_>>().into_iter()
}
