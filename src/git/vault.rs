//! A project's git directory in the data folder, where checkpoints are written.
//!
//! They stay out of the user's repository: an agent is working there, `.git` may be read-only, and
//! `push --mirror` would publish hidden refs with untracked secrets in them. A vault borrows the
//! repository's objects, and copies those that a review needs, so that it outlives `git gc`.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{ObjectFormat, Repository};
use sha2::{Digest, Sha256};

use super::disk;
use super::loose::LooseWriter;
use crate::config::{make_private_folder, replace_file};
use crate::error::Result;
use crate::model::Capture;

pub(super) const VAULTS: &str = "checkpoints";

#[derive(Clone, Debug)]
pub struct Vault {
    pub name: String,
    pub(super) folder: PathBuf,
    pub(super) format: ObjectFormat,
}

impl Vault {
    /// It is named after the project's first identity.
    pub(super) fn name_for(identity: &Path, data_folder: &Path) -> Result<String> {
        let earlier = disk::optional_text(&alias_file(identity, data_folder))?;
        Ok(if earlier.is_empty() { digest(identity) } else { earlier })
    }

    /// Keeps a project's vault in use after a move. Renaming it would break the store's backups.
    pub fn follow(from: &Path, to: &Path, data_folder: &Path) -> Result<()> {
        make_private_folder(&data_folder.join(VAULTS))?;
        replace_file(&alias_file(to, data_folder), Self::name_for(from, data_folder)?.as_bytes())
    }

    pub fn of_capture(capture: &Capture, data_folder: &Path) -> Self {
        let format =
            if capture.git_commit_id.len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        Self { name: capture.vault.clone(), folder: data_folder.join(VAULTS).join(&capture.vault), format }
    }

    pub(super) fn create(data_folder: &Path, name: &str, format: ObjectFormat) -> Result<Self> {
        let vault = Self { name: name.into(), folder: data_folder.join(VAULTS).join(name), format };
        vault.ensure()?;
        Ok(vault)
    }

    /// `HEAD` is written last, so a vault that has it is complete. Folders are made each time: a copy may drop empty ones.
    fn ensure(&self) -> Result<()> {
        ["objects", "refs"].iter().try_for_each(|name| make_private_folder(&self.folder.join(name)))?;
        let config = match self.format {
            ObjectFormat::Sha256 => {
                "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
            }
            _ => "[core]\nrepositoryformatversion = 0\n",
        };
        if !self.folder.join("HEAD").exists() {
            for (name, text) in [("config", config), ("HEAD", "ref: refs/heads/none\n")] {
                let draft = tempfile::NamedTempFile::new_in(&self.folder)?;
                std::fs::write(&draft, text)?;
                draft.as_file().sync_all()?;
                draft.persist(self.folder.join(name)).map_err(|failure| failure.error)?;
            }
        }
        Ok(())
    }

    /// Returns once all that `write` wrote is synced.
    pub(super) fn write_objects<T>(&self, write: impl FnOnce(&LooseWriter<'_>) -> Result<T>) -> Result<T> {
        self.ensure()?;
        let repository = Repository::open_bare(&self.folder)?;
        let loose = LooseWriter::new(repository.odb()?, self.folder.join("objects"), self.format);
        let written = write(&loose)?;
        loose.finish()?;
        Ok(written)
    }
}

pub(super) fn digest(identity: &Path) -> String {
    hex::encode(&Sha256::digest(identity.as_os_str().as_bytes())[..10])
}

/// For a project that moved to `identity`, the file that holds its vault's name.
fn alias_file(identity: &Path, data_folder: &Path) -> PathBuf {
    data_folder.join(VAULTS).join(digest(identity) + ".alias")
}
