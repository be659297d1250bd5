//! Changes that deserve a look whatever was said about them, found by fixed rules. `docs/flags.md` has the rules.
//!
//! Each kind is a function that reads one `FileChange` and adds to `Found`. Then `gather` looks at all files
//! together: it drops what only moved, and makes one `Flag` for each kind in a file.

mod assertions;
mod check_silenced;
mod dependency;
mod document;
mod expected_values;
mod file;
mod finding;
mod flag;
mod gather;
mod guardrail;
mod hidden;
mod kind;
mod line_rules;
mod lost_assertions;
mod permission;
mod rules;
mod secret;
mod sensitive;
mod settings;
mod source;
mod stub;
mod swallowed;
mod test_cases;
mod test_pairs;
mod test_removed;
mod test_skipped;
mod test_weakened;
#[cfg(test)]
mod tests;
mod thin;

pub use file::{FileChange, ReviewedFile, Side};
use finding::Found;
pub use flag::{Flag, Flags};
pub use kind::FlagKind;
pub use settings::Settings;

use crate::error::{Error, Result};
use crate::model::RecordedRationale;

/// Below this many files, a second thread costs more than it saves.
const FILES_PER_THREAD: usize = 16;

/// Each looks at one file. Most files deserve no flag, so each starts with a cheap test of the changed lines.
const FINDERS: &[fn(&FileChange<'_>, &mut Found)] = &[
    test_removed::find,
    test_skipped::find,
    test_weakened::find,
    stub::find,
    swallowed::find,
    line_rules::find,
    guardrail::find,
    dependency::find,
    sensitive::find,
    permission::find,
    hidden::find,
];

/// Everything that flags depend on.
pub struct Input<'a> {
    pub files: &'a [ReviewedFile<'a>],
    pub rationales: &'a [RecordedRationale],
    /// The old and the new text of the file at an index.
    pub read: &'a (dyn Fn(usize) -> Result<[Vec<u8>; 2]> + Sync),
    pub settings: &'a Settings,
}

/// Works on at most `threads` threads. `go_on` is asked before each file, and stops the work with false.
pub fn find(input: &Input<'_>, threads: usize, go_on: &(dyn Fn() -> bool + Sync)) -> Result<Flags> {
    if !FlagKind::ALL.iter().any(|&kind| input.settings.is_on(kind)) {
        return Ok(Flags::default());
    }
    let count = input.files.len();
    let mut found = crate::parallel::map(count, threads.min(count / FILES_PER_THREAD), |index| {
        if !go_on() {
            return Err(Error::failed("the search for flags was stopped"));
        }
        let read = || (input.read)(index);
        let (file, mut found) =
            (FileChange::new(&input.files[index], &read, input.settings), Found::default());
        FINDERS.iter().for_each(|finder| finder(&file, &mut found));
        found.by_patterns |= file.finish()?;
        Ok(found)
    })?;
    thin::find(input.files, input.rationales, &mut found);
    Ok(gather::gather(input.files, input.rationales, input.settings, found))
}
