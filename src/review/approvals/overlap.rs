//! Unmerged tickets that change the same lines, so that the second to be merged will conflict.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::standing::Standing;
use crate::assess::Assessment;
use crate::error::Result;
use crate::history::Scope;
use crate::model::{RepoPath, Status, Ticket, TicketId};
use crate::review::Reviewer;
use crate::store::ApprovedFile;

/// How many of a file's newest approvals, and of a project's newest deliveries in review, are looked at.
const MOST: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The other ticket.
    pub short_id: String,
    pub path: RepoPath,
    /// From 1, as this ticket has the file.
    pub line: usize,
}

impl Overlap {
    /// A sentence, which holds untrusted text.
    pub fn describe(all: &[Self]) -> Option<String> {
        let places =
            Vec::from_iter(all.iter().map(|it| format!("{} at {}:{}", it.short_id, it.path, it.line)));
        (!all.is_empty()).then(|| format!("It changes the same lines as unmerged {}.", places.join(", ")))
    }
}

/// Which tickets to compare with. Each delivery in review costs a comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rivals {
    Approved,
    AlsoInReview,
}

type Files = Arc<[ApprovedFile]>;

/// Keeps the changes of the deliveries that it has compared, by ticket and round.
#[derive(Default)]
pub struct Overlaps(Mutex<HashMap<(TicketId, usize), Files>>);

impl Overlaps {
    /// One for each other ticket. It stops early once `go_on` is false.
    pub fn of(
        &self,
        reviewer: &Reviewer,
        ticket: &Ticket,
        rivals: Rivals,
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Overlap>> {
        let mut own = self.files(reviewer, ticket, go_on)?.to_vec();
        own.retain(|file| !file.follows_round);
        let mut found = BTreeMap::new();
        let listed = match rivals {
            Rivals::AlsoInReview => reviewer.source.top_tickets(4 * MOST as u32)?.unwrap_or_default(),
            Rivals::Approved => Vec::new(),
        };
        let is_rival = |other: &&Ticket| {
            other.status == Status::Review && other.project_id == ticket.project_id && other.id != ticket.id
        };
        for other in listed.iter().rev().filter(is_rival).take(MOST).filter(|_| !own.is_empty() && go_on()) {
            // One that cannot be compared reports that when it is opened.
            let theirs = self.files(reviewer, other, go_on).unwrap_or_default();
            if let Some(place) = first_overlap(&own, &theirs)? {
                found.insert(other.short_id.clone(), Some(place));
            }
        }
        for file in own.iter().take_while(|_| go_on()) {
            let project = std::slice::from_ref(&file.project);
            let theirs = reviewer.read_store(|db| db.approved_files_named(project, &file.path, MOST))?;
            for other in theirs.chunks(1) {
                let Some(place) = first_overlap(std::slice::from_ref(file), other)? else { continue };
                let approval = reviewer.store.read(|db| db.approval(&other[0].verdict_id))?;
                if approval.ticket_id != ticket.id && !found.contains_key(&approval.short_id) {
                    let is_unmerged =
                        reviewer.standing(&approval.ticket_id)?.is_some_and(Standing::is_unmerged);
                    found.insert(approval.short_id, is_unmerged.then_some(place));
                }
            }
        }
        let found = found.into_iter().filter_map(|(short_id, place)| Some((short_id, place?)));
        Ok(found.map(|(short_id, (path, line))| Overlap { short_id, path, line }).collect())
    }

    /// Comparing a server's ticket takes a checkpoint of its checkout, so one counts only once it is approved.
    fn files(
        &self,
        reviewer: &Reviewer,
        ticket: &Ticket,
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Files> {
        let approval = reviewer.read_store(|db| db.newest_approval(&ticket.id))?;
        if let Some(approval) = approval.filter(|_| ticket.status == Status::Complete) {
            return Ok(reviewer
                .store
                .read(|db| db.files_of_approval(&approval.verdict_id, u32::MAX))?
                .into());
        }
        let (known, key) =
            (|| self.0.lock().unwrap_or_else(PoisonError::into_inner), (ticket.id.clone(), ticket.round));
        let files = known().get(&key).cloned();
        if files.is_some() || ticket.status != Status::Review || ticket.tally.is_none() {
            return Ok(files.unwrap_or_default());
        }
        let shown = reviewer.source.reload(&ticket.id)?;
        let comparison = reviewer.source.comparison(&shown, &Scope::Delivered)?;
        let assessment = Assessment::new(Arc::clone(&comparison), 1, &|_, _| go_on())?;
        let record = reviewer.record_of(&shown, &Default::default(), &assessment)?;
        let files: Files = record.files.into_iter().map(|(file, _)| file).collect();
        known().insert(key, Arc::clone(&files));
        Ok(files)
    }
}

fn first_overlap(own: &[ApprovedFile], theirs: &[ApprovedFile]) -> Result<Option<(RepoPath, usize)>> {
    let by_name =
        HashMap::<_, _>::from_iter(theirs.iter().map(|file| ((&file.project, file.names().next()), file)));
    for file in own {
        let Some(other) = by_name.get(&(&file.project, file.names().next())) else { continue };
        if let Some(lines) = file.patch.overlap(&other.patch)? {
            return Ok(Some((file.path.clone(), lines.start + 1)));
        }
    }
    Ok(None)
}

impl Standing {
    pub fn is_unmerged(self) -> bool {
        self < Self::PartlyMerged
    }
}
