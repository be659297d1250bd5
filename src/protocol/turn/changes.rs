//! Whether a conversation has changed anything in its turn, and which files are another's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::active::Active;
use super::event::Reply;
use crate::error::Result;
use crate::history::changed_paths;
use crate::model::{Capture, Checkpoint, CheckpointKind, ConversationState, RepoPath, TicketId};
use crate::protocol::record::{ChangeReport, Observed};
use crate::store::{ConversationRecord, Db, now};

impl Active<'_> {
    pub fn on_tool(&mut self, folder: &Path, edited: &[PathBuf]) -> Result<Reply> {
        let ticket_id = self.starting_point()?.0;
        self.note_side_worktrees(&ticket_id, folder, edited)?;
        let edited = Vec::from_iter(edited.iter().filter_map(|file| self.path_in_worktree(file)));
        let has_edited = !edited.is_empty();
        // A helper may still be at work after its parent has stopped.
        if has_edited || self.record.shown.state != ConversationState::Working {
            self.record.shown.state = ConversationState::Working;
            self.record.edited.extend(edited.into_iter().map(|path| (path, now())));
            self.write(|_, _| Ok(()))?;
        }
        let store = &self.handler.store;
        if store.read(|db| self.delivery_is_due(db))? {
            return Ok(Reply::default());
        }
        self.note_changes(has_edited)?;
        // Some agents' tool calls do not say which conversation makes them.
        let context = store.read(|db| {
            let others = self.others_since(db, Timestamp::UNIX_EPOCH)?;
            let is_shared = others.iter().any(|other| other.shown.state == ConversationState::Working);
            let ticket = self.open_ticket(db)?.filter(|_| is_shared);
            Ok(ticket.map(|ticket| format!("Pass \"ticket\": \"{}\" to ovr's tools.", ticket.short_id)))
        })?;
        Ok(Reply { context, ..Reply::default() })
    }

    fn path_in_worktree(&self, file: &Path) -> Option<RepoPath> {
        // The file itself may be a link, or gone.
        let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        real.strip_prefix(&self.record.worktree).ok().map(RepoPath::from)
    }

    /// The agent has changed a file since the ticket's newest delivery.
    pub fn delivery_is_due(&self, db: &Db<'_>) -> Result<bool> {
        Ok(self.open_ticket(db)?.is_some_and(|ticket| self.record.changed_in_round == Some(ticket.round)))
    }

    /// Reads the working tree, and begins the work if the agent has changed it. If no prompt noted a tree, it
    /// does so only for an agent that `has_edited`, whose work is then all that differs from `HEAD`.
    pub fn note_changes(&mut self, has_edited: bool) -> Result<Option<Observed>> {
        let store = &self.handler.store;
        let (ticket_id, start) = self.starting_point()?;
        if start.is_none() && !has_edited {
            return Ok(None);
        }
        let workspace = self.workspace(&ticket_id)?;
        if let Some(worktree) = workspace.worktree.as_ref().filter(|worktree| !worktree.is_plain()) {
            self.note_branches_left(&ticket_id, worktree)?;
        }
        let mut observed = self.handler.observe(
            workspace,
            &ticket_id,
            &ChangeReport::default(),
            CheckpointKind::Objective,
        )?;
        let Some(Checkpoint { capture, .. }) = &observed.checkpoint else { return Ok(None) };
        self.record.shown.branch.clone_from(&capture.branch);
        if store.read(|db| self.delivery_is_due(db))? {
            return Ok(Some(observed));
        }
        let others = store.read(|db| self.edited_only_by_others(db, self.record.turn.started_at))?;
        if changed_paths(store, start.as_ref(), capture)?.iter().any(|path| !others.contains(path)) {
            self.write(|this, db| {
                let attached = this.begin_work(db)?;
                // The first checkpoint fixes the base, which must not move when the agent commits.
                if start.is_none() { observed.store(db, &attached, "The first change.") } else { Ok(()) }
            })?;
        }
        Ok(Some(observed).filter(|_| start.is_some()))
    }

    /// The ticket under whose id checkpoints are taken now, and the tree after which a change is new.
    fn starting_point(&mut self) -> Result<(TicketId, Option<Capture>)> {
        let (record, store) = (&self.record, &self.handler.store);
        let ticket = store.read(|db| record.ticket_id.as_deref().map(|id| db.find_ticket(id)).transpose())?;
        let newest = |id: &TicketId, kind| store.read(|db| db.newest_checkpoint(id, kind));
        let mut delivered = None;
        if let Some(ticket) = &ticket {
            delivered = newest(&ticket.id, Some(CheckpointKind::Delivery))?;
            if let Some(last) = newest(&ticket.id, None)?.filter(|_| !ticket.status.is_closed()) {
                let delivered = delivered.filter(|delivered| delivered.created_at >= record.turn.started_at);
                let start = delivered.map(|delivered| delivered.capture).or(record.turn.start.clone());
                return Ok((ticket.id.clone(), start.or(Some(last.capture))));
            }
        }
        let mut baseline = newest(&record.next_ticket_id, None)?;
        // Work that was delivered and approved since the last prompt is not the next ticket's.
        if let Some((ticket, delivered)) = ticket.zip(delivered)
            && baseline.as_ref().is_none_or(|baseline| baseline.created_at <= delivered.created_at)
        {
            let first = store.read(|db| db.first_checkpoint(&ticket.id))?;
            let capture = delivered.capture.into_baseline(first.and_then(|first| first.capture.preexisting));
            let after =
                Checkpoint::new(CheckpointKind::Baseline, "The work before it was approved.", capture);
            store.write_often(|db| db.set_next_baseline(&record.next_ticket_id, &after))?;
            baseline = Some(after);
        }
        Ok((record.next_ticket_id.clone(), baseline.map(|baseline| baseline.capture)))
    }

    fn others_since(&self, db: &Db<'_>, time: Timestamp) -> Result<Vec<ConversationRecord>> {
        let mut all = db.conversations_since(&self.record.worktree, time)?;
        all.retain(|other| other.next_ticket_id != self.record.next_ticket_id);
        Ok(all)
    }

    /// The files that other conversations' edit tools have written since `time`, and this one's have not.
    /// One that has changed again since that other conversation stopped may be ours.
    fn edited_only_by_others(&self, db: &Db<'_>, time: Timestamp) -> Result<BTreeSet<RepoPath>> {
        let is_own = |path: &RepoPath| self.record.edited.get(path).is_some_and(|at| *at >= time);
        let mut paths = BTreeSet::new();
        for other in self.others_since(db, time)? {
            let turn_began = other.turn.started_at;
            for (path, at) in other.edited.into_iter().filter(|(path, at)| *at >= time && !is_own(path)) {
                let is_in_its_turn = other.shown.state == ConversationState::Working && at >= turn_began;
                let modified = self
                    .record
                    .worktree
                    .join(path.as_path())
                    .symlink_metadata()
                    .and_then(|file| file.modified());
                paths.extend(
                    (is_in_its_turn
                        || !modified
                            .is_ok_and(|time| Timestamp::try_from(time).is_ok_and(|time| time > turn_began)))
                    .then_some(path),
                );
            }
        }
        Ok(paths)
    }

    /// The changed files that the agent is not asked to explain. The reviewer still sees them.
    pub fn not_asked(&self, db: &Db<'_>, ticket_id: &TicketId) -> Result<BTreeSet<RepoPath>> {
        self.edited_only_by_others(
            db,
            db.first_checkpoint(ticket_id)?.map(|first| first.created_at).unwrap_or_default(),
        )
    }
}
