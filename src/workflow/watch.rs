//! Notices changes under `.claude`, which git often ignores.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::files::{CONTEXT, SCHEMAS, WORKFLOWS};

const TICK: Duration = Duration::from_millis(500);
/// A gate writes a record and then an artifact; one look at both is enough.
const DEBOUNCE: Duration = Duration::from_millis(100);

/// Calls `listen` until it returns false: with true at the start and after each change, and with
/// false twice a second. Once the system cannot watch, every call counts as a change.
pub fn watch(root: &Path, mut listen: impl FnMut(bool) -> bool) {
    let existing =
        || [CONTEXT, SCHEMAS, WORKFLOWS].map(|name| Some(root.join(name)).filter(|path| path.is_dir()));
    let (sender, events) = mpsc::channel();
    let mut folders = existing();
    let mut watcher = start(&folders, sender.clone()).ok();
    let mut changed = true;
    while listen(changed) {
        let first = events.recv_timeout(TICK).ok();
        let mut needs_restart = folders != existing();
        changed = first.is_some() || needs_restart || watcher.is_none();
        if changed {
            std::thread::sleep(DEBOUNCE);
        }
        for event in first.into_iter().chain(events.try_iter()) {
            match event {
                // A folder that was removed and made again has lost its watch.
                Ok(event) => {
                    needs_restart |= folders.iter().flatten().any(|folder| event.paths.contains(folder))
                }
                // Such as reaching the limit on watches in a new folder.
                Err(_) => watcher = None,
            }
        }
        if needs_restart && watcher.take().is_some() {
            folders = existing();
            watcher = start(&folders, sender.clone()).ok();
        }
    }
}

fn start(
    folders: &[Option<PathBuf>],
    sender: Sender<notify::Result<Event>>,
) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
            _ = sender.send(event);
        }
    })?;
    folders.iter().flatten().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
    Ok(watcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_made_after_the_start_is_watched() {
        let root = tempfile::tempdir().unwrap();
        let schemas = root.path().join(SCHEMAS);
        let (mut changes, mut ticks) = (0, 0..60);
        watch(root.path(), |changed| {
            changes += usize::from(changed);
            match changes {
                1 => std::fs::create_dir_all(&schemas).unwrap(),
                _ => std::fs::write(schemas.join("plan.json"), "{}").unwrap(),
            }
            changes < 3 && ticks.next().is_some()
        });
        assert_eq!(changes, 3);
    }
}
