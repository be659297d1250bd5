//! Noticing that a working tree changed.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Worktree;
use super::run::fields;

const TICK: Duration = Duration::from_millis(500);
/// An agent saves files in bursts.
const DEBOUNCE: Duration = Duration::from_millis(100);
/// Where the system cannot watch, such as past its limit on watches, the tree is read every three seconds.
const TICKS_PER_POLL: usize = 6;
/// The folders of the git directory that change with `HEAD`, the index or the ignore rules.
const GIT_FOLDERS: [&str; 4] = ["", "logs", "info", "reftable"];

/// macOS allows few watches, but one covers a whole tree. Linux spends one on each folder either way,
/// so there ignored folders are left out.
const MODE: RecursiveMode =
    if cfg!(target_os = "macos") { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };

/// Calls `listen(true)` when the tree at `root` may have changed, and `listen(false)` about twice a second
/// otherwise, until it returns false. The first `true` comes once the watch is set, for what it missed until then.
pub fn watch(root: &Path, data_folder: &Path, listen: &mut dyn FnMut(bool) -> bool) {
    if let Some(mut watch) = Watch::start(root, data_folder, MODE) {
        for changed in std::iter::once(true).chain(std::iter::from_fn(|| watch.wait())) {
            if !listen(changed) {
                return;
            }
        }
    }
    let mut ticks = 0;
    while listen(ticks % TICKS_PER_POLL == 0) {
        std::thread::sleep(TICK);
        ticks += 1;
    }
}

/// Its methods return `None` once it could miss a change.
struct Watch {
    watcher: RecommendedWatcher,
    mode: RecursiveMode,
    events: Receiver<notify::Result<Event>>,
    root: PathBuf,
    worktree: Option<Worktree>,
    data_folder: PathBuf,
    /// The folders in which any change counts. Ignored ones are left out, or a build would cause constant reloads.
    folders: HashSet<PathBuf>,
    /// Tracked files in ignored folders, and the folders above them.
    tracked: HashSet<PathBuf>,
    watched: HashSet<PathBuf>,
}

impl Watch {
    fn start(root: &Path, data_folder: &Path, mode: RecursiveMode) -> Option<Self> {
        // Watching would walk a whole home folder.
        if Worktree::named_by_environment().is_ok_and(|named| named.is_some_and(|named| named.root == root)) {
            return None;
        }
        let (sender, events) = mpsc::channel();
        // Reading files is an event too, and a review reads them.
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watch = Self {
            watcher: RecommendedWatcher::new(sender, config).ok()?,
            mode,
            events,
            root: root.to_owned(),
            worktree: Worktree::discover(root).ok()?,
            data_folder: data_folder.canonicalize().unwrap_or_else(|_| data_folder.to_owned()),
            folders: HashSet::new(),
            tracked: HashSet::new(),
            watched: HashSet::new(),
        };
        watch.update_watches()?;
        Some(watch)
    }

