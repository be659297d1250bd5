//! The working tree as it is now.
//!
//! It is read from `git status` and not added to a scratch index, because even that changes the
//! times of objects and shared indexes under `.git`.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::Oid;

use super::run::fields;
use super::status::{self, Status, Tracked};
use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Worktree, filters};
use crate::error::Result;
use crate::model::{NotCaptured, Preexisting, RepoPath, Uncaptured};

pub(super) const LARGEST_UNTRACKED: u64 = 10 << 20;
const LARGEST_TRACKED: u64 = 256 << 20;

#[derive(Debug, Default)]
pub struct Scan {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub tree: Tree,
    pub untracked: BTreeSet<RepoPath>,
    /// What the index has for each tracked file that `git status` lists.
    pub staged: Vec<(RepoPath, Option<Entry>)>,
    pub(super) root: PathBuf,
    pub(super) ignored: Vec<RepoPath>,
    /// The files of ignore rules that are in no tree, weakest first.
    pub(super) exclude_files: Vec<PathBuf>,
    /// Each with a stamp that changes when it does.
    missed: BTreeMap<RepoPath, (Uncaptured, String)>,
    trusts_modes: bool,
}

/// The few settings that decide what git would store.
struct Settings(BTreeMap<String, String>);

impl Settings {
    const COMMAND: &[&str] = &["config", "-z", "--get-regexp", r"^core\.(autocrlf|filemode|excludesfile)$"];

    fn parse(output: &[u8]) -> Self {
        let pair = |field: &[u8]| {
            let field = String::from_utf8_lossy(field);
            let (key, value) = field.split_once('\n').unwrap_or((&field, "true"));
            (key.to_owned(), value.to_owned())
        };
        Self(fields(output).map(pair).collect())
    }

    fn is_on(&self, key: &str, unset: bool) -> bool {
        self.0
            .get(key)
            .map_or(unset, |value| !["false", "no", "off", "0", ""].contains(&&*value.to_lowercase()))
    }

    fn excludes_file(&self, root: &Path) -> PathBuf {
        let variable =
            |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = variable("HOME").unwrap_or_default();
        match self.0.get("core.excludesfile") {
            Some(path) => path.strip_prefix("~/").map_or_else(|| root.join(path), |rest| home.join(rest)),
            None => variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git/ignore"),
        }
    }
}

impl Worktree {
    /// `still_wanted` are files that were untracked in an earlier tree: ignored since, they would look deleted.
    /// `data_folder` is left out, should it lie within.
    pub fn scan(&self, objects: &Objects, still_wanted: &[RepoPath], data_folder: &Path) -> Result<Scan> {
        let status = self.git(status::COMMAND).start()?;
        let flags = self.git(&["ls-files", "-v", "-z", "--sparse"]).start()?;
        let attributes = self.git(filters::CHECK).start()?;
        let settings = Settings::parse(&self.git(Settings::COMMAND).start()?.finish(&[])?.stdout);
        let flags = flags.succeed(&[]);
        let listed = status.succeed(&[])?;
        let status = Status::parse(&listed.stdout)?;

        let own = data_folder
            .canonicalize()
            .ok()
            .and_then(|data| Some(RepoPath::from(data.strip_prefix(&self.root).ok()?)));
        let own = own.filter(|own| !own.as_bytes().is_empty());
        let foreign = |path: &&RepoPath| own.as_ref().is_none_or(|own| !path.is_within(own));
        let mut scan = Scan {
            head: status.head,
            branch: status.branch.filter(|_| !self.is_plain()),
            tree: objects.tree_of(status.head)?,
            root: self.root.clone(),
            ignored: status.ignored.iter().filter(foreign).cloned().collect(),
            exclude_files: vec![settings.excludes_file(&self.root), self.common_dir().join("info/exclude")],
            trusts_modes: settings.is_on("core.filemode", true),
            ..Scan::default()
        };
        status.tracked.into_iter().try_for_each(|file| scan.add_tracked(file))?;
        for line in fields(&flags?.stdout).filter(|line| line[0] == b'S' || line[0].is_ascii_lowercase()) {
            scan.add_hidden(
                objects,
                line.get(2..).unwrap_or_default().into(),
                line[0].eq_ignore_ascii_case(&b's'),
            )?;
        }
        for path in status.unmerged {
            scan.add_from_disk(path.clone(), None, None, LARGEST_TRACKED)?;
            scan.miss(path, Uncaptured::Unmerged);
        }
        let hidden = |path: &&RepoPath| status.ignored.iter().any(|ignored| path.is_within(ignored));
        for path in status.untracked.iter().chain(still_wanted.iter().filter(hidden)).filter(foreign) {
            let path = RepoPath::from(path.as_bytes().strip_suffix(b"/").unwrap_or(path.as_bytes()));
            scan.add_from_disk(path.clone(), None, None, LARGEST_UNTRACKED)?;
            scan.untracked.insert(path);
        }
        status::unreadable(&listed.stderr)
            .into_iter()
            .for_each(|path| scan.miss(path, Uncaptured::Unreadable));
        filters::apply(self, objects, &mut scan.tree, attributes, settings.is_on("core.autocrlf", false))?;
        Ok(scan)
    }
}

