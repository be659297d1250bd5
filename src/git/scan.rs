//! The working tree as it is now.
//!
//! It is read from `git status` and not added to a scratch index, because even that changes the
//! times of objects and shared indexes under `.git`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::Oid;

use super::filter_rules::{self, ATTRIBUTES};
use super::index::{self, Hidden, Index};
use super::nested::{Nested, stamp};
use super::on_disk::{Disk, OnDisk};
use super::run::{No, Running};
use super::settings::{self, Settings};
use super::status::{self, Status, Tracked};
use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Version, Worktree, disk, filters};
use crate::error::Result;
use crate::model::{FilterRules, Preexisting, RepoPath, Uncaptured};
use crate::parallel;

pub(super) const LARGEST_UNTRACKED: u64 = 10 << 20;
const LARGEST_TRACKED: u64 = 256 << 20;
/// Below this many files, a second thread costs more than it saves.
const LOOKS_PER_THREAD: usize = 100;

/// One reading of a working tree: its files as a tree, and what that tree could not hold.
#[derive(Clone, Debug, Default)]
pub struct Scan {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub tree: Tree,
    pub untracked: BTreeSet<RepoPath>,
    /// What the index has for each tracked file that `git status` lists.
    pub staged: Vec<(RepoPath, Option<Entry>)>,
    pub(super) root: Arc<PathBuf>,
    pub(super) ignored: Vec<RepoPath>,
    /// The files of ignore rules that are in no tree, weakest first.
    pub(super) exclude_files: Vec<PathBuf>,
    /// The paths that could not be captured, each with the reason and a stamp that changes when it does.
    pub(super) missed: BTreeMap<RepoPath, (Uncaptured, String)>,
    /// A merge or a rebase has stopped for a conflict.
    pub(super) is_midway: bool,
    pub(super) watchful: Vec<String>,
    pub(super) textconv_digest: String,
    pub(super) filter_rules: Option<FilterRules>,
}

/// What a scan has to know of the work so far. The default is for a scan without a ticket.
#[derive(Default)]
pub struct ScanContext<'a> {
    /// Files that were untracked in an earlier tree: ignored since, they would look deleted.
    pub untracked: Vec<RepoPath>,
    pub before: Option<&'a Preexisting>,
}

/// A scan that only waits for `git status`, which keeps one core busy.
pub struct StartedScan {
    began: jiff::Timestamp,
    status: Running,
    attributes: Running,
    settings: Result<Option<Vec<u8>>>,
    index: Result<Index>,
}

impl Worktree {
    /// `data_folder` is left out if it lies within the working tree.
    pub fn scan(&self, objects: &Objects, earlier: &ScanContext<'_>, data_folder: &Path) -> Result<Scan> {
        self.finish_scan(self.start_scan(earlier)?, objects, earlier, data_folder)
    }

    pub fn start_scan(&self, earlier: &ScanContext<'_>) -> Result<StartedScan> {
        let began = jiff::Timestamp::now();
        let as_before = |args: &[&str]| self.git(&[]).args(settings::as_before(earlier.before)).args(args);
        let tracked_only = if self.lists_untracked() { &[] } else { status::TRACKED_ONLY };
        let status = as_before(status::COMMAND).args(tracked_only).start()?;
        let attributes = self.git(filters::CHECK).start()?;
        let settings = as_before(settings::COMMAND).start()?;
        let index = index::list(self, "-v")?.start()?;
        Version::installed()?;
        let settings = settings.answer(&[], No::UnknownOrNoMatch);
        let index = index.succeed(&[]).map(|listed| Index(listed.stdout));
        Ok(StartedScan { began, status, attributes, settings, index })
    }

