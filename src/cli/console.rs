//! The commands that open the console: `ovr`, `ovr review` and `ovr diff`.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::range::RangeArgs;
use super::source::{Setup, SourceFlags};
use crate::config::Folders;
use crate::console::{self, Compare, DiffStart, Start};
use crate::demo::Demo;
use crate::error::Result;
use crate::history::Range;
use crate::review::Reviewer;

#[derive(Debug, clap::Args)]
pub struct ReviewArgs {
    /// Its UUID or short id
    pub ticket: String,
}

#[derive(Debug, clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    range: RangeArgs,
    /// Show no commit messages. A range without --rationales has them by default
    #[arg(long, conflicts_with = "commits")]
    no_commits: bool,
    /// On leaving, print the open comments as one message
    #[arg(long)]
    print_comments: bool,
}

pub fn open(flags: SourceFlags, start: Start) -> Result<()> {
    let Setup { reviewer, config, folders } = flags.open()?;
    console::run(reviewer, &config, &folders, start)
}

pub fn diff(args: DiffArgs) -> Result<()> {
    let DiffArgs { range, no_commits, print_comments } = args;
    let folders = Folders::find()?;
    let range = Arc::new(range.range(folders.data.clone(), !no_commits)?);
    let compare = start_comparing(Arc::clone(&range));
    let Setup { reviewer, config, folders } = SourceFlags::LOCAL.open_in(folders)?;
    let review = Reviewer::review_of_folder(&range.worktree.root, range.args.revisions.as_deref());
    let project = range.worktree.root.file_name().unwrap_or_default().display();
    let title = format!("{project} · {}", range.args.title());
    let first_file = range.rationale_files.first().and_then(|file| first_named_in(file));
    let compare_commit = Arc::new(move |id: &str| range.compare_commit(id));
    let start = DiffStart { compare, compare_commit, review, title, first_file, print_comments };
    console::run(reviewer, &config, &folders, Start::Diff(start))
}

/// Guesses the first file to be shown, so that its grammar can be compiled meanwhile. Skips pipes, which read only
/// once, and the rationales of a large change, which needs every core to be listed.
fn first_named_in(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|found| found.is_file() && found.len() < 100_000)?;
    Some(std::fs::read_to_string(file).ok()?.split_once("\"file_path\"")?.1.split('"').nth(1)?.to_owned())
}

/// The first comparison gets under way at once: git then runs while the console starts.
fn start_comparing(range: Arc<Range>) -> Compare {
    let started = Arc::clone(&range);
    let first = Mutex::new(Some(std::thread::spawn(move || started.compare())));
    Arc::new(move || {
        let first = first.lock().ok().and_then(|mut first| first.take());
        first.and_then(|running| running.join().ok()).unwrap_or_else(|| range.compare())
    })
}

/// The user's theme and keys apply; the user's store is never opened.
pub fn demo() -> Result<()> {
    let config_folder = Folders::find()?.config;
    let demo = Demo::make()?;
    std::env::set_current_dir(&demo.project)?;
    let Setup { reviewer, config, folders } =
        SourceFlags::LOCAL.open_in(Folders { data: demo.data.clone(), config: config_folder })?;
    console::run(reviewer, &config, &folders, Start::Inbox)
}