impl Scan {
    /// As a clean checkout of `commit` would be.
    pub fn of_commit(objects: &Objects, commit: Oid) -> Result<Self> {
        Ok(Self { head: Some(commit), tree: objects.tree_of(Some(commit))?, ..Self::default() })
    }

    fn add_tracked(&mut self, file: Tracked) -> Result<()> {
        let staged = file.staged.map(|(mode, id)| Entry::object(mode, id));
        self.staged.push((file.path.clone(), staged.clone()));
        if !file.edited && !file.dirty_submodule {
            self.tree.set(file.path, staged);
            return Ok(());
        }
        if file.mode_on_disk.is_none() {
            self.tree.set(file.path, None);
            return Ok(());
        }
        // With the mode the same, it is the content that git found changed.
        let unlike = file.staged.filter(|&(mode, _)| Some(mode) == file.mode_on_disk).map(|(_, id)| id);
        self.add_from_disk(file.path, file.mode_on_disk, unlike, LARGEST_TRACKED)
    }

    /// A file that is marked `assume-unchanged` or `skip-worktree`. The latter may be absent on purpose.
    fn add_hidden(&mut self, objects: &Objects, path: RepoPath, may_be_absent: bool) -> Result<()> {
        match self.root.join(path.as_path()).symlink_metadata() {
            Err(_) if may_be_absent => Ok(()),
            Ok(found)
                if found.is_dir()
                    && !self.root.join(path.as_path()).join(".git").exists()
                    && may_be_absent =>
            {
                Ok(())
            }
            _ => {
                let mode = objects.entry(&self.tree, &path)?.map(|entry| entry.mode);
                if mode == Some(Mode::Submodule) && !self.root.join(path.as_path()).join(".git").exists() {
                    return Ok(());
                }
                self.add_from_disk(path, mode.filter(|_| !self.trusts_modes), None, LARGEST_TRACKED)
            }
        }
    }

