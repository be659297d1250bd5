//! Notices changes under `.claude`, which git often ignores.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};

use super::project::{CONTEXT, SCHEMAS, WORKFLOWS};

const TICK: Duration = Duration::from_millis(500);
/// A gate writes a record and then an artifact; one look at both is enough.
const SETTLE: Duration = Duration::from_millis(100);

/// Calls `listen` until it returns false: with true at the start and after each change, and with
/// false twice a second. Where the system cannot watch, every call counts as a change.
pub fn watch(root: &Path, mut listen: impl FnMut(bool) -> bool) {
    let (sender, changes) = mpsc::channel();
    let report = sender.clone();
    let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            _ = report.send(());
        }
    })
    .and_then(|mut watcher| {
        let folders = [CONTEXT, SCHEMAS, WORKFLOWS].map(|folder| root.join(folder));
        folders
            .iter()
            .filter(|folder| folder.is_dir())
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
        Ok(watcher)
    });
    let mut changed = true;
    while listen(changed) {
        changed = changes.recv_timeout(TICK).is_ok() || watcher.is_err();
        if changed {
            std::thread::sleep(SETTLE);
            changes.try_iter().count();
        }
    }
}
