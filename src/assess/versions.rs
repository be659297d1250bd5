//! One file as several trees have it, each content read once.

use crate::error::Result;
use crate::git::{Change, Entry, FileContent, Objects, Tree};

pub(super) struct FileVersions<'a> {
    objects: &'a Objects,
    change: &'a Change,
    sides: [&'a FileContent; 2],
    others: Vec<(Option<Entry>, FileContent)>,
}

pub(super) struct FileVersion {
    /// 0 and 1 are the sides under review; the others follow.
    slot: usize,
    /// It is there under its present name, and no longer under the old one.
    pub has_new_name: bool,
}

impl<'a> FileVersions<'a> {
    pub fn new(objects: &'a Objects, change: &'a Change, sides: [&'a FileContent; 2]) -> Self {
        Self { objects, change, sides, others: Vec::new() }
    }

    pub fn find(&mut self, tree: &Tree) -> Result<FileVersion> {
        let by_old_name =
            self.change.old_path.as_ref().map_or(Ok(None), |at| self.objects.entry_in_places(tree, at))?;
        let by_new_name = self.objects.entry_in_places(tree, &self.change.path)?;
        let has_new_name = by_new_name.is_some() && by_old_name.is_none();
        let entry = by_new_name.or(by_old_name);
        let others = self.others.iter().map(|(entry, _)| entry);
        let sides = [&self.change.old, &self.change.new];
        if let Some(slot) = sides.into_iter().chain(others).position(|known| *known == entry) {
            return Ok(FileVersion { slot, has_new_name });
        }
        let loaded = self.objects.load_converted(&self.change.path, entry.as_ref())?;
        self.others.push((entry, loaded));
        Ok(FileVersion { slot: self.others.len() + 1, has_new_name })
    }

    pub fn get(&self, version: &FileVersion) -> &FileContent {
        self.sides.get(version.slot).copied().unwrap_or_else(|| &self.others[version.slot - 2].1)
    }
}

/// The same bytes, and both or neither a plain file.
pub(super) fn same_content(one: &FileContent, other: &FileContent) -> bool {
    let kind = |file: &FileContent| file.mode.map(|mode| mode.is_file());
    one.bytes == other.bytes && kind(one) == kind(other)
}
