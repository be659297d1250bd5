//! `ovr prune`

use std::io::{BufRead, Read};

use jiff::{SignedDuration, Timestamp};

use super::output;
use crate::config::Folders;
use crate::error::{Error, Result};
use crate::store::{NewEvent, Store, now};
use crate::{git, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// For how many days a ticket must have been complete or cancelled
    #[arg(long, value_name = "N", default_value_t = 30)]
    days: u16,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args, folders: &Folders) -> Result<()> {
    let store = Store::at(&folders.data);
    let finished_by =
        now().checked_sub(SignedDuration::from_hours(24 * i64::from(args.days))).unwrap_or(Timestamp::MIN);
    let listed = store.read(|db| db.prunable(finished_by))?;
    if listed.is_empty() {
        return output::print(&format!(
            "Nothing to prune: no checkpoints of tickets finished {} ago or more.",
            text::count(args.days.into(), "day")
        ));
    }
    for (id, count) in &listed {
        let ticket = store.read(|db| db.find_ticket(id))?;
        let count = text::count(*count, "checkpoint");
        output::print(&format!(
            "{:<8} {:<9} {count:>15}  {}",
            ticket.short_id,
            ticket.status,
            text::safe(&ticket.title)
        ))?;
    }
    if !args.yes && !confirmed()? {
        return Err(Error::refused("nothing was pruned").hint("Answer y, or pass --yes."));
    }
    let (dropped, kept) = store.write(|db| {
        let mut dropped = Vec::new();
        // A ticket may have been reopened while we asked.
        for (id, _) in db.prunable(finished_by)?.iter().filter(|still| listed.contains(still)) {
            dropped.extend(db.drop_checkpoints(id)?);
            db.add_event(id, NewEvent::new("system", "Its checkpoints were pruned."))?;
        }
        let kept: Vec<_> = db.captures()?.into_iter().map(|(_, capture)| capture).collect();
        Ok((dropped, kept))
    })?;
    let freed = git::prune(store.folder(), &dropped, &kept)?;
    output::print(&format!(
        "Dropped {} and freed {} KiB.",
        text::count(dropped.len(), "checkpoint"),
        freed.div_ceil(1024)
    ))
}

fn confirmed() -> Result<bool> {
    output::note("Drop their checkpoints? The tickets stay, but their diffs can no longer be opened. [y/N]");
    let mut answer = String::new();
    std::io::stdin().lock().take(100).read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
