//! A working tree and the repository behind it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{ObjectFormat, Oid};

use super::run::{Git, No, failure, trust_hint};
use super::vault::digest;
use super::{Vault, Version, disk, oid};
use crate::error::{Context, Error, Result};
use crate::model::Capture;

#[derive(Clone, Debug)]
pub struct Worktree {
    pub root: PathBuf,
    /// The same for all worktrees of a project: the common git directory, or the plain folder.
    pub identity: PathBuf,
    /// This worktree's own git directory. A plain folder's is its vault.
    pub(super) git_dir: PathBuf,
    pub(super) format: ObjectFormat,
    /// git cannot find `git_dir` from `root`, so each command is told both.
    pub(super) is_detached: bool,
    pub(super) lists_untracked: bool,
}

/// What git says of a folder.
pub enum Found {
    Worktree(Worktree),
    OutsideGit,
    /// The repository is bare, or another user's.
    Refused(Error),
}

/// The git directory of the repository around `folder`. It runs no git, and so is quick enough for every hook.
pub fn find_git_dir(folder: &Path) -> Option<PathBuf> {
    git2::Repository::discover_path(folder, [""; 0]).ok()
}

impl Found {
    pub fn usable(self) -> Option<Worktree> {
        if let Self::Worktree(worktree) = self { Some(worktree) } else { None }
    }
}

impl Worktree {
    /// The working tree whose root is `folder`, if git will look into it.
    pub fn at(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(".git").exists() {
            return Ok(None);
        }
        Ok(Self::look_at(folder)?.usable().filter(|found| found.root == folder))
    }

    /// The working tree around `folder`; `None` outside git.
    pub fn discover(folder: &Path) -> Result<Option<Self>> {
        match Self::look_at(folder)? {
            Found::Refused(refusal) => Err(refusal),
            found => Ok(found.usable()),
        }
    }

    /// As `discover`, without starting git where libgit2 can open the repository. Starting it takes a few milliseconds.
    pub fn discover_quickly(folder: &Path) -> Result<Option<Self>> {
        let ceilings = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let opened = || {
            let repository = git2::Repository::open_ext(
                folder,
                git2::RepositoryOpenFlags::empty(),
                std::env::split_paths(&ceilings),
            )
            .ok()?;
            let [root, identity, git_dir] =
                [repository.workdir()?, repository.commondir(), repository.path()]
                    .map(|it| it.canonicalize().ok());
            Some(Self {
                root: root?,
                identity: identity?,
                git_dir: git_dir?,
                format: repository.object_format(),
                is_detached: false,
                lists_untracked: true,
            })
        };
        opened()
            .filter(|it| folder.starts_with(&it.root))
            .map_or_else(|| Self::discover(folder), |it| Ok(Some(it)))
    }

    /// As `discover`, for a caller that can go on without a repository that git refuses.
    pub fn look_at(folder: &Path) -> Result<Found> {
        Self::ask(Git::new(folder), folder)
    }

