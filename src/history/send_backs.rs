//! Finds the deliveries that were sent back, and the files that have been put back since.

use std::collections::HashMap;

use super::ticket_history::TicketHistory;
use crate::assess::{Place, SentBack};
use crate::error::Result;
use crate::git::{Change, Tree, unless_missing};
use crate::model::{Checkpoint, CheckpointKind, RecordedRationale, Verdict, VerdictKind};

impl TicketHistory {
    /// Those before checkpoint `end` of which `place` has put something back. `base` is the base at `end`.
    pub fn send_backs(
        &self,
        place: &Place,
        base: &Tree,
        rationales: &[RecordedRationale],
        end: Option<usize>,
    ) -> Result<Vec<SentBack>> {
        let end = end.unwrap_or(self.checkpoints.len());
        let indexes = self.sent_back_before(end)?;
        let positions: HashMap<_, _> = self.checkpoints.iter().map(|each| &each.id).zip(0..).collect();
        let mut all = Vec::new();
        for (number, &index) in indexes.iter().enumerate() {
            let next_round = index + 1..=indexes.get(number + 1).copied().unwrap_or(end);
            let find = || -> Result<SentBack> {
                let mut sent = SentBack { trees: self.trees(index)?, ..SentBack::default() };
                sent.changes = self.objects.changes_in_places(&sent.trees[0], &sent.trees[1])?.0;
                for change in &sent.changes {
                    if self.is_put_back(change, &sent.trees[1], place, base)? {
                        sent.put_back.insert(change.path.clone());
                    }
                }
                for (at, each) in rationales.iter().enumerate().filter(|_| !sent.put_back.is_empty()) {
                    let [first, again] = [&each.checkpoint_id, &each.repeated_at]
                        .map(|id| positions.get(id.as_ref()?).copied());
                    sent.answers.extend(first.is_some_and(|first| next_round.contains(&first)).then_some(at));
                    if let Some(again) = again.filter(|&again| again <= end) {
                        let [_, tree] = self.trees(again)?;
                        sent.repeated.insert(at, tree);
                    }
                }
                Ok(sent)
            };
            // Without its objects nothing is known to be put back, and the orphans stay gaps.
            all.extend(unless_missing(find())?.filter(|sent| !sent.put_back.is_empty()));
        }
        Ok(all)
    }

    /// The indexes of the checkpoints that a standing send-back was about.
    fn sent_back_before(&self, end: usize) -> Result<Vec<usize>> {
        let delivered = || {
            self.checkpoints[..end].iter().enumerate().filter(|(_, it)| it.kind == CheckpointKind::Delivery)
        };
        let ids = Vec::from_iter(delivered().map(|(_, each)| &each.id));
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut verdicts = self.store.read(|db| db.verdicts_near(&ids))?;
        verdicts.retain(|verdict| verdict.kind == VerdictKind::SendBack && verdict.undone_at.is_none());
        let judged = |verdict: &Verdict| {
            let was_shown = |each: &Checkpoint| {
                let mut commits = verdict.tree.iter().chain(verdict.places.values());
                each.created_at <= verdict.created_at && commits.any(|it| *it == each.capture.git_commit_id)
            };
            Some(delivered().rfind(|(_, each)| was_shown(each))?.0)
        };
        let mut indexes = Vec::from_iter(verdicts.iter().filter_map(judged));
        indexes.sort_unstable();
        indexes.dedup();
        Ok(indexes)
    }

    /// A change also leaves a review when it is merged, pulled in, or hidden. None of those puts it back.
    fn is_put_back(&self, change: &Change, delivered: &Tree, now: &Place, base: &Tree) -> Result<bool> {
        let Change { path, old, .. } = change;
        let is_as_before = |tree| self.objects.entry_in_places(tree, path).map(|entry| entry == *old);
        let is_in_place = |tree: &Tree| tree.places().keys().any(|place| path.is_within(place));
        let has_lost_its_place = old.is_none() && is_in_place(delivered) && !is_in_place(&now.new);
        Ok(is_as_before(&now.new)?
            && is_as_before(base)?
            && !has_lost_its_place
            && !now.not_captured.iter().any(|missed| path.is_within(&missed.path))
            && !self.overlord.as_ref().is_some_and(|overlord| (overlord.leave_out)(path)))
    }
}
