//! `ovr report`.

use super::output;
use super::source::SourceFlags;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its UUID or short id
    ticket: String,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// A pull request's description
    Markdown,
    /// A commit message
    Commit,
    /// A file for `ovr diff --rationales`
    Rationales,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let reviewer = flags.open()?.reviewer;
    let report = reviewer.report(&reviewer.source.open(&args.ticket)?)?;
    if report.approval.is_none() {
        output::note(&format!("note: {} is not approved.", report.short_id));
    }
    match args.format {
        Format::Markdown => output::print(&report.markdown()),
        Format::Commit => output::print(&report.commit_message()),
        Format::Rationales => output::print_json(&report.rationales()),
    }
}
