//! Putting the working tree back as a checkpoint has it.

use serde_json::json;

use super::Handler;
use super::rows::{self, CheckpointRow, RestoreRow};
use super::schema::{requests, responses};
use crate::error::{Context, Error, Result};
use crate::git::{self, CheckpointLock, Worktree};
use crate::model::{Checkpoint, CheckpointId, CheckpointKind, EventKind, ObjectiveId, Status, Ticket};
use crate::store::{Db, NewEvent, now};
use crate::{history, text};

/// A ticket's memo: the id of the safety checkpoint of a revert that has begun and not ended.
const UNFINISHED: &str = "unfinished-revert";
/// More paths than this are counted, not named.
const MOST_NAMED: usize = 20;

requests!(
    #[derive(Default)]
    #[serde(default)]
    pub struct Revert {
        /// An objective's UUID.
        #[schemars(extend("x-required-unless" = ["checkpointId"]))]
        pub objective_id: Option<ObjectiveId>,
        /// Restore this checkpoint instead; a safety checkpoint undoes a revert.
        pub checkpoint_id: Option<CheckpointId>,
        /// Change the files. Without it, only name the commit: `ovld` restores the files itself.
        pub restore: bool,
        /// List what would change, and change nothing.
        pub dry_run: bool,
        /// Go on although another ticket's work would be reverted too.
        pub force: bool,
    }
);

responses!(
    /// Without `restore` or `dryRun`, it holds only the checkpoint.
    pub struct Reverted {
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub ok: bool,
        pub checkpoint: CheckpointRow,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub restore: Option<RestoreRow>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }
);

enum Target {
    /// The tree as it was when the objective began.
    Objective(ObjectiveId),
    Checkpoint(CheckpointId),
}

impl Target {
    /// Its ticket, all of that ticket's checkpoints, and the index of the first one that matches.
    fn find(&self, db: &Db<'_>) -> Result<(Ticket, Vec<Checkpoint>, usize)> {
        let ticket_id = match self {
            Self::Objective(id) => Some(db.objective_record(id)?.ticket_id),
            Self::Checkpoint(id) => db.ticket_of_checkpoint(id)?,
        };
        let checkpoints = ticket_id.as_ref().map(|id| db.checkpoints(id)).transpose()?.unwrap_or_default();
        match ticket_id.zip(checkpoints.iter().position(|checkpoint| self.matches(checkpoint))) {
            Some((ticket_id, index)) => Ok((db.find_ticket(&ticket_id)?, checkpoints, index)),
            None => Err(Error::not_found("there is no such checkpoint to revert to")
                .hint("`ovr show TICKET --json` lists a ticket's checkpoints.")),
        }
    }

    fn matches(&self, checkpoint: &Checkpoint) -> bool {
        match self {
            Self::Objective(id) => {
                checkpoint.objective_id.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(id))
            }
            Self::Checkpoint(id) => checkpoint.id == *id,
        }
    }
}

