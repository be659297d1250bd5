//! What `ovr diff` and `ovr coverage` compare when there is no ticket.

use std::ffi::OsString;
use std::path::PathBuf;

use super::source::worktree_here;
use crate::error::Result;
use crate::git::Worktree;
use crate::history::{DiffArgs, Range};

#[derive(Debug, clap::Args)]
#[group(id = "without_ticket")]
pub struct RangeArgs {
    /// REV, REV^!, A B, A..B or A...B, as for `git diff` [default: HEAD against the working tree]
    range: Vec<OsString>,
    /// Only these paths, as for `git diff`
    #[arg(last = true)]
    path: Vec<OsString>,
    /// Compare the index, not the working tree
    #[arg(long, visible_alias = "cached")]
    staged: bool,
    /// A file of rationales, or - for standard input; may be given several times
    #[arg(long, value_name = "FILE")]
    rationales: Vec<PathBuf>,
}

impl RangeArgs {
    pub fn range(&self, data_folder: PathBuf) -> Result<Range> {
        let worktree = Worktree::named_by_environment()?.map_or_else(worktree_here, Ok)?;
        let args = DiffArgs::parse(&worktree, &self.range, &self.path, self.staged)?;
        Ok(Range { worktree, args, rationale_files: self.rationales.clone(), data_folder })
    }
}
