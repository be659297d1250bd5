//! `ovr prune`

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::output;
use crate::config::Folders;
use crate::error::{Error, Result};
use crate::model::{EventKind, Status, Ticket};
use crate::review::{Reviewer, Standing};
use crate::store::{FinishedTicket, NewEvent, Store, now};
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
    let store = Arc::new(Store::at(&folders.data));
    let finished_by =
        now().checked_sub(SignedDuration::from_hours(24 * i64::from(args.days))).unwrap_or(Timestamp::MIN);
    let (held, listed): (Vec<FinishedTicket>, Vec<FinishedTicket>) = store
        .read(|db| db.finished_tickets(finished_by))?
        .into_iter()
        .partition(|each| each.held_by.is_some());
    name_holders(&store, &held)?;
    let mut tickets = Vec::new();
    for FinishedTicket { ticket_id, checkpoints, .. } in &listed {
        let ticket = store.read(|db| db.find_ticket(ticket_id))?;
        let Ticket { short_id, status, title, .. } = &ticket;
        let count = text::count(*checkpoints, "checkpoint");
        output::print(&format!("{short_id:<8} {status:<9} {count:>15}  {}", text::safe(title)))?;
        tickets.push(ticket);
    }
    let reviewer = Reviewer::local(Arc::clone(&store));
    warn_of_uncommitted_work(&reviewer, &tickets);
    if !listed.is_empty() && !args.yes && !confirmed()? {
        return Err(Error::refused("nothing was pruned").hint("Answer y, or pass --yes."));
    }
    // `ovr why` and `ovr verify` go on without the checkpoints, from these records.
    for FinishedTicket { ticket_id, .. } in &listed {
        if let Err(error) = reviewer.record_approvals_of(ticket_id) {
            output::note(&format!("warning: what was approved on {ticket_id} cannot be kept: {error}"));
        }
    }
    let dropped = store.write(|db| {
        // A turn that is under way needs its baseline, whatever `--days` says.
        db.drop_unused_baselines(finished_by.min(now() - SignedDuration::from_hours(7 * 24)))?;
        let mut dropped = Vec::new();
        // A ticket may have been reopened while we asked.
        for each in db.finished_tickets(finished_by)?.iter().filter(|still| listed.contains(still)) {
            dropped.extend(db.drop_checkpoints(&each.ticket_id)?);
            db.add_event(&each.ticket_id, NewEvent::new(EventKind::System, "Its checkpoints were pruned."))?;
        }
        Ok(dropped)
    })?;
    let stored = || Ok(store.read(|db| db.captures())?.into_iter().map(|(_, capture)| capture).collect());
    let freed = git::prune(store.folder(), &dropped, stored)?.div_ceil(1024);
    output::print(&match (dropped.len(), freed) {
        (0, 0) if held.is_empty() => format!(
            "Nothing to prune: no checkpoints of tickets finished {} ago or more.",
            text::count(args.days.into(), "day")
        ),
        (0, 0) => "Nothing to prune until then.".into(),
        (count, _) => format!("Dropped {} and freed {freed} KiB.", text::count(count, "checkpoint")),
    })
}

/// Prints which unfinished tickets keep finished ones from being pruned.
fn name_holders(store: &Store, held: &[FinishedTicket]) -> Result<()> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    held.iter().flat_map(|each| &each.held_by).for_each(|holder| *counts.entry(holder).or_default() += 1);
    for (holder, count) in counts {
        let Ticket { short_id, status, title, .. } = store.read(|db| db.find_ticket(holder))?;
        let (title, held) = (text::safe(title), text::count(count, "finished ticket"));
        output::print(&format!(
            "{short_id} \"{title}\" is still in {status}, and its review needs the checkpoints of {held} \
             in its worktree. Finish or cancel it to free them."
        ))?;
    }
    Ok(())
}

fn warn_of_uncommitted_work(reviewer: &Reviewer, tickets: &[Ticket]) {
    for Ticket { id, short_id, .. } in tickets.iter().filter(|ticket| ticket.status == Status::Complete) {
        // A repository that cannot be read must not keep its checkpoints from being dropped.
        let standing = reviewer.standing(id).ok().flatten();
        if let Some(standing) = standing.filter(|it| !matches!(it, Standing::Committed | Standing::Merged)) {
            output::note(&format!(
                "warning: {short_id} is approved but {standing}, and `ovr commit {short_id}` needs its checkpoints"
            ));
        }
    }
}

fn confirmed() -> Result<bool> {
    output::note("Drop their checkpoints? The tickets stay, but their diffs can no longer be opened. [y/N]");
    let mut answer = String::new();
    std::io::stdin().lock().take(100).read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