    pub fn finish_scan(
        &self,
        StartedScan { began, status, attributes, settings, index }: StartedScan,
        objects: &Objects,
        earlier: &ScanContext<'_>,
        data_folder: &Path,
    ) -> Result<Scan> {
        let listed = status.succeed(&[])?;
        let (status, index) = (Status::parse(&listed.stdout)?, index?);
        let settings = Settings::parse(&settings?.unwrap_or_default());

        let own = data_folder
            .canonicalize()
            .ok()
            .and_then(|data| Some(RepoPath::from(data.strip_prefix(&self.root).ok()?)));
        let own = own.filter(|own| !own.as_bytes().is_empty());
        let git_dir = self.git_dir.strip_prefix(&self.root).ok().map(RepoPath::from);
        let foreign = |path: &&RepoPath| own.iter().chain(&git_dir).all(|own| !path.is_within(own));
        let mut scan = Scan {
            head: status.head,
            branch: status.branch.filter(|_| !self.is_plain()),
            // A commit of the user's must not name places, which would stand in for what is on disk.
            tree: objects.tree_of(status.head)?.root.map(Tree::at).unwrap_or_default(),
            root: self.root.clone().into(),
            ignored: status.ignored.iter().filter(foreign).cloned().collect(),
            exclude_files: settings.exclude_files(self),
            watchful: settings.watchful(),
            textconv_digest: settings.textconv_digest(self)?,
            is_midway: self.is_midway(),
            ..Scan::default()
        };
        let disk = Disk::open(&self.root, settings.is_on("core.filemode", true))?;
        scan.add_tracked(&disk, status.tracked)?;
        for hidden in index.hidden(self, settings.is_on("core.sparsecheckout", false))? {
            scan.add_hidden(&disk, objects, hidden)?;
        }
        for path in status.unmerged {
            scan.add_from_disk(&disk, path.clone(), None, LARGEST_TRACKED)?;
            scan.miss(path, Uncaptured::Unmerged);
        }
        let hidden = |path: &&RepoPath| status.ignored.iter().any(|ignored| path.is_within(ignored));
        for path in status.untracked.iter().chain(earlier.untracked.iter().filter(hidden)).filter(foreign) {
            let path = RepoPath::from(path.as_bytes().strip_suffix(b"/").unwrap_or(path.as_bytes()));
            scan.add_from_disk(&disk, path.clone(), None, LARGEST_UNTRACKED)?;
            scan.untracked.insert(path);
        }
        status::unreadable(&listed.stderr)
            .into_iter()
            .for_each(|path| scan.miss(path, Uncaptured::Unreadable));
        filters::apply(self, objects, &mut scan.tree, attributes, settings.is_on("core.autocrlf", false))?;
        scan.add_nested_work(self, objects, data_folder)?;
        scan.missed.extend(
            (self.filled_submodule_folders()?.into_iter())
                .map(|(path, stamp)| (path, (Uncaptured::NestedRepository, stamp))),
        );

        let loose = scan.untracked.iter().chain(&scan.ignored).filter(|path| path.base_name() == ATTRIBUTES);
        let mut attribute_files: Vec<RepoPath> =
            index.files_called(ATTRIBUTES).chain(loose.cloned()).collect();
        attribute_files.sort();
        let filter_rules = filter_rules::read(self, &settings, &attribute_files, began)?;
        if let Some(then) = earlier.before.and_then(|before| before.filter_rules.as_ref()) {
            let files = index.paths().chain(scan.untracked.iter().cloned());
            for path in filter_rules::affected(self, [then, &filter_rules], files)? {
                scan.miss(path, Uncaptured::Filtered);
            }
        }
        Ok(Scan { filter_rules: Some(filter_rules), ..scan })
    }
}

impl Scan {
    /// As a clean checkout of `commit` would be.
    pub fn of_commit(objects: &Objects, commit: Oid) -> Result<Self> {
        Ok(Self { head: Some(commit), tree: objects.tree_of(Some(commit))?, ..Self::default() })
    }

