//! Adds the uncommitted work of nested repositories to a scan, as places.

use std::path::Path;

use super::{Objects, Scan, ScanContext, Tree, Worktree};
use crate::error::Result;
use crate::model::{RepoPath, Uncaptured};

impl Scan {
    /// Reads each nested repository that has uncommitted work. One whose work no lines can show stays a gap.
    pub(super) fn add_nested_work(
        &mut self,
        outer: &Worktree,
        objects: &Objects,
        data_folder: &Path,
    ) -> Result<()> {
        let nested = self.missed.iter().filter(|(_, (reason, _))| *reason == Uncaptured::NestedRepository);
        for path in Vec::from_iter(nested.map(|(path, _)| path.clone())) {
            let inner =
                Worktree::at(&outer.root.join(path.as_path()))?.filter(|inner| inner.format == outer.format);
            let Some(inner) = inner else { continue };
            objects.add_repository(&inner);
            let scan = inner.scan(objects, &ScanContext::default(), data_folder)?;
            if scan.index_only_versions(objects)?.is_empty() && scan.tree != Tree::default() {
                self.add_missed_of(&path, &scan);
                self.tree.set_place(path, scan.tree);
            }
        }
        Ok(())
    }

    /// Takes over what the scan of the place at `path` could not capture.
    pub fn add_missed_of(&mut self, path: &RepoPath, place: &Self) {
        let missed = place.missed.iter().filter(|(inner, _)| !place.tree.places.contains_key(inner));
        self.missed.extend(missed.map(|(inner, found)| (path.join(inner.as_bytes()), found.clone())));
    }
}
