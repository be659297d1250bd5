//! Lines for files that git calls binary: UTF-16, and what a textconv prints.
//!
//! Only a review reads files this way. Merges, reverts and ids use the stored bytes.

use encoding_rs::{Encoding, UTF_8};

use super::{Change, Conversion, Entry, FileContent, Mode, Objects};
use crate::diff;
use crate::error::Result;
use crate::model::RepoPath;

impl Objects {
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
}

fn decode(bytes: &[u8]) -> Option<(Conversion, Vec<u8>)> {
    let (encoding, mark) = Encoding::for_bom(bytes).filter(|&(encoding, _)| encoding != UTF_8)?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    Some((Conversion::Encoding(encoding.name()), text.into_owned().into_bytes()))
}
