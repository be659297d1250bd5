//! When an agent's hook last fired, and its last failure, for `ovr doctor`. They are files, since the
//! store may be what failed.

use std::path::Path;

use jiff::Timestamp;

use super::activation::agent_file;
use crate::model::Program;

#[derive(Clone, Copy)]
pub(super) enum Log {
    Fired,
    Failure,
}

impl Log {
    fn extension(self) -> &'static str {
        match self {
            Self::Fired => "fired",
            Self::Failure => "failure",
        }
    }

    /// If this fails, there is nowhere left to say so.
    pub fn write(self, data_folder: &Path, program: Program, text: &str) {
        _ = std::fs::write(agent_file(data_folder, program, self.extension()), text);
    }

    pub fn read(self, data_folder: &Path, program: Program) -> Option<(Timestamp, String)> {
        let file = agent_file(data_folder, program, self.extension());
        let time = file.metadata().ok()?.modified().ok()?.try_into().ok()?;
        Some((time, std::fs::read_to_string(file).ok()?))
    }
}