    fn git_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.worktree.iter().flat_map(|worktree| GIT_FOLDERS.map(|name| worktree.git_dir.join(name)))
    }

    fn update_watches(&mut self) -> Option<()> {
        self.folders = unignored_folders(&self.root, self.data_folder.clone());
        self.tracked =
            self.worktree.as_ref().map_or(Some(HashSet::new()), |git| tracked_outside(git, &self.folders))?;
        let others = self.git_folders().chain(self.tracked.iter().cloned()).filter(|path| path.is_dir());
        let wanted: Vec<_> =
            [self.root.clone()].into_iter().chain(others).chain(self.folders.clone()).collect();
        for folder in wanted {
            let reach = if self.mode == RecursiveMode::Recursive { usize::MAX } else { 1 };
            if folder.ancestors().take(reach).any(|above| self.watched.contains(above)) {
                continue;
            }
            match self.watcher.watch(&folder, self.mode) {
                Ok(()) => _ = self.watched.insert(folder),
                // It has gone since the walk, or git could not read it either.
                Err(_) if folder.read_dir().is_err() => {}
                Err(_) => return None,
            }
        }
        Some(())
    }

    /// Whether anything changed within a tick.
    fn wait(&mut self) -> Option<bool> {
        let Ok(first) = self.events.recv_timeout(TICK) else { return Some(false) };
        std::thread::sleep(DEBOUNCE);
        let (mut changed, mut needs_update) = (false, false);
        for event in std::iter::once(first).chain(self.events.try_iter()) {
            let event = event.ok()?;
            needs_update |= event.need_rescan();
            let is_gone = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
            for path in &event.paths {
                if !self.is_relevant(path) {
                    continue;
                }
                changed = true;
                if is_gone && self.watched.contains(path) {
                    self.watched.retain(|folder| !folder.starts_with(path));
                }
                let is_known = self.folders.contains(path) && !is_gone;
                needs_update |= path.is_dir() && !is_known
                    || [".gitignore", "info/exclude"].iter().any(|rules| path.ends_with(rules))
                    || self.worktree.as_ref().is_some_and(|worktree| *path == worktree.git_dir.join("index"));
            }
        }
        if needs_update {
            self.update_watches()?;
        }
        Some(changed || needs_update)
    }

    /// Whether a change to `path` could alter a review.
    fn is_relevant(&self, path: &Path) -> bool {
        let parent = path.parent().unwrap_or(path);
        if self.git_folders().any(|folder| folder == parent) {
            return path.extension().is_none_or(|extension| extension != "lock");
        }
        let is_in_tree = self.folders.contains(parent) || self.tracked.contains(path) || path == self.root;
        is_in_tree && !path.starts_with(&self.data_folder)
    }
}

fn unignored_folders(root: &Path, data_folder: PathBuf) -> HashSet<PathBuf> {
    let walk = ignore::WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(move |entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && entry.file_name() != ".git"
                && entry.path() != data_folder
        })
        .build();
    walk.flatten().map(ignore::DirEntry::into_path).collect()
}

/// The tracked files that are in none of `folders`, and the folders that lead to them.
fn tracked_outside(worktree: &Worktree, folders: &HashSet<PathBuf>) -> Option<HashSet<PathBuf>> {
    let listed = worktree.git(&["ls-files", "-z", "-t"]).bytes().ok()?;
    let mut tracked = HashSet::new();
    // Each name follows a letter and a space. `S` marks a file that a sparse checkout leaves out.
    for name in fields(&listed).filter(|entry| entry[0] != b'S').filter_map(|entry| entry.get(2..)) {
        let file = worktree.root.join(OsStr::from_bytes(name));
        if file.parent().is_some_and(|folder| !folders.contains(folder)) {
            let is_outside = |path: &&Path| *path != worktree.root && !folders.contains(*path);
            tracked.extend(file.ancestors().take_while(is_outside).map(Path::to_owned));
        }
    }
    Some(tracked)
}

#[cfg(test)]
mod tests {
    use super::super::run::Git;
    use super::*;

    #[test]
    fn in_an_ignored_folder_only_tracked_files_count_with_one_watch_or_with_many() {
        for mode in [RecursiveMode::Recursive, RecursiveMode::NonRecursive] {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path().canonicalize().unwrap();
            let git = |args: &[&str]| {
                Git::new(&root).env("GIT_CONFIG_GLOBAL", "/dev/null").args(args).bytes().unwrap()
            };
            let write = |path: &str| std::fs::write(root.join(path), "dist/\n").unwrap();
            std::fs::create_dir_all(root.join("dist/js")).unwrap();
            [".gitignore", "dist/js/kept"].into_iter().for_each(write);
            git(&["init", "-q"]);
            git(&["add", "-f", "dist/js/kept"]);
            let mut watch = Watch::start(&root, &root.join("data"), mode).unwrap();
            assert_eq!(watch.watched.len() == 1, mode == RecursiveMode::Recursive);

            write("dist/js/built");
            assert_eq!(watch.wait(), Some(false));
            write("dist/js/kept");
            assert!((0..60).any(|_| watch.wait().unwrap()));
            std::fs::create_dir(root.join("new")).unwrap();
            assert!((0..60).any(|_| watch.wait().unwrap() && watch.is_relevant(&root.join("new/file"))));
        }
    }
}
