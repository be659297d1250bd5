//! Noticing that a working tree changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Worktree;

const TICK: Duration = Duration::from_millis(500);
/// An agent saves files in bursts.
const SETTLE: Duration = Duration::from_millis(100);
/// How often to look where the system cannot watch, such as past its limit on watches.
const POLL: Duration = Duration::from_secs(3);

/// Calls `listen(true)` when the tree at `root` may have changed, and `listen(false)` about twice a second
/// otherwise, until it returns false. The first `true` comes once the watch is set, for what it missed until then.
pub fn watch(root: &Path, data_folder: &Path, listen: &mut dyn FnMut(bool) -> bool) {
    let Some(mut watch) = Watch::start(root, data_folder) else {
        let mut looked = Instant::now();
        loop {
            std::thread::sleep(TICK);
            let due = looked.elapsed() >= POLL;
            if !listen(due) {
                return;
            }
            if due {
                looked = Instant::now();
            }
        }
    };
    let mut changed = true;
    while listen(changed) {
        changed = watch.wait();
    }
}

struct Watch {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    root: PathBuf,
    git_dir: Option<PathBuf>,
    data_folder: PathBuf,
    /// Ignored folders are not among them: a build would never let the console rest.
    folders: HashSet<PathBuf>,
}

impl Watch {
    fn start(root: &Path, data_folder: &Path) -> Option<Self> {
        let (sender, events) = mpsc::channel();
        // Reading files is an event too, and a review reads them.
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(sender, config).ok()?;
        let git_dir = Worktree::discover(root).ok().flatten().map(|worktree| worktree.git_dir);
        for folder in
            git_dir.iter().flat_map(|git_dir| ["", "logs", "info", "reftable"].map(|name| git_dir.join(name)))
        {
            _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
        let data_folder = data_folder.canonicalize().unwrap_or_else(|_| data_folder.to_owned());
        let mut watch =
            Self { watcher, events, root: root.to_owned(), git_dir, data_folder, folders: HashSet::new() };
        watch.add_folders().then_some(watch)
    }

    /// Whether all could be watched.
    fn add_folders(&mut self) -> bool {
        let data_folder = self.data_folder.clone();
        let walk = ignore::WalkBuilder::new(&self.root)
            .hidden(false)
            .ignore(false)
            .require_git(false)
            .filter_entry(move |entry| {
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && entry.file_name() != ".git"
                    && entry.path() != data_folder
            })
            .build();
        walk.flatten().all(|folder| {
            !self.folders.insert(folder.path().to_owned())
                || !matches!(
                    self.watcher.watch(folder.path(), RecursiveMode::NonRecursive),
                    Err(notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. })
                )
        })
    }

    fn wait(&mut self) -> bool {
        let Ok(first) = self.events.recv_timeout(TICK) else { return false };
        std::thread::sleep(SETTLE);
        let (mut changed, mut reshaped) = (false, false);
        for event in std::iter::once(first).chain(self.events.try_iter()) {
            let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
                (changed, reshaped) = (true, true);
                continue;
            };
            for path in event.paths.iter().filter(|path| !path.starts_with(&self.data_folder)) {
                let in_git = self.git_dir.as_ref().is_some_and(|git_dir| path.starts_with(git_dir));
                changed |= !(in_git && path.extension().is_some_and(|extension| extension == "lock"));
                let moved = matches!(
                    event.kind,
                    EventKind::Remove(_) | EventKind::Modify(notify::event::ModifyKind::Name(_))
                );
                if moved && self.folders.contains(path) {
                    self.folders.retain(|folder| !folder.starts_with(path));
                }
                reshaped |= !in_git
                    && (path.ends_with(".gitignore") || path.is_dir() && !self.folders.contains(path));
            }
        }
        if reshaped {
            self.add_folders();
        }
        changed
    }
}