    pub(super) fn ask(git: Git, folder: &Path) -> Result<Found> {
        let asked = [
            "--path-format=absolute",
            "--show-toplevel",
            "--git-common-dir",
            "--git-dir",
            "--show-object-format",
        ];
        let running = git.args(["rev-parse"]).args(asked).start()?;
        // The two run side by side.
        let version = Version::installed();
        let output = running.finish(&[])?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return match trust_hint(&said) {
                Some(hint) => Ok(Found::Refused(
                    Error::failed(format!("the repository at {} belongs to another user", folder.display()))
                        .hint(hint),
                )),
                None if said.contains("not a git repository") || !folder.is_dir() => Ok(Found::OutsideGit),
                // The folder was gone when git started, though it is back now.
                None if disk::says_absent(output.stderr.trim_ascii_end())
                    && said.contains("cannot change to") =>
                {
                    Ok(Found::OutsideGit)
                }
                None if said.contains("must be run in a work tree") => Ok(Found::Refused(
                    Error::invalid(format!("{} has no working tree", folder.display()))
                        .hint("Run ovr in a checkout."),
                )),
                None => Err(version.err().unwrap_or_else(|| failure(&output))),
            };
        }
        version?;
        let lines: Vec<&[u8]> = output.stdout.split(|&byte| byte == b'\n').collect();
        let [root, common, git_dir, format, b""] = lines[..] else {
            return Err(Error::failed(format!(
                "cannot tell where the repository at {} is",
                folder.display()
            ))
            .hint("Move it to a path without line breaks."));
        };
        let path = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
        let format = if format == b"sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        Ok(Found::Worktree(Self {
            root: path(root),
            identity: path(common),
            git_dir: path(git_dir),
            format,
            is_detached: false,
            lists_untracked: true,
        }))
    }

    /// A folder outside git. To git, its vault is a repository without commits.
    pub fn plain(root: &Path, data_folder: &Path) -> Result<Self> {
        let root = root.canonicalize().context(|| format!("cannot open {}", root.display()))?;
        let vault = Vault::create(data_folder, &Vault::name_for(&root, data_folder)?, ObjectFormat::Sha1)?;
        Ok(Self {
            identity: root.clone(),
            root,
            git_dir: vault.folder,
            format: ObjectFormat::Sha1,
            is_detached: true,
            lists_untracked: true,
        })
    }

    /// Where a checkpoint was taken; `None` if that is gone.
    pub fn of_capture(capture: &Capture, data_folder: &Path) -> Result<Option<Self>> {
        match capture.worktree.is_dir() {
            false => Ok(None),
            true if capture.plain => Self::plain(&capture.worktree, data_folder).map(Some),
            true => Ok(Self::discover(&capture.worktree)?.filter(|found| found.root == capture.worktree)),
        }
    }

    /// The project's vault, which is made if there is none.
    pub fn vault(&self, data_folder: &Path) -> Result<Vault> {
        let suffix = if self.format == ObjectFormat::Sha256 { "-sha256" } else { "" };
        Vault::create(data_folder, &(Vault::name_for(&self.identity, data_folder)? + suffix), self.format)
    }

    /// The name of the project's vault, then those from before a move or `git init`. It makes no vault.
    pub fn vault_names(&self, data_folder: &Path) -> Result<Vec<String>> {
        let name = |folder: &Path| Vault::name_for(folder, data_folder);
        Ok(vec![name(&self.identity)?, digest(&self.identity), name(&self.root)?])
    }

    /// `None` before the first commit. libgit2 reads it sooner than git starts, but cannot open every repository.
    pub fn head(&self) -> Result<Option<Oid>> {
        let read = git2::Repository::open_bare(&self.git_dir).and_then(|it| it.refname_to_id("HEAD"));
        read.map_or_else(|_| self.rev_parse("HEAD"), |head| Ok(Some(head)))
    }

    /// Whether it is a folder outside git.
    pub fn is_plain(&self) -> bool {
        self.identity == self.root
    }

    /// Whether its untracked files count as changes.
    pub fn lists_untracked(&self) -> bool {
        self.lists_untracked
    }

    pub(super) fn common_dir(&self) -> &Path {
        if self.is_plain() { &self.git_dir } else { &self.identity }
    }

    /// A git command in the root. Outside `commit`, it must be one that only reads.
    pub fn git(&self, args: &[&str]) -> Git {
        let git = Git::new(&self.root);
        if self.is_detached {
            git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root)
        } else {
            git
        }
        .args(args)
    }

    /// The id of `revision`, which must name a commit or a tree.
    pub fn resolve(&self, revision: &str) -> Result<Oid> {
        // If libgit2 found the repository, this is the first use of git.
        Version::installed()?;
        self.find(revision)?.ok_or_else(|| {
            Error::invalid(format!("git knows no commit `{revision}`"))
                .hint("Give a revision, A..B or A...B, as for `git diff`. A shallow clone may need `git fetch --unshallow`.")
        })
    }

    /// As `resolve`; `None` if there is no such commit or tree.
    pub fn find(&self, revision: &str) -> Result<Option<Oid>> {
        // A suffix would become part of a search such as `:/fix`, so the name is looked up alone first.
        let Some(id) = self.rev_parse(revision)? else { return Ok(None) };
        match self.rev_parse(&format!("{id}^{{commit}}"))? {
            None => self.rev_parse(&format!("{id}^{{tree}}")),
            commit => Ok(commit),
        }
    }

    /// The object that `name` stands for, of any kind.
    pub fn rev_parse(&self, name: &str) -> Result<Option<Oid>> {
        // With `--quiet`, git would not say why it stopped.
        let id = self.git(&["rev-parse", "--verify", "--end-of-options", name]).answer(No::Unknown)?;
        id.as_deref().map(oid).transpose()
    }
}
