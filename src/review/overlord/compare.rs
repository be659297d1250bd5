//! The diff of a mission, and what the reviewer must know about how it was found.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::tz::TimeZone;

use super::Overlord;
use super::checkpoint::{CheckoutFacts, checkpoint_of};
use super::detail::{cut_off, rationales, status_of};
use super::revisions::Revisions;
use super::snapshot::Snapshot;
use crate::assess::Comparison;
use crate::error::Result;
use crate::git::CheckpointLock;
use crate::history::{LoadedComparison, OverlordTicket, Scope};
use crate::model::{Checkpoint, RepoPath, TicketId, first_lines};
use crate::overlord::IgnoreRules;
use crate::text;

/// About how long the list of paths in one notice may be.
const NOTICE_BYTES: usize = 500;

/// The two ends of a comparison: a delivery's checkpoint, the work as it is now, or both.
struct ComparisonInput<'a> {
    checkpoints: Vec<Checkpoint>,
    delivered: Option<Checkpoint>,
    work: Option<&'a Revisions>,
    facts: CheckoutFacts,
}

impl Snapshot {
    /// If so, the working tree may hold work from after the newest delivery.
    fn is_being_worked_on(&self) -> bool {
        status_of(&self.mission).is_being_worked_on()
            || self.objectives.iter().any(|objective| objective.is_running())
    }

    /// The touched files in the repository under review, from a server that lists paths and no rationales.
    fn listed_paths(&self) -> Option<Vec<String>> {
        let key = self.resource().map(|resource| &resource.resource_key);
        let rows = self.changes.list.rows.iter();
        let here =
            rows.filter(|row| row.resource_key.as_ref().zip(key).is_none_or(|(its, ours)| its == ours));
        self.changes.paths_only.then(|| here.map(|row| row.file_path.clone()).collect())
    }
}

impl Overlord {
    /// Takes the newest delivery's checkpoint, if it has none or `again`.
    pub(super) fn checkpoint_delivery(&self, snapshot: &Snapshot, again: bool) -> Result<()> {
        let Some(delivery) = snapshot.newest_delivery().filter(|_| !snapshot.is_being_worked_on()) else {
            return Ok(());
        };
        let checkpoints = self.store.read(|db| db.checkpoints(&snapshot.mission.id))?;
        if again || checkpoint_of(&checkpoints, &delivery.id).is_none() {
            self.compare_checkout(snapshot, &Scope::Delivered)?;
        }
        Ok(())
    }

    pub(super) fn compare(&self, id: &TicketId, scope: &Scope) -> Result<LoadedComparison> {
        let snapshot = self.snapshot(id)?;
        let scope = match (scope, snapshot.newest_delivery()) {
            (Scope::Between { .. }, _) => scope,
            (_, None) => &Scope::Live,
            (Scope::Current, _) if status_of(&snapshot.mission).is_being_worked_on() => &Scope::Live,
            _ => scope,
        };
        let checkpoints = self.store.read(|db| db.checkpoints(id))?;
        let delivery_id = snapshot.newest_delivery().map(|delivery| &delivery.id);
        let kept = match scope {
            Scope::Live => None,
            Scope::Between { to, .. } => checkpoints.iter().find(|checkpoint| &checkpoint.id == to),
            _ => delivery_id.and_then(|id| checkpoint_of(&checkpoints, id)),
        };
        let Some(kept) = kept.cloned() else {
            let is_stale = snapshot.branch_read_at.as_ref() != delivery_id;
            let snapshot = if is_stale { self.read_branch(&snapshot)? } else { snapshot };
            return self.compare_checkout(&snapshot, scope);
        };
        // Look for later changes in the checkpoint's own checkout, unless it is gone or the branch has moved.
        let place = &kept.capture.worktree;
        let work = self.find_work(&snapshot)?.ok().filter(|work| {
            &work.worktree.root == place
                || work.commit.is_none() && snapshot.branch().is_some()
                || !place.is_dir()
        });
        let facts = self.facts_of(id, &kept)?;
        self.build(
            &snapshot,
            ComparisonInput { checkpoints, delivered: Some(kept), work: work.as_ref(), facts },
            scope,
        )
    }

    /// Compares the checkout as it is now. For a delivery, that state is stored as its checkpoint.
    fn compare_checkout(&self, snapshot: &Snapshot, scope: &Scope) -> Result<LoadedComparison> {
        let id = &snapshot.mission.id;
        let work = match self.find_work(snapshot)? {
            Ok(work) => work,
            Err(no_diff) => {
                return Ok(Comparison::without_diff(no_diff, rationales(snapshot, &[]).into()).into());
            }
        };
        let began = self.first_baseline(snapshot, Some(&work))?.map(|baseline| baseline.captured_at);
        let facts = CheckoutFacts {
            compared: work.words.clone(),
            ignore_rules: work.file_in_base(IgnoreRules::FILE)?,
            unseen_commits: work.unseen_commits(began.unwrap_or(snapshot.mission.created_at))?,
        };
        let delivery = snapshot.newest_delivery().filter(|_| *scope != Scope::Live);
        let lock = CheckpointLock::shared(self.store.folder())?;
        let taken =
            delivery.map(|delivery| self.take_checkpoint(snapshot, delivery, &work, &lock)).transpose()?;
        let mut checkpoints = self.store.read(|db| db.checkpoints(id))?;
        checkpoints.extend(taken.clone());
        let input = ComparisonInput {
            checkpoints,
            delivered: taken.clone(),
            work: Some(&work),
            facts: facts.clone(),
        };
        let comparison = self.build(snapshot, input, scope)?;
        // A checkpoint is permanent, so do not store one that lacks the work or includes later work.
        let is_faithful = !snapshot.is_being_worked_on() && !misses_the_work(&comparison, snapshot);
        match taken.filter(|_| is_faithful) {
            Some(taken) if !self.store_checkpoint(id, &taken, &facts)? => self.compare(id, scope),
            _ => Ok(comparison),
        }
    }

