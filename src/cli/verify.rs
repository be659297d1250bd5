//! `ovr verify`

use super::output;
use super::source::{SourceFlags, worktree_here};
use crate::error::{Error, Result};
use crate::model::first_lines;
use crate::review::Verification;
use crate::text;

/// About how much is printed of what was not approved. `--json` has it all.
const LIST_BYTES: usize = 8_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The commits to check: A..B, such as origin/main..HEAD, or COMMIT^! for one
    range: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let found = flags.open_for_approvals()?.verify(&worktree_here()?, &args.range)?;
    if args.json {
        output::print_json(&found)?;
    } else {
        print(&found)?;
    }
    if found.approved {
        return Ok(());
    }
    let cause =
        format!("{} has {} that nobody approved", args.range, text::count(found.unapproved.len(), "change"));
    Err(Error::refused(cause).hint("Take them out, or have them delivered on a ticket and approve that."))
}

fn print(found: &Verification) -> Result<()> {
    found.notices.iter().for_each(|notice| output::note(&format!("note: {}", text::safe(notice))));
    for ticket in &found.tickets {
        let (id, reviewer) = (&ticket.short_id, &ticket.reviewer);
        output::print(&text::safe(format!("{id}  approved by {reviewer}  {}", ticket.title)))?;
        if let [first, more @ ..] = &ticket.missing[..] {
            let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            output::note(&text::safe(format!(
                "note: some of what was approved on {id} is not here: {first}{more}"
            )));
        }
    }
    let lines = found.unapproved.iter().map(|it| {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        text::safe(format!("{}{line}: {}: {}", it.path, it.kind, it.text))
    });
    first_lines(lines, LIST_BYTES).iter().try_for_each(|line| output::print(line))?;
    match found.files {
        _ if !found.approved => Ok(()),
        0 => output::print("This range changes nothing."),
        files => output::print(&format!("Every change was approved, in {}.", text::count(files, "file"))),
    }
}
