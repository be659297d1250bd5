//! A private folder in which a revert prepares each file, so that a missing object or a failing filter shows
//! before the working tree is touched.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use git2::{ObjectType, Odb, Oid};

use super::differences::Differences;
use super::steps::Wanted;
use crate::error::{Context, Error, Result};
use crate::git::raw::{RawCopies, RawEntry, stat};
use crate::git::run::Git;
use crate::git::{Objects, Vault, Worktree};
use crate::model::RepoPath;

pub(super) struct Staging {
    folder: tempfile::TempDir,
    /// The permissions that the checkpoint noted for files.
    permissions: BTreeMap<RepoPath, u32>,
    is_undo: bool,
}

impl Staging {
    pub fn new(copies: &RawCopies, is_undo: bool) -> Result<Self> {
        let folder = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir()?;
        let files = copies.0.iter().filter(|(_, entry)| entry.mode != 0 && !entry.is_folder());
        Ok(Self {
            folder,
            permissions: files.map(|(path, entry)| (path.clone(), entry.permissions())).collect(),
            is_undo,
        })
    }

    /// What a raw copy says is to stand at `path`.
    pub fn copy(
        &self,
        worktree: &Worktree,
        vault: &Vault,
        path: &RepoPath,
        entry: &RawEntry,
    ) -> Result<Wanted> {
        let Some(blob) = entry.blob else {
            return Ok(if entry.is_folder() {
                Wanted::Folder(Some(entry.permissions()))
            } else {
                Wanted::Nothing
            });
        };
        let staged = self.folder.path().join(format!("{}-{blob}", u8::from(entry.is_link())));
        if stat(&staged)?.is_none() {
            unpack(vault, blob, entry.is_link(), &staged)
                .context(|| format!("cannot read the copy of {path}"))
                .map_err(|error| error.hint("Nothing was changed. Run `ovr doctor`."))?;
        }
        self.wanted(worktree, path, staged)
    }

    /// Has git write the changed files, so that filters and line ends are as at a checkout. Each may fail by itself.
    pub fn check_out(
        &self,
        worktree: &Worktree,
        vault: &Vault,
        objects: &Objects,
        Differences { changed: files, old_attributes, .. }: &Differences,
    ) -> Result<Vec<(RepoPath, Result<Wanted>)>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let [index, tree] = ["index", "tree/"].map(|name| self.folder.path().join(name));
        std::fs::create_dir(&tree)?;
        // git reads attributes from its working tree first, and runs filters there. So that is the real one
        // unless its attributes have changed.
        let root = if old_attributes.is_some() { &tree } else { &worktree.root };
        let git = |args: &[&str]| {
            worktree
                .git(&["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"])
                .args(args)
                .env("GIT_INDEX_FILE", &index)
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("{:?}", vault.folder.join("objects")))
                .env("GIT_DIR", &worktree.git_dir)
                .env("GIT_WORK_TREE", root)
        };
        let mut entries = Vec::new();
        for (path, entry) in files.iter().chain(old_attributes.iter().flatten()) {
            _ = write!(entries, "{} {}\t", entry.mode.octal(), objects.id_of(entry)?);
            entries.extend([path.as_bytes(), b"\0"].concat());
        }
        git(&["update-index", "-z", "--replace", "--index-info"]).start()?.succeed(&entries)?;

        let checkout = || git(&["checkout-index", "--force", "-z", "--stdin", "--prefix"]).args([&tree]);
        let paths: Vec<&RepoPath> = files.iter().map(|(path, _)| path).collect();
        let written = write_each(&checkout, &paths).into_iter().zip(paths);
        let wanted = |path: &RepoPath| self.wanted(worktree, path, tree.join(path.as_path()));
        Ok(written.map(|(written, path)| (path.clone(), written.and_then(|()| wanted(path)))).collect())
    }

    /// An undo restores a mode as it was. Any other revert gives nobody more right to read or write than now.
    fn wanted(&self, worktree: &Worktree, path: &RepoPath, staged: PathBuf) -> Result<Wanted> {
        let found = staged.symlink_metadata()?;
        if found.is_symlink() {
            return Ok(Wanted::Link(staged.read_link()?));
        }
        let noted = self.permissions.get(path).copied();
        let then = noted.unwrap_or(found.mode() & 0o777);
        let now = stat(&worktree.root.join(path.as_path()))?.filter(|now| now.is_file() && !self.is_undo);
        let permissions = now.map_or(then, |now| {
            let readers_and_writers = now.mode() & noted.unwrap_or(0o666) & 0o666;
            let readers_may_run = (readers_and_writers & 0o444) >> 2;
            readers_and_writers | then & (readers_may_run | now.mode()) & 0o7111
        });
        Ok(Wanted::File { staged, permissions })
    }
}

/// git stops at the first file that fails, so a failing list is split in half until that file is found.
fn write_each(checkout: &impl Fn() -> Git, paths: &[&RepoPath]) -> Vec<Result<()>> {
    let asked: Vec<&[u8]> = paths.iter().flat_map(|path| [path.as_bytes(), b"\0"]).collect();
    let written = checkout().start().and_then(|git| git.succeed(&asked.concat())).and_then(|output| {
        // If a filter that is not `required` fails, git writes the file unconverted and succeeds.
        let said = String::from_utf8_lossy(&output.stderr);
        said.lines()
            .find_map(|line| line.strip_prefix("error: "))
            .map_or(Ok(()), |cause| Err(Error::failed(cause)))
    });
    match written {
        Err(_) if paths.len() > 1 => {
            paths.chunks(paths.len().div_ceil(2)).flat_map(|half| write_each(checkout, half)).collect()
        }
        written => vec![written; paths.len()],
    }
}

/// Writes a blob of the vault to `file`, or as the target of a link, and checks it against its id.
fn unpack(vault: &Vault, blob: Oid, is_link: bool, file: &Path) -> Result<()> {
    let database = Odb::new_ext(vault.format)?;
    database.add_disk_alternate(&vault.folder.join("objects").to_string_lossy())?;
    let (reader, size, _) = database.reader(blob)?;
    std::io::copy(&mut reader.take(size as u64), &mut File::create(file)?)?;
    if Oid::hash_file_ext(ObjectType::Blob, file, vault.format)? != blob {
        return Err(Error::failed("it is damaged"));
    }
    if is_link {
        let target = std::fs::read(file)?;
        std::fs::remove_file(file)?;
        std::os::unix::fs::symlink(OsStr::from_bytes(&target), file)?;
    }
    Ok(())
}
