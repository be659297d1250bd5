//! Finds or starts the conversation that an event belongs to.

use std::path::Path;

use jiff::Timestamp;

use super::active::{Active, lock};
use super::event::{HookEvent, HookKind, REFUSAL_START, Reply};
use crate::error::{Error, Result};
use crate::model::{Conversation, ConversationState, Program};
use crate::protocol::Handler;
use crate::protocol::workspace::{register, root_around};
use crate::store::{ConversationRecord, Turn, VersionControl, now};

impl Handler {
    pub fn on_event(&self, event: &HookEvent) -> Result<Reply> {
        let received_at = now();
        let _lock = lock(&self.store, event.program, &event.conversation_id)?;
        let folder = event.folder.canonicalize().unwrap_or_else(|_| event.folder.clone());
        let Some(record) = self.conversation_of(event, &folder)? else { return Ok(Reply::default()) };
        let mut active = Active { handler: self, record, _lock };
        active.record.shown.model = event.model.clone().or(active.record.shown.model);
        if !active.record.worktree.is_dir() && !self.leave_removed_worktree(&mut active, &folder)? {
            active.record.shown.state = ConversationState::Closed;
            if !matches!(event.kind, HookKind::Prompt { .. }) {
                return active.write(|_, _| Ok(Reply::default()));
            }
        }
        match &event.kind {
            HookKind::Prompt { text, typed, ticket, mission } => {
                self.follow_to(&mut active, event, &folder)?;
                active.record.mission = mission.clone().filter(|_| active.record.ticket_id.is_none());
                active.on_prompt(text, typed.as_deref(), ticket.as_deref())
            }
            HookKind::Tool { edited } => active.on_tool(&folder, edited),
            HookKind::Stop { last_message } => active.on_stop(last_message.as_deref(), received_at),
            HookKind::End { last_message } => {
                active.on_end(last_message.as_deref()).map(|()| Reply::default())
            }
        }
    }

    /// `None` for an event that does not start a conversation, from one that we do not know.
    fn conversation_of(&self, event: &HookEvent, folder: &Path) -> Result<Option<ConversationRecord>> {
        if let Some(known) = self.store.read(|db| db.conversation(event.program, &event.conversation_id))? {
            return Ok(Some(known));
        }
        let (starts_one, is_mid_turn) = match &event.kind {
            HookKind::Prompt { text, .. } => (true, text.starts_with(REFUSAL_START)),
            HookKind::Tool { edited } => (!edited.is_empty(), true),
            HookKind::Stop { .. } => (false, true),
            HookKind::End { .. } => return Ok(None),
        };
        let new = self.new_conversation(event, folder)?;
        // Gemini CLI changes its session id in mid-turn when it falls back to another model.
        if event.program == Program::Gemini && is_mid_turn {
            let mut working =
                self.store.read(|db| db.conversations_since(&new.worktree, Timestamp::UNIX_EPOCH))?;
            working.retain(|other| {
                (other.shown.program, other.shown.state) == (event.program, ConversationState::Working)
            });
            if let Some(mut renamed) = working.pop().filter(|_| working.is_empty()) {
                return self.store.write_often(|db| {
                    db.remove_conversation(&renamed.shown)?;
                    renamed.shown.id.clone_from(&event.conversation_id);
                    db.save_conversation(&renamed)?;
                    Ok(Some(renamed))
                });
            }
        }
        Ok(starts_one.then_some(new))
    }

    fn new_conversation(&self, event: &HookEvent, folder: &Path) -> Result<ConversationRecord> {
        let project = register(&self.store, folder, VersionControl::Off)?;
        let worktree = root_around(&project, folder)
            .ok_or_else(|| Error::failed(format!("{} is no worktree of its repository", folder.display())))?;
        let shown = Conversation {
            program: event.program,
            id: event.conversation_id.clone(),
            model: None,
            branch: None,
            folder: folder.to_owned(),
            state: ConversationState::Waiting,
        };
        let turn = Turn { started_at: now(), ..Turn::default() };
        Ok(ConversationRecord { turn, ..ConversationRecord::new(shown, project.id, worktree) })
    }

    /// An agent may merge its work and then remove its own worktree. Its turn ends in the one that is left.
    fn leave_removed_worktree(&self, active: &mut Active<'_>, folder: &Path) -> Result<bool> {
        let project = self.store.read(|db| db.project(&active.record.project_id))?;
        let left = root_around(&project, folder).or_else(|| root_around(&project, &project.identity));
        let record = &mut active.record;
        let Some(root) = left.filter(|_| record.shown.state == ConversationState::Working) else {
            return Ok(false);
        };
        (record.shown.folder, record.worktree, record.session_key) = (root.clone(), root, None);
        Ok(true)
    }

    /// A conversation that is prompted in another worktree ends in the old one, and starts afresh.
    fn follow_to(&self, active: &mut Active<'_>, event: &HookEvent, folder: &Path) -> Result<()> {
        let project = self.store.read(|db| db.project(&active.record.project_id))?;
        if root_around(&project, folder).as_ref() == Some(&active.record.worktree) {
            return Ok(());
        }
        active.on_end(None)?;
        active.record = self.new_conversation(event, folder)?;
        active.record.shown.model.clone_from(&event.model);
        Ok(())
    }
}
