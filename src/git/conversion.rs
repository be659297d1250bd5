//! Lines for files that git calls binary: UTF-16, and what a textconv prints.
//!
//! Only a review reads files this way. Merges, reverts and ids use the stored bytes.

use encoding_rs::{Encoding, UTF_8};

use super::filter_rules::ATTRIBUTES;
use super::textconv::{Converted, Textconv};
use super::{
    Change, Conversion, Entry, FileContent, Mode, Objects, Oid, Tree, Worktree, disk, unless_missing,
};
use crate::diff;
use crate::error::Result;
use crate::model::RepoPath;

impl Objects {
    /// Allows the textconvs that applied when the working tree was `base`, and the settings had `digest`.
    pub fn trust_textconvs(&self, base: Option<Oid>, digest: Option<String>) {
        self.textconv.get_or_init(|| Textconv::new(base, digest));
    }

    /// As `load`, with the text of the file at `path` converted where that gives it lines.
    pub fn load_converted(&self, path: &RepoPath, entry: Option<&Entry>) -> Result<FileContent> {
        let mut file = self.load(entry)?;
        if file.mode.is_some_and(Mode::is_file) {
            let converted = match decode(&file.bytes) {
                None if diff::is_binary(&file.bytes) => self.run_textconv(path, &file.bytes)?,
                decoded => decoded,
            };
            file.converted = converted.filter(|(_, text)| !diff::is_binary(text));
        }
        Ok(file)
    }

    /// As `sides`, each read by `load_converted`.
    pub fn converted_sides(&self, change: &Change) -> Result<[FileContent; 2]> {
        let old =
            self.load_converted(change.old_path.as_ref().unwrap_or(&change.path), change.old.as_ref())?;
        Ok(FileContent::compared([old, self.load_converted(&change.path, change.new.as_ref())?]))
    }

    fn run_textconv(&self, path: &RepoPath, bytes: &[u8]) -> Result<Converted> {
        let (Some(textconv), Some(worktree)) = (self.textconv.get(), &self.worktree) else { return Ok(None) };
        textconv.run(worktree, path, bytes, || {
            let same =
                self.tree_of(textconv.base).and_then(|base| self.attributes_match(worktree, &base, path));
            Ok(unless_missing(same)? == Some(true))
        })
    }

    /// git reads attributes from the disk, so those of each folder above `path` must still be as in `base`.
    fn attributes_match(&self, worktree: &Worktree, base: &Tree, path: &RepoPath) -> Result<bool> {
        for folder in path.as_path().ancestors().skip(1) {
            let file = RepoPath::from(folder).join(ATTRIBUTES);
            let then = self.load(self.entry(base, &file)?.as_ref())?.bytes;
            let now = disk::optional_text(&worktree.root.join(file.as_path()))?;
            if !String::from_utf8_lossy(&then).lines().eq(now.lines()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn decode(bytes: &[u8]) -> Converted {
    let (encoding, mark) = Encoding::for_bom(bytes).filter(|&(encoding, _)| encoding != UTF_8)?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    Some((Conversion::Encoding(encoding.name()), text.into_owned().into_bytes()))
}
