//! `ovr why`

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::output;
use super::source::SourceFlags;
use crate::error::Result;
use crate::review::{LineOnDisk, Piece, file_and_line};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A line of a file as it is on disk, such as src/upload.ts:40
    #[arg(value_name = "FILE:LINE")]
    place: OsString,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let (file, line) = file_and_line(args.place.as_bytes())?;
    let asked = LineOnDisk::new(file, line)?;
    let why = flags.open_for_approvals()?.why(asked)?;
    if args.json {
        return output::print_json(&why);
    }
    // Further lines are indented, so that an agent's words cannot pass for a line of ours.
    let hang = |words: &str, by: usize| words.trim_end().replace('\n', &format!("\n{:by$}", ""));
    let lines = why.in_words().into_iter().map(|piece| match piece {
        Piece::Title(words) => text::safe(words),
        Piece::Field(label, words) => format!("  {label:<8} {}", hang(&words, 11)),
        Piece::Detail(words) | Piece::Warning(words) => hang(&words, 2),
        Piece::Break => String::new(),
    });
    let place = text::safe(format!("{}:{line}  {}", file.display(), why.text.trim()));
    let is_uncommitted = why.ticket.is_some() && why.commit.is_none();
    let lines = lines.chain(is_uncommitted.then(|| "\nNot committed yet.".into()));
    output::print(&format!("{place}\n\n{}", Vec::from_iter(lines).join("\n")))
}