    /// Whether a scan that knew `earlier` would have found the same as this one, which knew nothing.
    pub fn holds_for(&self, earlier: &ScanContext<'_>) -> bool {
        let is_hidden = |path: &RepoPath| self.ignored.iter().any(|ignored| path.is_within(ignored));
        let digests = |rules: &Option<FilterRules>| rules.as_ref().map(|rules| rules.digests.clone());
        // The objects of places are found only by the reader that made the scan.
        self.tree.places.is_empty()
            && !earlier.untracked.iter().any(is_hidden)
            && earlier.before.is_none_or(|before| {
                before.watchful == self.watchful
                    && digests(&before.filter_rules) == digests(&self.filter_rules)
            })
    }

    fn add_tracked(&mut self, disk: &Disk, files: Vec<Tracked>) -> Result<()> {
        let is_on_disk =
            |file: &Tracked| (file.edited || file.dirty_submodule) && file.mode_on_disk.is_some();
        let threads = parallel::cores().min(files.len() / LOOKS_PER_THREAD);
        let found = parallel::map(files.len(), threads, |index| {
            let file = &files[index];
            Ok(is_on_disk(file).then(|| disk.look_at(&file.path, file.mode_on_disk, LARGEST_TRACKED)))
        })?;
        self.staged.reserve(files.len());
        for (file, found) in files.into_iter().zip(found) {
            let staged = file.staged.map(|(mode, id)| Entry::object(mode, id));
            self.staged.push((file.path.clone(), staged.clone()));
            // With the mode the same, it is the content that git found changed.
            let unlike = file.staged.filter(|&(mode, _)| Some(mode) == file.mode_on_disk).map(|(_, id)| id);
            match found {
                Some(found) => self.add_found(file.path, found, unlike)?,
                None => self.tree.set(file.path, staged.filter(|_| !file.edited && !file.dirty_submodule)),
            }
        }
        Ok(())
    }

    fn add_hidden(
        &mut self,
        disk: &Disk,
        objects: &Objects,
        Hidden { path, may_be_absent }: Hidden,
    ) -> Result<()> {
        match self.root.join(path.as_path()).symlink_metadata() {
            Err(error) if may_be_absent && disk::is_absent(&error) => Ok(()),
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
                self.add_from_disk(disk, path, mode.filter(|_| !disk.trusts_modes), LARGEST_TRACKED)
            }
        }
    }

    fn add_from_disk(&mut self, disk: &Disk, path: RepoPath, mode: Option<Mode>, largest: u64) -> Result<()> {
        let found = disk.look_at(&path, mode, largest);
        self.add_found(path, found, None)
    }

    fn add_found(&mut self, path: RepoPath, found: OnDisk, unlike: Option<Oid>) -> Result<()> {
        match found {
            OnDisk::Nothing => self.tree.set(path, None),
            OnDisk::File(mode) => {
                let content = Content::Disk { root: Arc::clone(&self.root), path: path.clone(), unlike };
                self.tree.set(path, Some(Entry { mode, content }));
            }
            OnDisk::Folder => self.add_folder(path)?,
            OnDisk::Uncaptured(reason) => self.miss(path, reason),
        }
        Ok(())
    }

    fn add_folder(&mut self, path: RepoPath) -> Result<()> {
        match Nested::at(&self.root.join(path.as_path()))? {
            Nested::None => self.tree.set(path, None),
            Nested::Refused => self.miss(path.join(b""), Uncaptured::Unreadable),
            Nested::Repository { head, loose_work } => {
                self.tree.set(path.clone(), head.map(|commit| Entry::object(Mode::Submodule, commit)));
                self.missed.extend(loose_work.map(|stamp| (path, (Uncaptured::NestedRepository, stamp))));
            }
        }
        Ok(())
    }

    fn miss(&mut self, path: RepoPath, reason: Uncaptured) {
        let stamp = stamp(&self.root.join(path.as_path()));
        self.missed.insert(path, (reason, stamp));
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
