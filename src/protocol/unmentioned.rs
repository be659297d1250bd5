//! The flags that an agent is told of: those that its rationales do not mention.

use super::Handler;
use crate::assess::Assessment;
use crate::config::Folders;
use crate::flags::{Flag, Settings};
use crate::model::first_lines;
use crate::text;

const LINE_BYTES: usize = 300;

impl Handler {
    /// Flags never stop a delivery, and neither does a fault in the user's config or a failure to find them.
    /// The reviewer's commands report those.
    pub(super) fn unmentioned_flags(&self, assessment: &Assessment) -> Vec<Flag> {
        let settings = Folders::around_data(self.store.folder()).and_then(|folders| Settings::load(&folders));
        let flags = assessment.all_flags(&settings.unwrap_or_default()).unwrap_or_default();
        flags.unmentioned().cloned().collect()
    }
}

/// A safe line for each, in about `bytes`.
pub(super) fn list_flags(flags: &[Flag], bytes: usize) -> Vec<String> {
    let line = |flag: &Flag| {
        let line = text::safe(format!("{} ({}): {}", flag.place(), flag.kind, flag.detail));
        line[..line.floor_char_boundary(LINE_BYTES)].to_owned()
    };
    first_lines(flags.iter().map(line), bytes)
}