impl Handler {
    pub fn revert(&self, request: Revert) -> Result<Reverted> {
        let by_objective = Target::Objective(request.objective_id.unwrap_or_default());
        let wanted = request.checkpoint_id.map_or(by_objective, Target::Checkpoint);
        let lock = CheckpointLock::shared(self.store.folder())?;
        let (ticket, checkpoints, index) = self.store.read(|db| wanted.find(db))?;
        let target = &checkpoints[index];
        let mut row = CheckpointRow::new(&ticket, target);
        if !request.restore && !request.dry_run {
            // Our commits are not in the client's repository; the one that it made at `attach` is.
            let matching = checkpoints.iter().filter(|checkpoint| wanted.matches(checkpoint));
            if let Some(commit) = matching.filter_map(rows::reported_commit).next() {
                row.git_commit_id = commit;
            }
            return Ok(Reverted { ok: false, checkpoint: row, restore: None, warnings: Vec::new() });
        }

        let taken_in = Some(target.capture.worktree.as_path());
        let worktree = self.workspace(&ticket.id, ticket.project_id.as_ref(), taken_in, None)?.worktree;
        let worktree = worktree.ok_or_else(|| Error::invalid("version control is off for this ticket"))?;
        let revert = git::Revert::plan(&worktree, self.store.folder(), &checkpoints, index)?;
        let unfinished = self.store.read(|db| db.memo(&ticket.id, UNFINISHED))?;
        let unfinished: Option<CheckpointId> =
            unfinished.and_then(|json| serde_json::from_str(&json).ok()?);

        let mut warnings = self.other_tickets_work(&revert, target)?;
        if !warnings.is_empty() && !request.force && !request.dry_run {
            return Err(Error::refused(warnings.join("; "))
                .hint("Nothing was changed. Pass --force to revert that too, or --dry-run to see all that would change."));
        }
        warnings.extend(
            revert.not_restored.iter().take(MOST_NAMED).map(|each| {
                format!("{} could not be restored, and stays as it is: {}", each.path, each.reason)
            }),
        );
        let more = revert.not_restored.len().saturating_sub(MOST_NAMED);
        warnings.extend((more > 0).then(|| format!("`restore.notRestored` lists {more} more")));
        let stopped = unfinished.iter().filter(|&id| *id != target.id);
        warnings.extend(stopped.map(|id| format!("an earlier revert stopped halfway. {}", undo_advice(id))));

        let safety = (!request.dry_run)
            .then(|| self.carry_out(&revert, &worktree, &lock, &ticket, target, unfinished))
            .transpose()?;
        let restore = RestoreRow::new(&revert, target, safety.as_ref());
        Ok(Reverted { ok: true, checkpoint: row, restore: Some(restore), warnings })
    }

    /// A sentence for each other ticket whose work the revert may take away.
    fn other_tickets_work(&self, revert: &git::Revert<'_>, target: &Checkpoint) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for other in self.store.read(|db| db.others_in_worktree(&target.id))? {
            let is_running = matches!(other.status, Some(Status::Execute | Status::Blocked));
            // A running ticket may have edited without a checkpoint. An undo only brings back what it had then.
            if other.is_later || is_running && target.kind != CheckpointKind::Safety {
                let paths = revert.overlap(&other.last, is_running, other.delivered_before.as_ref());
                sentences.extend(paths.first().map(|first| {
                    let files = text::count(paths.len(), "file");
                    format!(
                        "reverting changes {files} that may be the work of ticket {}, such as {first}",
                        other.name
                    )
                }));
            }
        }
        Ok(sentences)
    }

    /// Returns the safety checkpoint. No file is touched until that is on disk.
    fn carry_out(
        &self,
        revert: &git::Revert<'_>,
        worktree: &Worktree,
        lock: &CheckpointLock,
        ticket: &Ticket,
        target: &Checkpoint,
        unfinished: Option<CheckpointId>,
    ) -> Result<Checkpoint> {
        let mut capture = match revert.git_can_read_the_tree() {
            true => history::take_checkpoint(&self.store, worktree, &ticket.id, lock)?,
            false => target.capture.clone(),
        };
        revert.keep_for_undo(&mut capture).context(|| "nothing was changed")?;
        let safety = Checkpoint {
            id: CheckpointId::fresh(),
            objective_id: target.objective_id.clone(),
            kind: CheckpointKind::Safety,
            summary: Some("Before a revert.".into()),
            capture,
            reported: None,
            created_at: now(),
        };
        let undo = undo_advice(&safety.id);
        self.store.write(|db| {
            db.add_checkpoint(&ticket.id, &safety)?;
            db.set_memo(&ticket.id, UNFINISHED, &json!(unfinished.as_ref().unwrap_or(&safety.id)).to_string())
        })?;
        revert.apply().map_err(|error| {
            error.hint(format!("The revert stopped halfway. Run it again to finish it. Or {undo}"))
        })?;

        let summary = format!("Reverted the working tree. {undo}");
        let payload = json!({"checkpoint_id": target.id, "safety_checkpoint_id": safety.id});
        self.store.write(|db| {
            db.set_memo(&ticket.id, UNFINISHED, "null")?;
            db.add_event(&ticket.id, NewEvent { payload, ..NewEvent::new(EventKind::System, &summary) })
        })?;
        Ok(safety)
    }
}

fn undo_advice(safety_id: &CheckpointId) -> String {
    format!("`ovr protocol revert --checkpoint-id {safety_id}` brings back what was there.")
}
