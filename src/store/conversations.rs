//! Conversations, with what their hooks keep from one event to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::{Columns, Json, now, stamp};
use crate::error::Result;
use crate::model::spelling::spelt;
use crate::model::{Capture, Checkpoint, Conversation, ObjectiveId, Program, ProjectId, RepoPath, TicketId};

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConversationRecord {
    pub shown: Conversation,
    pub project_id: ProjectId,
    /// The root of the worktree in which it is reviewed.
    #[serde(with = "crate::model::spelling")]
    pub worktree: PathBuf,
    pub ticket_id: Option<TicketId>,
    /// The Overlord mission that it was launched for, until its first ticket takes that over.
    #[serde(default)]
    pub mission: Option<String>,
    /// Its session on that ticket, once it has written there.
    pub session_key: Option<String>,
    /// The id that its next ticket will get. The tree at its last prompt is a checkpoint under that id.
    pub next_ticket_id: TicketId,
    /// The ticket's round when the agent last changed a file. While that is the newest round, a delivery is due.
    pub changed_in_round: Option<usize>,
    /// When its edit tools last wrote each file.
    pub edited: BTreeMap<RepoPath, Timestamp>,
    /// The ids of the objectives and context entries that it has been given, or wrote.
    pub seen: BTreeSet<String>,
    /// The keys of the flags that a stop was refused for. None is a reason twice.
    #[serde(default)]
    pub told_flags: BTreeSet<String>,
    pub turn: Turn,
}

/// From a prompt to the stop that is not refused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub started_at: Timestamp,
    /// The newest prompt that a person wrote.
    pub prompt: String,
    /// That prompt has not yet been stored as an objective.
    pub prompt_is_new: bool,
    /// The tree at the start, if the conversation had a ticket then.
    pub start: Option<Capture>,
    pub refusals: u8,
    /// When the last stop was refused, and in which words.
    pub last_refusal: Option<(Timestamp, String)>,
}

impl ConversationRecord {
    pub fn new(shown: Conversation, project_id: ProjectId, worktree: PathBuf) -> Self {
        Self {
            shown,
            project_id,
            worktree,
            ticket_id: None,
            mission: None,
            session_key: None,
            next_ticket_id: TicketId::fresh(),
            changed_in_round: None,
            edited: BTreeMap::new(),
            seen: BTreeSet::new(),
            told_flags: BTreeSet::new(),
            turn: Turn::default(),
        }
    }

    pub fn move_to_ticket(&mut self, ticket_id: &TicketId) {
        (self.ticket_id, self.session_key, self.changed_in_round) = (Some(ticket_id.to_owned()), None, None);
        self.seen.clear();
        self.told_flags.clear();
    }
}

impl Db<'_> {
    pub fn conversation(&self, program: Program, id: &str) -> Result<Option<ConversationRecord>> {
        let sql = "SELECT record FROM conversations WHERE program = ?1 AND id = ?2";
        self.row(sql, [program.word(), id], |row| row.json(0))
    }

    /// Those of a worktree that have had an event since `time`, the most recent first.
    pub fn conversations_since(&self, worktree: &Path, time: Timestamp) -> Result<Vec<ConversationRecord>> {
        self.rows(
            "SELECT record FROM conversations WHERE worktree = ?1 AND updated_at >= ?2 ORDER BY updated_at DESC",
            [spelt(worktree), stamp(time)],
            |row| row.json(0),
        )
    }

    /// Also updates what its ticket shows of it.
    pub fn save_conversation(&self, record: &ConversationRecord) -> Result<()> {
        let ConversationRecord { shown, worktree, ticket_id, next_ticket_id, .. } = record;
        self.run(
            "INSERT INTO conversations (program, id, worktree, ticket_id, next_ticket_id, record, updated_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET worktree = ?3, ticket_id = ?4, next_ticket_id = ?5, record = ?6, updated_at = ?7",
            params![shown.program.word(), shown.id, spelt(worktree), ticket_id, next_ticket_id, Json(record), stamp(now())],
        )?;
        self.run("UPDATE tickets SET conversation = ?2 WHERE id = ?1", params![ticket_id, Json(shown)])
            .map(drop)
    }

    pub fn remove_conversation(&self, shown: &Conversation) -> Result<()> {
        let sql = "DELETE FROM conversations WHERE program = ?1 AND id = ?2";
        self.run(sql, [shown.program.word(), &shown.id]).map(drop)
    }

    /// Makes `waiter` the one process that may wake the conversation. Any earlier one sees that, and exits.
    pub fn set_waiter(&self, program: Program, id: &str, waiter: &str) -> Result<()> {
        let sql = "UPDATE conversations SET waiter = ?3 WHERE program = ?1 AND id = ?2";
        self.run(sql, [program.word(), id, waiter]).map(drop)
    }

    pub fn is_waiter(&self, program: Program, id: &str, waiter: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM conversations WHERE program = ?1 AND id = ?2 AND waiter = ?3";
        Ok(self.row(sql, [program.word(), id, waiter], |_| Ok(()))?.is_some())
    }

    /// Notes the tree from which a ticket that is yet to be made will start.
    pub fn set_next_baseline(&self, next_ticket_id: &TicketId, baseline: &Checkpoint) -> Result<()> {
        self.drop_checkpoints(next_ticket_id)?;
        self.add_checkpoint(next_ticket_id, baseline)
    }

    /// Gives the checkpoints that were taken for a ticket yet to be made to one that exists.
    pub fn move_checkpoints(
        &self,
        from_ticket_id: &TicketId,
        to_ticket_id: &TicketId,
        objective_id: &ObjectiveId,
    ) -> Result<()> {
        let sql = "UPDATE checkpoints SET ticket_id = ?2, objective_id = ?3 WHERE ticket_id = ?1";
        self.run(sql, params![from_ticket_id, to_ticket_id, objective_id]).map(drop)
    }

    /// Drops the trees that were noted at prompts before `time` and never became a ticket's.
    pub fn drop_unused_baselines(&self, time: Timestamp) -> Result<()> {
        self.run(
            "DELETE FROM checkpoints WHERE ticket_id IN (SELECT next_ticket_id FROM conversations WHERE updated_at <= ?1)",
            [stamp(time)],
        ).map(drop)
    }

    /// Whether the agent has added a rationale, a reply or an artifact since the newest delivery.
    pub fn has_undelivered_words(&self, ticket_id: &TicketId) -> Result<bool> {
        let sql = "SELECT 1 FROM (
                       SELECT created_at FROM rationales WHERE ticket_id = ?1
                       UNION ALL SELECT created_at FROM replaced_claims JOIN checkpoints ON id = replaced_at WHERE ticket_id = ?1
                       UNION ALL SELECT created_at FROM artifacts WHERE ticket_id = ?1 AND delivery_id IS NULL
                       UNION ALL SELECT replies.created_at FROM replies JOIN comments ON id = comment_id WHERE review = ?1)
                   WHERE created_at > (SELECT coalesce(max(created_at), '') FROM deliveries WHERE ticket_id = ?1)";
        Ok(self.row(sql, [ticket_id], |_| Ok(()))?.is_some())
    }
}
