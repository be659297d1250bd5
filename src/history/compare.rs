//! Picks the input for a scope, and adds what only the working tree can tell about a delivery.

use std::sync::Arc;

use super::current_work::{CurrentWork, with_retries};
use super::delivered_folders::DeliveredFolders;
use super::ticket_history::TicketHistory;
use crate::assess::{Assessment, Comparison, LaterChange, Progress};
use crate::error::{Error, Result};
use crate::model::{CheckpointId, RepoPath};
use crate::parallel;

/// Which of a ticket's changes to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The newest delivery; before the first, or while the ticket is back in `execute`, the working tree.
    Current,
    /// The newest delivery, whatever the ticket's status: what a verdict is about.
    Delivered,
    /// The working tree.
    Live,
    /// From the newest delivery to the working tree.
    SinceDelivery,
    /// From one checkpoint to another, with the rationales recorded up to the second.
    Between { from: CheckpointId, to: CheckpointId },
}

/// A comparison that, if it shows a delivery, can also look for changes made after that.
#[derive(Default)]
pub struct LoadedComparison {
    comparison: Arc<Comparison>,
    pub(super) deliveries: Vec<DeliveredPlace>,
    /// What changes after an approval is other work, and no gap of this delivery.
    pub is_approved: bool,
}

pub(super) struct DeliveredPlace {
    /// Empty if it is the only place.
    pub name: RepoPath,
    pub history: TicketHistory,
    /// The index of the delivery's checkpoint in the history.
    pub checkpoint: usize,
}

impl DeliveredPlace {
    fn later_changes(&self) -> Result<Vec<LaterChange>> {
        let mut changes = Comparison::new(self.history.input_since(self.checkpoint)?)?.later_changes()?;
        changes.iter_mut().for_each(|change| change.path = self.name.join(change.path.as_bytes()));
        Ok(changes)
    }
}

impl From<Comparison> for LoadedComparison {
    fn from(comparison: Comparison) -> Self {
        Self { comparison: Arc::new(comparison), ..Self::default() }
    }
}

impl std::ops::Deref for LoadedComparison {
    type Target = Arc<Comparison>;

    fn deref(&self) -> &Arc<Comparison> {
        &self.comparison
    }
}

impl LoadedComparison {
    /// Several places as one review, each with its files under its name.
    pub fn join(places: Vec<(RepoPath, Self)>) -> Self {
        let (mut comparisons, mut deliveries) = (Vec::new(), Vec::new());
        for (name, one) in places {
            deliveries
                .extend(one.deliveries.into_iter().map(|each| DeliveredPlace { name: name.clone(), ..each }));
            comparisons.push((name, one.comparison));
        }
        Self { comparison: Arc::new(Comparison::join(comparisons)), deliveries, is_approved: false }
    }

    /// For adding notices and labels.
    pub fn edit(&mut self) -> &mut Comparison {
        Arc::make_mut(&mut self.comparison)
    }

    /// The files that differ now from the delivery and that no other ticket explains. It runs `git status`.
    pub fn since_delivery(&self) -> Result<Vec<LaterChange>> {
        let count = if self.is_approved { 0 } else { self.deliveries.len() };
        Ok(parallel::map(count, parallel::cores().min(count), |at| self.deliveries[at].later_changes())?
            .concat())
    }

    /// Why some place of the delivery has no folder on this machine, if that is so.
    pub fn why_no_folders(&self) -> Option<String> {
        if self.deliveries.len() >= self.joined.len().max(1) {
            return None;
        }
        let gone =
            || "A folder in which its work was done is gone, or that work is not delivered yet.".into();
        Some(self.unknown.clone().unwrap_or_else(gone))
    }

    /// The folders of all the delivery's places, as they are now. It runs `git status`.
    pub fn delivered_folders(&self) -> Result<DeliveredFolders> {
        let mut all = DeliveredFolders::default();
        for DeliveredPlace { name, history, checkpoint } in &self.deliveries {
            let mut one = with_retries(|| history.delivered_folders(*checkpoint))?;
            all.differing.extend(one.differing.iter().map(|path| name.join(path.as_bytes())));
            one.worktrees.retain(|new| all.worktrees.iter().all(|known| known.root != new.root));
            all.worktrees.extend(one.worktrees);
        }
        Ok(all)
    }

    /// On all cores, and without the files that vanished while it ran.
    pub fn assess(&self) -> Result<Assessment> {
        let mut assessment = self.assess_with(parallel::cores(), &|_, _| true)?;
        assessment.files.retain(|file| !file.has_vanished());
        Ok(assessment)
    }

    pub fn assess_with(&self, threads: usize, progress: Progress<'_>) -> Result<Assessment> {
        let assessment = Assessment::new(self.comparison.clone(), threads, progress)?;
        // A working tree that cannot be read must not keep the delivery itself from being reviewed.
        Ok(match self.since_delivery() {
            Ok(since_delivery) => Assessment { since_delivery, ..assessment },
            Err(error) => Assessment { since_delivery_unknown: Some(cannot_tell(&error)), ..assessment },
        })
    }
}

fn cannot_tell(error: &Error) -> String {
    format!("cannot tell what changed since the delivery: {error}")
}

impl TicketHistory {
    /// `delivered` is the delivery's checkpoint. Without one, the working tree is read by `scan`.
    pub fn compare(
        &self,
        scope: &Scope,
        delivered: Option<&CheckpointId>,
        scan: impl FnOnce() -> Result<CurrentWork>,
    ) -> Result<LoadedComparison> {
        let delivery = delivered.map(|id| self.position(id)).transpose()?.filter(|_| *scope != Scope::Live);
        let mut input = match (scope, delivery) {
            (Scope::Between { from, to }, _) => {
                let input = self.input_between(self.position(from)?, self.position(to)?)?;
                return Ok(Comparison::new(input)?.into());
            }
            (Scope::SinceDelivery, Some(index)) => {
                return Ok(Comparison::new(self.input_since(index)?)?.into());
            }
            (_, Some(index)) => self.input_at(index)?,
            (_, None) => self.live_input(scan()?)?,
        };
        input.manifests.extend(self.manifest(&input.place, delivery)?);
        let mut loaded = LoadedComparison::from(Comparison::new(input)?);
        if let Ok(Some(_)) = self.worktree {
            // No rationale of this ticket explains a change that is not part of the delivery.
            loaded.deliveries.extend(delivery.map(|checkpoint| DeliveredPlace {
                name: RepoPath::default(),
                history: Self { rationales: Arc::default(), ..self.clone() },
                checkpoint,
            }));
        } else {
            let Error { cause, hint, .. } = self.why_no_worktree();
            let notice = format!("Later changes are unknown: {cause}. {}", hint.unwrap_or_default());
            loaded.edit().notices.push(notice.trim_end().to_owned());
            // A checkout that git cannot open may have changed, which is a gap. One that is gone is not.
            loaded.edit().unknown = self.worktree.as_ref().err().map(cannot_tell);
        }
        Ok(loaded)
    }
}
