//! Takes carried claims in place of their rationales' own checkpoints, which then stay unopened.

use std::collections::{HashMap, HashSet};

use super::ticket_history::TicketHistory;
use crate::assess::Carried;
use crate::error::Result;
use crate::model::RecordedRationale;

/// Rationales, by their indexes in the review, that count from one checkpoint.
pub(super) struct Group {
    /// `None` for those that are pinned to none.
    pub checkpoint: Option<usize>,
    pub rationales: Vec<usize>,
    pub carried: Option<Carried>,
}

impl TicketHistory {
    /// Moves rationales to the newest claims that were carried before checkpoint `end`. Those of `end` itself
    /// are left out, so that a delivery is always assessed as it was when it was made.
    pub fn with_carried(
        &self,
        mut groups: Vec<Group>,
        rationales: &[RecordedRationale],
        end: Option<usize>,
    ) -> Result<Vec<Group>> {
        let earlier = &self.checkpoints[..end.unwrap_or(self.checkpoints.len())];
        let Some(last) = earlier.last() else { return Ok(groups) };
        let positions: HashMap<_, _> = earlier.iter().map(|each| &each.id).zip(0..).collect();
        let mut added = Vec::new();
        for (id, file) in self.store.read(|db| db.newest_carried_files(&last.id))? {
            let Some(&at) = positions.get(&id) else { continue };
            let in_time = groups.iter().filter(|group| group.checkpoint <= Some(at));
            let candidates = in_time.flat_map(|group| &group.rationales).map(|&at| (at, &rationales[at]));
            let Some(carried) = Carried::new(file, candidates) else { continue };
            let replaced = carried.replaces();
            let moved = HashSet::<&usize>::from_iter(&replaced);
            groups.iter_mut().for_each(|group| group.rationales.retain(|index| !moved.contains(index)));
            added.push(Group { checkpoint: Some(at), rationales: replaced, carried: Some(carried) });
        }
        groups.retain(|group| !group.rationales.is_empty());
        groups.extend(added);
        groups.sort_by_key(|group| group.checkpoint);
        Ok(groups)
    }
}
