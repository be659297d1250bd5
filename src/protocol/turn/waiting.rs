//! Hands send-backs and answers to the process that waits to wake an idle agent.

use crate::error::Result;
use crate::model::{ConversationState, Message, MessageState, Program};
use crate::store::{Db, Store};

pub enum Waited {
    /// The text to wake the agent with. It is given out once.
    Messages(String),
    Nothing,
    /// Nothing more can come for this waiter.
    Over,
}

pub fn take_waiting_messages(store: &Store, program: Program, id: &str, waiter: &str) -> Result<Waited> {
    let look = |db: &Db<'_>, takes: bool| {
        let (Some(record), true) = (db.conversation(program, id)?, db.is_waiter(program, id, waiter)?) else {
            return Ok(Waited::Over);
        };
        let ticket = record.ticket_id.map(|id| db.find_ticket(&id)).transpose()?;
        let ticket = match (record.shown.state, ticket.filter(|ticket| !ticket.status.is_closed())) {
            (ConversationState::Working, _) => return Ok(Waited::Nothing),
            (ConversationState::Waiting, Some(ticket)) => ticket,
            _ => return Ok(Waited::Over),
        };
        let mut messages = db.unreceived_messages(&ticket.id)?;
        messages.retain(|message| message.state == MessageState::Waiting);
        if takes {
            let state = if program == Program::Claude { MessageState::Woken } else { MessageState::Prompted };
            db.set_message_state(&ticket, &messages, state)?;
        }
        Ok(if messages.is_empty() { Waited::Nothing } else { Waited::Messages(Message::joined(&messages)) })
    };
    match store.read(|db| look(db, false))? {
        // The send-back may be undone before we hold the write lock, so we look again.
        Waited::Messages(_) => store.write_often(|db| look(db, true)),
        nothing => Ok(nothing),
    }
}
