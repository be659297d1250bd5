//! A three-way merge of one file, which may fail.

use super::{Entry, Objects};
use crate::diff::{self, Winner};
use crate::error::Result;

/// A file in one tree; `None` if it is not there.
pub type FileEntry = Option<Entry>;

impl Objects {
    /// As `diff::merge`, for files of any kind.
    pub fn merge_entries(
        &self,
        [base, theirs, ours]: [&FileEntry; 3],
        winner: Winner,
        example: &[u8],
    ) -> Result<Option<FileEntry>> {
        let alike = |one: &FileEntry, other: &FileEntry| self.alike(one.as_ref(), other.as_ref());
        if alike(theirs, base)? {
            return Ok(Some(ours.clone()));
        }
        if alike(ours, base)? || alike(ours, theirs)? {
            return Ok(Some(theirs.clone()));
        }
        let files = [self.load(base.as_ref())?, self.load(theirs.as_ref())?, self.load(ours.as_ref())?];
        let mode = if files[2].mode == files[0].mode { files[1].mode } else { files[2].mode };
        let are_files = files.iter().all(|file| file.mode.is_none_or(|mode| mode.is_file()));
        let bytes = match files.each_ref().map(|file| &file.bytes[..]) {
            _ if !are_files || theirs.is_none() || ours.is_none() => None,
            [old, theirs, ours] if old == theirs => Some(ours.to_vec()),
            [old, theirs, ours] if old == ours || theirs == ours => Some(theirs.to_vec()),
            texts if files.iter().all(|file| file.is_text()) => diff::merge(texts, winner, example)?,
            _ => None,
        };
        Ok(match (mode.zip(bytes), winner) {
            (Some((mode, bytes)), _) => Some(Some(Entry::of_bytes(mode, &bytes))),
            (None, Winner::Neither) => None,
            (None, Winner::Theirs) => Some(theirs.clone()),
            (None, Winner::Ours) => Some(ours.clone()),
        })
    }
}
