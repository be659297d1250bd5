//! Send-backs and answers on their way to the agent.

use rusqlite::params;
use serde_json::json;

use super::columns::Columns;
use super::{Db, NewEvent};
use crate::error::Result;
use crate::model::{EventKind, Message, MessageState, ObjectiveId, Ticket, TicketId, new_id};

impl Db<'_> {
    /// `objective_id` is a send-back's.
    pub fn add_message(
        &self,
        ticket_id: &TicketId,
        objective_id: Option<&ObjectiveId>,
        text: &str,
    ) -> Result<()> {
        self.run(
            "INSERT INTO messages (id, ticket_id, objective_id, text, state) VALUES (?1, ?2, ?3, ?4, 'waiting')",
            params![new_id(), ticket_id, objective_id, text],
        )
        .map(drop)
    }

    /// Oldest first.
    pub fn unreceived_messages(&self, ticket_id: &TicketId) -> Result<Vec<Message>> {
        self.rows(
            "SELECT id, text, state FROM messages WHERE ticket_id = ?1 AND state != 'received' ORDER BY rowid",
            [ticket_id],
            |row| Ok(Message { id: row.get(0)?, text: row.get(1)?, state: row.parsed(2)? }),
        )
    }

    /// Moves messages on, and says so in the timeline. One that was received stays so.
    pub fn set_message_state(
        &self,
        ticket: &Ticket,
        messages: &[Message],
        state: MessageState,
    ) -> Result<()> {
        let mut moved = 0;
        for message in messages {
            let sql = "UPDATE messages SET state = ?2 WHERE id = ?1 AND state != 'received'";
            moved += self.run(sql, [&message.id, state.word()])?;
        }
        if moved > 0 {
            let summary = state.describe(ticket.agent.as_deref().unwrap_or("the agent"));
            let payload = json!({"entry_type": "message", "state": state});
            self.add_event(&ticket.id, NewEvent { payload, ..NewEvent::new(EventKind::System, &summary) })?;
        }
        Ok(())
    }

    /// At a delivery: those that the agent has had, and the send-back that the delivery answers.
    pub fn drop_settled_messages(&self, ticket_id: &TicketId, objective_id: &ObjectiveId) -> Result<()> {
        let sql = "DELETE FROM messages WHERE ticket_id = ?1 AND (state = 'received' OR objective_id = ?2)";
        self.run(sql, params![ticket_id, objective_id]).map(drop)
    }

    /// For an agent that has them by another way, as from `attach`. The timeline shows that call.
    pub fn mark_messages_received(&self, ticket_id: &TicketId) -> Result<()> {
        self.run("UPDATE messages SET state = 'received' WHERE ticket_id = ?1", [ticket_id]).map(drop)
    }
}