    fn add_from_disk(
        &mut self,
        path: RepoPath,
        mode: Option<Mode>,
        unlike: Option<Oid>,
        largest: u64,
    ) -> Result<()> {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let on_disk = self.root.join(path.as_path());
        let readable = || rustix::fs::access(&on_disk, rustix::fs::Access::READ_OK).is_ok();
        let mode = match on_disk.symlink_metadata() {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                self.tree.set(path, None);
                return Ok(());
            }
            Ok(found) if found.is_symlink() => Ok(Mode::Link),
            Ok(found) if found.is_dir() => return self.add_nested(path, &on_disk),
            Ok(found) if found.len() > largest => Err(Uncaptured::TooLarge),
            Ok(found) if found.is_file() && readable() => {
                let executable = self.trusts_modes && found.mode() & 0o100 != 0;
                Ok(mode.filter(|mode| mode.is_file()).unwrap_or(if executable {
                    Mode::Executable
                } else {
                    Mode::File
                }))
            }
            _ => Err(Uncaptured::Unreadable),
        };
        match mode {
            Ok(mode) => {
                self.tree.set(path, Some(Entry { mode, content: Content::Disk { path: on_disk, unlike } }))
            }
            Err(reason) => self.miss(path, reason),
        }
        Ok(())
    }

    /// A tree holds a nested repository's commit id, and none of its uncommitted work.
    fn add_nested(&mut self, path: RepoPath, folder: &Path) -> Result<()> {
        if !folder.join(".git").exists() {
            self.tree.set(path, None);
            return Ok(());
        }
        let listed = super::run::Git::new(folder).args(status::COMMAND).bytes();
        let status = listed.and_then(|listed| Status::parse(&listed)).unwrap_or_default();
        if status.head.is_none() || status.dirty_paths().next().is_some() {
            let stamps =
                status.dirty_paths().map(|each| format!("{each} {}\n", stamp(&folder.join(each.as_path()))));
            let digest = <sha2::Sha256 as sha2::Digest>::digest(stamps.collect::<String>());
            self.missed.insert(path.clone(), (Uncaptured::NestedRepository, hex::encode(digest)));
        }
        self.tree.set(path, status.head.map(|head| Entry::object(Mode::Submodule, head)));
        Ok(())
    }

    fn miss(&mut self, path: RepoPath, reason: Uncaptured) {
        let stamp = stamp(&self.root.join(path.as_path()));
        self.missed.insert(path, (reason, stamp));
    }

    /// What was out of reach before the work began, to tell later whether it changed.
    pub fn preexisting(&self) -> Preexisting {
        let stamps = self.missed.iter().map(|(path, (_, stamp))| (path.clone(), stamp.clone())).collect();
        Preexisting { stamps, ..self.unversioned_rules() }
    }

    /// What the tree could not hold, less what was so `before` the work and has not changed. Files that
    /// could not be read are put back as `base` has them, so that they do not also look deleted.
    pub fn settle(
        &mut self,
        objects: &Objects,
        base: &Tree,
        before: Option<&Preexisting>,
    ) -> Result<Vec<NotCaptured>> {
        let mut missed = self.newly_ignored(objects, base, before)?;
        let stamps = before.map(|before| &before.stamps);
        for (path, (reason, stamp)) in &self.missed {
            let is_folder = path.as_bytes().ends_with(b"/");
            if matches!(reason, Uncaptured::TooLarge | Uncaptured::Unreadable) && !is_folder {
                self.tree.set(path.clone(), objects.entry(base, path)?);
            }
            // A folder's stamp says nothing of the files in it.
            if is_folder
                || *reason == Uncaptured::Unmerged
                || stamps.and_then(|stamps| stamps.get(path)) != Some(stamp)
            {
                missed.push(NotCaptured { path: path.clone(), reason: *reason });
            }
        }
        for path in stamps.into_iter().flat_map(BTreeMap::keys) {
            // Gone, and no tree ever had it: the diff cannot show that.
            if self.root.join(path.as_path()).symlink_metadata().is_err()
                && objects.entry(base, path)?.is_none()
            {
                missed.push(NotCaptured { path: path.clone(), reason: Uncaptured::Deleted });
            }
        }
        missed.sort();
        missed.dedup_by(|later, earlier| later.path == earlier.path);
        Ok(missed)
    }

    /// The files that the index has neither as `HEAD` nor as the working tree does, each with its `fingerprint`.
    pub fn staged_apart(&self, objects: &Objects) -> Result<BTreeMap<RepoPath, String>> {
        let (head, mut apart) = (objects.tree_of(self.head)?, BTreeMap::new());
        for (path, staged) in &self.staged {
            if *staged != objects.entry(&head, path)? && *staged != objects.entry(&self.tree, path)? {
                apart.insert(path.clone(), objects.fingerprint(staged.as_ref())?);
            }
        }
        Ok(apart)
    }

    /// Takes an untracked file out, as if it were not there.
    pub fn leave_out(&mut self, path: &RepoPath) {
        if self.untracked.remove(path) {
            self.tree.set(path.clone(), None);
            self.missed.remove(path);
        }
        self.ignored.retain(|ignored| ignored != path);
    }
}

fn stamp(path: &Path) -> String {
    let found = path.symlink_metadata();
    found.map(|found| format!("{} {}.{}", found.len(), found.ctime(), found.ctime_nsec())).unwrap_or_default()
}