    fn build(
        &self,
        snapshot: &Snapshot,
        input: ComparisonInput<'_>,
        scope: &Scope,
    ) -> Result<LoadedComparison> {
        let ComparisonInput { checkpoints, delivered, work, facts } = input;
        let rules = IgnoreRules::parse(&facts.ignore_rules);
        let mut explained = rationales(snapshot, &checkpoints);
        // A rationale for an ignored file would be reported as an orphan.
        explained.retain(|recorded| !rules.hides(&(*recorded.rationale.file_path).into()));
        let hidden = Arc::new(Mutex::new(BTreeSet::new()));
        let noted = Arc::clone(&hidden);
        let leave_out = move |path: &RepoPath| {
            let hides = rules.hides(path);
            if hides {
                noted.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
            }
            hides
        };
        let basis = basis(delivered.as_ref(), checkpoints.first());
        let remote = OverlordTicket {
            rationales: explained,
            checkpoints,
            delivered: delivered.as_ref().map(|checkpoint| checkpoint.id.clone()),
            live: work.map(|work| (work.worktree.clone(), work.base.clone())),
            tip: work.and_then(|work| work.commit.clone()),
            listed: snapshot.listed_paths(),
            leave_out: Arc::new(leave_out),
        };
        let mut loaded = remote.compare(&self.store, scope)?;
        let comparison = loaded.edit();
        let hidden = hidden.lock().unwrap_or_else(PoisonError::into_inner).clone();
        comparison.notices.splice(0..0, notices(snapshot, basis, &facts, &hidden));
        if !matches!(scope, Scope::Between { .. } | Scope::SinceDelivery) {
            comparison.unknown = why_unknown(comparison, snapshot, &facts).or(comparison.unknown.take());
        }
        if let Some(baseline) = self.first_baseline(snapshot, work)? {
            baseline.label(comparison)?;
        }
        Ok(loaded)
    }
}

/// The agent named files, and none of them has changed here.
fn misses_the_work(comparison: &Comparison, snapshot: &Snapshot) -> bool {
    match snapshot.listed_paths() {
        Some(paths) => !paths.is_empty() && !comparison.has_listed_change(),
        None => !comparison.orphans.is_empty() && comparison.orphans.len() == comparison.rationales.len(),
    }
}

fn why_unknown(comparison: &Comparison, snapshot: &Snapshot, facts: &CheckoutFacts) -> Option<String> {
    if let Some(cause) = &snapshot.changes_missing {
        Some(format!("The rationales were not read: {cause}."))
    } else if misses_the_work(comparison, snapshot) {
        Some("None of the files that the agent named has changed here: its work may be committed, or elsewhere.".into())
    } else if comparison.outline.is_empty() && facts.unseen_commits > 0 {
        Some("Nothing is uncommitted here, but the agent may have committed its work.".into())
    } else {
        None
    }
}

/// The notice that says what coverage was measured against, and since when drift can be detected.
fn basis(delivered: Option<&Checkpoint>, first: Option<&Checkpoint>) -> String {
    let time = |of: &Checkpoint| {
        of.created_at.to_zoned_datetime(TimeZone::system()).strftime("%F %R %Z").to_string()
    };
    let against = delivered.map_or_else(
        || "the work as it is now".into(),
        |at| format!("a checkpoint that ovr took at {}", time(at)),
    );
    match first.filter(|&first| Some(first) != delivered) {
        Some(first) => {
            format!("Coverage is file-level, against {against}. Drift before {} is unknown.", time(first))
        }
        None => format!("Coverage is file-level, against {against}. Earlier drift is unknown."),
    }
}

fn notices(
    snapshot: &Snapshot,
    basis: String,
    facts: &CheckoutFacts,
    hidden: &BTreeSet<RepoPath>,
) -> Vec<String> {
    let mut notices = vec![basis, facts.compared.clone()];
    if snapshot.changes.paths_only {
        notices.push(
            "This server keeps no rationales, only a list of touched files. Listed is not explained.".into(),
        );
    }
    if facts.unseen_commits > 0 {
        let commits = text::count(facts.unseen_commits, "commit");
        notices.push(format!("Not in this diff: {commits} made here since the work began."));
    }
    if !hidden.is_empty() {
        let paths = first_lines(hidden.iter().map(RepoPath::to_string), NOTICE_BYTES);
        let files = text::count(hidden.len(), "changed file");
        notices.push(format!("{} left out {files}: {}.", IgnoreRules::FILE, paths.join(", ")));
    }
    notices.extend(cut_off(&snapshot.changes.list, "file changes"));
    let warnings: BTreeSet<_> = snapshot.changes.warnings.iter().collect();
    notices.extend(warnings.into_iter().map(|warning| format!("Overlord warns: {warning}")));
    notices.retain(|notice| !notice.is_empty());
    notices
}
