//! What `ovr diff` and `ovr coverage` compare when there is no ticket.

use std::ffi::OsString;
use std::path::PathBuf;

use super::source::worktree_here;
use crate::error::{Error, Result};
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
    /// Take each commit's message as the rationale for the lines that it last wrote
    #[arg(long)]
    commits: bool,
}

impl RangeArgs {
    /// With `offers_commits`, a range that has no rationale files gets `--commits` unasked.
    pub fn range(&self, data_folder: PathBuf, offers_commits: bool) -> Result<Range> {
        let worktree = Worktree::named_by_environment()?.map_or_else(worktree_here, Ok)?;
        let args = DiffArgs::parse(&worktree, &self.range, &self.path, self.staged)?;
        if self.commits && args.revisions.is_none() {
            return Err(Error::invalid("--commits needs a range").hint("Give one, such as main...HEAD."));
        }
        let with_commits =
            self.commits || offers_commits && args.revisions.is_some() && self.rationales.is_empty();
        Ok(Range { worktree, args, with_commits, rationale_files: self.rationales.clone(), data_folder })
    }
}
