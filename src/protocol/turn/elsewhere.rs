//! Notes work outside the conversation's worktree, so that the ticket's checkpoints take it in as places.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::active::Active;
use crate::attribution::branches_left;
use crate::error::Result;
use crate::git::Worktree;
use crate::model::spelling::spelt;
use crate::model::{Capture, Checkpoint, CheckpointKind, TicketId};
use crate::protocol::workspace::root_around;

impl Active<'_> {
    /// For a tool that ran in `folder`: the repository's other worktree there, and any that holds an `edited` file.
    pub fn note_side_worktrees(&self, ticket_id: &TicketId, folder: &Path, edited: &[PathBuf]) -> Result<()> {
        let (project, known) = self
            .handler
            .store
            .read(|db| Ok((db.project(&self.record.project_id)?, db.side_worktrees(ticket_id)?)))?;
        let mut folders = BTreeSet::from_iter(root_around(&project, folder));
        for folder in edited.iter().filter_map(|file| file.parent()?.canonicalize().ok()) {
            folders.insert(root_around(&project, &folder).unwrap_or(folder));
        }
        let (mut roots, mut branches) = (BTreeSet::new(), Vec::new());
        for folder in
            folders.iter().filter(|folder| **folder != self.record.worktree && !known.contains(folder))
        {
            let Some(side) = Worktree::discover(folder)?.filter(|side| !known.contains(&side.root)) else {
                continue;
            };
            roots.insert(spelt(&side.root));
            // The branch keeps the work if the worktree is removed.
            if side.identity == project.identity {
                let checked_out =
                    side.refs(&["refs/heads"])?.into_iter().filter(|branch| branch.is_checked_out);
                branches.extend(
                    checked_out
                        .filter_map(|branch| Some(branch.name.strip_prefix("refs/heads/")?.to_owned())),
                );
            }
        }
        self.note(ticket_id, roots.into_iter().collect(), branches)
    }

    /// An agent may commit on a new branch, push it, and go back. The working tree then shows none of that work.
    pub fn note_branches_left(&self, ticket_id: &TicketId, worktree: &Worktree) -> Result<()> {
        let mut left = branches_left(worktree, self.record.turn.started_at)?;
        if !left.is_empty() {
            let known = self.handler.store.read(|db| db.side_branches(ticket_id))?;
            left.retain(|branch| !known.contains(branch));
        }
        self.note(ticket_id, Vec::new(), left)
    }

    fn note(
        &self,
        ticket_id: &TicketId,
        side_worktrees: Vec<String>,
        side_branches: Vec<String>,
    ) -> Result<()> {
        if side_worktrees.is_empty() && side_branches.is_empty() {
            return Ok(());
        }
        self.handler.store.write_often(|db| {
            let Some(last) = db.newest_checkpoint(ticket_id, None)? else { return Ok(()) };
            let capture = Capture { side_worktrees, side_branches, ..last.capture };
            db.add_checkpoint(
                ticket_id,
                &Checkpoint::new(CheckpointKind::Objective, "Work began in another place.", capture),
            )
        })
    }
}
